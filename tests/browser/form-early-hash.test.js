// The hash that starts before Enter, with the built script, the whole extension and the real hash.
import { launch } from "../support/browsers.ts";
import { launchExtension } from "../support/extension.ts";
import { CAN_MEASURE_MEMORY, totalMemory } from "../support/memory.ts";
import { loginForm, plainSite, submitWithoutTyping } from "../support/plain-site.ts";
import { until } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";
import { FRAME_ROUTES } from "../support/serve.ts";

const ROUTES = {
  ...FRAME_ROUTES,
  "/": `${loginForm("localhost")}<script src="/clipaha.js"></script>`,
  "/login": `<meta name="clipaha-result" content="accepted">`,
};

describeBrowsers("an early hash", (name) => {
  let extension, site;

  beforeAll(async () => {
    [site, extension] = await Promise.all([plainSite(ROUTES), launchExtension(name)]);
  });
  afterAll(() => Promise.all([extension?.browser.close(), site?.close()]));

  test("reaches no cache, and is no login until it is submitted", async () => {
    const cached = async () =>
      (await extension.ask({ type: "options-state" })).listing.cacheEntries;
    const page = await extension.browser.newPage();
    await page.goto(site.url());
    await extension.state(page);
    await page.$eval("form", (form) =>
      form.addEventListener("clipaha:to-page", ({ detail }) => {
        self.hashed ||= !!JSON.parse(detail).hash;
      }),
    );
    await page.type("#user", "ann");
    await page.focus("#pass");
    await page.evaluate(() => document.execCommand("insertText", false, "secret"));
    await until(() => page.evaluate("self.hashed"), 100_000);
    expect((await extension.state(page)).lastLogin).toBeFalsy();
    expect(await cached()).toBe(0);

    // The control: a hash that is submitted and accepted is counted.
    await page.goto(site.url());
    await extension.state(page);
    await submitWithoutTyping(page);
    await site.nextLogin();
    await until(async () => (await cached()) === 1);
  }, 300_000);
});

describeBrowsers("a hidden tab", (name) => {
  /** Three quarters of the level's memory: more than four idle tabs ever grow by. */
  const HELD_MIB = 144;

  describe.each(["the script alone", "the extension"])("with %s", (mode) => {
    let browser, extension, site;

    beforeAll(async () => {
      site = await plainSite({ ...ROUTES, "/login": { status: 204 } });
      if (mode === "the extension") extension = await launchExtension(name);
      browser = extension?.browser ?? (await launch(name));
    });
    afterAll(() => Promise.all([browser?.close(), site?.close()]));

    async function openTab() {
      const page = await browser.newPage();
      await page.goto(site.url());
      await extension?.state(page);
      await page.$eval("form", (form) => {
        self.requests = [];
        form.addEventListener("clipaha:to-extension", ({ detail }) =>
          self.requests.push(JSON.parse(detail).type),
        );
      });
      return page;
    }
    const hashesOf = async (page) =>
      (await page.evaluate(() => self.requests)).filter((type) => type.startsWith("hash"));
    async function hide(page, other) {
      await other.bringToFront();
      await until(() => page.evaluate(() => document.hidden));
    }

    (CAN_MEASURE_MEMORY ? test : test.skip)("holds no memory, in any of four", async () => {
      const tabs = [];
      while (tabs.length < 4) tabs.push(await openTab());
      const other = await browser.newPage();
      const before = totalMemory(browser.process().pid);
      const grown = () => totalMemory(browser.process().pid) - before;
      for (const tab of tabs) {
        await tab.bringToFront();
        await tab.type("#user", "a");
        await until(() => grown() > HELD_MIB);
      }
      await hide(tabs.at(-1), other);
      // Sooner than the memory would go for want of typing.
      await until(() => grown() < HELD_MIB, 12_000);
      await Promise.all([...tabs, other].map((tab) => tab.close()));
    });

    test("drops its early hash and starts none, but goes on with a submitted one", async () => {
      const other = await browser.newPage();
      const page = await openTab();
      await page.type("#user", "ann");
      await page.type("#pass", "12345678");
      await until(async () => (await hashesOf(page)).length > 0);
      await hide(page, other);
      await page.$eval("#pass", async (input) => {
        input.dispatchEvent(new Event("input", { bubbles: true }));
        await new Promise((resolve) => setTimeout(resolve, 600));
      });
      expect(await hashesOf(page)).toEqual(["hash-early"]);

      await page.bringToFront();
      await page.keyboard.press("Enter");
      await hide(page, other);
      const expected = await site.nextLogin();
      expect(await hashesOf(page)).toEqual(["hash-early", "hash"]);

      // An early hash that a submission has taken over counts as submitted.
      const second = await openTab();
      await second.type("#user", "ann");
      await second.type("#pass", "12345678");
      await until(async () => (await hashesOf(second)).length > 0);
      await second.keyboard.press("Enter");
      await hide(second, other);
      expect(await site.nextLogin()).toBe(expected);
      expect(await hashesOf(second)).toEqual(["hash-early"]);
    }, 120_000);
  });
});
