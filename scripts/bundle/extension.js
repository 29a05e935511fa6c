// Builds dist/chrome/ and dist/firefox/ from the one manifest.json.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import commonjs from "@rollup/plugin-commonjs";
import { nodeResolve } from "@rollup/plugin-node-resolve";
import esbuild, { minify } from "rollup-plugin-esbuild";
import { fallbackBundles } from "./library.js";

/** @typedef {import("rollup").RollupOptions} RollupOptions */
/** @typedef {"chrome" | "firefox"} Browser */

/** @type {Browser[]} */
const BOTH = ["chrome", "firefox"];

/** @param {Browser} browser */
const folderOf = (browser) => `dist/${browser}`;

/**
 * The manifest without the other browser's keys and permissions.
 * @param {Browser} browser
 */
function manifestFor(browser) {
  const manifest = JSON.parse(readFileSync("manifest.json", "utf8"));
  if (browser === "chrome") {
    delete manifest.browser_specific_settings;
    delete manifest.background.scripts;
    delete manifest.action.default_area;
  } else {
    delete manifest.key;
    delete manifest.minimum_chrome_version;
    delete manifest.background.service_worker;
    manifest.permissions = manifest.permissions.filter(
      (/** @type {string} */ permission) => !["idle", "offscreen"].includes(permission),
    );
  }
  return `${JSON.stringify(manifest, null, 2)}\n`;
}

/**
 * Empties the browser's folder, and adds to it the files that need no bundling.
 * @param {Browser} browser
 * @returns {import("rollup").Plugin}
 */
function staticFiles(browser) {
  return {
    name: "static-files",
    generateBundle() {
      rmSync(folderOf(browser), { recursive: true, force: true });
      /** @type {(fileName: string, source: string | Uint8Array) => void} */
      const emit = (fileName, source) => void this.emitFile({ type: "asset", fileName, source });
      emit("manifest.json", manifestFor(browser));
      emit("LICENSE", readFileSync("LICENSE"));
      if (browser === "chrome") {
        emit("offscreen.html", readFileSync("extension/background/offscreen.html"));
      }
      for (const path of readdirSync("extension", { recursive: true, encoding: "utf8" })) {
        if (/^(ui|_locales)\b.*\.(html|css|png|svg|json)$/.test(path)) {
          emit(path.replaceAll("\\", "/"), readFileSync(join("extension", path)));
        }
      }
    },
  };
}

/**
 * @param {Record<string, string>} input
 * @param {Browser[]} browsers
 * @param {import("rollup").OutputOptions} [output]
 * @returns {RollupOptions}
 */
function bundle(input, browsers, output = {}) {
  return {
    input,
    // The content script uses the decision without its list of public suffixes.
    treeshake: { moduleSideEffects: (path) => !path.includes("tldts") },
    output: browsers.map((browser) => ({ dir: folderOf(browser), ...output })),
    plugins: [
      nodeResolve({ browser: true }),
      commonjs({ include: /webextension-polyfill/ }),
      esbuild({ target: "es2022" }),
    ],
  };
}

const pages = ["popup", "options", "welcome"].map((page) => [
  `ui/${page}`,
  `extension/ui/${page}.tsx`,
]);

// Only what loads into web pages is minified. The rest stays readable, for whoever audits it.
export default [
  ...BOTH.map((browser) =>
    bundle({ background: `extension/background/${browser}.ts` }, [browser], {
      plugins: [staticFiles(browser)],
    }),
  ),
  bundle({ offscreen: "extension/background/offscreen.ts" }, ["chrome"]),
  bundle({ worker: "lib/argon2/worker.ts" }, BOTH, { format: "iife" }),
  bundle({ "ui/pattern-worker": "extension/ui/popup/pattern-worker.ts" }, BOTH),
  bundle({ loader: "extension/content/loader.ts" }, BOTH, { format: "iife", plugins: [minify()] }),
  bundle({ content: "extension/content/main.ts" }, BOTH, {
    chunkFileNames: "content-[name].js",
    plugins: [minify()],
  }),
  bundle(Object.fromEntries(pages), BOTH, {
    chunkFileNames: "ui/chunk-[name].js",
    manualChunks: (path) => (path.includes("language-common") ? "word-lists" : undefined),
  }),
  ...fallbackBundles(BOTH.map(folderOf)),
];
