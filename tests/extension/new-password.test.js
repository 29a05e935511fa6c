// Registration, change and reset from the popup. The same with a real manager is in tests/browser.
import { DRAFT_LIFETIME } from "../../extension/background/logins/drafts.ts";
import { HostError } from "../../extension/host/index.ts";
import { PASSPHRASE } from "../support/vault.ts";
import { CHANGE, ORIGIN, passwordLife, REGISTRATION } from "./password-life.js";

const FROM_ACCOUNT = { current: { source: "account" } };

let world, manager, hashOf, fill, make, question, answer, saved, saveAccount;

beforeEach(() => {
  ({ world, manager, hashOf, fill, make, question, answer, saved, saveAccount } = passwordLife());
});

const lock = () => world.ui({ type: "lock" });
const protect = () => world.ui({ type: "set-passphrase", passphrase: PASSPHRASE });
const isInSession = (text) => JSON.stringify([...world.session.items]).includes(text);
const refuse = () => Promise.reject(new HostError("denied", "The manager refused."));

async function unlock() {
  await world.ui({ type: "unlock", passphrase: PASSPHRASE });
  await world.background.onAlarm();
}

/** Submits a form, and has the site answer. Undefined stands for a site that says nothing. */
async function sendAndHear(page, accepted) {
  await page.send();
  if (accepted === undefined) await world.clock.advance(1000);
  else await page.report(accepted);
  return page;
}

describe("the page gets hashes and no password", () => {
  test.each([
    ["a registration", REGISTRATION, undefined, undefined],
    ["a change from an account", CHANGE, { source: "account" }, "old"],
    ["a change with the password typed", CHANGE, { source: "typed", password: "old" }, "old"],
  ])("at %s, once the new one waits beside the account", async (_, form, current, old) => {
    await saveAccount("old");
    const page = await make("new", form, { username: "Ann", current });
    expect(page.fills).toEqual([
      {
        ...{ type: "fill", document: page.form.document, form: 0, key: expect.any(String) },
        ...{ id: "a.test", text: "standard", level: "low", username: "ann", submit: true },
        ...{ hash: old && hashOf(old), newHash: hashOf("new"), previous: {} },
      },
    ]);
    expect(await saved()).toEqual(["old", "new?"]);
    await sendAndHear(page, true);
    expect([await saved(), world.seen.popups]).toEqual([["new"], []]);
    expect((await world.vault.list()).cacheEntries).toBe(0);
  });
});

test.each([
  [{ origin: "https://evil.test" }, {}, { code: "foreign-id" }],
  [{ origin: "http://a.test" }, {}, { code: "pairing-needed" }],
  [{ sameOriginAction: false }, {}, { code: "cross-origin-action" }],
  [{ newPassword: false, fillable: true }, {}, { code: "no-current-password" }],
  [{ username: "bob", fixedUsername: true }, {}, { code: "other-username" }],
  [{ plaintext: "new" }, {}, { code: "needs-plaintext" }],
  [{ lacksAlias: true }, {}, { code: "lacks-alias" }],
  [{}, { generated: true }, { code: "unkept-password" }],
  [{}, { newPassword: "" }, { code: "invalid-input", field: "newPassword" }],
  [{}, { newPassword: "x".repeat(4097) }, { code: "invalid-input", field: "newPassword" }],
])("a form with %j is refused a new password: %#", async (form, request, error) => {
  const page = await make("new", { ...REGISTRATION, ...form }, request);
  expect(page.outcome.error).toEqual(error);
  expect([page.fills, world.engine.runs, await saved()]).toEqual([[], [], []]);
});

test.each([{ writtenDown: true }, { saveIn: { manager: "pass" } }])(
  "a generated password is filled with %j",
  async (kept) => {
    const page = await make("new", REGISTRATION, { generated: true, ...kept });
    expect(page.fills).toMatchObject([{ newHash: hashOf("new") }]);
  },
);

