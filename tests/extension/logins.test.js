import { jest } from "@jest/globals";
import {
  SUBMISSION_LIFETIME,
  SUBMISSIONS_PER_TAB,
} from "../../extension/background/logins/submission.ts";
import { testBackground } from "../support/background.ts";
import { PASSPHRASE } from "../support/vault.ts";

const ORIGIN = "https://a.test";
const ANN = { origin: ORIGIN, id: "a.test", text: "standard", level: "low", username: "ann" };
const [OLD, NEW] = ["1".repeat(64), "2".repeat(64)];
const MINUTE = 60_000;

let world, page, close;

beforeEach(async () => {
  close = jest.fn();
  world = testBackground({ host: { close } });
  page = await world.visit(ORIGIN);
});

const last = async () => (await world.state()).lastLogin;
const saved = (changes) => world.vault.useAccount({ ...ANN, ...changes });
const isHeld = (hash) =>
  JSON.stringify([...world.session.items].filter(([key]) => key !== "vault")).includes(hash);

async function logIn(hash, changes) {
  await page.submit(hash, changes);
  await world.load(ORIGIN).report(true);
}

async function answer(reply) {
  return world.ui({ type: "answer-save", tabId: 1, key: (await last()).key, answer: reply });
}

describe("the save question", () => {
  test("follows an accepted login, and nothing is saved until it is answered", async () => {
    expect(world.seen.badges.get(1)).toBe("form");
    await page.submit(OLD);
    world.restart();
    await world.load(ORIGIN).report(true);
    expect(await last()).toMatchObject({ username: "ann", result: "accepted", offer: "save" });
    expect(world.seen).toMatchObject({ popups: [1], badges: new Map([[1, "question"]]) });
    expect(JSON.stringify(await world.state())).not.toContain(OLD);
    expect(await saved()).toBeUndefined();

    await answer("save");
    expect(await saved()).toBe(OLD);
    expect(await last()).toBeNull();
    expect(isHeld(OLD)).toBe(false);
  });

  test.each([
    ["the same hash", OLD, {}, "none"],
    ["a changed password", NEW, {}, "replace"],
    ["a raised level", NEW, { level: "high" }, "replace"],
    ["a second user", NEW, { username: "bob" }, "save"],
  ])("after %s the offer is right", async (_, hash, changes, offer) => {
    await world.vault.saveAccount({ ...ANN, hash: OLD });
    await logIn(hash, changes);
    expect((await last()).offer).toBe(offer);
    expect(world.seen.popups).toHaveLength(offer === "none" ? 0 : 1);
    expect(await saved()).toBe(OLD);
    await answer("save");
    expect(await saved(changes)).toBe(hash);
  });

  test("is not asked again after never", async () => {
    await logIn(OLD);
    await answer("never");
    await logIn(NEW);
    expect((await last()).offer).toBe("none");
    expect((await world.vault.list()).accounts).toEqual([]);
  });

  test("cannot be swapped for another login before the user answers", async () => {
    await logIn(OLD);
    const { key } = await last();
    await logIn(NEW);
    const outcome = await world.ui({ type: "answer-save", tabId: 1, key, answer: "save" });
    expect(outcome.error.code).toBe("changed");
    expect(await saved()).toBeUndefined();
  });

  test("opens the popup at most once a minute", async () => {
    for (let n = 0; n < 5; n++) await logIn(OLD);
    expect(world.seen.popups).toHaveLength(1);
    await world.clock.advance(MINUTE);
    await logIn(OLD);
    expect(world.seen.popups).toHaveLength(2);
  });

  test("waits quietly for a locked vault to be opened", async () => {
    await world.vault.setPassphrase(PASSPHRASE);
    await world.vault.lock();
    await logIn(OLD);
    expect((await last()).offer).toBe("unlock");
    expect(world.seen.popups).toEqual([]);
    await world.ui({ type: "unlock", passphrase: PASSPHRASE });
    await answer("save");
    expect(await saved()).toBe(OLD);
  });

  test("stays on the badge when the next page has a form", async () => {
    await logIn(OLD);
    await world.visit(ORIGIN);
    expect(world.seen.badges.get(1)).toBe("question");
  });

  test("is not hidden by a frame's submission", async () => {
    await logIn(OLD);
    await world.load("https://evil.test", { frameId: 2, top: ORIGIN }).submit(NEW);
    expect((await last()).origin).toBe(ORIGIN);
  });
});

