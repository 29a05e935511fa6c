// A page without COOP and COEP, which borrows every core from dist/clipaha-frame.html.
/* global Clipaha, spy */

import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { FRAME_GREETING } from "../../lib/argon2/messages.ts";
import { launch } from "../support/browsers.ts";
import { built, inputOf, SAMPLE } from "../support/engines.js";
import { CAN_MEASURE_MEMORY, watchMemory } from "../support/memory.ts";
import { until } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";
import { FRAME_ROUTES, ISOLATED, serve } from "../support/serve.ts";

const PATH = "/clipaha-frame.html";
const FRAME = FRAME_ROUTES[PATH]();
const FRAME_SCRIPT = readFileSync(new URL(built("clipaha-frame.js")), "utf8");
const STRICT = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; frame-src 'self'";
const FORM = `<form method="post" data-clipaha="${SAMPLE.id}" data-clipaha-level="low">
  <input name="username" autocomplete="username" value="${SAMPLE.username}">
  <input type="password" autocomplete="current-password" data-clipaha-name="hash"></form>`;

/** Records greetings, the page's own workers, and the ports that carry a password or a hash. */
const SPY = `
  self.spy = { greetings: 0, workers: 0, passwordsSent: 0 };
  Object.defineProperty(navigator, "hardwareConcurrency", { value: 2 });
  addEventListener("message", () => spy.greetings++);
  self.Worker = class extends Worker { constructor(url) { super(url); spy.workers++ } };
  const { postMessage } = MessagePort.prototype;
  MessagePort.prototype.postMessage = function (message, ports) {
    if (message?.job) spy.passwordsSent++;
    this.addEventListener("message", ({ data }) => { spy.threadsInFrame ??= data?.threads });
    postMessage.call(this, message, ports);
  };`;

/** Greets as the frame does, whatever the origin of its parent. */
const IMPOSTOR = `<script>
  parent.postMessage("${FRAME_GREETING}", "*", [new MessageChannel().port1]);
</script>`;

const frameWith = (headers, body = FRAME.body) => ({
  body,
  headers: { ...FRAME.headers, ...headers },
});

