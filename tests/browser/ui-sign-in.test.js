// What a user does with the toolbar popup, against the demo site.
import { FIELDS, PASSWORD, signedInAs, startDemo, submitForm } from "../support/demo.ts";
import { launchExtension } from "../support/extension.ts";
import { isPopupOpen, openPopup, pressShortcut, waitForPopup } from "../support/popup.ts";
import { until } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";

const ANN = "ann@example.com";
const BOB = "bob@example.com";
const EVE = "eve@example.com";
const HOST = "site.test";

describeBrowsers("the popup", (name) => {
  let demo, extension, page;

  beforeAll(async () => {
    // Firefox opens no popup over its own warning list, which only a real mouse would close.
    const prefs = { "security.insecure_field_warning.contextual.enabled": false };
    demo = await startDemo({ id: HOST });
    extension = await launchExtension(name, { prefs });
    for (const user of [ANN, BOB, EVE]) await demo.register(user, PASSWORD);
  });
  afterAll(() => Promise.all([extension?.browser.close(), demo?.stop()]));

  /** Signed out and in a new tab, since a tab is asked to save at most once a minute. */
  async function visit(path = "/login", host = HOST) {
    if (page && (await isPopupOpen(page))) await (await waitForPopup(page)).close();
    const previous = page;
    page = await extension.browser.newPage();
    await previous?.close();
    if (path.startsWith("/login")) {
      await extension.browser.deleteCookie(...(await extension.browser.cookies()));
    }
    await page.goto(demo.url(path, host));
    await extension.state(page);
  }

  const signedIn = () => until(() => signedInAs(page).catch(() => null));
  const listing = async () => (await extension.ask({ type: "options-state" })).listing;
  const savedNames = async () => (await listing()).accounts.map(({ username }) => username).sort();
  const reset = () => extension.ask({ type: "reset" });

  async function answer(label) {
    const popup = await waitForPopup(page);
    await popup.click(label);
    await popup.closed();
  }

  async function typeIn(username, password = PASSWORD) {
    await visit();
    await submitForm(page, { username, password });
  }

  async function save(username) {
    await typeIn(username);
    await answer("Save");
  }

  describe("the save question", () => {
    beforeEach(reset);

    test("opens once the site accepts a login, says how long it lasts, and saves", async () => {
      await typeIn(ANN);
      const popup = await waitForPopup(page);
      await popup.waitForText(`${ANN} at ${demo.url("", HOST)}`);
      expect(await popup.text()).toContain("forgets your accounts when the browser closes");
      expect(await savedNames()).toEqual([]);
      await answer("Save");
      expect(await savedNames()).toEqual([ANN]);
    });

    test("takes a passphrase; a locked vault lets a login through, and unlocks in the popup", async () => {
      await typeIn(ANN);
      let popup = await waitForPopup(page);
      await popup.click("Set a passphrase");
      await popup.fill("New passphrase", "four plain words");
      await popup.fill("Repeat", "four plain words");
      await answer("Set passphrase");

      await visit();
      popup = await openPopup(page);
      await popup.click("Lock now");
      await popup.waitForText("Clipaha is locked");
      expect(await popup.text()).not.toContain(ANN);

      await typeIn(BOB);
      expect(await signedIn()).toBe(BOB);
      popup = await openPopup(page);
      await popup.waitForText("Save or update this account?");
      await popup.fill("Passphrase", "four plain words");
      await popup.press("Enter");
      await answer("Save");
      expect(await savedNames()).toEqual([ANN, BOB]);
    });

    test("is not asked again after “Never on this site”", async () => {
      await typeIn(ANN);
      await answer("Never");
      await typeIn(BOB);
      const state = await extension.state(
        page,
        ({ lastLogin }) => lastLogin?.result === "accepted",
      );
      expect(state.lastLogin.offer).toBe("none");
      expect(await (await openPopup(page)).text()).not.toContain("Save this account?");
      expect(await listing()).toMatchObject({ accounts: [], never: [demo.url("", HOST)] });
    });

    test("offers to replace the account after a password change", async () => {
      await save(EVE);
      await visit("/password");
      await submitForm(page, { password: PASSWORD, newPassword: "another long password here" });
      await answer("Replace");
      await visit();
      await pressShortcut(page);
      expect(await signedIn()).toBe(EVE);
    });
  });

  describe("with two saved accounts", () => {
    beforeAll(async () => {
      await reset();
      await save(ANN);
      await save(BOB);
    });

    test.each(["/login", "/login/extension"])("shows the site and signs in at %s", async (path) => {
      await visit(path);
      const popup = await openPopup(page);
      await popup.waitForText(ANN);
      expect(await popup.text()).toMatch(
        /http:\/\/site\.test:\d+\s+Id\s+site\.test\s+Level\s+low, 192 MiB/,
      );
      expect(await popup.text()).toContain(BOB);
      await answer(ANN);
      expect(await signedIn()).toBe(ANN);
    });

    test("the shortcut asks which, or takes the name that is typed", async () => {
      await visit();
      await pressShortcut(page);
      await answer(BOB);
      expect(await signedIn()).toBe(BOB);

      await visit();
      await page.type(FIELDS.username, ANN);
      await pressShortcut(page);
      expect(await signedIn()).toBe(ANN);
    });

    test("the button in the field opens the popup", async () => {
      await visit();
      // Not the password field, under which Firefox opens a list of its own.
      await page.focus(FIELDS.username);
      await (await page.waitForSelector("clipaha-button", { visible: true })).click();
      await answer(BOB);
      expect(await signedIn()).toBe(BOB);
    });

    test("without submit-at-once it fills the form, leaves the password empty, and waits", async () => {
      const submitAtOnce = (on) =>
        extension.ask({ type: "update-settings", changes: { submitAtOnce: on } });
      await submitAtOnce(false);
      try {
        await visit();
        await openPopup(page);
        await answer(ANN);
        const value = (field) => page.$eval(FIELDS[field], (input) => input.value);
        expect([await value("username"), await value("password")]).toEqual([ANN, ""]);
        await submitForm(page);
        expect(await signedIn()).toBe(ANN);
      } finally {
        await submitAtOnce(true);
      }
    });

    test("the password page offers only the account of the user who is signed in", async () => {
      await visit();
      await openPopup(page);
      await answer(BOB);
      await signedIn();
      await visit("/password");
      const popup = await openPopup(page);
      await popup.click("Fill in only the current password");
      await popup.waitForText(BOB);
      expect(await popup.text()).not.toContain(ANN);
    });

    test("on a page with no form, an account leads to its sign-in page", async () => {
      await extension.browser.deleteCookie(...(await extension.browser.cookies()));
      await page.goto(demo.url("/", "elsewhere.test"));
      const popup = await openPopup(page);
      await popup.waitForText("Choose an account to open");
      await popup.click(ANN);
      const opened = await until(async () =>
        (await extension.browser.pages()).find((each) =>
          each.url().startsWith(demo.url("/login", HOST)),
        ),
      );
      await opened.close();
    });

    test("a rejected login shows a hint and deletes nothing", async () => {
      await typeIn(ANN, "not the password");
      await (await openPopup(page)).waitForText(`rejected the sign-in of ${ANN}`);
      expect(await savedNames()).toEqual([ANN, BOB]);
    });
  });

  describe("private sign-in", () => {
    beforeAll(reset);

    test("warns of plain HTTP, pairs once, and keeps the password from the page", async () => {
      await visit();
      await page.evaluate(() => {
        const record = ({ target }) => (sessionStorage.seen += ` ${target.value}`);
        for (const type of ["keydown", "input", "change"]) addEventListener(type, record, true);
      });
      const popup = await openPopup(page);
      await popup.waitForText("This connection is not encrypted");
      await popup.click("Trust this address");
      await popup.fill("E-mail address", " Ann@Example.com");
      await popup.fill("Password", PASSWORD);
      await popup.press("Enter");
      expect(await signedIn()).toBe(ANN);
      const seen = await page.evaluate(() => sessionStorage.seen);
      expect(seen).toContain(ANN);
      expect(seen).not.toContain(PASSWORD);

      await visit();
      await (await openPopup(page)).focus("Password");

      await visit("/login", `login.${HOST}`);
      await (
        await openPopup(page)
      ).waitForText(`You already know this site or device at ${demo.url("", HOST)}`);
    });

    test("says why a site that claims another's id gets none", async () => {
      await visit("/login", "look-alike.test");
      const popup = await openPopup(page);
      await popup.waitForText(`says that it is ${HOST}, but it is another site`);
      expect(await popup.text()).not.toMatch(/Trust|Password/);
    });
  });

  test("tries the page's pattern on a new password, and outlives one that never ends", async () => {
    await reset();
    await visit("/register");
    // Only a password with a z sends the pattern into its endless search.
    await page.$eval("input[type=password]", (input) => (input.pattern = "(?=.*z)((.*)*)*!|[^z]*"));
    const popup = await openPopup(page);
    await popup.click("Trust this address");
    await popup.fill("E-mail address", "zoe@example.com");
    for (const label of ["New password", "Repeat"])
      await popup.fill(label, "lagoon brisk zither 41 moss");
    await popup.click("Fill in and send");
    await popup.waitForText("does not have the form");
    for (const label of ["New password", "Repeat"])
      await popup.fill(label, "lagoon brisk tuba 41 moss");
    await popup.click("Fill in and send");
    await popup.closed();
  });

  test("when the site raises its level, the old hash stays home and the password is asked for once", async () => {
    await reset();
    await save(ANN);
    await demo.stop();
    demo = await startDemo({ id: HOST, level: "medium", data: demo.data, port: demo.port });

    await visit();
    await pressShortcut(page);
    const popup = await waitForPopup(page);
    await popup.waitForText("now protects passwords more strongly");
    await popup.click(ANN);
    expect(await page.$eval(FIELDS.username, (input) => input.value)).toBe("");
    await popup.click("Trust this address");
    await popup.fill("Password", PASSWORD);
    await popup.press("Enter");
    expect(await signedIn()).toBe(ANN);
    await answer("Replace");
    expect((await listing()).accounts).toMatchObject([{ username: ANN, level: "medium" }]);

    await visit();
    await pressShortcut(page);
    expect(await signedIn()).toBe(ANN);
  });
});