describe("a question that is pending", () => {
  const asked = async (tabId) => {
    const { username, offer } = (await world.state(tabId)).lastLogin ?? {};
    return `${offer} ${username}`;
  };

  test("outlasts the next sign-in, and they are asked one at a time", async () => {
    await logIn(OLD);
    await logIn(NEW, { username: "bob" });
    await page.submit(NEW, { username: "carol" });
    await page.report(false);
    expect(await asked()).toBe("save ann");
    await answer("dismiss");
    expect(await asked()).toBe("save bob");
    expect(world.seen.badges.get(1)).toBe("question");
    await answer("save");
    expect(await saved({ username: "bob" })).toBe(NEW);
  });

  test("is not held back after one that the user was glad of", async () => {
    await logIn(OLD);
    await answer("save");
    await logIn(NEW, { username: "bob" });
    expect(world.seen.popups).toEqual([1, 1]);
  });

  test("outlasts a day and a stop", async () => {
    await logIn(OLD);
    await world.clock.advance(24 * 60 * MINUTE);
    world.restart();
    await world.background.onAlarm();
    expect(await asked()).toBe("save ann");
  });

  test.each([
    ["lock", {}],
    ["lock", { newPassword: true }],
    ["reset", {}],
    ["reset", { newPassword: true }],
  ])("ends with its hash at a %s, after a submission with %j", async (type, changes) => {
    await logIn(OLD, changes);
    expect(isHeld(OLD)).toBe(true);
    await world.ui({ type });
    expect([isHeld(OLD), (await last())?.offer ?? "none"]).toEqual([false, "none"]);
  });

  test("expires if it is raised while the vault is locked", async () => {
    await world.vault.saveAccount({ ...ANN, hash: OLD });
    await world.vault.setPassphrase(PASSPHRASE);
    await world.vault.lock();
    await logIn(OLD);
    await world.clock.advance(SUBMISSION_LIFETIME);
    await world.background.onAlarm();
    expect(isHeld(OLD)).toBe(false);
  });

  test("comes after a change of password with the vault locked", async () => {
    await world.vault.saveAccount({ ...ANN, hash: OLD });
    await world.vault.setPassphrase(PASSPHRASE);
    await world.vault.lock();
    await logIn(NEW, { newPassword: true });
    expect(world.seen.popups).toEqual([1]);
    await world.ui({ type: "unlock", passphrase: PASSPHRASE });
    expect(await asked()).toBe("replace ann");
  });

  test("comes after never too, for an account that is saved", async () => {
    await world.vault.saveAccount({ ...ANN, hash: OLD });
    await world.vault.setNever(ORIGIN, true);
    await logIn(NEW);
    expect(await asked()).toBe("replace ann");
  });

  test("follows a registration that the site does not report, into another tab", async () => {
    await page.submit(NEW, { newPassword: true });
    await world.clock.advance(1000);
    expect(world.seen).toMatchObject({ popups: [1], badges: new Map([[1, "question"]]) });
    await world.background.onTabClosed(1);
    await world.background.onTabClosed(3);
    await world.clock.advance(60 * MINUTE);
    await world.visit(ORIGIN, { tabId: 4, incognito: true });
    expect((await world.state(4)).lastLogin).toBeNull();
    await world.visit(ORIGIN, { tabId: 2 });
    const { key, offer } = (await world.state(2)).lastLogin;
    expect(offer).toBe("save");
    await world.ui({ type: "answer-save", tabId: 2, key, answer: "save" });
    expect((await world.vault.list()).accounts).toMatchObject([{ pending: expect.any(Number) }]);
  });

  test("that a page has raised by itself shows in no tab of another origin", async () => {
    await page.submit(NEW, { newPassword: true });
    const { key } = await last();
    await world.visit("https://b.test", { tabId: 2 });
    await world.visit(ORIGIN, { tabId: 2, frameId: 1, top: "https://b.test" });
    expect((await world.state(2)).lastLogin).toBeNull();
    expect(world.seen.badges.get(2)).toBe("form");
    const outcome = await world.ui({ type: "answer-save", tabId: 2, key, answer: "save" });
    expect(outcome.error.code).toBe("changed");
  });

  test("about a registration does not take the report on a later login", async () => {
    await page.submit(NEW, { newPassword: true });
    await page.submit(OLD, { username: "bob" });
    await page.report(false);
    await page.report(false);
    expect(await asked()).toBe("save ann");
  });

  test("is one of a bounded number, however often a page reports", async () => {
    for (let n = 0; n < 3 * SUBMISSIONS_PER_TAB; n++) await logIn(OLD, { username: `user ${n}` });
    expect(world.session.items.get("sign-ins").items).toHaveLength(SUBMISSIONS_PER_TAB);
  });
});