describeBrowsers("the frame", (name) => {
  let browser, page, site;

  beforeAll(async () => {
    [browser, site] = await Promise.all([
      launch(name),
      serve({}, { headers: { "Cache-Control": "no-store" } }),
    ]);
    page = await browser.newPage();
  });
  afterAll(() => Promise.all([browser?.close(), site?.close()]));

  async function open({ html = FORM, tag = 'src="/clipaha.js"', host, headers, routes } = {}) {
    const body = `<!doctype html><meta charset="utf-8">${html}
      <script src="/spy.js"></script><script ${tag}></script>`;
    for (const path of Object.keys(site.routes)) delete site.routes[path];
    Object.assign(site.routes, { "/": { body, headers }, "/spy.js": SPY, [PATH]: FRAME }, routes);
    site.requests.length = 0;
    await page.goto(site.url("/", host));
  }

  const greeted = (count = 1) => until(async () => (await page.evaluate("spy.greetings")) >= count);
  const frames = () => page.evaluate(() => document.querySelectorAll("iframe").length);
  const requestsFor = (path) => site.requests.filter(({ url }) => url.pathname === path).length;

  /** `midway` is code for the page to run when a tenth of the work is done. */
  const hash = (midway = "") =>
    page.evaluate(`(async () => {
      const fractions = [];
      const onProgress = (fraction) => {
        if (fraction > 0.1 && !(fractions.at(-1) > 0.1)) { ${midway} }
        fractions.push(fraction);
      };
      const value = await Clipaha.hash({ ...${JSON.stringify(inputOf(SAMPLE))}, onProgress });
      const rises = fractions.every((fraction, i) => i === 0 || fraction > fractions[i - 1]);
      // The spy hears the last report after the script does.
      await new Promise((resolve) => setTimeout(resolve));
      return { ...spy, value, rises };
    })()`);

  const IN_FRAME = { value: SAMPLE.hash, rises: true, workers: 0, threadsInFrame: 2 };
  const IN_PAGE = { value: SAMPLE.hash, rises: true, workers: 1, passwordsSent: 0 };

  /** Says where a hash starts, and cancels it there. */
  const startAndCancel = () =>
    page.evaluate(async (input) => {
      const controller = new AbortController();
      const onProgress = (fraction) => fraction > 0.05 && controller.abort();
      const options = { ...input, signal: controller.signal, onProgress };
      return { code: await Clipaha.hash(options).catch((error) => error.code), ...spy };
    }, inputOf(SAMPLE));
  const STARTED_IN_PAGE = { code: "aborted", workers: 1, passwordsSent: 0 };

  test("that the browser does not isolate removes itself, and gets no password", async () => {
    const headers = name === "chromium" ? { "Document-Isolation-Policy": "none" } : {};
    await open({ routes: { [PATH]: frameWith(headers) } });
    await until(async () => requestsFor("/clipaha-frame.js") > 0 && (await frames()) === 0);
    expect(await hash()).toMatchObject({ ...IN_PAGE, greetings: 0 });
  });

  test.each([
    ["has no form", { html: "" }],
    ["is isolated", { headers: ISOLATED }],
    ["is plain HTTP", { host: "a.test" }],
  ])("is not asked for when a page loads that %s", async (_, options) => {
    await open(options);
    await page.evaluate(() => fetch("/later"));
    expect(requestsFor(PATH)).toBe(0);
  });

  test("is not made of a page that the site sends for every address", async () => {
    await open({ routes: { [PATH]: '<script src="/app.js"></script>' } });
    await until(() => requestsFor(PATH));
    expect(await startAndCancel()).toMatchObject(STARTED_IN_PAGE);
    expect([requestsFor(PATH), requestsFor("/app.js"), await frames()]).toEqual([1, 0, 0]);
  });

  test.each([
    ["the server never answers", { routes: { [PATH]: () => new Promise(() => {}) } }],
    ["the page forbids frames", { headers: { "Content-Security-Policy": "frame-src 'none'" } }],
    ["it forbids framing", { routes: { [PATH]: frameWith({ "X-Frame-Options": "DENY" }) } }],
  ])("is not waited for when %s", async (_, options) => {
    await open({ ...options, html: "" });
    // With no timer to give up by, a hash that waited would never start.
    await page.evaluate("self.setInterval = self.setTimeout = () => 0");
    expect(await startAndCancel()).toMatchObject(STARTED_IN_PAGE);
  });

  test.each([
    [
      "another origin, where it was redirected",
      () => ({
        routes: {
          [PATH]: { status: 302, headers: { Location: site.url("/impostor", "127.0.0.1") } },
          "/impostor": IMPOSTOR,
        },
      }),
    ],
    [
      "another frame of the site",
      () => ({
        html: `${FORM}<iframe src="/impostor"></iframe>`,
        routes: { [PATH]: frameWith({}, ""), "/impostor": IMPOSTOR },
      }),
    ],
    [
      "another release",
      () => ({
        routes: { [PATH]: frameWith({}, IMPOSTOR.replace(FRAME_GREETING, "clipaha-frame 1")) },
      }),
    ],
  ])("gets no password for a greeting from %s", async (_, options) => {
    await open(options());
    await greeted();
    // Once more, now that the script is certainly listening.
    await until(() => page.evaluate(() => document.querySelector("html > iframe") !== null));
    await page.evaluate(() => (document.querySelector("iframe").src += ""));
    await greeted(2);
    expect(await startAndCancel()).toMatchObject(STARTED_IN_PAGE);
  });

  (name === "chromium" ? describe : describe.skip)("that is isolated", () => {
    const csp = { "Content-Security-Policy": `${STRICT}; frame-ancestors 'self'` };

    test("hashes on every core, under a CSP", async () => {
      await open({ headers: csp, routes: { [PATH]: frameWith(csp) } });
      await greeted();
      expect(await hash()).toMatchObject(IN_FRAME);
    });

    test("is found at the address in the script's tag", async () => {
      const routes = { "/a/frame": FRAME, "/a/clipaha-frame.js": FRAME_SCRIPT };
      const tag = `src="${site.url("/clipaha.js", "127.0.0.1")}" data-frame="/a/frame"`;
      await open({ tag, routes });
      await greeted();
      expect(await startAndCancel()).toMatchObject({ workers: 0, passwordsSent: 1 });
      expect(requestsFor(PATH)).toBe(0);
    });

    test("is not asked for where that address is empty", async () => {
      await open({ tag: `src="/clipaha.js" data-frame=""`, routes: { [PATH]: FRAME } });
      expect(await startAndCancel()).toMatchObject(STARTED_IN_PAGE);
      expect(requestsFor(PATH)).toBe(0);
    });

    test("takes over a hash that began without it", async () => {
      // The page's own worker stops early in the hash, so only the frame can finish.
      const stall = `if (typeof document === "undefined") {
        const post = postMessage;
        self.postMessage = (report) => { if (!(report.fraction > 0.2 || report.tag)) post(report) };
      }`;
      let release;
      const released = new Promise((resolve) => (release = resolve));
      const routes = {
        [PATH]: () => released.then(() => FRAME),
        "/release": () => (release(), ""),
        "/clipaha.js": stall + readFileSync(new URL(built("clipaha.js")), "utf8"),
      };
      await open({ html: "", routes });
      expect(await hash("fetch('/release')")).toMatchObject({ ...IN_FRAME, workers: 1 });
    });

    test("leaves the hash to the page when it is removed, and comes back for the next", async () => {
      await open();
      await greeted();
      await page.evaluate("self.setInterval = () => 0");
      expect(await hash("document.querySelector('iframe').remove()")).toMatchObject({
        ...IN_PAGE,
        passwordsSent: 1,
      });
      await startAndCancel();
      await greeted(2);
    });

    test.each([
      ["fails", "source instanceof WebAssembly.Module", 1],
      ["may run no WebAssembly", "true", 0],
    ])("leaves the hash to the page when it %s", async (_, isRefused, passwordsSent) => {
      const broken = `{
        const { instantiate } = WebAssembly;
        WebAssembly.instantiate = (source) => (${isRefused} ? Promise.reject(new Error()) : instantiate(source));
      } ${FRAME_SCRIPT}`;
      await open({ routes: { "/clipaha-frame.js": broken } });
      await greeted();
      expect(await hash()).toMatchObject({ ...IN_PAGE, passwordsSent });
    });

    test("offers nothing to a parent of another origin", async () => {
      const html = `<iframe src="${site.url(PATH, "127.0.0.1")}" allow="cross-origin-isolated"></iframe>`;
      const script = `${FRAME_SCRIPT}; parent.postMessage(crossOriginIsolated, "*")`;
      const listener =
        "<script>self.heard = []; onmessage = ({ data }) => heard.push(data)</script>";
      await open({ html: listener + html, routes: { "/clipaha-frame.js": script } });
      await greeted();
      expect(await page.evaluate("heard")).toEqual([true]);
    });

    (CAN_MEASURE_MEMORY ? test : test.skip)(
      "takes no focus, keeps the memory that typing readied across hashes, and gives it back",
      async () => {
        await open({ host: "127.0.0.1" });
        await greeted();
        await page.evaluate(() => Clipaha.attach(document.forms[0], { early: false }));
        const memory = watchMemory(browser.process().pid);
        await page.type("[type=password]", "x");
        await until(() => memory.now() > 128);
        await page.keyboard.press("Tab");
        expect(await page.evaluate(() => document.activeElement.localName)).not.toBe("iframe");
        expect(await startAndCancel()).toMatchObject({ code: "aborted", workers: 0 });
        expect(await hash()).toMatchObject(IN_FRAME);
        expect(memory.now()).toBeGreaterThan(128);
        expect(memory.peak()).toBeLessThan(2 * 192);
        await page.evaluate(() => dispatchEvent(new Event("pagehide")));
        await until(() => memory.now() < 96);
      },
    );
  });
});
