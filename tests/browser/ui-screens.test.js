import axe from "axe-core";
import { BROWSERS, launch } from "../support/browsers.ts";
import { until } from "../support/processes.ts";
import { describeWith } from "../support/programs.ts";
import {
  account,
  change,
  entries,
  fails,
  form,
  LOCKED,
  login,
  ok,
  options,
  popup,
  ready,
  SCREENS,
  withManagers,
} from "../support/ui-screens.js";
import { openStage } from "../support/ui-stage.js";

// The same styles and scripts run in both browsers, and the other tests work them in each.
const name = BROWSERS.includes("chromium") ? "chromium" : "firefox";

describeWith([name], "the interface, with a scripted background", () => {
  let browser, stage, page, ui;
  const errors = [];

  beforeAll(async () => {
    browser = await launch(name);
    stage = await openStage(browser);
    ({ page, ui } = stage);
    page.on("pageerror", (error) => errors.push(error.message));
  });
  afterEach(() => expect(errors.splice(0)).toEqual([]));
  afterAll(async () => {
    await browser?.close();
    await stage?.close();
  });

  const focused = () =>
    page.evaluate(() => (document.activeElement.labels?.[0] ?? document.activeElement).innerText);
  const overflows = () => page.evaluate(() => document.documentElement.scrollWidth > innerWidth);
  const two = form({ accounts: [ready("ann"), ready("bob")] });

  test.each(Object.keys(SCREENS))("%s: no axe-core violation, light or dark", async (screen) => {
    await stage.show(SCREENS[screen]);
    await page.evaluate(axe.source);
    for (const [theme, text] of [
      ["light", "rgb(23, 33, 32)"],
      ["dark", "rgb(231, 237, 236)"],
    ]) {
      const { colour, violations } = await page.evaluate(async (theme) => {
        document.documentElement.style.colorScheme = theme;
        const { violations } = await globalThis.axe.run({
          resultTypes: ["violations"],
          preload: false,
        });
        return {
          colour: getComputedStyle(document.body).color,
          violations: violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
        };
      }, theme);
      expect({ colour, violations }).toEqual({ colour: text, violations: [] });
    }
    expect(await overflows()).toBe(false);
    if (SCREENS[screen].page === "options") return;
    // Our own terms stay on the line of details.
    await page.evaluate(() => document.querySelector(".facts")?.remove());
    expect(await ui.text()).not.toMatch(/\b(id|level|vault)\b/i);
  });

  test.each(["de", "es", "fr", "ja"])(
    "in %s, the fullest screens fit their width",
    async (language) => {
      for (const screen of ["save question", "locked, with a passkey", "change from an entry"]) {
        await stage.show({ ...SCREENS[screen], language, shows: undefined });
        await ui.waitFor(`document.querySelector("main button")`);
        expect([screen, await overflows()]).toEqual([screen, false]);
      }
      expect(await page.evaluate("document.documentElement.lang")).toBe(language);
    },
  );

  describe("text from users and pages", () => {
    const TEXT = `<img src=x class=injected>$1 $$ &amp; ${"w".repeat(200)}`;
    const entry = { manager: "pass", key: "k", title: TEXT, username: TEXT };
    const refused = { kind: "refused", reason: "malformed-id" };
    const listing = {
      accounts: [{ ...account(TEXT), id: TEXT }],
      pairings: [{ origin: "http://nas", id: TEXT }],
      never: [],
      cacheEntries: 0,
    };

    test.each([
      [
        "an id and an account",
        popup({ form: form({ id: TEXT, access: refused, accounts: [ready(TEXT)] }) }),
      ],
      ["the save question", popup({ lastLogin: login({ username: TEXT }) })],
      [
        "a manager's entry",
        popup({ form: form() }, { "manager-entries": ok({ entries: [entry], managers: [] }) }),
      ],
      ["the host's advice", popup({ failure: { code: "host-failed", detail: TEXT } })],
      ["the options page", options({ listing })],
    ])("stays text, within the page's width, in %s", async (_, screen) => {
      await stage.show({ ...screen, shows: TEXT });
      expect(await page.$(".injected")).toBeNull();
      expect(await overflows()).toBe(false);
    });
  });

  describe("the popup", () => {
    test("ignores keys and clicks in its first moments, then takes them", async () => {
      await stage.show({ ...popup({ form: two }), stopClock: true, shows: "bob" });
      await ui.press("Enter", " ");
      await page.click(".choice");
      expect(await stage.sent("autofill")).toEqual([]);

      await stage.runClock();
      await ui.press("Enter");
      expect(await stage.sent("autofill")).toEqual([
        { type: "autofill", target: two.target, username: "ann" },
      ]);
    });

    test("ignores a key that has been held since it opened", async () => {
      await stage.show({ ...popup({ form: two }), stopClock: true, shows: "bob" });
      await page.keyboard.down("Enter");
      await stage.runClock();
      await page.keyboard.down("Enter");
      await page.keyboard.up("Enter");
      expect(await stage.sent("autofill")).toEqual([]);
    });

    test("ignores input again when the page swaps its form", async () => {
      await stage.show({ ...popup({ form: two }), stopClock: true, shows: "bob" });
      await stage.runClock();
      await stage.change(popup({ form: form({ id: "other.test", accounts: two.accounts }) }));
      await ui.waitForText("other.test");
      await ui.press("Enter");
      expect(await stage.sent("autofill")).toEqual([]);
    });

    test.each([
      ["save question", "Save this account?"],
      ["pairing", "Do you trust this address?"],
      ["first use of an entry", "Use this entry here?"],
      ["locked", "Passphrase"],
      ["locked Bitwarden", "Master password"],
      ["raised level", "Password"],
      ["private sign-in", "Username"],
      ["accounts", "ann@example.com"],
      ["registration", "New password"],
      ["change", "Current password"],
      ["no form, many accounts", "Search accounts"],
    ])("on the screen %s, puts the focus on %s", async (screen, expected) => {
      await stage.show(SCREENS[screen]);
      expect(await focused()).toBe(expected);
    });

    test("offers the typed name first, and moves by arrow keys", async () => {
      await stage.show(popup({ form: { ...two, username: " Bob" } }));
      await ui.waitFor(`document.querySelector(".choice") && !document.body.dataset.guarded`);
      expect(await focused()).toBe("bob");
      await ui.press("ArrowDown");
      expect(await focused()).toBe("ann");
      await ui.press("ArrowDown");
      expect(await focused()).toBe("bob");
    });

    test("finds one account in a thousand", async () => {
      await stage.show(SCREENS["many accounts"]);
      await ui.fill("Search accounts", "R987");
      await ui.click("user987");
      expect(await stage.sent("autofill")).toMatchObject([{ username: "user987" }]);
    });

    test("takes Enter in the search: it chooses the only match, or moves to the first", async () => {
      await stage.show(SCREENS["many accounts"]);
      await ui.fill("Search accounts", "nobody");
      await ui.press("Enter");
      expect(await focused()).toBe("Search accounts");
      await ui.fill("Search accounts", "user98");
      await ui.press("Enter");
      expect([await focused(), await stage.sent("autofill")]).toEqual(["user98", []]);
      await ui.fill("Search accounts", "user987");
      await ui.press("Enter");
      expect(await stage.sent("autofill")).toMatchObject([{ username: "user987" }]);
    });

    test.each([
      [{ nameKind: "email" }, true, "E-mail address", "Sign in"],
      [{ nameKind: "phone" }, false, "Phone number", "Fill in the form"],
      [{ purpose: "new-password", nameKind: "email" }, true, "E-mail address", "Fill in and send"],
      [{ purpose: "new-password", fixedUsername: true }, true, "Username", "Set password"],
      [{ purpose: "change" }, true, "Username", "Change password"],
      [{ purpose: "change" }, false, "Username", "Fill in the form"],
    ])("for the form %j, sent at once: %s, says %s and %s", async (...row) => {
      const [changes, submitAtOnce, label, button] = row;
      await stage.show({
        ...popup({ form: form(changes), settings: { submitAtOnce } }),
        shows: label,
      });
      const textOf = (selector) => page.$eval(selector, ({ innerText }) => innerText);
      expect([await textOf("label"), await textOf(".primary")]).toEqual([label, button]);
    });

    test("takes no password for a page that only an open vault can check", async () => {
      await stage.show(SCREENS["locked, on plain HTTP"]);
      const names = await page.$$eval("input", (inputs) => inputs.map(({ name }) => name));
      expect(names).toEqual(["passphrase"]);
    });

    test("keeps what is typed, and the focus, when its state changes", async () => {
      await stage.show(popup({ form: form() }));
      await ui.fill("Username", "ann");
      await ui.fill("Password", "half");
      await stage.change(popup({ form: form({ username: "page" }), vault: { state: "locked" } }));
      await ui.waitForText("Clipaha is locked");
      await ui.press("!", "Enter");
      expect(await stage.sent("private-sign-in")).toMatchObject([
        { username: "ann", password: "half!" },
      ]);
    });

    test("shows progress, and can cancel a request that never ends", async () => {
      await stage.show(popup({ form: form({ username: "ann" }) }, { "private-sign-in": "never" }));
      await ui.fill("Password", "secret");
      await ui.press("Enter");
      await page.evaluate(() => {
        globalThis.stage.notify({ type: "progress", tabId: 1, fraction: 0.25 });
        globalThis.stage.notify({ type: "progress", tabId: 2, fraction: 0.75 });
      });
      expect(await page.$eval("progress", (bar) => bar.value)).toBe(0.25);
      await ui.click("Cancel");
      await ui.waitForText("Cancelled. Nothing was sent.");
      expect(await stage.sent("cancel")).toEqual([{ type: "cancel", tabId: 1 }]);
      expect(await focused()).toBe("Password");
    });

    test("confirms a manager's entry, then asks for the master password until it is right", async () => {
      const answer = (reply) => stage.change({ replies: { "answer-manager": reply } });
      await stage.show(SCREENS["first use of an entry"]);
      await answer(ok({ kind: "reprompt" }));
      await ui.click("Use this entry");
      await ui.fill("Master password", "wrong");
      await answer(fails("host-wrong-password", { detail: "Bitwarden refused it." }));
      await ui.press("Enter");
      await ui.waitForText("Bitwarden refused it.");
      await answer(ok());
      await ui.fill("Master password", "right");
      await ui.press("Enter");
      await ui.waitFor("stage.closed");
      // The background adds each answer to the request that raised the question.
      const sent = await stage.sent("manager-sign-in");
      for (const each of await stage.sent("answer-manager")) sent.push({ ...sent.at(-1), ...each });
      expect(sent.map(({ confirmed, masterPassword }) => [confirmed, masterPassword])).toEqual([
        [undefined, undefined],
        [true, undefined],
        [true, "wrong"],
        [true, "right"],
      ]);
    });

    test("unlocks Bitwarden and lists its entries", async () => {
      await stage.show(SCREENS["locked Bitwarden"]);
      await stage.change({ replies: withManagers([{ ...entries[0], manager: "bitwarden" }]) });
      await ui.fill("Master password", "master");
      await ui.press("Enter");
      await ui.waitForText("Example Mail");
      expect(await stage.sent("manager-unlock")).toMatchObject([
        { manager: "bitwarden", masterPassword: "master" },
      ]);
    });

    test("takes a passphrase that is typed at once, and says why it ignores an early Enter", async () => {
      await stage.show({ ...SCREENS.locked, stopClock: true });
      await ui.press(..."four plain words", "Enter");
      await ui.waitForText("ignores keys and clicks for a moment");
      expect(await stage.sent("unlock")).toEqual([]);
      await stage.runClock();
      await ui.press("Enter");
      expect(await stage.sent("unlock")).toMatchObject([{ passphrase: "four plain words" }]);
      expect(await ui.text()).not.toContain("ignores keys");
    });

    test.each([
      ["an", "ann"],
      ["carol", "Password"],
    ])("with %j typed in the page, puts the focus on %s and not on bob", async (username, name) => {
      const accounts = [ready("bob"), ready("ann")];
      await stage.show({ ...popup({ form: form({ accounts, username }) }), shows: "bob" });
      expect(await focused()).toBe(name);
    });

    test("keeps the password form open after a rejection, with the name filled in", async () => {
      const lastLogin = login({ result: "rejected", source: "private", username: "ann" });
      await stage.show(popup({ form: two, lastLogin }));
      await ui.fill("Password", "again");
      await ui.press("Enter");
      expect(await stage.sent("private-sign-in")).toMatchObject([{ username: "ann" }]);
    });

    test("asks to unlock before it asks to pair, which stays within reach", async () => {
      await stage.show(SCREENS["locked, and not known to be paired"]);
      expect(await ui.text()).not.toContain("Do you trust");
      await ui.click("Type a password");
      await ui.waitForText("Do you trust");
    });

    test("shows one question at a time, and each stays within reach", async () => {
      const { form } = SCREENS.pairing.replies["popup-state"].value;
      const questions = async () => (await ui.text()).match(/^[\w ]+ this .*\?$/gm);
      await stage.show({ ...popup({ form, lastLogin: login() }), shows: "Save this" });
      expect(await questions()).toEqual(["Save this account?"]);
      await ui.click("Use this page's form first");
      expect(await questions()).toEqual(["Do you trust this address?"]);
      await ui.click("Answer the question about ann");
      expect(await questions()).toEqual(["Save this account?"]);
    });

    test("stays open for the next question, and closes after the last", async () => {
      await stage.show(SCREENS["save question"]);
      const next = login({ key: "next", username: "bob" });
      await stage.change({ ...popup({ lastLogin: next }), silently: true });
      await ui.click("Save");
      await stage.change({ replies: {} });
      await ui.waitForText("bob at");
      expect(await page.evaluate("stage.closed")).toBe(false);
      await stage.change({ ...popup({}), silently: true });
      await ui.click("Not now");
      await ui.waitFor("stage.closed");
      expect(await stage.sent("answer-save")).toMatchObject([
        { key: "k", answer: "save" },
        { key: "next", answer: "dismiss" },
      ]);
    });

    test("offers a form with a fixed username no other user's entry, and no way to edit it", async () => {
      const bobs = { ...entries[0], key: "3", username: "bob" };
      const fixed = form({ username: "Ann@example.com", fixedUsername: true });
      await stage.show({
        ...popup({ form: fixed }, withManagers([bobs, ...entries])),
        shows: "work/",
      });
      expect(await ui.text()).not.toContain("bob");
      await ui.click("Type a password");
      await ui.fill("Username", "bob");
      await ui.fill("Password", "secret");
      await ui.press("Enter");
      expect(await stage.sent("private-sign-in")).toMatchObject([{ username: "Ann@example.com" }]);
    });

    test("gives the first of two steps an account's name, and asks for no password", async () => {
      await stage.show({ ...SCREENS["first step"], press: ["billing"] });
      expect(await stage.sent("fill-username")).toMatchObject([
        { username: "billing@example.com" },
      ]);
      expect(await ui.text()).not.toMatch(/password/i);
    });

    test("on a page with no form, lists this site's account first, searches, and opens one", async () => {
      await stage.show(SCREENS["no form, many accounts"]);
      expect(await page.$eval(".choice", ({ title }) => title)).toBe("user500");
      await ui.fill("Search accounts", "SITE987");
      await ui.press("ArrowDown", "Enter");
      expect(await stage.sent("tab")).toMatchObject([{ url: "https://site987.example.org/login" }]);
    });

    test("shows the other managers' entries while one's dialog is open", async () => {
      const replies = { ...withManagers(entries), "manager-entries keepassxc": "never" };
      await stage.show({ ...popup({ form: form() }, replies), shows: "Waiting for your password" });
      await ui.click("work/mail.example.com");
      expect(await stage.sent("manager-sign-in")).toMatchObject([{ entry: { manager: "pass" } }]);
    });

    test("names a manager's problem once", async () => {
      const problem = { code: "not-running", message: "KeePassXC is not running." };
      const listing = {
        entries: [{ ...entries[0], manager: "pass" }],
        managers: [{ manager: "keepassxc", problem }],
      };
      await stage.show({
        ...popup({ form: form() }, { "manager-entries": ok(listing) }),
        shows: "Example Mail · pass",
      });
      expect((await ui.text()).match(/KeePassXC/g)).toHaveLength(1);
    });

    test("lets the user stop waiting for KeePassXC's dialog, and ask again", async () => {
      await stage.show(SCREENS["locked KeePassXC"]);
      await stage.change({ replies: { "manager-unlock": "never" } });
      await ui.click("Unlock");
      await ui.waitForText("Answer in its window");
      await ui.click("Stop waiting");
      await ui.click("Unlock");
      expect(await stage.sent("manager-unlock")).toHaveLength(2);
    });

    test("shows the question of a manager whose dialog closed the last popup", async () => {
      const { origin } = form().target;
      const managerQuestion = { kind: "confirm", reason: "first-use", username: "ann", origin };
      const state = { form: two, managerQuestion: { ...managerQuestion, entry: entries[1] } };
      await stage.show({ ...popup(state), shows: "work/mail.example.com would sign in ann" });
      expect(await ui.text()).not.toContain("bob");
      await ui.click("Cancel");
      await ui.waitForText("bob");
    });

    test("moves to a window for a passkey, whose dialog would close it", async () => {
      await stage.show({ ...SCREENS["locked, with a passkey"], press: ["Use passkey"] });
      expect(await stage.sent("window")).toMatchObject([{ url: "/ui/popup.html?tab=1&passkey" }]);
    });
  });

  describe("a new password", () => {
    const STRONG = "lagoon brisk tuba 41 moss";
    const value = (name) => page.$eval(`[name=${name}]`, (input) => input.value);
    const generated = () => page.$eval("output", (output) => output.innerText);
    const loaded = () =>
      page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
    /** The mistake that is shown beside the field that has the focus. */
    const mistake = () =>
      page.evaluate(
        () => document.activeElement.closest(".field").querySelector(".error").innerText,
      );

    async function submitted(label = "Fill in and send") {
      await ui.click(label);
      await ui.waitFor("stage.closed");
      return (await stage.sent("new-password")).at(-1);
    }

    test("loads the strength check only once a password is typed", async () => {
      await stage.show(SCREENS.registration);
      expect((await loaded()).join()).not.toMatch(/password-|word-lists/);
      await ui.fill("New password", "password1");
      await ui.waitForText("Too easy to guess");
      expect((await loaded()).join()).toContain("password-strength");
      await ui.fill("New password", STRONG);
      await ui.waitForText("Strong");
      await ui.fill("Repeat", STRONG);
      expect(await submitted()).toMatchObject({ newPassword: STRONG, generated: false });
    });

    test.each([
      ["two that differ", STRONG, `${STRONG}!`, "Repeat", "The two passwords differ"],
      ["a common one", "Password123!", "Password123!", "New password", "too easy to guess"],
      ["the username", "ann@example.com", "ann@example.com", "New password", "too easy to guess"],
      ["one past the limit", "é".repeat(2049), "é".repeat(2049), "New password", "4,096 bytes"],
    ])("refuses %s beside the field, and keeps what was typed", async (...row) => {
      const [, first, second, field, message] = row;
      await stage.show(SCREENS.registration);
      for (const [label, text] of Object.entries({ "New password": first, Repeat: second })) {
        await ui.focus(label);
        await page.evaluate((text) => document.execCommand("insertText", false, text), text);
      }
      await ui.press("Enter");
      await ui.waitForText(message);
      expect([await focused(), await mistake()]).toEqual([field, expect.stringContaining(message)]);
      expect([await value("newPassword"), await value("repeatPassword")]).toEqual([first, second]);
      expect(await stage.sent("new-password")).toEqual([]);
    });

    test("a generated one goes to no page until the user has written that one down", async () => {
      await stage.show(SCREENS["generated password"]);
      expect(await generated()).toMatch(/^([a-z]+-){5}[a-z]+$/);
      await ui.click("I wrote it down");
      await ui.click("Use characters");
      await ui.waitForText("Use words");
      await ui.click("Fill in and send");
      await ui.waitForText("Keep this password first");
      expect(await stage.sent("new-password")).toEqual([]);

      await ui.click("I wrote it down");
      const newPassword = await generated();
      expect(newPassword).toMatch(/^\w{20}$/);
      expect(await submitted()).toMatchObject({ newPassword, generated: true, writtenDown: true });
    });

    test("goes to the manager that the user chooses, and stays on show if that refuses it", async () => {
      await stage.show(SCREENS["registration with a manager"]);
      const newPassword = await generated();
      await ui.focus("Keep it in");
      await ui.press("ArrowDown");
      const refusal = fails("host-version", { detail: "Update clipaha-host." });
      await stage.change({ replies: { "new-password": refusal } });
      await ui.click("Fill in and send");
      await ui.waitForText("Update clipaha-host.");
      await stage.change({ replies: { "new-password": ok() } });
      expect(await submitted()).toMatchObject({ newPassword, saveIn: { manager: "pass" } });
    });

    test("goes to the user's own entry, so that it is not left with a dead password", async () => {
      const screen = popup({ form: { ...change, purpose: "new-password" } }, withManagers(entries));
      await stage.show({ ...screen, press: ["Generate"], shows: "Type my own" });
      expect((await submitted("Set password")).saveIn).toMatchObject({
        manager: "keepassxc",
        key: "1",
      });
    });

    test("goes nowhere until the user has chosen between two entries of that name", async () => {
      const twins = [entries[0], { ...entries[0], key: "3", title: "Other site" }];
      const screen = popup({ form: { ...change, purpose: "new-password" } }, withManagers(twins));
      await stage.show({ ...screen, press: ["Generate"], shows: "Type my own" });
      await ui.click("Set password");
      await ui.waitForText("Choose where");
      expect(await stage.sent("new-password")).toEqual([]);
    });

    test.each([
      [{ minLength: 30 }, "at least 30 characters"],
      [{ pattern: ".*[A-Z].*", title: "One capital" }, "rule: “One capital”"],
      [{ pattern: "\\d+" }, "does not have the form"],
      [{ pattern: "((.*)*)*\\x00|.*", title: "Endless" }, "rule: “Endless”"],
      [{ avoid: [STRONG] }, "too easy to guess"],
    ])("keeps to the page's policy %j", async (rules, shows) => {
      const policy = { minLength: 0, avoid: [], ...rules };
      const press = [["New password", STRONG], ["Repeat", STRONG], "Set password"];
      await stage.show({
        ...popup({ form: { ...change, purpose: "new-password", policy } }),
        press,
        shows,
      });
      expect(await stage.sent("new-password")).toEqual([]);
    });

    test("is warned of where the site has lowered its level", async () => {
      const accounts = [{ ...ready("ann@example.com"), status: "level-lowered" }];
      await stage.show(popup({ form: { ...change, accounts } }));
      await ui.waitForText("less than before");
    });

    test("generates one that fits the page's policy", async () => {
      const policy = { minLength: 80, pattern: "(?=.*[A-Z])(?=.*\\d).*", avoid: [] };
      const screen = popup({ form: { ...change, purpose: "new-password", policy } });
      await stage.show({ ...screen, press: ["Generate"], shows: "Type my own" });
      expect(await generated()).toMatch(/^[a-z-]{80,}A7$/);
    });

    test("is neither copied nor sent while another is being generated", async () => {
      const policy = { minLength: 0, pattern: ".*", avoid: [] };
      const screen = popup({ form: { ...change, purpose: "new-password", policy } });
      await stage.show({ ...screen, press: ["Generate", "I wrote it down"], shows: "Type my own" });
      const first = await generated();
      const couldCopy = await page.evaluate(async () => {
        const button = (text) =>
          [...document.querySelectorAll("button")].find((each) => each.textContent === text);
        button("Another").click();
        await new Promise((resolve) => setTimeout(resolve));
        button("Set password").click();
        return !button("Copy").disabled;
      });
      await until(async () => (await generated()) !== first);
      await ui.click("Set password");
      await ui.waitForText("write it down");
      expect([couldCopy, await stage.sent("new-password")]).toEqual([false, []]);
    });

    test("that the site has rejected is deleted when the user says so", async () => {
      await stage.show(SCREENS["change rejected"]);
      await stage.change({ replies: { "answer-save": ok() } });
      await ui.click("Delete the new password");
      await until(async () => (await stage.sent("answer-save")).length > 0);
      expect(await stage.sent("answer-save")).toMatchObject([{ answer: "delete" }]);
    });

    const entry = { manager: "keepassxc", key: "1" };
    const saved = { ...change, accounts: [ready("ann@example.com")] };

    test.each([
      ["the account", popup({ form: saved }), [], { current: { source: "account" } }],
      [
        "an entry, which gets the new one",
        SCREENS["change from an entry"],
        [],
        { current: { source: "manager", entry }, saveIn: entry },
      ],
      [
        "the popup",
        SCREENS.change,
        [["Current password", "old"]],
        { current: { source: "typed", password: "old" } },
      ],
    ])("at a change, takes the current one from %s", async (_, screen, steps, expected) => {
      const press = [...steps, ["New password", STRONG], ["Repeat", STRONG]];
      await stage.show({ ...screen, press, shows: "Strong" });
      expect(await submitted("Change password")).toMatchObject(expected);
    });

    test("shows the whole name of the entry that a menu has chosen", async () => {
      const title = "Internet/Mail and calendars/mail.example.com/ann@example.com (work)";
      const screen = popup({ form: change }, withManagers([{ ...entries[0], title }]));
      await stage.show({ ...screen, shows: "holds both passwords" });
      const shown = await page.$eval(".wrapping-select bdi", (text) => ({
        text: text.innerText,
        isCut: text.scrollWidth > text.clientWidth || text.scrollHeight > text.clientHeight,
      }));
      expect(shown).toEqual({ text: expect.stringContaining(title), isCut: false });
      expect(await overflows()).toBe(false);
    });

    test("keeps a typed current password if a manager answers late, and still finds the entry", async () => {
      const late = { ...withManagers(entries)["manager-entries"], late: true };
      const screen = popup({ form: change }, { "manager-entries": late });
      await stage.show({ ...screen, press: [["Current password", "old"]] });
      await stage.answerLate();
      await ui.waitForText("Take the current password from");
      expect([await focused(), await value("currentPassword")]).toEqual([
        "Current password",
        "old",
      ]);
      await ui.fill("New password", STRONG);
      await ui.fill("Repeat", STRONG);
      const { current, saveIn } = await submitted("Change password");
      expect([current, saveIn]).toMatchObject([{ source: "typed", password: "old" }, entry]);
    });

    test.each([
      ["names no user", [entries[1]]],
      ["is one of two", [entries[0], { ...entries[0], key: "3", title: "Other site" }]],
    ])("leaves it to the user to choose an entry that %s", async (_, listed) => {
      const screen = popup({ form: change }, withManagers(listed));
      await stage.show({ ...screen, shows: "Take the current password from" });
      const shown = await page.$eval("select", (menu) => menu.selectedOptions[0].text);
      expect(shown).toBe("What I type here");
    });
  });

  describe("the options page", () => {
    test("draws a page of 10,000 accounts at a time, and searches them all", async () => {
      const accounts = Array.from({ length: 10_000 }, (_, n) => account(`user${n}`));
      const listing = { accounts, pairings: [], never: [], cacheEntries: 0 };
      await stage.show({ ...options({ listing }), shows: "Showing 25 of 10,000" });
      await ui.click("Show more");
      await ui.waitForText("Showing 50 of 10,000");
      await ui.fill("Search", "9999");
      expect(
        await page.$$eval("#accounts .row", (rows) =>
          rows.map((row) => row.querySelector("bdi").innerText),
        ),
      ).toEqual(["user9999"]);
    });

    test("puts a setting back when it could not be stored", async () => {
      await stage.show({
        ...options({}, { "update-settings": fails("write-failed") }),
        press: ["Submit at once"],
        shows: "could not store",
      });
      expect(await page.evaluate(() => document.activeElement.checked)).toBe(true);
    });

    test("checks the host again once the worker has had time to restart", async () => {
      await stage.show({ ...SCREENS["options, managers just allowed"], stopClock: true });
      await stage.change(SCREENS.options);
      await stage.runClock();
      await ui.waitForText("clipaha-host 1.0.0");
      expect(await stage.sent("host-status")).toHaveLength(2);
    });

    test.each([
      ["Cancel", () => ui.click("Cancel")],
      ["Escape", () => ui.press("Escape")],
    ])("%s stops a change of passphrase that is under way", async (_, cancel) => {
      const fields = ["Current passphrase", "New passphrase", "Repeat"];
      await stage.show({
        ...options({}, { "change-passphrase": "never" }),
        press: ["Change passphrase", ...fields.map((label) => [label, "8 letters"]), "Change"],
        shows: "Encrypting",
      });
      await cancel();
      await ui.waitFor(`!document.querySelector("dialog")`);
      const [{ job }] = await stage.sent("change-passphrase");
      expect(await stage.sent("cancel-job")).toEqual([{ type: "cancel-job", job }]);
      expect(await ui.text()).not.toContain("Passphrase changed");
      expect(await focused()).toBe("Change passphrase…");
    });

    test("says so when Cancel came too late", async () => {
      const fields = ["New passphrase", "Repeat"].map((label) => [label, "8 letters"]);
      await stage.show({
        ...options({ vault: { state: "session" } }, { "set-passphrase": "never", job: ok() }),
        press: ["Set a passphrase", ...fields, "Set passphrase", "Cancel"],
      });
      await ui.waitForText("Your passphrase is set");
    });

    test("hides the accounts when the vault's time runs out, though no notice comes", async () => {
      const vault = { state: "open", locksAt: Date.now() + 60_000 };
      await stage.show({ ...options({ vault }), stopClock: true, press: ["Delete ann"] });
      await stage.change({ ...options({ vault: LOCKED, listing: null }), silently: true });
      await stage.runClock();
      await ui.waitForText("Clipaha is locked");
      expect(await ui.text()).not.toContain("ann@example.com");
    });

    test("says that an empty vault has nothing to export", async () => {
      await stage.show({ ...SCREENS["options at first"], shows: "nothing to export" });
      expect(await ui.text()).not.toContain("Export…");
    });

    test("works in a browser that has neither shortcuts nor passkeys, as on Android", async () => {
      await stage.show({ ...options(), lacks: ["commands", "windows"], shows: "No shortcut set" });
      expect(await ui.text()).not.toContain("passkey");
    });

    test("has a new host answer “Check again”", async () => {
      await stage.show({ ...SCREENS.options, press: ["Check again"] });
      expect((await stage.sent("host-status")).at(-1)).toMatchObject({ restart: true });
    });

    test("in Firefox, also asks to share logins and addresses with the host", async () => {
      await stage.show({ ...options(), build: "firefox", press: ["Allow"] });
      expect(await stage.sent("permissions")).toMatchObject([
        { data_collection: ["authenticationInfo", "browsingActivity"] },
      ]);
    });

    test("turns writing back off", async () => {
      await stage.show({ ...SCREENS.options, press: ["Store hashes"] });
      expect(await stage.sent("set-write-back")).toEqual([
        { type: "set-write-back", enabled: false },
      ]);
    });

    test("asks for nativeMessaging only when the user does, and says so if it is denied", async () => {
      await stage.show({ ...options(), shows: "Allow" });
      expect(await stage.sent("permissions")).toEqual([]);
      await ui.click("Allow");
      await ui.waitForText("permission was not given");
      expect(await stage.sent("permissions")).toMatchObject([{ permissions: ["nativeMessaging"] }]);
    });
  });
});
