// A password's whole life in the popup, with the vault alone.
import { signedInAs, startDemo } from "../support/demo.ts";
import { launchExtension } from "../support/extension.ts";
import { openPopup, pressShortcut, waitForPopup } from "../support/popup.ts";
import { until } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";
import { serve } from "../support/serve.ts";
import { expectOnlyHashes, watchSite } from "../support/watched-site.js";

const [ANN, MOVED] = ["ann@example.com", "ann@example.org"];

describeBrowsers("a generated password", (name) => {
  let demo, extension, site, password;

  beforeAll(async () => {
    [demo, extension] = await Promise.all([startDemo(), launchExtension(name)]);
    site = await watchSite(extension, demo);
  });
  afterAll(async () => {
    await site?.close();
    await Promise.all([extension?.browser.close(), demo?.stop()]);
  });

  const accounts = async () => (await extension.ask({ type: "options-state" })).listing.accounts;
  const saved = async () =>
    (await accounts()).map(({ username, pending }) => username + (pending ? "?" : ""));

  async function register(address) {
    const popup = await site.openPopupAt("/register");
    await popup.fill("E-mail address", address);
    await site.generate(popup);
    await popup.click("I wrote it down");
    await popup.click("Fill in and send");
  }

  test("registers, signs in, changes and signs in again, and the site sees no password", async () => {
    let popup = await site.openPopupAt("/register");
    await popup.fill("E-mail address", ANN);
    const first = await site.generate(popup);
    // The user turns away to write it down.
    popup = await openPopup(site.page);
    await popup.waitForText(first);
    await popup.click("I wrote it down");
    await site.submit(popup, "Fill in and send");
    await site.answer("Keep");
    await site.confirmAddress(ANN);
    expect(await site.signInByShortcut()).toBe(ANN);

    popup = await site.openPopupAt("/password");
    const second = await site.generate(popup);
    await popup.click("I wrote it down");
    await site.submit(popup, "Change password");
    await until(async () => (await saved()).length === 1);
    expect(await site.signInByShortcut()).toBe(ANN);

    await expectOnlyHashes(site, (password) => demo.hash(ANN, password), [first, second]);
    password = second;
  }, 240_000);

  test("registering the same name again replaces nothing", async () => {
    await extension.browser.deleteCookie(...(await extension.browser.cookies()));
    await register(ANN);
    await site.answer("Keep");
    expect(await saved()).toEqual([ANN, `${ANN}?`]);
    const popup = await site.openPopupAt("/login");
    await popup.waitForText("unconfirmed");
    await site.submit(popup, ANN);
    expect(await until(() => signedInAs(site.page).catch(() => null))).toBe(ANN);
    await until(async () => (await saved()).length === 1);
  });

  test("a change of address ends in one account, under the new address", async () => {
    await site.page.goto(`${site.origin}/address`);
    await site.page.type("#address", MOVED);
    let popup = await openPopup(site.page);
    await popup.waitForText(`also uses your password for ${ANN}, ${MOVED}`);
    await popup.click(ANN);
    await popup.fill("Password", password);
    await popup.press("Enter");
    await extension.state(site.page, ({ lastLogin }) => lastLogin?.offer === "names");
    popup = await openPopup(site.page);
    await popup.click("Save");
    await until(async () => (await accounts())[0].aliases);
    await site.confirmAddress(MOVED);
    await Promise.all([site.page.waitForNavigation(), site.page.click("main form button")]);

    await extension.browser.deleteCookie(...(await extension.browser.cookies()));
    await site.submit(await site.openPopupAt("/login"), MOVED);
    await until(async () => (await saved()).join() === MOVED);
    expect(await site.signInByShortcut()).toBe(MOVED);
  }, 240_000);

  test("a registration that the site refuses is withdrawn", async () => {
    await extension.browser.deleteCookie(...(await extension.browser.cookies()));
    await register("bob@no-domain");
    await extension.state(site.page, ({ lastLogin }) => lastLogin?.result === "rejected");
    await until(async () => (await saved()).join() === MOVED);
    await (await openPopup(site.page)).waitForText(`${site.origin} did not accept`);
  });

  test("a typed username gets its spelling back, and a folded code field is waited for", async () => {
    const form = (result) => `<!doctype html><title>Sign in</title>
      <meta name="clipaha-result" content="${result}">
      <form method="post" action="/${result ? "rejected" : "accepted"}" data-clipaha="localhost"
        data-clipaha-level="low" data-clipaha-format="credential" data-clipaha-username="typed">
        <input name="username" autocomplete="username">
        <input type="password" autocomplete="current-password" data-clipaha-name="hash">
        <details><summary>Code</summary><input name="code" autocomplete="one-time-code"></details>
        <button>Sign in</button>
      </form>`;
    const other = await serve({
      "/": () => form(""),
      "/accepted": () => form("accepted"),
      "/rejected": () => form("rejected"),
    });
    const page = await extension.browser.newPage();
    try {
      await page.goto(other.url("/", "localhost"));
      await extension.state(page);
      await page.type("[name=username]", "Zoë");
      await page.type("[type=password]", "a password\n");
      const popup = await waitForPopup(page);
      await popup.click("Save");
      await until(async () => (await saved()).includes("zoë"));
      await popup.close();

      await pressShortcut(page);
      await extension.state(
        page,
        ({ lastLogin, form }) => lastLogin?.result === "rejected" && form,
      );
      await pressShortcut(page);
      await page.waitForSelector("details[open] [name=code]:focus");
      expect(await page.$eval("[name=username]", ({ value }) => value)).toBe("Zoë");
    } finally {
      await Promise.all([page.close(), other.close()]);
    }
  });
});
