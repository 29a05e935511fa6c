// dist/clipaha.js in real browsers, on pages that take away one thing after another.
/* global Clipaha, spy, clipaha_low_hash, clipaha_med_hash, clipaha_high_hash, clipaha_ultra_hash */

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { launch } from "../support/browsers.ts";
import { built, inputOf, SAMPLE, WITHOUT } from "../support/engines.js";
import { expectMemoryBack } from "../support/late-workers.js";
import { CAN_MEASURE_MEMORY, watchMemory } from "../support/memory.ts";
import { until } from "../support/processes.ts";
import { describeEngines } from "../support/programs.ts";
import { ISOLATED, serve } from "../support/serve.ts";
import { vectors } from "../support/vectors.ts";

const SCRIPT = readFileSync(new URL(built("clipaha.js")), "utf8");
const INPUT = inputOf(SAMPLE);
const TAG = '<script src="/clipaha.js"></script>';
const STRICT = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'";
const FORM = `<form method="post" action="/login" data-clipaha="${SAMPLE.id}" data-clipaha-level="low">
  <input name="username" autocomplete="username" value="${SAMPLE.username}">
  <input type="password" name="password" autocomplete="current-password" data-clipaha-name="hash">
  <button>Sign in</button></form>`;

/** Records the page's workers and what their leader says. */
const SPY = `
  self.spy = { urls: [], workers: [], reports: [] };
  self.Worker = class extends Worker {
    constructor(url) {
      super(url);
      spy.urls.push(url.slice(0, 4));
      spy.workers.push(this);
      this.addEventListener("message", ({ data }) => spy.reports.push(data));
    }
  };`;

test("the script is at most 26,000 bytes gzipped, and ASCII", () => {
  expect(gzipSync(SCRIPT, { level: 9 }).length).toBeLessThanOrEqual(26_000);
  expect(Buffer.byteLength(SCRIPT)).toBe(SCRIPT.length);
});

