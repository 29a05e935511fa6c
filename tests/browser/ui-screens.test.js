import axe from "axe-core";
import { BROWSERS, launch } from "../support/browsers.ts";
import { describeWith } from "../support/programs.ts";
import {
  account,
  fails,
  form,
  login,
  ok,
  options,
  popup,
  ready,
  SCREENS,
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
  });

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
      ["pairing", "Pair this address with this id?"],
      ["first use of an entry", "Use this entry here?"],
      ["locked", "Passphrase"],
      ["locked Bitwarden", "Master password"],
      ["raised level", "Password"],
      ["private sign-in", "Username"],
      ["accounts", "ann@example.com"],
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

    test("keeps what is typed, and the focus, when its state changes", async () => {
      await stage.show(popup({ form: form() }));
      await ui.fill("Username", "ann");
      await ui.fill("Password", "half");
      await stage.change(popup({ form: form({ username: "page" }), vault: { state: "locked" } }));
      await ui.waitForText("vault is locked");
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
      const answer = (reply) => stage.change({ replies: { "manager-sign-in": reply } });
      await stage.show(SCREENS["first use of an entry"]);
      await answer(ok({ kind: "reprompt" }));
      await ui.click("Use this entry");
      await ui.fill("Master password", "wrong");
      await answer(fails("host-wrong-password", { detail: "Bitwarden refused it." }));
      await ui.press("Enter");
      await ui.waitForText("Bitwarden refused it.");
      await answer(ok());
      await ui.press(..."right", "Enter");
      await ui.waitFor("stage.closed");
      const sent = await stage.sent("manager-sign-in");
      expect(sent.map(({ confirmed, masterPassword }) => [confirmed, masterPassword])).toEqual([
        [undefined, undefined],
        [true, undefined],
        [true, "wrong"],
        [true, "right"],
      ]);
    });

    test("unlocks Bitwarden and lists its entries", async () => {
      await stage.show(SCREENS["locked Bitwarden"]);
      await stage.change(SCREENS["manager entries"]);
      await ui.fill("Master password", "master");
      await ui.press("Enter");
      await ui.waitForText("Example Mail");
      expect(await stage.sent("manager-unlock")).toMatchObject([
        { manager: "bitwarden", masterPassword: "master" },
      ]);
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
      await ui.waitForText("clipaha-host 0.1.0");
      expect(await stage.sent("host-status")).toHaveLength(2);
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
