// The first-run and options pages in the real extension, worked by keyboard.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { argon2id } from "hash-wasm";
import { LIMITS } from "../../extension/vault/index.ts";
import { launchExtension } from "../support/extension.ts";
import { scratch, until } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";
import { serve } from "../support/serve.ts";
import { inFirefoxWindow } from "../support/toolbar-firefox.ts";
import { byKeyboard } from "../support/ui-stage.js";
import { memoryVault, sampleAccount } from "../support/vault.ts";

const PASSPHRASE = "four plain words";
const FORM = `<form method="post" data-clipaha="a.test" data-clipaha-level="low">
  <input name="username" autocomplete="username">
  <input type="password" autocomplete="current-password" data-clipaha-name="hash">
</form>`;

/** An export from another computer. */
async function exportOf(...accounts) {
  const { vault } = memoryVault({
    argon2: ({ password, salt, passes, memoryKiB, lanes }) =>
      argon2id({
        password,
        salt,
        iterations: passes,
        memorySize: memoryKiB,
        parallelism: lanes,
        hashLength: 32,
        outputType: "binary",
      }),
  });
  for (const account of accounts) await vault.saveAccount(account);
  return vault.exportFile(PASSPHRASE);
}

/** Plugs in a virtual authenticator that has the PRF, and returns the function that unplugs it. */
async function plugInAuthenticator(name, page) {
  if (name === "firefox") {
    const service = `Cc["@mozilla.org/webauthn/service;1"].getService(Ci.nsIWebAuthnService)`;
    const call = (code) => inFirefoxWindow(page.browser(), `return ${service}.${code}`);
    const id = await call(`addVirtualAuthenticator("ctap2_1", "internal", true, true, true, true)`);
    return () => call(`removeVirtualAuthenticator("${id}")`);
  }
  const session = await page.createCDPSession();
  await session.send("WebAuthn.enable");
  await session.send("WebAuthn.addVirtualAuthenticator", {
    options: {
      ...{ protocol: "ctap2", ctap2Version: "ctap2_1", transport: "internal", hasPrf: true },
      ...{ hasResidentKey: true, hasUserVerification: true, isUserVerified: true },
    },
  });
  return () => session.detach();
}

let twoAccounts, oneDiffers;

beforeAll(async () => {
  twoAccounts = await exportOf(sampleAccount(1), sampleAccount(2));
  oneDiffers = await exportOf(sampleAccount(1, { level: "high" }), sampleAccount(3));
});