/** What differs between the two places in which a password can wait. */
const PLACES = {
  "the vault": {
    start: () => saveAccount("old"),
    request: () => ({}),
    held: () => saved(),
    async signIn(password) {
      const { accounts } = await world.vault.list();
      const { pending } = accounts[(await saved()).findIndex((each) => each.startsWith(password))];
      return fill({}, { type: "autofill", username: "ann", pending });
    },
  },
  "a manager": {
    start: () => manager.add("ann", "old"),
    request: () => ({ saveIn: { manager: "pass", key: "entry 1" } }),
    held: () => manager.passwords(),
    signIn(password) {
      const { key } = [...manager.entries.values()].find((each) => each.password === password);
      return fill({}, { type: "manager-sign-in", entry: { manager: "pass", key } });
    },
  },
};

describe.each(Object.keys(PLACES))("a new password beside the old one in %s", (name) => {
  const { start, request, held, signIn } = PLACES[name];
  const set = (password, form) => make(password, form, request());

  beforeEach(() => start());

  test("takes its place once the site accepts, even if the background was stopped", async () => {
    await (await set("new")).send();
    world.restart();
    await world.load(ORIGIN).report(true);
    expect([await held(), world.seen.popups]).toEqual([["new"], []]);
    expect(await question()).toMatchObject({ result: "accepted", offer: "none" });
  });

  test.each([
    ["save", ["old", "new?"]],
    ["dismiss", ["old", "new?"]],
    ["delete", ["old"]],
  ])("replaces nothing if the site says nothing, and %s leaves %j", async (reply, expected) => {
    await sendAndHear(await set("new"));
    expect(world.seen.popups).toEqual([1]);
    expect(await question()).toMatchObject({ result: "unreported", offer: "keep" });
    await answer(reply);
    expect([await held(), await question()]).toEqual([expected, null]);
  });

  test.each([
    ["new", true, ["new"]],
    ["old", true, ["old"]],
    ["new", false, ["old", "new?", "newer?"]],
    ["old", false, ["old", "new?", "newer?"]],
  ])("after two silences, a sign-in with %s that works: %s leaves %j", async (...row) => {
    const [password, accepted, expected] = row;
    await sendAndHear(await set("new"));
    await sendAndHear(await set("newer"));
    await sendAndHear(await signIn(password), accepted);
    expect(await held()).toEqual(expected);
  });

  test("is confirmed by the user's word on a sign-in, at a site that never reports", async () => {
    await sendAndHear(await set("new"));
    await answer("save");
    await sendAndHear(await signIn("new"));
    expect(await question()).toMatchObject({ offer: "confirm", pressing: false });
    await answer("save");
    expect(await held()).toEqual(["new"]);
  });

  test("is withdrawn if the site rejects it, however often, and is not offered", async () => {
    for (const password of ["new", "newer", "newest"])
      await sendAndHear(await set(password), false);
    expect(await held()).toEqual(["old"]);
    expect(await question()).toMatchObject({
      result: "rejected",
      offer: "none",
      keptIn: undefined,
    });
    expect((await answer("save")).error).toEqual({ code: "changed" });
  });

  test.each([
    ["a double press", (page) => page],
    ["a second try", () => set("new")],
    ["a second try an hour later", () => world.clock.advance(3_600_000).then(() => set("new"))],
  ])("outlasts the rejection of %s, until the user deletes it", async (_, again) => {
    await sendAndHear(await again(await sendAndHear(await set("new"))), false);
    expect(await held()).toEqual(["old", "new?"]);
    await answer("delete");
    expect(await held()).toEqual(["old"]);
  });

  test("outlasts its rejection while another tab can send it", async () => {
    const first = await set("new");
    const second = await set("new", { ...REGISTRATION, tabId: 2 });
    await sendAndHear(first, false);
    await sendAndHear(second, true);
    expect(await held()).toEqual(["new"]);
  });

  test("is withdrawn if its form drops it unsent", async () => {
    const page = await set("new");
    await page.say({ type: "unsent", key: page.fills[0].key });
    expect(await held()).toEqual(["old"]);
  });

  test("outlasts a sign-in in another tab while its own report is awaited", async () => {
    const page = await set("new", { ...REGISTRATION, tabId: 2 });
    await page.send();
    await sendAndHear(await signIn("old"), true);
    await page.report(true);
    expect(await held()).toEqual(["new"]);
  });

  test("is not brought back by a report that comes after a later password's", async () => {
    const slow = await set("new", { ...REGISTRATION, tabId: 2 });
    await slow.send();
    await sendAndHear(await set("newer"), true);
    await slow.report(true);
    expect((await held())[0]).toBe("newer");
  });

  test("replaces nothing by a late report if the old password has been set again since", async () => {
    const slow = await set("new", { ...REGISTRATION, tabId: 2 });
    await slow.send();
    await sendAndHear(await set("old"));
    await slow.report(true);
    expect(await held()).toEqual(["old", "new?"]);
  });

  test("does not take the report on a later sign-in that a lock has dropped", async () => {
    const page = await sendAndHear(await set("new"));
    await page.submit(hashOf("old"));
    await lock();
    await page.report(true);
    expect(await held()).toEqual(["old", "new?"]);
  });

  test("cannot be deleted once the site has accepted it", async () => {
    await sendAndHear(await set("new"), true);
    expect((await answer("delete")).error).toEqual({ code: "changed" });
  });

  test.each([
    ["changed", ["old"]],
    ["cross-origin-action", ["old"]],
    [null, ["old", "new?"]],
    ["nonsense", ["old", "new?"]],
  ])("whose fill is answered with %s leaves %j", async (fillAnswer, expected) => {
    world.fillAnswer = fillAnswer;
    expect((await set("new")).outcome.ok).toBe(false);
    expect(await held()).toEqual(expected);
  });

  test("leaves no hash in memory through a lock, and is still confirmed", async () => {
    await protect();
    const page = await sendAndHear(await set("new"));
    await lock();
    expect(isInSession(hashOf("new"))).toBe(false);
    await page.report(true);
    await unlock();
    expect(await held()).toEqual(["new"]);
  });

  test("is asked about in every tab, however many questions pages raise", async () => {
    await sendAndHear(await set("new"));
    const raise = (where) =>
      world.load("https://b.test", where).submit(hashOf("x"), { newPassword: true });
    for (let frameId = 1; frameId < 20; frameId++) await raise({ frameId, top: ORIGIN });
    await world.background.onTabClosed(1);
    for (let tabId = 2; tabId < 40; tabId++) {
      await raise({ tabId });
      await world.background.onTabClosed(tabId);
    }
    await world.visit("https://mail.test", { tabId: 99 });
    expect(await question(99)).toMatchObject({ origin: ORIGIN, offer: "keep" });
    expect(world.session.items.get("new-passwords").items.length).toBeLessThan(20);
  });
});

