// The packed library in projects that have no bundler configuration, served under /app/.
/* global app */

import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { ROOT } from "../../scripts/shell.js";
import { launch } from "../support/browsers.ts";
import { inputOf, SAMPLE, WITHOUT } from "../support/engines.js";
import { installedPackage, output } from "../support/packages.ts";
import { describeBrowsers } from "../support/programs.ts";
import { ISOLATED, serve } from "../support/serve.ts";

const APP = `import { hash, attach, credentials, report } from "clipaha"; self.app = { hash, attach, credentials, report };`;
const WEBPACK = `
  import webpack from ${JSON.stringify(join(ROOT, "node_modules/webpack/lib/index.js"))};
  // The policy's dictionaries are large, and load on demand. Any other warning fails the test.
  const ignoreWarnings = [/Assets: \\s+\\S+ \\(.*\\)\\s+Largest modules: \\S+clipaha-policy.js \\(.*\\)\\s*$/];
  webpack({ mode: "production", ignoreWarnings }, (error, stats) => console.log(error ?? stats.toString("errors-warnings")));`;

/** Each build's files, by the path that they are served at. */
const builds = {};
let project;

function collect(folder, files = {}) {
  for (const name of readdirSync(folder, { recursive: true })) {
    if (statSync(join(folder, name)).isFile())
      files[`/app/${name}`] = readFileSync(join(folder, name), "utf8");
  }
  return files;
}

const node = (...args) => output(project, process.execPath, ...args);

beforeAll(async () => {
  project = await installedPackage();
  mkdirSync(join(project, "src"));
  writeFileSync(join(project, "src/index.js"), APP);
  writeFileSync(join(project, "index.html"), '<script type="module" src="/src/index.js"></script>');

  expect((await node("--input-type=module", "-e", WEBPACK)).trim()).toBe(
    "webpack compiled successfully",
  );
  builds.webpack = collect(join(project, "dist"), {
    "/app/index.html": '<script src="main.js"></script>',
  });
  await node(join(ROOT, "node_modules/vite/bin/vite.js"), "build", "--base", "/app/");
  builds.Vite = collect(join(project, "dist"));
}, 600_000);

describeBrowsers("a bundled app", (name) => {
  let browser;
  beforeAll(async () => void (browser = await launch(name)));
  afterAll(() => browser?.close());

  async function hashWith(files) {
    const site = await serve(files, { headers: ISOLATED });
    const page = await browser.newPage();
    try {
      await page.goto(site.url("/app/index.html"));
      const result = await page.evaluate(async (input) => {
        let engine;
        self.Worker = class extends Worker {
          constructor(...args) {
            super(...args);
            this.addEventListener("message", ({ data }) => (engine = data.engine));
          }
        };
        return { hash: await app.hash(input), engine };
      }, inputOf(SAMPLE));
      const paths = site.requests.map(({ url }) => url.pathname);
      return {
        ...result,
        missing: paths.filter((path) => !(path in files) && path !== "/favicon.ico"),
      };
    } finally {
      await Promise.all([page.close(), site.close()]);
    }
  }

  test.each(["Vite", "webpack"])(
    "built by %s hashes in a worker, on the kernel",
    async (bundler) => {
      expect(await hashWith(builds[bundler])).toEqual({
        hash: SAMPLE.hash,
        engine: "simd",
        missing: [],
      });
    },
  );

  test.each(["Vite", "webpack"])("built by %s loads the policy on demand", async (bundler) => {
    const site = await serve(builds[bundler]);
    const page = await browser.newPage();
    const policyLoads = () =>
      site.requests.filter(({ url }) => builds[bundler][url.pathname]?.includes("diosesfiel"))
        .length;
    try {
      await page.goto(site.url("/app/index.html"));
      expect(policyLoads()).toBe(0);
      const key = await page.evaluate(() => {
        document.body.innerHTML = `<form data-clipaha="a.test" data-clipaha-format="credential">
          <input autocomplete="username" value="ann">
          <input autocomplete="new-password" data-clipaha-name="password" value="password">`;
        return app.credentials(document.forms[0]).catch((error) => error.key);
      });
      expect([key, policyLoads()]).toEqual(["password-weak", 1]);
    } finally {
      await Promise.all([page.close(), site.close()]);
    }
  });

  test.each(["Vite", "webpack"])("built by %s finds its fallback", async (bundler) => {
    const files = Object.entries(builds[bundler]).map(([path, text]) => [
      path,
      text.includes("Atomics.wait") ? WITHOUT.simd + text : text,
    ]);
    expect(await hashWith(Object.fromEntries(files))).toEqual({
      hash: SAMPLE.hash,
      engine: "argon2-browser",
      missing: [],
    });
  });
});