describeBrowsers("the options page", (name) => {
  const downloads = scratch();
  let extension, page, ui;

  beforeAll(async () => {
    const prefs = {
      "browser.download.dir": downloads,
      "browser.download.folderList": 2,
      "browser.download.alwaysOpenPanel": false,
      "extensions.webextOptionalPermissionPrompts": false,
      "security.webauth.webauthn_enable_softtoken": true,
      "security.webauth.webauthn_enable_usbtoken": false,
    };
    extension = await launchExtension(name, { prefs, env: { HOME: scratch() } });
    if (name === "chromium") {
      const session = await extension.browser.target().createCDPSession();
      await session.send("Browser.setDownloadBehavior", {
        behavior: "allow",
        downloadPath: downloads,
      });
    }
    page = await extension.open("ui/options.html");
    ui = byKeyboard(page);
  });
  afterAll(() => extension?.browser.close());

  beforeEach(async () => {
    await extension.ask({ type: "reset" });
    await page.bringToFront();
    await page.evaluate(() => document.querySelector("dialog")?.close());
    await ui.waitForText("lasts until the browser closes");
  });

  const state = () => extension.ask({ type: "options-state" });
  const levels = async () =>
    (await state()).listing.accounts.map(({ id, level }) => `${id} ${level}`).sort();
  const addTwo = () => extension.ask({ type: "import", file: twoAccounts, passphrase: PASSPHRASE });

  async function typeNew(keyboard, passphrase, again = passphrase) {
    await keyboard.fill("New passphrase", passphrase);
    await keyboard.fill("Repeat", again);
    await keyboard.press("Enter");
  }

  /** `parts` is an expression for the file's contents. */
  async function importFile(parts, passphrase = PASSPHRASE) {
    await ui.click("Import");
    await ui.fill("The file's passphrase", passphrase);
    await page.evaluate(`{
      const chosen = new DataTransfer();
      chosen.items.add(new File([${parts}], "export.json"));
      document.querySelector("[type=file]").files = chosen.files;
    }`);
    await ui.press("Enter");
  }

  test("the first-run page names the shortcut, and sets a passphrase once it is typed right", async () => {
    await extension.page.bringToFront();
    const welcome = byKeyboard(extension.page);
    await welcome.waitForText("Alt+Shift+L");
    await typeNew(welcome, PASSPHRASE, "four plain wards");
    await welcome.waitForText("The two passphrases differ");
    await typeNew(welcome, "short");
    await welcome.waitForText("too short");
    expect((await state()).vault.state).toBe("session");
    await typeNew(welcome, PASSPHRASE);
    await welcome.waitForText("Your passphrase is set");
    expect((await state()).vault.state).toBe("open");
  });

  test("sets and changes the passphrase, locks, unlocks, and resets after saying what is lost", async () => {
    await ui.click("Set a passphrase");
    await typeNew(ui, PASSPHRASE);
    await ui.waitForText("Clipaha is unlocked");
    await ui.click("Change passphrase");
    await ui.fill("Current passphrase", PASSPHRASE);
    await typeNew(ui, "a second passphrase");
    await ui.waitForText("Passphrase changed");

    await ui.click("Lock now");
    await ui.fill("Passphrase", PASSPHRASE);
    await ui.press("Enter");
    await ui.waitForText("That passphrase is wrong");
    await ui.press(..."a second passphrase", "Enter");
    await ui.waitForText("Clipaha is unlocked");

    await ui.click("Lock now");
    await ui.waitForText("Clipaha is locked");
    await ui.click("Reset");
    await ui.waitForText("You lose every saved account");
    await ui.press("Enter");
    expect((await state()).vault.state).toBe("locked");
    await ui.click("Reset");
    await ui.click("Erase everything");
    await ui.waitForText("lasts until the browser closes");
  });

  test("exports to a file that brings the accounts back, even saved again as UTF-16", async () => {
    await addTwo();
    await ui.click("Export");
    await typeNew(ui, "for the file only");
    const text = await until(() => {
      const file = readdirSync(downloads).find((each) =>
        /^clipaha-export-[\d-]{10}\.json$/.test(each),
      );
      return file && readFileSync(join(downloads, file), "utf8");
    });
    expect(text).not.toContain("site-1");

    await extension.ask({ type: "reset" });
    await page.bringToFront();
    const bytes = Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le");
    await importFile(`Uint8Array.of(${bytes.join()})`, "for the file only");
    await ui.waitForText("Added: 2. Replaced: 0.");
    expect(await levels()).toEqual(["site-1.test medium", "site-2.test medium"]);
  });

  test("asks before an import replaces an account", async () => {
    await addTwo();
    await importFile(JSON.stringify(oneDiffers));
    await ui.waitForText("Replace these accounts?");
    expect(await levels()).toEqual([
      "site-1.test medium",
      "site-2.test medium",
      "site-3.test medium",
    ]);
    await ui.click("Replace");
    await ui.waitForText("Added: 1. Replaced: 1. Left as they were: 0.");
    expect(await levels()).toContain("site-1.test high");
  });

  /** Presses the dialog's button and, before the work can end, the one that cancels it. */
  async function startAndCancel() {
    await page.evaluate(async () => {
      document.querySelector("dialog form").requestSubmit();
      await new Promise((resolve) => setTimeout(resolve, 20));
      document.querySelector("dialog [data-cancel]").click();
    });
    await ui.waitFor(`!document.querySelector("dialog")`, "the dialog to close");
  }

  test("“Keep mine” keeps the account, even once the file is being decrypted", async () => {
    await addTwo();
    await importFile(JSON.stringify(oneDiffers));
    await ui.waitForText("Replace these accounts?");
    await startAndCancel();
    // This takes as long as the cancelled work would have.
    await extension.ask({ type: "export", passphrase: PASSPHRASE });
    expect(await levels()).toContain("site-1.test medium");
  });

  test("Cancel during “Encrypting…” leaves the old passphrase in force", async () => {
    await extension.ask({ type: "set-passphrase", passphrase: PASSPHRASE });
    await ui.click("Change passphrase");
    await ui.fill("Current passphrase", PASSPHRASE);
    await ui.fill("New passphrase", "a second passphrase");
    await ui.fill("Repeat", "a second passphrase");
    await startAndCancel();
    await extension.ask({ type: "lock" });
    await extension.ask({ type: "unlock", passphrase: PASSPHRASE });
    expect((await state()).vault.state).toBe("open");
  });

  test("a passkey unlocks the vault here and in the popup's window, until it is removed", async () => {
    const unplug = await plugInAuthenticator(name, page);
    const goTo = (path) => page.evaluate((path) => void (location.href = path), path);
    await extension.ask({ type: "set-passphrase", passphrase: PASSPHRASE });
    await ui.click("Add a passkey");
    await ui.waitForText("Passkey added");
    await ui.click("Lock now");
    await ui.click("Use passkey");
    await ui.focus("Lock now");

    // Chromium's virtual authenticator serves one tab, which therefore stands in for the window.
    await extension.ask({ type: "lock" });
    await goTo(`popup.html?tab=${await extension.tabId(page)}&passkey`);
    await until(async () => (await state()).vault.state === "open");
    await goTo("options.html");

    await ui.click("Remove passkey");
    await ui.waitForText("no longer unlocks");
    await ui.click("Lock now");
    await ui.waitForText("Clipaha is locked");
    expect(await ui.text()).not.toContain("Use passkey");
    await unplug();
  });

  test.each([
    ["a file that is not UTF-8", () => `Uint8Array.of(123, 0, 34, 0, 255)`, "not saved as UTF-8"],
    ["another kind of file", () => `"name,url,password"`, "not a Clipaha export"],
    ["a file cut short", () => JSON.stringify(twoAccounts.slice(0, -40)), "cut short"],
    [
      "a file past the limit",
      () => `new Uint8Array(${LIMITS.fileBytes + 1})`,
      `over ${LIMITS.fileBytes / 2 ** 20} MiB`,
    ],
  ])("names the cause for %s", async (_, parts, message) => {
    await importFile(parts());
    await ui.waitForText(message);
    expect(await levels()).toEqual([]);
  });

  test("searches the accounts and deletes one", async () => {
    await addTwo();
    await ui.fill("Search", "SITE-2");
    expect(await ui.text()).not.toContain("user-1@");
    await ui.click("Delete user-2@example.com");
    await ui.click("Delete account");
    await ui.waitForText("Nothing matches");
    expect(await levels()).toEqual(["site-1.test medium"]);
    await ui.waitFor(`document.activeElement.closest("#accounts")`, "the focus to stay nearby");
    await ui.focus("Search");
    await ui.press("Backspace");
    await ui.waitForText("user-1@example.com");
  });

  test("removes a pairing and a site that is never saved", async () => {
    const site = await serve({ "/": FORM });
    const tab = await extension.browser.newPage();
    await tab.goto(site.url("/", "a.test"));
    await extension.ask({ type: "pair", target: (await extension.state(tab)).form.target });
    await extension.ask({ type: "set-never", origin: "https://b.test", never: true });
    await Promise.all([tab.close(), site.close()]);
    await page.bringToFront();

    await ui.click(`Stop trusting ${site.url("", "a.test")}`);
    await ui.click("Ask again at https://b.test");
    await ui.waitForText("No trusted addresses");
    await ui.waitForText("No sites");
    expect((await state()).listing).toMatchObject({ pairings: [], never: [] });
  });

  test("stores each setting", async () => {
    for (const label of ["Submit at once", "Button in password fields", "Lock with the screen"]) {
      await ui.click(label);
    }
    for (const label of ["Lock when unused for", "Keep unused cache entries"]) {
      await ui.focus(label);
      await ui.press("ArrowDown");
    }
    await until(async () => (await state()).settings.cacheDays === 90);
    expect((await state()).settings).toEqual({
      submitAtOnce: false,
      fieldButton: false,
      lockWithScreen: false,
      autoLockMinutes: 30,
      cacheDays: 90,
    });
  });

  test("holds the permission for password managers only while the user allows it", async () => {
    const granted = () =>
      page.evaluate(`chrome.permissions.contains({ permissions: ["nativeMessaging"] })`);
    const shared = () =>
      page.evaluate(`chrome.permissions.getAll().then((all) => all.data_collection.sort().join())`);
    await ui.focus("Allow");
    expect(await granted()).toBe(false);
    // Only Firefox can be told to grant it without its dialog.
    if (name !== "firefox") return;
    await ui.click("Allow");
    await ui.waitForText("clipaha-host install");
    expect(await granted()).toBe(true);
    expect(await shared()).toBe("authenticationInfo,browsingActivity");
    await ui.click("Turn off");
    await ui.focus("Allow");
    expect(await granted()).toBe(false);
    expect(await shared()).toBe("");
  });
});
