// Runs the real form code and the built content script around a fake hash and a fake background.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { ROOT } from "../../scripts/shell.js";
import { fakeHash } from "../fixtures/forms/fake-hash.js";
import { launch } from "./browsers.ts";
import { copyOfExtension } from "./extension.ts";
import { until } from "./processes.ts";
import { serve } from "./serve.ts";

export const USER = `<input id="user" name="username" autocomplete="username">`;
export const PASS = `<input id="pass" type="password" name="password"
  autocomplete="current-password" data-clipaha-name="hash">`;
export const NEW = `<input id="new" type="password" name="new" autocomplete="new-password"
  data-clipaha-name="new_hash">`;
export const GO = `<button id="go">Sign in</button>`;

/** Adds attributes to the first tag of some markup. They outrank those that it has. */
export const withAttributes = (html, attributes) => html.replace(" ", ` ${attributes} `);

export const form = (attributes = "", fields = USER + PASS + GO) =>
  `<form ${attributes} data-clipaha="example.com" method="post" action="/login">${fields}</form>`;

export const hashOf = (password, login = {}) =>
  fakeHash({
    id: "example.com",
    username: "ann",
    level: "medium",
    text: "standard",
    password,
    ...login,
  });

/** The extension is kept off the hosts of the mode `script`. The first of each pair is secure. */
const HOSTS = {
  script: ["127.0.0.1", "script.test"],
  extension: ["localhost", "plain.test"],
  both: ["localhost", "plain.test"],
};

const CSP = "default-src 'none'; script-src 'self'; connect-src 'self'; frame-src *";

export function bundle(name) {
  const entryPoints = [join(ROOT, "tests/fixtures/forms", name)];
  const options = { entryPoints, bundle: true, minify: true, write: false };
  return buildSync(options).outputFiles[0].text;
}

function extensionWithFakeBackground(name) {
  const folder = copyOfExtension(name);
  const manifest = JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8"));
  manifest.content_scripts[0].js.push("probe.js");
  manifest.content_scripts[0].exclude_matches = HOSTS.script.map((host) => `http://${host}/*`);
  writeFileSync(join(folder, "manifest.json"), JSON.stringify(manifest));
  for (const file of ["background.js", "probe.js"]) writeFileSync(join(folder, file), bundle(file));
  return folder;
}

