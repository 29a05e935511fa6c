// An account with several login names: what the page's aliases obtain, and what is remembered.
import { ANN, CHANGE, ORIGIN, passwordLife, REGISTRATION } from "./password-life.js";

const [OLD, NEW] = ["ann@old.test", "ann@new.test"];

let world, manager, hashOf, fill, make, question, answer, saved, saveAccount;

beforeEach(() => {
  ({ world, manager, hashOf, fill, make, question, answer, saved, saveAccount } = passwordLife());
});

const alias = (username, password = "pw") => ({ username, hash: hashOf(password, username) });
const entryOf = (username) => {
  const { key } = [...manager.entries.values()].find((each) => each.username === username);
  return { manager: "pass", key };
};

async function rows(form) {
  await world.visit(ORIGIN, form);
  const { accounts } = (await world.state()).form;
  return accounts.map(({ username, note, status }) => `${username} ${note ?? status}`);
}

async function accept(page, more) {
  await page.send(more);
  await page.report(true);
}

describe("an alias that a page supplies", () => {
  const GREEDY = { aliases: ["admin"] };

  beforeEach(async () => {
    await saveAccount("pw");
    await saveAccount("secret", { username: "admin" });
  });

  test("obtains no hash from another account", async () => {
    const page = await fill(GREEDY, { type: "autofill", username: "ann" });
    expect([page.outcome.error.code, page.fills]).toEqual(["no-account", []]);
    expect(await rows({ ...GREEDY, username: "ann" })).toContain("ann lacks-name");
  });

  test("obtains nothing from the shortcut, since the user would not see it", async () => {
    await world.vault.deleteAccount(ANN);
    manager.add("ann", "pw");
    const page = await world.visit(ORIGIN, { ...GREEDY, username: "ann" });
    void world.background.onShortcut(1);
    await world.clock.advance(5000);
    expect([page.fills, world.seen.popups]).toEqual([[], [1]]);
  });

  test.each([
    [[], ["admin"]],
    [["a,b"], ["a", "b"]],
  ])("obtains nothing if the user saw %j, and the form now has %j", async (seen, aliases) => {
    const page = await world.visit(ORIGIN, { aliases: seen });
    world.engine.milliseconds = 1000;
    const request = { type: "private-sign-in", username: "ann", password: "pw" };
    const { error } = await world.choose(request, () => (page.form.aliases = aliases));
    expect([error.code, page.fills]).toEqual(["changed", []]);
  });

  test("replaces and withdraws nothing of another account's", async () => {
    await (await make("next", REGISTRATION, { username: "admin" })).send();
    hashOf("next", "admin");
    await accept(await make("new", { ...CHANGE, ...GREEDY }, { current: { source: "account" } }));
    expect((await saved()).sort()).toEqual(["new", "next?", "secret!"]);
  });

  test("withdraws no entry that waits for another account", async () => {
    const request = { username: "admin", saveIn: { manager: "pass" } };
    await (await make("next", REGISTRATION, request)).send();
    const page = await fill({}, { type: "autofill", username: "ann" });
    await accept(page, { aliases: [alias("admin")] });
    expect(manager.passwords()).toEqual(["next?"]);
  });

  test("obtains no hash of an entry under a fixed username that the user has not seen", async () => {
    manager.add(OLD, "pw");
    const page = await world.visit(ORIGIN, {
      username: "Ann",
      fixedUsername: true,
      aliases: [OLD],
    });
    const { target } = (await world.state()).form;
    page.form.username = "admin";
    const outcome = world.ui({ type: "manager-sign-in", target, entry: entryOf(OLD) });
    await world.clock.advance(5000);
    expect([(await outcome).error?.code, page.fills]).toEqual(["changed", []]);
  });

  test("enters an account only with the user's yes", async () => {
    const page = await world.visit(ORIGIN);
    await page.submit(hashOf("pw"), { aliases: [alias("mallory")] });
    await page.report(true);
    expect(await question()).toMatchObject({ offer: "names", aliases: ["mallory"] });
    await answer("dismiss");
    expect(await rows({ username: "mallory", fixedUsername: true })).toEqual([]);
  });
});

