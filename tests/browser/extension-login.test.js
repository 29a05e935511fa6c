// The whole spine against the demo site: page script, extension and both.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { buffer } from "node:stream/consumers";
import { launch } from "../support/browsers.ts";
import { cacheEntries } from "../support/cache.ts";
import { FIELDS, PASSWORD, signedInAs, startDemo, submitForm } from "../support/demo.ts";
import { watchEngine } from "../support/engine-watch.ts";
import { launchExtension } from "../support/extension.ts";
import { until } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";

const HOSTS = ["localhost", "plain.test"];

let demo, wire;

/** Stands between the browser and the demo, and keeps every byte of each request. */
async function record(port) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const { method, url: path, headers } = incoming;
    const body = await buffer(incoming);
    requests.push({ method, path, headers, body: body.toString() });
    request({ host: "127.0.0.1", port, method, path, headers }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode, answer.rawHeaders));
    })
      .on("error", () => response.destroy())
      .end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    requests,
    url: (path, host) => `http://${host}:${server.address().port}${path}`,
    close: () => server.close().closeAllConnections(),
  };
}

beforeAll(async () => {
  demo = await startDemo();
  wire = await record(demo.port);
});

afterAll(async () => {
  wire?.close();
  await demo?.stop();
});

/** Signs in afresh, checks what went over the wire, and returns what `clipaha:hashed` told. */
async function signIn(page, address, username) {
  await page.browser().deleteCookie(...(await page.browser().cookies()));
  await page.goto(address);
  await page.evaluate(() => {
    addEventListener("clipaha:hashed", ({ detail }) => (sessionStorage.hashed = detail), true);
  });
  wire.requests.length = 0;
  await page.focus(FIELDS.password);
  // Set without typing: a pause between two keys would start an early hash, which skips the cache.
  await page.$eval(FIELDS.username, (input, value) => (input.value = value), username);
  await page.$eval(FIELDS.password, (input, value) => (input.value = value), PASSWORD);
  await submitForm(page);

  expect(await signedInAs(page)).toBe(username);
  const posts = wire.requests.filter(({ method }) => method === "POST");
  expect(posts.map(({ body }) => new URLSearchParams(body).get("hash"))).toEqual([
    expect.stringContaining(await demo.hash(username, PASSWORD)),
  ]);
  for (const word of PASSWORD.split(" ")) expect(JSON.stringify(wire.requests)).not.toContain(word);
  return JSON.parse(await page.evaluate(() => sessionStorage.hashed));
}

describeBrowsers("signing in to the demo", (name) => {
  const userAt = (host) => `${name}@${host}.example`;

  describe("with the script alone", () => {
    let browser;
    beforeAll(async () => (browser = await launch(name)));
    afterAll(() => browser?.close());

    test.each(HOSTS)("registers and signs in on %s", async (host) => {
      const page = await browser.newPage();
      await page.goto(wire.url("/register", host));
      await submitForm(page, { username: userAt(host), newPassword: PASSWORD });
      const link = new URL(await demo.mailedLink(userAt(host)));
      await page.goto(wire.url(link.pathname + link.search, host));
      const { engine } = await signIn(page, wire.url("/login", host), userAt(host));
      expect(engine).toBe("simd");
    });
  });

  describe("with the extension", () => {
    let extension, page;
    beforeAll(async () => {
      extension = await launchExtension(name);
      page = await extension.browser.newPage();
    });
    afterAll(() => extension?.browser.close());

    describe.each([
      ["alone", "/login/extension"],
      ["and the script", "/login"],
    ])("%s", (_, path) => {
      // The demo's pages on localhost have every core, and Firefox's extension has one.
      const isPageFaster = name === "firefox" && path === "/login";
      const hosts = HOSTS.filter((host) => !(isPageFaster && host === "localhost"));

      if (isPageFaster)
        test("leaves the hash to a page with more cores", async () => {
          const username = `cores-${userAt("localhost")}`;
          await demo.register(username, PASSWORD);
          await extension.ask({
            type: "set-never",
            origin: wire.url("", "localhost"),
            never: true,
          });
          expect((await signIn(page, wire.url(path, "localhost"), username)).engine).toBe("simd");
        });

      test.each(hosts)("computes once on %s, and pads the second login", async (host) => {
        const username = `${path.length}-${userAt(host)}`;
        await demo.register(username, PASSWORD);
        await extension.ask({ type: "set-never", origin: wire.url("", host), never: false });
        const before = await cacheEntries(extension);

        const first = await signIn(page, wire.url(path, host), username);
        await extension.saveLogin(page);
        await until(async () => (await cacheEntries(extension)) > before);
        const runs = await watchEngine(extension);
        // A hit imitates its own miss or another recent one, as the background timed them.
        const recorded = await extension.page.evaluate(
          async () => (await chrome.storage.session.get("pace")).pace.low,
        );
        const second = await signIn(page, wire.url(path, host), username);

        expect([first.engine, second.engine]).toEqual(["extension", "extension"]);
        expect(await runs()).toEqual([24]);
        const quickestMiss = Math.min(recorded.latest, ...recorded.misses);
        expect(quickestMiss).toBeGreaterThan(100);
        expect(second.milliseconds).toBeGreaterThan(quickestMiss / 2);
      });
    });

    test("a wrong password is computed, rejected and flagged on the badge", async () => {
      await page.browser().deleteCookie(...(await page.browser().cookies()));
      await page.goto(wire.url("/login/extension", "localhost"));
      await until(async () => (await extension.badge(page)) === "#");
      const runs = await watchEngine(extension);
      await submitForm(page, { username: userAt("localhost"), password: "not the password" });
      expect(await signedInAs(page)).toBeNull();
      expect(await runs()).toContain(192);
      await until(async () => (await extension.badge(page)) === "!");
    });
  });
});
