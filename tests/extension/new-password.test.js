// Registration, change and reset from the popup. The same with a real manager is in tests/browser.
import { HostError } from "../../extension/host/index.ts";
import { quickHash, testBackground } from "../support/background.ts";
import { PASSPHRASE } from "../support/vault.ts";

const ORIGIN = "https://a.test";
const ANN = { id: "a.test", text: "standard", level: "low", username: "ann" };
const [OLD, NEW] = ["old", "new"].map((password) => quickHash({ ...ANN, password }));
const REGISTRATION = { fillable: false, newPassword: true };
const CHANGE = { newPassword: true, username: "ann", fixedUsername: true };
const FROM_ENTRY = { current: { source: "manager", entry: { manager: "pass", key: "ann" } } };
const FIRST_USE = { kind: "confirm", reason: "first-use", username: "ann" };

let world, page, entries, refusals;

beforeEach(() => {
  entries = { ann: "old" };
  refusals = {};
  const host = {
    async signIn({ entry }, hashPassword) {
      const hash = await hashPassword({ ...ANN, password: entries[entry.key] });
      return { kind: "hash", username: "ann", hash, previous: {}, receipt: { ticket: "t", hash } };
    },
    async save({ key, password, confirmed }) {
      expect(page.fills).toEqual([]);
      if (key === "loose" && !confirmed) return FIRST_USE;
      await refusals.save?.();
      entries.pending = password;
      return { kind: "saved", key: "pending", username: "ann", ticket: null };
    },
    accepted: async () => undefined,
    async settle({ key }, accepted) {
      await refusals.settle?.();
      if (accepted) entries.ann = entries[key];
      delete entries[key];
    },
  };
  world = testBackground({ host });
});

async function choose(form, request, meanwhile) {
  page = await world.visit(form.origin ?? ORIGIN, form);
  const defaults = { type: "new-password", username: "Ann", newPassword: "new", generated: false };
  return world.choose({ ...defaults, ...request }, meanwhile);
}

const submit = () => page.submit(NEW, { newPassword: true });
const question = async () => (await world.state()).lastLogin;
const answer = async (reply) =>
  world.ui({ type: "answer-save", tabId: 1, key: (await question()).key, answer: reply });
const refuse = () => Promise.reject(new HostError("denied", "The manager refused."));

describe("the page gets hashes and no password", () => {
  test.each([
    ["a registration", REGISTRATION, undefined, undefined],
    ["a change from an account", CHANGE, { source: "account" }, OLD],
    ["a change with the password typed", CHANGE, { source: "typed", password: "old" }, OLD],
  ])("at %s, and the new hash is offered for saving", async (_, form, current, hash) => {
    await world.vault.saveAccount({ ...ANN, origin: ORIGIN, hash: OLD });
    expect((await choose(form, { current })).ok).toBe(true);
    const { document } = page.form;
    expect(page.fills).toEqual([
      { type: "fill", document, form: 0, ...ANN, hash, newHash: NEW, previous: {}, submit: true },
    ]);
    await submit();
    await page.report(true);
    await answer("save");
    expect(await world.vault.useAccount({ ...ANN, origin: ORIGIN })).toBe(NEW);
    expect((await world.vault.list()).cacheEntries).toBe(0);
  });
});

test.each([
  [{ origin: "https://evil.test" }, {}, { code: "foreign-id" }],
  [{ origin: "http://a.test" }, {}, { code: "pairing-needed" }],
  [{ sameOriginAction: false }, {}, { code: "cross-origin-action" }],
  [{ newPassword: false, fillable: true }, {}, { code: "no-current-password" }],
  [{ username: "bob", fixedUsername: true }, {}, { code: "other-username" }],
  [{}, { generated: true }, { code: "unkept-password" }],
  [{}, { newPassword: "" }, { code: "invalid-input", field: "newPassword" }],
  [{}, { newPassword: "x".repeat(4097) }, { code: "invalid-input", field: "newPassword" }],
])("a form with %j is refused a new password: %#", async (form, request, error) => {
  expect((await choose({ ...REGISTRATION, ...form }, request)).error).toEqual(error);
  expect([page.fills, world.engine.runs]).toEqual([[], []]);
});

test.each([{ writtenDown: true }, { saveIn: { manager: "pass" } }])(
  "a generated password is filled with %j",
  async (kept) => {
    await choose(REGISTRATION, { generated: true, ...kept });
    expect(page.fills).toMatchObject([{ newHash: NEW }]);
  },
);