describe("an account with a username and an address", () => {
  const BOTH = { aliases: [OLD] };

  beforeEach(async () => {
    const page = await make("pw", { ...REGISTRATION, ...BOTH });
    expect(page.fills).toMatchObject([{ newHash: hashOf("pw"), aliases: [alias(OLD)] }]);
    await accept(page);
  });

  test("is one row, under the name that the page has", async () => {
    expect(await rows({})).toEqual(["ann ready"]);
    expect(await rows({ username: "Ann@old.test" })).toEqual([`${OLD} ready`]);
  });

  test.each(["ann", OLD])("signs in as %s by the shortcut", async (username) => {
    const page = await world.visit(ORIGIN, { username });
    await world.background.onShortcut(1);
    expect(page.fills).toMatchObject([alias(username)]);
  });

  test("changes its password for both, whichever name last signed in", async () => {
    await accept(await fill({}, { type: "autofill", username: OLD }));
    const page = await make("new", { ...CHANGE, ...BOTH }, { current: { source: "account" } });
    expect(page.fills).toMatchObject([{ hash: hashOf("pw"), aliases: [alias(OLD, "new")] }]);
    await accept(page);
    expect(await saved()).toEqual(["new"]);
    const { fills } = await fill({}, { type: "autofill", username: OLD });
    expect(fills).toMatchObject([alias(OLD, "new")]);
  });
});

test.each([
  ["the popup", () => fill({}, { type: "private-sign-in", username: OLD, password: "new" })],
  ["the page", () => world.visit(ORIGIN)],
])("a new password that signs in by address from %s reaches its entry", async (_, open) => {
  const key = manager.add("ann", "old");
  const form = { ...CHANGE, fillable: false, aliases: [OLD] };
  await (await make("new", form, { saveIn: { manager: "pass", key } })).send();
  const page = await open();
  await page.submit(hashOf("new", OLD), { username: OLD });
  await page.report(true);
  expect(manager.passwords()).toEqual(["old", "new?"]);
  await answer("save");
  expect(manager.passwords()).toEqual(["new"]);
});

test.each([
  ["username", "ann2", OLD],
  ["address", "ann", NEW],
])(
  "a registration that is tried again with another %s is saved so",
  async (_, username, address) => {
    await (await make("pw", { ...REGISTRATION, aliases: [OLD] })).send();
    await accept(await make("pw", { ...REGISTRATION, aliases: [address] }, { username }));
    expect([await rows({}), await rows({ username: address })]).toEqual([
      [`${username} ready`],
      [`${address} ready`],
    ]);
  },
);

test("an entry under the address serves a change whose form lists both names", async () => {
  manager.add(OLD, "pw");
  const current = { source: "manager", entry: entryOf(OLD) };
  const page = await make("new", { ...CHANGE, aliases: [OLD] }, { current, saveIn: undefined });
  expect(page.fills).toMatchObject([
    { ...alias("ann"), newHash: hashOf("new"), aliases: [alias(OLD, "new")] },
  ]);
  await accept(page);
  expect([...manager.entries.values()]).toMatchObject([{ username: OLD, password: "new" }]);
});

test("an entry under none of a form's names serves it nothing", async () => {
  manager.add("bob", "pw");
  const form = { username: "ann", fixedUsername: true, aliases: [OLD] };
  const page = await fill(form, { type: "manager-sign-in", entry: entryOf("bob") });
  expect([page.outcome.error.code, page.fills]).toEqual(["other-username", []]);
});