describe("in the vault", () => {
  test("a registration that waits for its mail signs in by the shortcut, which confirms it", async () => {
    await sendAndHear(await make("new"));
    await answer("dismiss");
    await world.background.onTabClosed(1);
    const page = await world.visit(ORIGIN);
    expect((await world.state()).form.accounts).toMatchObject([{ pending: expect.any(Number) }]);
    await world.background.onShortcut(1);
    await page.submit(page.fills[0].hash);
    await page.report(true);
    expect(await saved()).toEqual(["new"]);
  });

  test("the shortcut does not choose between an account and an unconfirmed password", async () => {
    await saveAccount("old");
    await sendAndHear(await make("new"));
    const page = await world.visit(ORIGIN);
    await world.background.onShortcut(1);
    expect(page.fills).toEqual([]);
    const rows = (await world.state()).form.accounts;
    expect(rows.map(({ pending }) => typeof pending)).toEqual(["undefined", "number"]);
  });

  test("a change may start from an unconfirmed password, and ends in the account", async () => {
    await saveAccount("old");
    await sendAndHear(await make("new", CHANGE, FROM_ACCOUNT));
    const { pending } = (await world.vault.list()).accounts[1];
    const page = await make("newer", CHANGE, { current: { source: "account", pending } });
    expect(page.fills).toMatchObject([{ hash: hashOf("new") }]);
    await sendAndHear(page, true);
    expect(await saved()).toEqual(["newer"]);
  });

  test("no page withdraws it by claiming a sign-in", async () => {
    const page = await sendAndHear(await make("new"));
    await page.submit(hashOf("forged"));
    await page.report(true);
    expect(await saved()).toEqual(["new?"]);
  });

  test("one that is made while the vault is locked enters it at the next unlock", async () => {
    await protect();
    await lock();
    await sendAndHear(await make("new"), true);
    expect(await question()).toMatchObject({ offer: "unlock" });
    await world.background.onScreenLock();
    await world.background.onTabClosed(1);
    world.restart();
    await unlock();
    expect([await saved(), isInSession(hashOf("new"))]).toEqual([["new"], false]);
  });

  test("nothing is sent if the vault cannot take it", async () => {
    world.vault.addPending = () => Promise.reject(new Error("The disk is full."));
    const page = await make("new");
    expect([page.outcome.ok, page.fills]).toEqual([false, []]);
  });

  test.each([
    ["in a private window", { ...REGISTRATION, incognito: true }, {}],
    ["if the user keeps it nowhere", REGISTRATION, { saveIn: undefined }],
  ])("nothing is saved %s", async (_, form, request) => {
    await sendAndHear(await make("new", form, request), true);
    expect([await saved(), world.seen.popups, isInSession(hashOf("new"))]).toEqual([[], [], false]);
  });

  test("the first account brings the offer of a passphrase, and the second does not", async () => {
    await sendAndHear(await make("new"), true);
    expect([(await question()).offer, world.seen.popups]).toEqual(["passphrase", [1]]);
    await answer("dismiss");
    await sendAndHear(await make("other", REGISTRATION, { username: "bob" }), true);
    expect((await question()).offer).toBe("none");
  });
});