/** Starts a browser and a site for the enclosing `describe`. The result works once its tests run. */
export function formRig(name) {
  let browser, current;
  const hasExtension = name !== "webkit";
  const rig = {
    /** Those of these modes that the browser has. WebKit has no extension. */
    modes: (...modes) => modes.filter((mode) => hasExtension || mode === "script"),
    /** Declares tests that need the extension, and skips them where there is none. */
    withExtension: hasExtension ? { describe, test } : { describe: describe.skip, test: test.skip },

    /**
     * Loads `html`, under a strict CSP unless it needs inline scripts. The site answers a login
     * with 204, so the page stays.
     */
    async open(mode, html, { secure = true, inline = false, src = "/page.js", headers } = {}) {
      current = mode;
      const { page, site } = rig;
      const script = mode === "extension" ? "" : `<script src="${src}"></script>`;
      const path = `/page-${Object.keys(site.routes).length}`;
      site.routes[path] = {
        body: `<!doctype html><title>Form</title><body>${html}${script}`,
        headers: inline ? { "Content-Security-Policy": "" } : headers,
      };
      site.requests.length = 0;
      await page.goto(site.url(path, HOSTS[mode][secure ? 0 : 1]));
      await page.evaluate(() => {
        window.events = [];
        for (const type of [
          "clipaha:error",
          "clipaha:hashed",
          "clipaha:filled",
          "securitypolicyviolation",
        ]) {
          addEventListener(type, ({ detail }) =>
            window.events.push({ type, ...JSON.parse(detail || "{}") }),
          );
        }
      });
    },

    async replaceTab() {
      const old = rig.page;
      rig.page = await browser.newPage();
      await old.close();
      await rig.open(current, "");
    },

    /** Gives the fake background an order, and returns its answer. */
    order: (order, argument) =>
      rig.page.evaluate(
        (detail) =>
          new Promise((resolve) => {
            addEventListener("probed", (event) => resolve(JSON.parse(event.detail)), {
              once: true,
            });
            dispatchEvent(new CustomEvent("probe", { detail }));
          }),
        JSON.stringify({ order, argument }),
      ),

    /** Waits for the content script, and returns what it says of the form. */
    described: () => until(() => rig.order("command", { type: "describe" })),
    /** Sends the form a fill of ann's account, changed by `fill`, and returns the answer. */
    async fill(fill = {}) {
      const { document, form, id, level, text, proof } = await rig.described();
      const chosen = { type: "fill", document, form, id, level, text, proof, previous: {} };
      return rig.order("command", { ...chosen, username: "ann", submit: true, ...fill });
    },
    messages: async (type) => (await rig.order("messages")).filter((sent) => sent.type === type),

    /** What was asked of whichever should hash in this mode. */
    log: () => (current === "script" ? rig.pageLog() : rig.order("log")),
    pageLog: () => rig.page.evaluate(() => window.hasher.log),
    finish: () =>
      current === "script" ? rig.page.evaluate(() => window.hasher.finish()) : rig.order("finish"),

    /** Sets inputs by id, as a script would. */
    set: (values) =>
      rig.page.evaluate((values) => {
        for (const [id, value] of Object.entries(values)) document.getElementById(id).value = value;
      }, values),
    press: (id = "go") => rig.page.evaluate((id) => document.getElementById(id).click(), id),
    async submit(values = {}, button = "go") {
      await rig.set({ user: "ann", pass: "secret", ...values });
      await rig.press(button);
    },

    /** Types a login by keyboard. The password arrives at once, so that no early hash of a part starts. */
    async type(password = "secret", username = "ann") {
      await rig.page.click("#user");
      await rig.page.keyboard.type(username);
      await rig.page.keyboard.press("Tab");
      await rig.page.evaluate((text) => document.execCommand("insertText", false, text), password);
    },

    requests: () => rig.site.requests.filter(({ url }) => url.pathname === "/login"),
    /** Waits for the site's `count`th login, and returns its fields. */
    async sent(count = 1) {
      const { body } = await until(() => rig.requests()[count - 1]);
      return body.startsWith("{")
        ? JSON.parse(body)
        : Object.fromEntries(new URLSearchParams(body));
    },
    /** Waits for a login, and returns its fields if no second one follows and none is repeated. */
    async sentOnce() {
      const fields = await rig.sent();
      await rig.settle();
      expect(rig.requests()).toHaveLength(1);
      const names = [...new URLSearchParams(rig.requests()[0].body).keys()];
      expect(names).toEqual([...new Set(names)]);
      return fields;
    },
    /** How many hashes the page and the extension have started. */
    async hashCount() {
      const logs = [await rig.page.evaluate(() => window.hasher?.log ?? [])];
      if (current !== "script") logs.push(await rig.order("log"));
      return logs.flat().filter((line) => /^(hash|early) /.test(line)).length;
    },
    events: (type) =>
      rig.page.evaluate((type) => window.events.filter((event) => event.type === type), type),
    error: () => until(async () => (await rig.events("clipaha:error")).at(-1)),
    text: (selector) =>
      rig.page.evaluate((s) => document.querySelector(s)?.textContent ?? null, selector),
    has: async (selector) => (await rig.text(selector)) !== null,
    halfway: () => until(() => rig.has("progress[value='0.5']")),
    /**
     * Returns once all that the page has sent so far has had time to arrive. In WebKit a request
     * can fail beside a form's navigation, even one that ends with 204, and is then sent again.
     */
    settle: () => until(() => rig.page.evaluate(() => fetch("/ping").then(Boolean, () => false))),
  };

  beforeAll(async () => {
    const routes = { "/page.js": bundle("page.js"), "/react.js": bundle("react.js") };
    rig.site = await serve(routes, { headers: { "Content-Security-Policy": CSP } });
    browser = await launch(name, { extension: hasExtension && extensionWithFakeBackground(name) });
    rig.page = await browser.newPage();
  });
  beforeEach(() => {
    rig.site.routes["/login"] = { status: 204 };
  });
  afterEach(async () => {
    if (current === "script") return;
    // Or an early hash of what this test typed would reach the next test's log.
    await rig.page.$$eval("form", (forms) => forms.forEach((form) => form.reset()));
    await rig.order("clear");
  });
  afterAll(async () => {
    await browser?.close();
    await rig.site?.close();
  });
  return rig;
}