describeEngines("hash()", (name) => {
  let browser, unsharing, isolatedTab, ordinaryTab, page, site;

  beforeAll(async () => {
    [browser, site] = await Promise.all([launch(name), serve()]);
    ordinaryTab = isolatedTab = await browser.newPage();
    if (name !== "webkit") return;
    // WebKitGTK shares memory on all pages or on none, so it takes two to stand for Safari.
    unsharing = await launch(name, { sharedMemory: false });
    ordinaryTab = await unsharing.newPage();
  });
  afterAll(() => Promise.all([browser?.close(), unsharing?.close(), site?.close()]));

  /** Opens a page. `prelude` runs before the script, in the page and in its workers. */
  async function open({ html = TAG, host, csp, prelude = "", isolated = !host, routes } = {}) {
    const headers = {
      "Cache-Control": "no-store",
      ...(isolated && ISOLATED),
      ...(csp && { "Content-Security-Policy": csp }),
    };
    const fixed = {
      "/": { body: `<!doctype html><meta charset="utf-8">${FORM}${html}`, headers },
      "/clipaha.js": { body: prelude + SCRIPT, headers },
      "/login": "Signed in",
    };
    for (const path of Object.keys(site.routes)) delete site.routes[path];
    Object.assign(site.routes, fixed, routes);
    site.requests.length = 0;
    page = isolated ? isolatedTab : ordinaryTab;
    await page.goto(site.url("/", host));
    await page.evaluate(SPY);
  }

  const hash = (input = INPUT) =>
    page.evaluate(async (options) => {
      const value = await Clipaha.hash(options).catch((error) => `${error.code}: ${error.message}`);
      return { value, engine: spy.reports.at(-1)?.engine, workers: spy.urls };
    }, input);

  const fallbacksFetched = () => [
    ...new Set(
      site.requests.map(({ url }) => url.pathname).filter((path) => /clipaha-.*\.js/.test(path)),
    ),
  ];
  const posts = () => site.requests.filter(({ method }) => method === "POST");
  const alertText = () =>
    until(() => page.evaluate(() => document.querySelector("[role=alert]")?.textContent));

  async function signIn() {
    await page.evaluate((password) => {
      document.forms[0].password.value = password;
      document.forms[0].requestSubmit();
    }, SAMPLE.password);
  }

  test("the global has exactly what the module exports", async () => {
    await open();
    const names = await page.evaluate(() => Object.keys(Clipaha).sort());
    expect(names).toEqual(Object.keys(await import("clipaha")).sort());
  });

  describe("on the kernel", () => {
    test.each(vectors.hashes)("gives vector $# ($level, $text) on every core", async (vector) => {
      await open({ csp: STRICT });
      const cores = await page.evaluate(() => Math.min(navigator.hardwareConcurrency, 64));
      expect(await hash(inputOf(vector))).toEqual({
        value: vector.hash,
        engine: "simd",
        workers: Array(cores).fill("http"),
      });
      expect(fallbacksFetched()).toEqual([]);
    });

    test("a helper that is given the memory finishes tasks in it", async () => {
      // The leader dawdles before each claim, and fails if it must make a hundred.
      const prelude = `{
        const { compareExchange } = Atomics;
        let [leads, claims] = [false, 0];
        addEventListener("message", ({ data }) => { leads ||= data.type === "lead" });
        Atomics.compareExchange = (...claim) => {
          if (leads && ++claims === 100) throw new Error();
          if (leads) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
          return compareExchange(...claim);
        };
      }`;
      await open({ prelude: `${prelude};` });
      expect((await hash({ ...INPUT, threads: 3 })).value).toBe(SAMPLE.hash);
    });

    test("works on plain HTTP, with one worker", async () => {
      await open({ host: "a.test" });
      expect(await page.evaluate(() => typeof crypto.subtle)).toBe("undefined");
      expect(await hash()).toEqual({ value: SAMPLE.hash, engine: "simd", workers: ["http"] });
    });

    test.each([
      ["inline", () => `<script>${SCRIPT}</script>`],
      [
        "from another origin",
        () => `<script src="${site.url("/clipaha.js", "cdn.test")}"></script>`,
      ],
    ])("a script that is %s still starts a worker", async (_, html) => {
      await open({ host: "a.test", html: html() });
      expect(await hash()).toEqual({ value: SAMPLE.hash, engine: "simd", workers: ["blob"] });
    });

    test("so does a script that is served without the page's COEP", async () => {
      await open({ routes: { "/clipaha.js": SCRIPT } });
      const { workers, ...result } = await hash();
      expect([result, workers.at(-1)]).toEqual([{ value: SAMPLE.hash, engine: "simd" }, "blob"]);
    });

    test("where a CSP forbids workers, the page hashes in turns", async () => {
      await open({ csp: `${STRICT}; worker-src 'none'` });
      const result = await page.evaluate(async (input) => {
        let [fraction, timerRan] = [0, false];
        setInterval(() => (timerRan ||= fraction > 0 && fraction < 0.9), 1);
        const value = await Clipaha.hash({ ...input, onProgress: (done) => (fraction = done) });
        return { value, timerRan, reports: spy.reports };
      }, INPUT);
      expect(result).toEqual({ value: SAMPLE.hash, timerRan: true, reports: [] });
    });

    test("the compatibility script gives the authors' hashes, and its errors", async () => {
      const vector = vectors.hashes.find(
        ({ text, username }) => text === "exact" && username === "Alice",
      );
      await open({ isolated: false, html: '<script src="/clipaha-compat.js"></script>' });
      const result = await page.evaluate(
        async ({ id, username, password }) => [
          await new Promise((resolve) => clipaha_low_hash(id, username, password, resolve)),
          ...(await Promise.all(
            [clipaha_med_hash, clipaha_high_hash, clipaha_ultra_hash].map(
              (run) =>
                new Promise((resolve) =>
                  run(id, "", password, null, (error) => resolve(error.field)),
                ),
            ),
          )),
        ],
        vector,
      );
      expect(result).toEqual([vector.hash, "username", "username", "username"]);
    });
  });

  describe("on a fallback", () => {
    test("without SIMD, argon2-browser gives the same hash", async () => {
      await open({ csp: STRICT, prelude: WITHOUT.simd });
      expect(await hash()).toMatchObject({ value: SAMPLE.hash, engine: "argon2-browser" });
      expect(fallbacksFetched()).toEqual(["/clipaha-argon2-browser.js"]);
    });

    test("where a CSP forbids WebAssembly, noble does", async () => {
      await open({ csp: "script-src 'self'" });
      expect(await hash()).toMatchObject({ value: SAMPLE.hash, engine: "noble" });
      expect(fallbacksFetched()).toEqual(["/clipaha-noble.js"]);
    }, 600_000);

    /** Resolves with the error's code, once noble has done its first piece of work. */
    const cancelledMidway = () =>
      page.evaluate((input) => {
        const controller = new AbortController();
        const onProgress = (fraction) => fraction > 0 && controller.abort();
        return Clipaha.hash({ ...input, signal: controller.signal, onProgress }).catch(
          (error) => error.code,
        );
      }, INPUT);

    test("noble also stands in where argon2-browser is not served, as on a device", async () => {
      const routes = { "/clipaha-argon2-browser.js": { status: 401 } };
      await open({ csp: STRICT, prelude: WITHOUT.simd, routes });
      expect(await cancelledMidway()).toBe("aborted");
      expect(fallbacksFetched()).toEqual(["/clipaha-argon2-browser.js", "/clipaha-noble.js"]);
    });

    test("with neither WebAssembly nor workers, noble runs in the page and can be cancelled", async () => {
      await open({ csp: "script-src 'self'; worker-src 'none'", prelude: WITHOUT.webAssembly });
      expect(await cancelledMidway()).toBe("aborted");
      expect(fallbacksFetched()).toEqual(["/clipaha-noble.js"]);
    });
  });

  describe("a form sends nothing, and says why, when", () => {
    test("the fallback is missing too", async () => {
      await open({
        prelude: WITHOUT.webAssembly,
        routes: { "/clipaha-noble.js": { status: 404 } },
      });
      await signIn();
      expect([await alertText(), posts()]).toEqual([expect.stringContaining("WebAssembly"), []]);
    });

    test("injected markup poses as the script, to have a fallback loaded from elsewhere", async () => {
      const html = `<img name="currentScript" src="/uploads/picture.png">${TAG}`;
      await open({
        html,
        prelude: WITHOUT.webAssembly,
        csp: "worker-src 'none'",
        routes: { "/clipaha-noble.js": { status: 404 } },
      });
      await signIn();
      await alertText();
      expect([fallbacksFetched(), posts()]).toEqual([["/clipaha-noble.js"], []]);
    });

    test("the memory is refused", async () => {
      const prelude = `{
        const { Memory } = WebAssembly;
        WebAssembly.Memory = function (limits) {
          return new Memory(limits.initial > 1 ? { initial: 65537 } : limits);
        };
      }`;
      await open({ prelude });
      await signIn();
      expect([await alertText(), posts()]).toEqual([expect.stringContaining("192 MiB"), []]);
    });

    test("the worker is ended halfway", async () => {
      await open();
      await page.evaluate(() => {
        // Seconds pass a hundred times faster once the worker is gone.
        const { setInterval } = self;
        const ticks = [];
        self.setInterval = (tick, ms) =>
          ms === 1000 ? (ticks.push(tick), 0) : setInterval(tick, ms);
        const { push } = spy.reports;
        spy.reports.push = ({ fraction }) => {
          if (!(fraction > 0)) return;
          spy.reports.push = push;
          spy.workers[0].terminate();
          setInterval(() => ticks.forEach((tick) => tick()), 10);
        };
        document.forms[0].dataset.clipahaLevel = "high";
      });
      await signIn();
      expect([await alertText(), posts()]).toEqual([expect.stringContaining("1024 MiB"), []]);
    });
  });

  (CAN_MEASURE_MEMORY ? describe : describe.skip)("memory", () => {
    test("is given back after a hash, and after a cancelled one", async () => {
      // Each site has its own process, in which no earlier hash's memory is still being freed.
      await open({ host: "memory.localhost", isolated: true });
      const memory = watchMemory(browser.process().pid);
      await hash();
      expect(memory.peak()).toBeGreaterThan(128);
      await until(() => memory.now() < 96);
      await page.evaluate((input) => {
        const controller = new AbortController();
        const onProgress = (fraction) => fraction > 0.3 && controller.abort();
        return Clipaha.hash({ ...input, signal: controller.signal, onProgress }).catch(() => {});
      }, INPUT);
      await until(() => memory.now() < 96);
    });

    test("is given back when helpers start late or never", () => expectMemoryBack(browser, 4));

    test("is readied when the user types, and the same workers then hash", async () => {
      await open({ host: "127.0.0.1", isolated: true });
      await page.evaluate(() => Clipaha.attach(document.forms[0], { early: false }));
      const memory = watchMemory(browser.process().pid);
      await page.type("[type=password]", "x");
      await until(() => memory.now() > 128);
      const warmed = await page.evaluate(() => spy.urls);
      expect(await hash()).toEqual({ value: SAMPLE.hash, engine: "simd", workers: warmed });
    });
  });
});