describe("in a manager", () => {
  const ENTRY = { manager: "pass", key: "entry 1" };
  const FROM_ENTRY = { current: { source: "manager", entry: ENTRY }, saveIn: undefined };
  const change = (form) => make("new", { ...CHANGE, ...form }, FROM_ENTRY);

  beforeEach(() => void manager.add("ann", "old"));

  test("a change that starts from an entry ends in it, with nothing in the vault", async () => {
    const page = await change();
    expect(page.fills).toMatchObject([{ hash: hashOf("old"), newHash: hashOf("new") }]);
    await sendAndHear(page, true);
    expect([manager.passwords(), await saved()]).toEqual([["new"], []]);
  });

  test("an entry that has not been used here takes a new password only after a yes", async () => {
    const FIRST_USE = { kind: "confirm", reason: "first-use", username: "ann" };
    const { save } = manager.host;
    world.host.save = async (request) => (request.confirmed ? save(request) : FIRST_USE);
    const page = await make("new", REGISTRATION, { saveIn: ENTRY });
    expect(page.outcome.value).toEqual(FIRST_USE);
    expect((await world.state()).managerQuestion.entry).toEqual(ENTRY);
    expect([page.fills, manager.passwords()]).toEqual([[], ["old"]]);
    await world.choose({ type: "answer-manager", tabId: 1, confirmed: true });
    await sendAndHear(page, false);
    expect(manager.passwords()).toEqual(["old"]);
  });

  test("nothing is sent if the manager refuses the new password", async () => {
    manager.beforeWrite = refuse;
    const page = await change();
    expect([page.outcome.error.code, page.fills, world.seen.popups]).toEqual([
      "host-denied",
      [],
      [1],
    ]);
  });

  test("another user's entry takes nothing", async () => {
    const page = await make("new", REGISTRATION, { username: "bob", saveIn: ENTRY });
    expect([page.outcome.error.code, manager.passwords()]).toEqual(["other-username", ["old"]]);
  });

  test("an update that the manager refuses can be finished later, even after “Not now”", async () => {
    const page = await change();
    manager.beforeWrite = refuse;
    await sendAndHear(page, true);
    await lock();
    expect([manager.passwords(), world.seen.popups]).toEqual([["old", "new?"], [1]]);
    await answer("dismiss");
    expect(await question()).toMatchObject({ offer: "manager", pressing: false, keptIn: "pass" });
    manager.beforeWrite = () => undefined;
    await answer("save");
    expect(manager.passwords()).toEqual(["new"]);
  });

  test("a refused update is no longer offered once the old password has been set again", async () => {
    const page = await change({ tabId: 2 });
    manager.beforeWrite = refuse;
    await sendAndHear(page, true);
    manager.beforeWrite = () => undefined;
    await sendAndHear(await make("old", REGISTRATION, { saveIn: ENTRY }));
    expect(await question(2)).toMatchObject({ offer: "keep" });
    await answer("save", 2);
    expect(manager.passwords()).toEqual(["old", "new?"]);
  });

  test("one in a new entry is withdrawn when the saved account turns out to work", async () => {
    manager.entries.clear();
    await saveAccount("old");
    await sendAndHear(await make("new", REGISTRATION, { saveIn: { manager: "pass" } }));
    await sendAndHear(await fill({}, { type: "autofill", username: "ann" }), true);
    expect([manager.passwords(), await saved()]).toEqual([[], ["old"]]);
  });

  test("a warning after the update is shown, and raises no question", async () => {
    world.host.settle = async () => ({ code: "denied", message: "An entry is left over." });
    await sendAndHear(await change(), true);
    expect(await world.state()).toMatchObject({
      failure: { detail: "An entry is left over." },
      lastLogin: { offer: "none" },
    });
  });

  test("a sign-in that is typed with the new password has the entry updated", async () => {
    const page = await sendAndHear(await change());
    await page.submit(hashOf("new"));
    await page.report(true);
    await answer("save");
    expect(manager.passwords()).toEqual(["new"]);
  });

  test.each([
    ["the user cancels", () => world.ui({ type: "cancel", tabId: 1 })],
    ["the page changes", () => world.visit(ORIGIN, { level: "high" })],
  ])("the new password is taken out again if %s while it is saved", async (_, happen) => {
    manager.beforeWrite = happen;
    const page = await change();
    await world.clock.advance(1000);
    expect([page.outcome.ok, page.fills, manager.passwords()]).toEqual([false, [], ["old"]]);
  });

  test("a change in a private window is asked about in its tab only, and ends with it", async () => {
    await sendAndHear(await change({ incognito: true }));
    await world.visit(ORIGIN, { tabId: 2 });
    expect([(await question()).offer, await question(2)]).toEqual(["keep", null]);
    await world.background.onTabClosed(1);
    expect(world.session.items.get("new-passwords").items).toEqual([]);
    expect(manager.passwords()).toEqual(["old", "new?"]);
  });

  test("a change in a private window ends in its entry once the site accepts", async () => {
    await sendAndHear(await change({ incognito: true }), true);
    expect(manager.passwords()).toEqual(["new"]);
  });

  describe("the account that it outdates", () => {
    test.each([
      [true, ["other"]],
      [false, ["old", "other"]],
    ])("after a change that is accepted: %s, the vault has %j", async (accepted, left) => {
      await saveAccount("old");
      await saveAccount("other", { username: "bob" });
      await sendAndHear(await change(), accepted);
      expect(await saved()).toEqual(left);
    });

    test("goes at the next unlock", async () => {
      await saveAccount("old");
      await protect();
      await lock();
      await sendAndHear(await change(), true);
      await world.clock.advance(3_600_000);
      world.restart();
      await unlock();
      expect(await saved()).toEqual([]);
    });

    test.each([
      ["another hash", true, "older", {}, 0],
      ["another hash", false, "older", {}, 1],
      ["the same hash", true, "old", {}, 1],
      ["a higher level", true, "older", { level: "high" }, 1],
    ])("with %s, after an entry's sign-in is accepted: %s", async (...row) => {
      const [, accepted, password, changes, left] = row;
      await saveAccount(password, changes);
      await sendAndHear(await fill({}, { type: "manager-sign-in", entry: ENTRY }), accepted);
      expect(await saved()).toHaveLength(left);
    });
  });
});