describe("a new password that is typed in the page", () => {
  const hashes = async () => {
    const { accounts } = await world.vault.list();
    return Promise.all(accounts.map((account) => world.vault.useAccount(account)));
  };

  test("is saved beside the account, and not in its place, if the site says nothing", async () => {
    await world.vault.saveAccount({ ...ANN, hash: OLD });
    await page.submit(NEW, { newPassword: true });
    expect(await last()).toMatchObject({ result: "unreported", offer: "save" });
    await answer("save");
    expect([await saved(), await hashes()]).toEqual([OLD, [OLD, NEW]]);
    await logIn(NEW);
    expect([await hashes(), (await last()).offer]).toEqual([[NEW], "none"]);
  });

  test("is not offered, and is forgotten, if the site rejects it", async () => {
    await page.submit(NEW, { newPassword: true });
    await page.report(false);
    expect([(await last()).offer, isHeld(NEW)]).toEqual(["none", false]);
  });

  test("can still be saved after “Not now”", async () => {
    await logIn(NEW, { newPassword: true });
    await answer("dismiss");
    await world.clock.advance(60 * MINUTE);
    expect([await last(), world.seen.badges.get(1)]).toMatchObject([{ pressing: false }, null]);
    await answer("save");
    expect(await saved()).toBe(NEW);
  });

  test.each([
    ["has not answered", () => undefined],
    ["has said “Not now”", () => answer("dismiss")],
    ["has locked", () => world.ui({ type: "lock" })],
  ])("keeps the shortcut from sending the old hash, though the user %s", async (_, meanwhile) => {
    await world.vault.saveAccount({ ...ANN, hash: OLD });
    await logIn(NEW, { newPassword: true });
    await meanwhile();
    page = await world.visit(ORIGIN);
    await world.background.onShortcut(1);
    expect(page.fills).toEqual([]);
    expect((await world.state()).form.accounts).toMatchObject([{ note: "outdated" }]);
  });

  test("outdates an account only until that signs in again", async () => {
    await world.vault.saveAccount({ ...ANN, hash: OLD });
    await logIn(NEW, { newPassword: true });
    await logIn(OLD);
    expect((await world.state()).lastLogin.offer).toBe("none");
    expect((await world.vault.list()).accounts[0].outdated).toBeUndefined();
  });
});

test.each([{ fixedUsername: true, username: "ann" }, { newPassword: true }])(
  "a page with %j never becomes an account's sign-in page",
  async (form) => {
    await logIn(OLD);
    await answer("save");
    page = await world.visit(ORIGIN, form);
    page.sender.url = `${ORIGIN}/codes/off`;
    await page.say({ type: "form-found", document: page.form.document });
    expect((await world.choose({ type: "autofill", username: "ann" })).ok).toBe(true);
    await logIn(NEW, form);
    await answer("save");
    expect((await world.ui({ type: "list-accounts" })).value).toMatchObject([
      { address: `${ORIGIN}/login` },
    ]);
  },
);

test("an account leads to the page that it signed in on, and never to a reset's", async () => {
  const addresses = async () =>
    (await world.ui({ type: "list-accounts" })).value.map(({ address }) => address);
  page.sender.url = `${ORIGIN}/reset/token`;
  await logIn(OLD, { newPassword: true });
  await answer("save");
  expect(await addresses()).toEqual([`${ORIGIN}/`]);
  await world.visit(ORIGIN);
  await world.choose({ type: "autofill", username: "ann" });
  expect(await addresses()).toEqual([`${ORIGIN}/login`]);
  await logIn(NEW, { newPassword: true });
  await answer("save");
  expect(await addresses()).toEqual([`${ORIGIN}/login`]);
});

