// The library's bundles: the page scripts, the files that they load on demand, and dist/lib/.

import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { nodeResolve } from "@rollup/plugin-node-resolve";
import terser from "@rollup/plugin-terser";
import esbuild from "rollup-plugin-esbuild";
import { buildKernel } from "./kernel.js";

/** @import { OutputOptions, Plugin, RollupOptions } from "rollup" */

await buildKernel();

/**
 * argon2-browser is a script that keeps its state in globals and looks for Node's. Run inside a
 * function that hides them, it behaves the same everywhere and leaves the page's globals alone.
 * @type {Plugin}
 */
const encloseArgon2Browser = {
  name: "enclose-argon2-browser",
  transform: (code, id) =>
    id.endsWith("argon2-bundled.min.js")
      ? `export default function load() {
          var Module, process, exports = {}, module = { exports };
          var self = { location: { href: "" }, get Module() { return Module }, set Module(value) { Module = value } };
          (function () { ${code} })();
          return module.exports;
        }`
      : null,
};

/**
 * The modules in dist/lib/ import the policy from its one built file, which a bundler splits off.
 * @type {Plugin}
 */
const sharePolicy = {
  name: "share-policy",
  resolveDynamicImport: (specifier) =>
    specifier === "./password-strength.ts" ? { id: "../clipaha-policy.js", external: true } : null,
};

/**
 * The plug-in's client imports the library by name, so that an application holds one copy of it, in
 * the build for its platform.
 * @type {Plugin}
 */
const shareLibrary = {
  name: "share-library",
  resolveId: (specifier, importer) =>
    specifier === "../index.ts" && basename(dirname(importer ?? "")) === "better-auth"
      ? { id: "clipaha", external: true }
      : null,
};

/** @type {Plugin} */
const copyFrameHtml = {
  name: "static-frame-html",
  generateBundle() {
    const source = readFileSync("lib/frame-page.html");
    this.emitFile({ type: "asset", fileName: "clipaha-frame.html", source });
  },
};

/**
 * @param {string | string[]} input
 * @param {OutputOptions[]} output
 * @returns {RollupOptions}
 */
function bundle(input, ...output) {
  return {
    input,
    output,
    external: /^(node:|better-auth)/,
    plugins: [
      sharePolicy,
      shareLibrary,
      nodeResolve(),
      encloseArgon2Browser,
      esbuild({ target: "es2022" }),
    ],
  };
}

/** Non-ASCII characters are escaped, so a script works whatever charset it is served with. */
const minify = (module = true) =>
  terser({
    module,
    format: { ascii_only: true },
    maxWorkers: 1,
  });

/**
 * A classic script in one named function, whose text lib/script.ts can start a worker from.
 * @param {string} input
 * @param {string} file
 * @param {Plugin[]} plugins
 */
function classicScript(input, file, ...plugins) {
  return bundle(input, {
    file,
    banner: '(function wholeScript() { "use strict";',
    footer: "})();",
    plugins: [minify(false), ...plugins],
  });
}

const FALLBACK_ENGINES = {
  "argon2-browser": "lib/argon2/fallbacks/argon2-browser.ts",
  noble: "lib/argon2/fallbacks/noble.ts",
};

/**
 * Returns the configurations that put the fallback engines into each of `folders`.
 * @param {string[]} folders
 */
export function fallbackBundles(folders) {
  return Object.entries(FALLBACK_ENGINES).map(([name, input]) =>
    bundle(
      input,
      ...folders.map((folder) => ({ file: `${folder}/clipaha-${name}.js`, plugins: [minify()] })),
    ),
  );
}

/**
 * A language's texts as a module, and as a classic script that follows clipaha.js.
 * @param {string} source
 */
function localeBundle(source) {
  const name = source.replace(".ts", ".js");
  return bundle(
    `lib/locales/${source}`,
    { file: `dist/lib/locales/${name}` },
    {
      file: `dist/clipaha-${name}`,
      format: "iife",
      name: "texts",
      banner: "(() => {",
      footer: "Clipaha.translate(texts); })();",
      plugins: [minify(false)],
    },
  );
}

export default [
  classicScript("lib/page.ts", "dist/clipaha.js"),
  classicScript("lib/compat.ts", "dist/clipaha-compat.js"),
  classicScript("lib/frame-page.ts", "dist/clipaha-frame.js", copyFrameHtml),
  ...fallbackBundles(["dist"]),
  bundle("lib/argon2/webgpu/index.ts", { file: "dist/clipaha-webgpu.js", plugins: [minify()] }),
  bundle("lib/proof/spake2plus.ts", { file: "dist/clipaha-spake2plus.js", plugins: [minify()] }),
  bundle("lib/password-strength.ts", { file: "dist/clipaha-policy.js", plugins: [minify()] }),
  ...readdirSync("lib/locales").map(localeBundle),
  // Not minified: bundlers need the comments that tell them to leave an import alone.
  bundle("lib/index.ts", { file: "dist/lib/index.js" }),
  bundle("lib/argon2/worker.ts", { file: "dist/lib/worker.js" }),
  bundle("lib/node.ts", { file: "dist/lib/node.js" }),
  bundle("lib/argon2/node-worker.ts", { file: "dist/lib/node-worker.js" }),
  // Built together, so that both throw the same ClipahaError.
  bundle(["lib/server/index.ts", "lib/server/testing.ts"], {
    dir: "dist/lib/server",
    chunkFileNames: "shared.js",
  }),
  bundle("lib/better-auth/index.ts", { file: "dist/lib/better-auth/index.js" }),
  bundle("lib/better-auth/client.ts", { file: "dist/lib/better-auth/client.js" }),
];
