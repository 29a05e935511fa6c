// The hash that starts before Enter, with the built script, the whole extension and the real hash.
import { launchExtension } from "../support/extension.ts";
import { loginForm, plainSite, submitWithoutTyping } from "../support/plain-site.ts";
import { until } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";

const ROUTES = {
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
