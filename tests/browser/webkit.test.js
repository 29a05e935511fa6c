// The built script in WebKit, set up as Safari is on an isolated page, on an ordinary one, and in Lockdown Mode.
/* global Clipaha */

import { argon2id } from "hash-wasm";
import { ENGINES, launch } from "../support/browsers.ts";
import { inputOf, SAMPLE } from "../support/engines.js";
import { until } from "../support/processes.ts";
import { describeWith } from "../support/programs.ts";
import { ISOLATED, serve } from "../support/serve.ts";
import { vectors } from "../support/vectors.ts";

const LOGIN = `<!doctype html><meta charset="utf-8">
  <form method="post" action="/login" data-clipaha="${SAMPLE.id}" data-clipaha-level="low">
    <input id="user" name="username" autocomplete="username">
    <input id="pass" type="password" autocomplete="current-password" data-clipaha-name="hash">
    <button>Sign in</button>
  </form>
  <script>addEventListener("clipaha:hashed", ({ detail }) => (self.hashed = JSON.parse(detail)))</script>
  <script src="/clipaha.js"></script>`;

const ONE_AT_EACH_LEVEL = ["low", "medium", "high", "ultra"].map((wanted) =>
  vectors.hashes.find(({ level }) => level === wanted),
);

/** Opens the login form for the enclosing `describe`. The result works once its tests run. */
function loginPage(options, headers) {
  let browser, site;
  const rig = {
    async signIn() {
      await rig.page.type("#user", SAMPLE.username);
      await rig.page.type("#pass", `${SAMPLE.password}\n`);
    },
    posts: () => site.requests.filter(({ method }) => method === "POST"),
    sentHash: async () => new URLSearchParams((await until(() => rig.posts()[0])).body).get("hash"),
    /** Hashes with one of the built fallbacks, at a size that takes an interpreter only seconds. */
    async expectSmallHashes(file) {
      for (const [lanes, memoryKiB, passes] of [
        [256, 2048, 1],
        [3, 100, 3],
      ]) {
        const [password, salt] = [SAMPLE.password, SAMPLE.salt];
        const tag = await rig.page.evaluate(`(async () => {
          const { argon2id } = await import("/${file}");
          const [password, salt] = ${JSON.stringify([password, salt])}.map((text) => new TextEncoder().encode(text));
          return [...await argon2id({ password, salt, ...${JSON.stringify({ lanes, memoryKiB, passes })} }, () => {})];
        })()`);
        const sizes = { parallelism: lanes, memorySize: memoryKiB, iterations: passes };
        const expected = await argon2id({ password, salt, ...sizes, hashLength: 32 });
        expect(Buffer.from(tag).toString("hex")).toBe(expected);
      }
    },
    fetched: (file) => site.requests.some(({ url }) => url.pathname === `/${file}`),
  };
  beforeAll(async () => {
    site = await serve({ "/": LOGIN, "/login": { status: 204 } }, { headers });
    browser = await launch("webkit", options);
    rig.page = await browser.newPage();
  });
  beforeEach(async () => {
    site.requests.length = 0;
    await rig.page.goto(site.url());
  });
  afterAll(() => Promise.all([browser?.close(), site?.close()]));
  return rig;
}

const describeWebKit = ENGINES.includes("webkit")
  ? (body) => describeWith(["webkit", "Xvfb"], "WebKit", body)
  : (body) => describe.skip("WebKit", body);

describeWebKit(() => {
  describe.each([
    ["an isolated page", { sharedMemory: true }, ISOLATED],
    ["an ordinary page", { sharedMemory: false }, {}],
  ])("on %s", (_, options, headers) => {
    const rig = loginPage(options, headers);

    // The first key makes the script post a shared memory, and one of zero pages ends WebKit's page.
    test("the page outlives the typing of a login, and sends its hash", async () => {
      await rig.signIn();
      expect(await rig.sentHash()).toBe(SAMPLE.hash);
      const { engine, threads } = await rig.page.evaluate("self.hashed");
      expect([engine, threads > 1]).toEqual(["simd", options.sharedMemory]);
    });

    test.each(ONE_AT_EACH_LEVEL)("the hash at $level is the vector's", async (vector) => {
      const hash = await rig.page.evaluate((input) => Clipaha.hash(input), inputOf(vector));
      expect(hash).toBe(vector.hash);
    });
  });

  describe("in Lockdown Mode, with neither WebAssembly nor a JIT", () => {
    const rig = loginPage({ webAssembly: false, jit: false }, ISOLATED);

    test("noble is right", () => rig.expectSmallHashes("clipaha-noble.js"));

    test("a login shows its progress, and can be cancelled", async () => {
      await rig.signIn();
      await until(() => rig.page.evaluate(() => document.querySelector("progress")?.value));
      await rig.page.click(".clipaha-progress button");
      expect(await rig.page.$eval("[role=status]", (note) => note.textContent)).toMatch(
        /^Cancelled/,
      );
      expect([rig.fetched("clipaha-noble.js"), rig.posts()]).toEqual([true, []]);
    });

    test("a long hash reports before its first hundredth, so that it is not given up", async () => {
      const first = await rig.page.evaluate(
        (input) =>
          new Promise((resolve, reject) => {
            Clipaha.hash({ ...input, onProgress: (done) => done > 0 && resolve(done) }).catch(
              reject,
            );
          }),
        { ...inputOf(SAMPLE), level: "high" },
      );
      expect(first).toBeLessThan(0.01);
    });
  });

  describe("with WebAssembly but no JIT, and so no SIMD", () => {
    const rig = loginPage({ jit: false }, ISOLATED);

    test("argon2-browser is chosen, and is right", async () => {
      await rig.signIn();
      await until(() => rig.fetched("clipaha-argon2-browser.js"));
      await rig.page.reload();
      await rig.expectSmallHashes("clipaha-argon2-browser.js");
    });
  });
});