test("a page does not get a question in other tabs by calling a sign-in a new password", async () => {
  const page = await fill({}, { type: "private-sign-in", username: "ann", password: "pw" });
  await page.send({ newPassword: true });
  await world.visit("https://mail.test", { tabId: 99 });
  expect(await question(99)).toBeNull();
});

describe("a generated password on a reset form", () => {
  const draft = { username: "ann", password: "six-words", recipe: "words" };
  const NAMELESS = { ...REGISTRATION, url: `${ORIGIN}/reset?token=1` };
  const [EDITABLE, FIXED] = [
    { ...NAMELESS, username: "Ann" },
    { ...NAMELESS, username: "Ann", fixedUsername: true },
  ];

  async function draftAt(form) {
    await world.visit(ORIGIN, form);
    return (await world.choose({ type: "draft" })).value;
  }

  test.each([
    ["another user's form", FIXED, { ...FIXED, username: "bob" }],
    ["a form that names nobody", FIXED, NAMELESS],
    ["a form that holds another name", EDITABLE, { ...EDITABLE, username: "bob" }],
    ["another link's form", NAMELESS, { ...NAMELESS, url: `${ORIGIN}/reset?token=2` }],
    ["the same user's change form", FIXED, { ...FIXED, fillable: true }],
  ])("does not appear on %s, and waits for its own", async (_, own, other) => {
    await world.visit(ORIGIN, own);
    await world.choose({ type: "keep-draft", draft });
    expect([await draftAt(other), await draftAt(own)]).toEqual([null, draft]);
  });

  test("outlasts a reload that empties the name, and the typing of its own name", async () => {
    await world.visit(ORIGIN, EDITABLE);
    await world.choose({ type: "keep-draft", draft });
    for (const username of ["", "ann"]) {
      expect(await draftAt({ ...EDITABLE, username })).toEqual(draft);
    }
  });

  test("is not kept for a form that has taken the place of its own", async () => {
    await world.visit(ORIGIN, FIXED);
    const { target } = (await world.state()).form;
    const bobs = { ...FIXED, username: "bob" };
    await world.visit(ORIGIN, bobs);
    await world.ui({ type: "keep-draft", target, draft });
    expect(await draftAt(bobs)).toBeNull();
  });

  test("stays dropped if the user drops it at once", async () => {
    await world.visit(ORIGIN, FIXED);
    const { target } = (await world.state()).form;
    await Promise.all(
      [draft, null].map((each) => world.ui({ type: "keep-draft", target, draft: each })),
    );
    expect(await draftAt(FIXED)).toBeNull();
  });
});

describe("a generated password that has not been used", () => {
  const draft = { username: "ann", password: "six-words", recipe: "words" };

  async function kept(origin = ORIGIN, tabId = 1) {
    await world.visit(origin, { ...REGISTRATION, tabId });
    return (await world.ui({ type: "draft", target: (await world.state(tabId)).form.target }))
      .value;
  }

  beforeEach(async () => {
    await world.visit(ORIGIN, REGISTRATION);
    await world.choose({ type: "keep-draft", draft });
  });

  test("outlasts the popup, the background and a reload, for its own tab and site", async () => {
    world.restart();
    expect([await kept("https://b.test"), await kept(ORIGIN, 2)]).toEqual([null, null]);
    expect(await kept()).toEqual(draft);
  });

  test.each([
    ["it is used", () => make("six-words")],
    ["the user types her own", () => world.choose({ type: "keep-draft", draft: null })],
    [
      "half an hour has passed",
      () => world.clock.advance(DRAFT_LIFETIME).then(() => world.background.onAlarm()),
    ],
  ])("is forgotten when %s", async (_, happen) => {
    await happen();
    expect(isInSession("six-words")).toBe(false);
  });
});