test("an entry that has not been used here takes a new password only after a yes", async () => {
  const saveIn = { manager: "pass", key: "loose", title: "Another site" };
  expect((await choose(REGISTRATION, { saveIn })).value).toEqual(FIRST_USE);
  expect((await world.state()).managerQuestion.entry).toEqual(saveIn);
  expect([page.fills, entries]).toEqual([[], { ann: "old" }]);
  await world.choose({ type: "answer-manager", tabId: 1, confirmed: true });
  expect(page.fills).toMatchObject([{ newHash: NEW }]);
});

test.each([
  [true, ["bob"]],
  [false, ["ann", "bob"]],
])("a change kept in a manager, accepted: %s, leaves the accounts %j", async (accepted, left) => {
  for (const username of ["ann", "bob"]) {
    await world.vault.saveAccount({ ...ANN, username, origin: ORIGIN, hash: OLD });
  }
  await choose(CHANGE, { current: { source: "account" }, saveIn: { manager: "pass" } });
  await submit();
  await page.report(accepted);
  const { accounts } = await world.vault.list();
  expect(accounts.map(({ username }) => username).sort()).toEqual(left);
});

describe("a question about a password that was made in the popup", () => {
  const elsewhere = async () => {
    await world.visit("https://mail.test", { tabId: 99 });
    return (await world.state(99)).lastLogin;
  };

  test("shows in every tab, however many questions pages raise", async () => {
    await choose(REGISTRATION, {});
    await submit();
    const raise = (where) => world.load("https://b.test", where).submit(OLD, { newPassword: true });
    for (let frameId = 1; frameId < 20; frameId++) await raise({ frameId, top: ORIGIN });
    await world.background.onTabClosed(1);
    for (let tabId = 2; tabId < 20; tabId++) {
      await raise({ tabId });
      await world.background.onTabClosed(tabId);
    }
    expect(await elsewhere()).toMatchObject({ origin: ORIGIN, offer: "save" });
  });

  test("is not what a page gets by calling a sign-in a new password", async () => {
    page = await world.visit(ORIGIN);
    await world.choose({ type: "private-sign-in", username: "ann", password: "new" });
    await submit();
    expect(await elsewhere()).toBeNull();
  });
});

describe("an account that a manager's password has outdated", () => {
  const accounts = async () => (await world.vault.list()).accounts;
  const save = (changes) =>
    world.vault.saveAccount({ ...ANN, origin: ORIGIN, hash: OLD, ...changes });

  test.each([
    ["the site", () => page.report(true)],
    ["the user", () => answer("save")],
  ])("goes at the next unlock, if %s settles the change while it is locked", async (_, settle) => {
    await save();
    await world.ui({ type: "set-passphrase", passphrase: PASSPHRASE });
    await world.ui({ type: "lock" });
    await choose(CHANGE, FROM_ENTRY);
    await submit();
    await settle();
    await world.clock.advance(60 * 60_000);
    world.restart();
    await world.background.onAlarm();
    await world.ui({ type: "unlock", passphrase: PASSPHRASE });
    await world.background.onAlarm();
    expect([entries, await accounts()]).toEqual([{ ann: "new" }, []]);
  });

  test.each([
    ["another hash", true, {}, 0],
    ["another hash", false, {}, 1],
    ["the same hash", true, { hash: NEW }, 1],
    ["a higher level", true, { level: "high" }, 1],
  ])("with %s, after an entry's sign-in is accepted: %s", async (_, accepted, account, left) => {
    await save(account);
    entries.pending = "new";
    page = await world.visit(ORIGIN);
    await world.choose({ type: "manager-sign-in", entry: { manager: "pass", key: "pending" } });
    await page.submit(NEW);
    await page.report(accepted);
    expect(await accounts()).toHaveLength(left);
  });
});

describe("a change in a private window", () => {
  beforeEach(async () => {
    await choose({ ...CHANGE, incognito: true }, FROM_ENTRY);
    await submit();
  });

  test("ends in its entry once the site accepts", async () => {
    await page.report(true);
    expect(entries).toEqual({ ann: "new" });
  });

  test("is asked about in its own tab only, and is forgotten with it", async () => {
    await world.visit(ORIGIN, { tabId: 2 });
    expect(await question()).toMatchObject({ offer: "manager" });
    expect((await world.state(2)).lastLogin).toBeNull();
    await world.background.onTabClosed(1);
    expect(JSON.stringify(world.session.items.get("logins"))).not.toContain("a.test");
    expect(entries).toEqual({ ann: "old", pending: "new" });
  });

  test("does not take the report on a later sign-in", async () => {
    await page.submit(OLD);
    await page.report(true);
    expect(entries).toEqual({ ann: "old", pending: "new" });
  });
});