describe("a change of address", () => {
  const FORM = { username: OLD, fixedUsername: true, aliases: [NEW] };

  async function typedInPage() {
    const page = await world.visit(ORIGIN, FORM);
    await page.submit(hashOf("pw", OLD), { username: OLD, aliases: [alias(NEW)], newName: NEW });
    await page.report(true);
  }

  async function fromPopup(request) {
    const page = await fill(FORM, request);
    expect(page.fills).toMatchObject([{ ...alias(OLD), aliases: [alias(NEW)] }]);
    await accept(page, { newName: NEW });
  }

  test.each([
    ["in the page", typedInPage],
    ["in the popup", () => fromPopup({ type: "private-sign-in", username: OLD, password: "pw" })],
  ])(
    "typed %s leaves one account, whose old address goes once the new has signed in",
    async (_, change) => {
      await saveAccount("pw", { username: OLD });
      await change();
      await answer("save");
      await accept(await fill({}, { type: "autofill", username: OLD }));
      expect(await rows({})).toEqual([`${OLD} ready`, `${NEW} new-name`]);
      const page = await fill({}, { type: "autofill", username: NEW });
      expect(page.fills).toMatchObject([alias(NEW)]);
      await accept(page);
      expect(await rows({ username: OLD })).toEqual([`${NEW} ready`]);
    },
  );

  test("from a manager renames the entry once the new address has signed in", async () => {
    manager.add(OLD, "pw");
    await fromPopup({ type: "manager-sign-in", entry: entryOf(OLD) });
    expect(await question()).toMatchObject({ offer: "names", keptIn: "pass" });
    await answer("save");
    await accept(await fill({}, { type: "manager-sign-in", entry: entryOf(NEW) }));
    expect([...manager.entries.values()]).toMatchObject([{ key: "entry 1", username: NEW }]);
    expect(await saved()).toEqual([]);
  });

  test("does not take the place of a plain username", async () => {
    await saveAccount("pw");
    const page = await world.visit(ORIGIN);
    await page.submit(hashOf("pw"), { aliases: [alias(NEW)], newName: NEW });
    await answer("save");
    await accept(await fill({}, { type: "autofill", username: NEW }));
    expect([await rows({}), await rows({ username: "ann" })]).toEqual([
      [`${NEW} ready`],
      ["ann ready"],
    ]);
  });
});

describe("the spelling that a site has accepted", () => {
  const TYPED = { typedUsername: true };
  const filledIn = async (form) =>
    (await fill(form, { type: "autofill", username: "ann" })).fills[0].spelling;

  async function typeIn(spelling, accepted) {
    const page = await world.visit(ORIGIN, TYPED);
    await page.submit(hashOf("pw"), { spelling });
    await page.report(accepted);
  }

  test("is saved, and is filled in only where the username is posted as typed", async () => {
    await typeIn("Ann", true);
    await answer("save");
    expect([await filledIn(TYPED), await filledIn({})]).toEqual(["Ann", undefined]);
  });

  test.each([
    ["ANN", true, "ANN"],
    ["ANN", false, "Ann"],
    ["mallory", true, "Ann"],
  ])("after %s is sent and accepted: %s, is %s", async (spelling, accepted, expected) => {
    await saveAccount("pw", { spelling: "Ann" });
    await typeIn(spelling, accepted);
    expect(await filledIn(TYPED)).toBe(expected);
  });

  test("is filled into the first step of two", async () => {
    await saveAccount("pw", { spelling: "Ann" });
    const step = { ...TYPED, fillable: false, usernameOnly: true };
    const page = await fill(step, { type: "fill-username", username: "ann" });
    expect(page.fills).toMatchObject([{ spelling: "Ann" }]);
  });

  test("comes from the popup at a registration, and outlasts a change", async () => {
    await accept(await make("pw", { ...REGISTRATION, ...TYPED }, { username: "Ann" }));
    await accept(await make("new", CHANGE, { current: { source: "account" } }));
    expect(await filledIn(TYPED)).toBe("Ann");
  });

  test("goes into a new entry, and comes back from it", async () => {
    const request = { username: "Ann", saveIn: { manager: "pass" } };
    await accept(await make("pw", { ...REGISTRATION, ...TYPED }, request));
    const page = await fill(TYPED, { type: "manager-sign-in", entry: entryOf("Ann") });
    expect(page.fills).toMatchObject([{ ...alias("ann"), spelling: "Ann" }]);
  });
});