describe("a report", () => {
  test("of rejection is shown on its own site only", async () => {
    await page.submit(NEW);
    await page.report(false);
    await world.visit("https://b.test");
    expect([await last(), world.seen.badges.get(1)]).toEqual([null, "form"]);
  });

  test("counts even if it comes before its submission is stored", async () => {
    await Promise.all([page.submit(OLD), page.report(true)]);
    expect((await last()).result).toBe("accepted");
  });

  test("of rejection shows a hint, deletes nothing, and is final", async () => {
    await world.vault.saveAccount({ ...ANN, hash: OLD });
    await page.submit(NEW);
    await page.report(false);
    await page.report(true);
    expect(await last()).toMatchObject({ result: "rejected", offer: "none" });
    expect(world.seen.badges.get(1)).toBe("rejected");
    expect(await saved()).toBe(OLD);
  });

  test.each([
    ["another origin", "https://b.test", {}, 0],
    ["another frame", ORIGIN, { frameId: 2 }, 0],
    ["another tab", ORIGIN, { tabId: 2 }, 0],
    ["six minutes later", ORIGIN, {}, 6 * MINUTE],
  ])(
    "from %s does not count, and the login can still be saved",
    async (_, origin, options, delay) => {
      await page.submit(OLD);
      await world.clock.advance(delay);
      await world.load(origin, options).report(true);
      expect(await last()).toMatchObject({ result: "unreported", offer: "save" });
      expect(world.seen.popups).toEqual([]);
    },
  );
});

describe("a hash that waits to be saved is dropped", () => {
  async function expire() {
    expect(world.seen.alarms.get("sign-ins")).toBe(world.clock.now() + SUBMISSION_LIFETIME);
    await world.clock.advance(SUBMISSION_LIFETIME);
    expect(await last()).toBeNull();
    await world.background.onAlarm();
  }

  test.each([
    ["after ten minutes", expire],
    ["when its tab closes", () => world.background.onTabClosed(1)],
    ["when the user locks", () => world.ui({ type: "lock" })],
    ["when the vault is reset", () => world.ui({ type: "reset" })],
    ["when the site rejects it", () => page.report(false)],
    ["when the screen locks", () => world.background.onScreenLock()],
  ])("%s", async (_, happen) => {
    await page.submit(OLD);
    expect(isHeld(OLD)).toBe(true);
    await happen();
    expect(isHeld(OLD)).toBe(false);
  });
});

describe("the lock", () => {
  const state = async () => (await world.vault.status()).state;
  beforeEach(() => world.ui({ type: "set-passphrase", passphrase: PASSPHRASE }));

  test("has an alarm at its deadline, which the user's choices put off", async () => {
    await world.clock.advance(10 * MINUTE);
    await world.ui({ type: "clear-cache" });
    await world.clock.advance(14 * MINUTE);
    expect(await state()).toBe("open");
    expect(world.seen.alarms.get("vault")).toBe(world.clock.now() + MINUTE);
  });

  test("at its deadline also closes the managers and drops a waiting hash", async () => {
    await world.clock.advance(14 * MINUTE);
    await page.submit(OLD);
    world.restart();
    await world.clock.advance(2 * MINUTE);
    await world.background.onAlarm();
    expect(close).toHaveBeenCalled();
    expect(isHeld(OLD)).toBe(false);
  });

  test("is announced to open pages by a background that was stopped at the time", async () => {
    await world.clock.advance(MINUTE);
    world.restart();
    await world.clock.advance(15 * MINUTE);
    world.seen.notices.length = 0;
    await world.background.onAlarm();
    expect(world.seen.notices).toContain("vault-changed");
  });

  test("is not put off by anything that a page can cause", async () => {
    await world.clock.advance(14 * MINUTE);
    await world.visit(ORIGIN);
    await logIn(OLD);
    await page.say({ type: "open-popup" });
    await page.say({ type: "in-view" });
    await world.state();
    await world.ui({ type: "options-state" });
    await world.ui({ type: "list-accounts" });
    await world.clock.advance(2 * MINUTE);
    expect(await state()).toBe("locked");
  });

  test.each([
    [true, "locked"],
    [false, "open"],
  ])(
    "with lockWithScreen %s, leaves the vault %s when the screen locks",
    async (lockWithScreen, expected) => {
      await world.ui({ type: "update-settings", changes: { lockWithScreen } });
      await world.background.onScreenLock();
      expect(await state()).toBe(expected);
      expect(close.mock.calls.length > 0).toBe(lockWithScreen);
    },
  );
});