describe("a change that starts from a manager's entry", () => {
  const BOTH = { ann: "old", pending: "new" };

  async function change() {
    await choose(CHANGE, { ...FROM_ENTRY, generated: true });
    expect(page.fills).toMatchObject([{ hash: OLD, newHash: NEW }]);
    await submit();
    expect(entries).toEqual(BOTH);
  }

  test("ends in that entry once the site accepts, with no question and nothing in the vault", async () => {
    await change();
    world.restart();
    await world.load(ORIGIN).report(true);
    expect(entries).toEqual({ ann: "new" });
    expect(await question()).toMatchObject({ source: "manager", offer: "none" });
    expect([world.seen.popups, (await world.vault.list()).accounts]).toEqual([[], []]);
  });

  test.each([
    ["delete", { ann: "old" }],
    ["dismiss", BOTH],
    ["save", BOTH],
  ])("keeps both if the site rejects it, and %s leaves %j", async (reply, expected) => {
    await change();
    await world.load(ORIGIN).report(false);
    expect(entries).toEqual(BOTH);
    expect(await question()).toMatchObject({ result: "rejected", manager: "pass", offer: "none" });
    await answer(reply);
    expect(entries).toEqual(expected);
  });

  test.each([
    ["is unanswered", () => undefined, BOTH],
    ["has had a yes", () => answer("save"), { ann: "new" }],
  ])("loses nothing to a rejected sign-in while it %s", async (_, meanwhile, expected) => {
    await change();
    await meanwhile();
    await world.load(ORIGIN).submit(NEW);
    await world.load(ORIGIN).report(false);
    expect((await answer("delete")).error).toEqual({ code: "changed" });
    expect(entries).toEqual(expected);
  });

  test("cannot be deleted once the user has said that the site accepted it", async () => {
    await change();
    await answer("save");
    await submit();
    await page.report(false);
    expect((await answer("delete")).error).toEqual({ code: "changed" });
  });

  test("keeps the new password while a page that rejected it can send it again", async () => {
    await change();
    await page.report(false);
    expect(entries).toEqual(BOTH);
    await submit();
    await page.report(true);
    expect(entries).toEqual({ ann: "new" });
  });

  test.each([
    ["save", { ann: "new" }],
    ["dismiss", BOTH],
  ])("asks if the site says nothing, and %s leaves %j", async (reply, expected) => {
    await change();
    await world.clock.advance(1000);
    expect(world.seen.popups).toEqual([1]);
    expect(await question()).toMatchObject({ offer: "manager", manager: "pass" });
    await answer(reply);
    expect(entries).toEqual(expected);
  });

  test("does not take the report on a later sign-in that a lock has dropped", async () => {
    await change();
    await page.submit(OLD);
    await world.ui({ type: "lock" });
    await page.report(true);
    expect(entries).toEqual(BOTH);
  });

  test.each([
    ["changed", { ann: "old" }, "typed"],
    ["cross-origin-action", { ann: "old" }, "typed"],
    [null, BOTH, "manager"],
    ["nonsense", BOTH, "manager"],
  ])("whose fill is answered with %s leaves %j", async (fillAnswer, expected, source) => {
    world.fillAnswer = fillAnswer;
    expect((await choose(CHANGE, FROM_ENTRY)).ok).toBe(false);
    expect(entries).toEqual(expected);
    await submit();
    expect(await question()).toMatchObject({ source });
  });

  test("sends nothing if the manager refuses the new password", async () => {
    refusals.save = refuse;
    expect((await choose(CHANGE, FROM_ENTRY)).error.code).toBe("host-denied");
    expect(page.fills).toEqual([]);
    expect(world.seen.popups).toEqual([1]);
  });

  test("can be finished later if the manager refuses the update", async () => {
    await change();
    refusals.settle = refuse;
    await world.load(ORIGIN).report(true);
    await world.ui({ type: "lock" });
    expect(entries).toEqual(BOTH);
    expect(world.seen.popups).toEqual([1]);
    refusals.settle = undefined;
    await answer("save");
    expect(entries).toEqual({ ann: "new" });
  });

  test.each([
    ["the user cancels", () => world.ui({ type: "cancel", tabId: 1 })],
    ["the page changes", () => (page.form.level = "high")],
  ])("takes the new password out again if %s while it is saved", async (_, happen) => {
    refusals.save = happen;
    expect((await choose(CHANGE, FROM_ENTRY)).ok).toBe(false);
    await world.clock.advance(1000);
    expect([page.fills, entries]).toEqual([[], { ann: "old" }]);
  });
});
