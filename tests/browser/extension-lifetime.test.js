// The background's work against what ends or separates it: time, navigation, kinds of window.
import { setTimeout as sleep } from "node:timers/promises";
import { BROWSERS } from "../support/browsers.ts";
import { acceptLogin, cacheEntries } from "../support/cache.ts";
import { watchEngine } from "../support/engine-watch.ts";
import { launchExtension } from "../support/extension.ts";
import { CAN_MEASURE_MEMORY, watchMemory } from "../support/memory.ts";
import { plainSite, submitWithoutTyping, typeAndSubmit } from "../support/plain-site.ts";
import { until } from "../support/processes.ts";
import { describeBrowsers, describeWith } from "../support/programs.ts";

/** Makes the background believe that hashes take this long here, so that a hit does. */
async function slowDown(extension, milliseconds) {
  const pace = { low: { misses: [milliseconds], latest: milliseconds } };
  await extension.page.evaluate((pace) => chrome.storage.session.set({ pace }), pace);
  await extension.stopBackground();
}

// The browsers wait side by side, since waiting is all that they do.
describeWith(BROWSERS, "the background's 30-second limit", () => {
  function inEachBrowser(use) {
    return Promise.all(
      BROWSERS.map(async (name) => {
        const [site, extension] = await Promise.all([plainSite(), launchExtension(name)]);
        try {
          const page = await extension.browser.newPage();
          await page.goto(site.url());
          await use({ site, extension, page });
        } finally {
          await Promise.all([extension.browser.close(), site.close()]);
        }
      }),
    );
  }

  async function loginOf35Seconds({ site, extension, page }) {
    await typeAndSubmit(page);
    const hash = await site.nextLogin();
    await acceptLogin(extension, page);
    await slowDown(extension, 36_000);
    // Not a reload, after which Firefox would restore what was typed.
    await page.goto(site.url("/?again"));
    const start = performance.now();
    await submitWithoutTyping(page);
    expect(await site.nextLogin()).toBe(hash);
    expect(performance.now() - start).toBeGreaterThan(35_000);
  }

  test.concurrent(
    "does not cut a longer login short, and a stop does not lose the cache",
    () => inEachBrowser(loginOf35Seconds),
    300_000,
  );

  async function lookAndLookAway({ extension, page }) {
    const running = () => extension.isBackgroundRunning();
    await extension.state(page);
    // A background that stopped would start again at the next heartbeat, so one look is too few.
    for (let seconds = 0; seconds < 42; seconds += 2) {
      expect(await sleep(2000).then(running)).toBe(true);
    }
    await extension.page.bringToFront();
    await until(async () => !(await sleep(2000).then(running)), 150_000);
    await page.bringToFront();
    await until(running, 15_000);
  }

  test.concurrent(
    "is put off while a sign-in form is in view, and only then",
    () => inEachBrowser(lookAndLookAway),
    300_000,
  );
});

describeBrowsers("the background", (name) => {
  let extension, site, page, hash;

  async function logIn(on) {
    await on.goto(site.url());
    await typeAndSubmit(on);
    return site.nextLogin();
  }

  beforeAll(async () => {
    [site, extension] = await Promise.all([
      plainSite({ "/away": "Away" }),
      launchExtension(name, { privateWindows: true }),
    ]);
    page = await extension.browser.newPage();
    hash = await logIn(page);
    await acceptLogin(extension, page);
  });
  afterAll(() => Promise.all([extension?.browser.close(), site?.close()]));

  test("shows a form on the badge, and nothing on the next page", async () => {
    await page.goto(site.url("/?again"));
    await until(async () => (await extension.badge(page)) === "#");
    await page.goto(site.url("/away"));
    await until(async () => (await extension.badge(page)) === "");
    expect((await extension.state(page, () => true)).form).toBeNull();
  });

  test("neither reads nor writes the cache for a private window, and offers to save nothing", async () => {
    const logins = () =>
      extension.page.evaluate(() =>
        chrome.storage.session.get(["sign-ins", "new-passwords"]).then(JSON.stringify),
      );
    const [before, runs] = [await logins(), await watchEngine(extension)];
    const privatePage = await extension.openPrivateWindow(site.url());
    await submitWithoutTyping(privatePage);
    expect(await site.nextLogin()).toBe(hash);
    expect(await runs()).toEqual([192]);
    expect(await cacheEntries(extension)).toBe(1);
    expect(await logins()).toBe(before);
    await privatePage.close();
  });

  if (name === "firefox") {
    test("keeps a container's cache apart", async () => {
      const container = await extension.browser.createBrowserContext();
      const [inContainer, runs] = [await container.newPage(), await watchEngine(extension)];
      await inContainer.goto(site.url());
      await submitWithoutTyping(inContainer);
      expect(await site.nextLogin()).toBe(hash);
      expect((await runs())[0]).toBe(192);
      await container.close();
    });
  } else {
    test("starts its offscreen document again if that is closed", async () => {
      await extension.page.evaluate(() => chrome.offscreen.closeDocument());
      await extension.ask({ type: "clear-cache" });
      expect(await logIn(page)).toBe(hash);
      await acceptLogin(extension, page);
    });
  }

  (CAN_MEASURE_MEMORY ? test : test.skip)(
    "gives back the memory that typing has warmed",
    async () => {
      await page.bringToFront();
      await page.goto(site.url());
      await extension.state(page);
      const memory = watchMemory(extension.browser.process().pid);
      // With no username, nothing is hashed early.
      await page.type("#pass", "s");
      await until(() => memory.now() > 150);
      await page.goto(site.url("/away"));
      await until(() => memory.now() < 64, 45_000);
    },
  );

  test("drops the request of a page that goes away", async () => {
    await slowDown(extension, 110_000);
    await page.bringToFront();
    await page.goto(site.url());
    await submitWithoutTyping(page);
    await extension.state(page, ({ progress }) => progress > 0);
    await page.goto(site.url("/away"));
    await extension.state(page, ({ progress }) => progress === null);
    expect(site.logins()).toEqual([]);
  });
});
