import { jest } from "@jest/globals";
import { FRAMES_PER_TAB } from "../../extension/background/logins/form-registry.ts";
import { HostError } from "../../extension/host/index.ts";
import { quickHash, testBackground } from "../support/background.ts";
import { PASSPHRASE } from "../support/vault.ts";

const ORIGIN = "https://a.test";
const DEVICE = `device:${"ab".repeat(16)}`;
const ANN = { id: "a.test", text: "standard", level: "low", username: "ann" };
const HASH = quickHash({ ...ANN, password: "pw" });
const OK = { ok: true, value: null };
const refused = (code) => ({ ok: false, error: { code } });

let world, host;

beforeEach(() => {
  host = {
    list: jest.fn(async () => ({ entries: [{ title: "A" }], managers: [] })),
    accepted: jest.fn(async () => undefined),
    async signIn({ id, level, text }, hashPassword) {
      const hash = await hashPassword({ id, level, text, username: "ann", password: "pw" });
      return { kind: "hash", username: "ann", hash, previous: {}, receipt: { ticket: "t", hash } };
    },
  };
  world = testBackground({ host });
});

const save = (changes) =>
  world.vault.saveAccount({ ...ANN, origin: ORIGIN, hash: HASH, ...changes });
const form = async () => (await world.state()).form;

const WAYS = {
  autofill: { username: "ann" },
  "private-sign-in": { username: " Ann", password: "pw" },
  "manager-sign-in": { entry: { manager: "pass", key: "a" } },
};

/** Makes the user's choice in the popup. `meanwhile` happens while the hash is computed. */
async function signIn(type, { target, meanwhile, ...rest } = {}) {
  const outcome = world.ui({
    type,
    target: target ?? (await form()).target,
    ...WAYS[type],
    ...rest,
  });
  await world.clock.advance(100);
  await meanwhile?.();
  let settled = false;
  void outcome.then(() => (settled = true));
  await world.clock.advanceUntil(() => settled);
  return outcome;
}

describe.each(Object.keys(WAYS))("%s", (way) => {
  beforeEach(() => save());

  test("fills the chosen form with the hash and never the password", async () => {
    const page = await world.visit(ORIGIN);
    expect(await signIn(way)).toEqual(OK);
    const { document } = page.form;
    expect(page.fills).toEqual([
      { type: "fill", document, form: 0, ...ANN, hash: HASH, previous: {}, submit: true },
    ]);
    expect((await world.vault.list()).cacheEntries).toBe(0);
  });

  test("works after the background was stopped", async () => {
    await world.visit(ORIGIN);
    world.restart();
    expect(await signIn(way)).toEqual(OK);
  });

  test.each([
    [{ sameOriginAction: false }, "cross-origin-action"],
    [{ fillable: false }, "no-current-password"],
    [{ level: "medium" }, "changed"],
  ])("refuses a form that has become %j", async (changes, code) => {
    const page = await world.visit(ORIGIN);
    const { target } = await form();
    Object.assign(page.form, changes);
    expect(await signIn(way, { target })).toEqual(refused(code));
    expect(page.fills).toEqual([]);
  });

  test.each([
    ["a new document of the same origin", () => world.visit(ORIGIN)],
    ["a document that has not spoken yet", () => world.load("https://evil.test")],
    [
      "another origin with the same token",
      (document) => world.visit("https://evil.test", { document }),
    ],
  ])("does not follow the frame to %s", async (_, navigate) => {
    await world.visit(ORIGIN);
    const { target } = await form();
    const next = await navigate(target.document);
    expect(await signIn(way, { target })).toEqual(refused("changed"));
    expect(next.fills).toEqual([]);
  });

  test.each([
    ["a look-alike site", "https://a-test.test", {}],
    ["a frame within the real site", "https://evil.test", { frameId: 2, top: ORIGIN }],
  ])("gives nothing to %s that declares the id", async (_, origin, options) => {
    const page = await world.visit(origin, options);
    const { target, accounts, access } = await form();
    expect({ accounts, access }).toEqual({
      accounts: [],
      access: { kind: "refused", reason: "foreign-id" },
    });
    expect(await world.ui({ type: "pair", target })).toEqual(refused("foreign-id"));
    expect(await signIn(way)).toEqual(refused(way === "autofill" ? "no-account" : "foreign-id"));
    expect(page.fills).toEqual([]);
    expect(world.engine.runs).toEqual([]);
  });

  test("stores nothing in a private window", async () => {
    const page = await world.visit(ORIGIN, { incognito: true });
    const before = await world.vault.list();
    expect(await signIn(way)).toEqual(OK);
    await page.submit(HASH);
    await page.report(true);
    expect(await world.vault.list()).toEqual(before);
    expect(["fills", "sign-ins", "reports"].filter((key) => world.session.items.has(key))).toEqual(
      [],
    );
    expect(host.accepted).not.toHaveBeenCalled();
  });
});

describe.each(["private-sign-in", "manager-sign-in"])("%s", (way) => {
  test("releases nothing if the page changes while the hash is computed", async () => {
    const page = await world.visit(ORIGIN);
    const meanwhile = () => (page.form.sameOriginAction = false);
    expect(await signIn(way, { meanwhile })).toEqual(refused("cross-origin-action"));
    expect(page.fills).toEqual([]);
    expect((await world.state()).failure).toEqual({ code: "cross-origin-action" });
  });

  test.each([
    ["the user cancels", () => world.ui({ type: "cancel", tabId: 1 })],
    ["the tab closes", () => world.background.onTabClosed(1)],
  ])("stops when %s", async (_, meanwhile) => {
    const page = await world.visit(ORIGIN);
    expect(await signIn(way, { meanwhile })).toMatchObject(refused("aborted"));
    expect(world.engine.runs[0].cancelled).toBe(true);
    expect(page.fills).toEqual([]);
  });

  test("waits for pairing, which then lasts", async () => {
    await world.visit("http://a.test");
    expect(await signIn(way)).toEqual(refused("pairing-needed"));
    expect(await world.ui({ type: "pair", target: (await form()).target })).toEqual(OK);
    await world.visit("http://a.test");
    expect(await signIn(way)).toEqual(OK);
  });
});

describe("autofill", () => {
  const ORIGINS = [
    "http://127.0.0.1:8080",
    "http://nas:5000",
    "http://[::1]:8080",
    "http://a.test",
  ];
  const OTHERS = [
    "http://127.0.0.1:8081",
    "http://nas",
    "http://[::1]:8081",
    "http://x.a.test",
    ORIGIN,
  ];

  test.each(ORIGINS)("an account for %s matches that origin only", async (origin) => {
    await save({ origin });
    const filled = [];
    for (const candidate of [...ORIGINS, ...OTHERS]) {
      const page = await world.visit(candidate);
      await signIn("autofill");
      if (page.fills.length + (await form()).accounts.length > 0) filled.push(candidate);
    }
    expect(filled).toEqual([origin]);
  });

  test.each([
    ["high", "level-raised"],
    ["low", "level-lowered"],
  ])("an account saved at medium is not sent at %s", async (level, status) => {
    await save({ level: "medium" });
    const page = await world.visit(ORIGIN, { level });
    expect((await form()).accounts).toEqual([{ username: "ann", level: "medium", status }]);
    expect(await signIn("autofill")).toEqual(refused("no-account"));
    expect(page.fills).toEqual([]);
  });

  test("leaves no copy of the hash outside the vault", async () => {
    await save();
    const page = await world.visit(ORIGIN);
    await signIn("autofill");
    await page.submit(HASH);
    expect((await world.state()).lastLogin).toMatchObject({ source: "account", offer: "none" });
    expect(JSON.stringify(world.session.items.get("sign-ins"))).not.toContain(HASH);
  });

  test("needs the vault open", async () => {
    await save();
    await world.vault.setPassphrase(PASSPHRASE);
    await world.ui({ type: "lock" });
    await world.visit(ORIGIN);
    expect((await form()).accounts).toEqual([]);
    expect(await signIn("autofill")).toMatchObject(refused("locked"));
  });

  test("leaves submitting to the user if that is the setting", async () => {
    await save();
    await world.ui({ type: "update-settings", changes: { submitAtOnce: false } });
    const page = await world.visit(ORIGIN);
    await signIn("autofill");
    expect(page.fills).toMatchObject([{ submit: false }]);
  });

  test.each([
    [{ username: "" }, 1],
    [{ username: "ANN " }, 1],
    [{ username: "bob" }, 0],
    [{ username: "\u0000" }, 0],
    [{ frameId: 2, top: "https://evil.test" }, 0],
  ])(
    "the shortcut on a form with %j fills %d times, or else opens the popup",
    async (options, fills) => {
      await save();
      const page = await world.visit(ORIGIN, options);
      await world.background.onShortcut(1);
      expect([page.fills.length, world.seen.popups.length]).toEqual([fills, 1 - fills]);
    },
  );
});

describe("private sign-in", () => {
  test("also hashes at the levels that the site has left behind, and at no higher one", async () => {
    const page = await world.visit(ORIGIN, {
      level: "medium",
      previousLevels: ["low", "low", "ultra"],
    });
    await signIn("private-sign-in");
    expect(page.fills[0].previous).toEqual({ low: HASH });
    expect(world.engine.runs.map(({ level }) => level)).toEqual(["medium", "low"]);
  });

  test("names an empty field", async () => {
    await world.visit(ORIGIN);
    const { error } = await signIn("private-sign-in", { username: " " });
    expect(error).toEqual({ code: "invalid-input", field: "username" });
  });

  test("runs once at a time in a tab", async () => {
    await world.visit(ORIGIN);
    let second;
    await signIn("private-sign-in", {
      meanwhile: async () => (second = await signIn("private-sign-in")),
    });
    expect(second).toEqual(refused("busy"));
  });
});

describe("a form with a fixed username", () => {
  beforeEach(() => Promise.all([save(), save({ username: "bob" })]));

  test("is offered only that account", async () => {
    await world.visit(ORIGIN, { username: "Bob", fixedUsername: true });
    expect(await form()).toMatchObject({ fixedUsername: true, accounts: [{ username: "bob" }] });
  });

  test.each(Object.keys(WAYS))("gets no other user's hash by %s", async (way) => {
    const page = await world.visit(ORIGIN, { username: "bob", fixedUsername: true });
    expect(await signIn(way)).toEqual(refused("other-username"));
    expect(page.fills).toEqual([]);
  });
});

describe("a form with a one-time code that is folded away", () => {
  test.each([
    [{ oneTimeCode: true }, false, [false, true]],
    [{ oneTimeCode: true }, true, [false, false]],
    [{}, false, [false, false]],
  ])("with %j, after a first try that is accepted: %s, waits for it: %j", async (...row) => {
    const [options, accepted, expected] = row;
    await save();
    const waited = [];
    for (let tries = 0; tries < 2; tries++) {
      const page = await world.visit(ORIGIN, options);
      await signIn("autofill");
      waited.push(Boolean(page.fills[0].awaitsCode));
      await page.submit(HASH);
      await page.report(accepted);
    }
    expect(waited).toEqual(expected);
  });
});

describe("the first step of two", () => {
  test.each([
    ["the popup", () => signIn("fill-username", { username: "ann" })],
    ["the shortcut", () => world.background.onShortcut(1)],
  ])("gets the name and no hash from %s", async (_, choose) => {
    await save();
    const page = await world.visit(ORIGIN, { fillable: false, usernameOnly: true });
    expect(await form()).toMatchObject({ purpose: "username", obstacle: null });
    await choose();
    expect(await signIn("autofill")).toEqual(refused("no-current-password"));
    expect(page.fills).toMatchObject([{ username: "ann", submit: true }]);
    expect(page.fills[0].hash).toBeUndefined();
  });
});

describe("the shortcut, with no account that fits", () => {
  const [ann, bob] = ["Ann", "bob"].map((username) => ({ manager: "pass", key: "a", username }));

  test.each([
    [[ann], ORIGIN, {}, 1],
    [[ann, bob], ORIGIN, { username: "ann" }, 1],
    [[ann, bob], ORIGIN, {}, 0],
    [[ann], ORIGIN, { username: "bob" }, 0],
    [[ann], ORIGIN, { frameId: 2, top: "https://evil.test" }, 0],
    [[ann], ORIGIN, { newPassword: true }, 0],
    [[ann], "http://a.test", {}, 0],
  ])(
    "and the entries %j at %s with %j, fills %d times",
    async (entries, origin, options, fills) => {
      host.list.mockResolvedValue({ entries, managers: [] });
      const page = await world.visit(origin, options);
      void world.background.onShortcut(1);
      await world.clock.advance(5000);
      expect([page.fills.length, world.seen.popups.length]).toEqual([fills, 1 - fills]);
    },
  );
});

describe("pairing", () => {
  test("a device that moves is offered nothing saved, and its question names the old address", async () => {
    await save({ origin: "http://10.0.0.1", id: DEVICE });
    await world.visit("http://10.0.0.2", { id: DEVICE });
    expect(await form()).toMatchObject({
      accounts: [],
      insecure: true,
      access: { kind: "pairing", reason: "device", knownAt: ["http://10.0.0.1"], locked: false },
    });
  });

  test("an id known over HTTPS cannot be paired with HTTP", async () => {
    await save();
    await world.visit("http://a.test");
    expect(await world.ui({ type: "pair", target: (await form()).target })).toEqual(
      refused("https-only"),
    );
    expect((await world.vault.list()).pairings).toEqual([]);
  });

  test.each([
    [false, { incognito: true }, () => undefined],
    [true, {}, () => world.vault.setPassphrase(PASSPHRASE).then(() => world.vault.lock())],
  ])(
    "with a vault that is locked (%s) and %j, it lasts for the document and the id",
    async (locked, options, prepare) => {
      await prepare();
      const page = await world.visit("https://a.test:8443", options);
      expect((await form()).access).toMatchObject({ kind: "pairing", locked });
      await world.ui({ type: "pair", target: (await form()).target });
      await page.say({ type: "form-found", document: page.form.document });
      expect(await signIn("private-sign-in")).toEqual(OK);
      page.form.id = DEVICE;
      expect((await form()).access.kind).toBe("pairing");
      await world.visit("https://a.test:8443", options);
      expect((await form()).access.kind).toBe("pairing");
    },
  );
});

describe("a manager", () => {
  test("is not even asked for a list on a site with a foreign id", async () => {
    const entries = async () =>
      world.ui({ type: "manager-entries", target: (await form()).target });
    await world.visit("https://evil.test");
    expect((await entries()).value.entries).toEqual([]);
    expect(host.list).not.toHaveBeenCalled();
    await world.visit(ORIGIN);
    expect((await entries()).value.entries).toHaveLength(1);
    expect(host.list).toHaveBeenCalledWith(ORIGIN, undefined);
  });

  test.each([
    ["denied", { entries: [], managers: [] }],
    ["after-restart", null],
  ])("lists, with access to the host %s, %j", async (hostAccess, value) => {
    world = testBackground({ host, hostAccess });
    await world.visit(ORIGIN);
    const { target } = await form();
    expect(await world.ui({ type: "manager-entries", target })).toEqual({ ok: true, value });
  });

  test.each([
    [HASH, true, 1],
    [HASH, false, 0],
    ["0".repeat(64), true, 0],
  ])(
    "after %s is submitted and accepted is %s, is written to %d times",
    async (hash, accepted, writes) => {
      const page = await world.visit(ORIGIN);
      await signIn("manager-sign-in");
      await page.submit(hash);
      await page.report(accepted);
      await page.report(true);
      expect(host.accepted.mock.calls).toEqual(
        Array(writes).fill([{ ticket: "t", hash: HASH }, { withdraw: true }]),
      );
    },
  );

  test("keeps its question for a popup that was closed, until it is answered", async () => {
    const { signIn: released } = host;
    host.signIn = async (request, hash) => {
      if (!request.confirmed) return { kind: "confirm", reason: "first-use", username: "ann" };
      if (!request.masterPassword) return { kind: "reprompt" };
      if (request.masterPassword !== "right") throw new HostError("wrong-password", "Wrong.");
      return released(request, hash);
    };
    world = testBackground({ host });
    const page = await world.visit(ORIGIN);
    const answer = (answers) => world.choose({ type: "answer-manager", tabId: 1, ...answers });
    await signIn("manager-sign-in");
    expect(world.seen.popups).toEqual([1]);
    expect(await world.state()).toMatchObject({
      busy: false,
      managerQuestion: { kind: "confirm", entry: { key: "a" }, origin: ORIGIN },
    });
    await answer({ confirmed: true });
    await answer({ masterPassword: "wrong" });
    expect((await world.state()).managerQuestion.kind).toBe("reprompt");
    expect(await answer({ masterPassword: "right" })).toEqual(OK);
    expect(page.fills).toMatchObject([{ hash: HASH }]);
    expect(await answer({ confirmed: true })).toEqual(refused("changed"));
  });

  test("has none of its secrets saved in the vault", async () => {
    const page = await world.visit(ORIGIN);
    await signIn("manager-sign-in");
    await page.submit(HASH);
    await page.report(true);
    const { key, offer } = (await world.state()).lastLogin;
    expect(offer).toBe("none");
    expect((await world.ui({ type: "answer-save", tabId: 1, key, answer: "save" })).ok).toBe(false);
    expect((await world.vault.list()).accounts).toEqual([]);
  });

  test("that fails to take the record is reported in the popup", async () => {
    host.accepted.mockRejectedValue(new HostError("conflict", "The entry has changed."));
    const page = await world.visit(ORIGIN);
    await signIn("manager-sign-in");
    await page.submit(HASH);
    await page.report(true);
    expect((await world.state()).failure).toEqual({
      code: "host-conflict",
      detail: "The entry has changed.",
    });
  });
});

describe("the popup's form", () => {
  test("is the focused one, or else the tab's own", async () => {
    await world.visit(ORIGIN);
    const frame = await world.visit("https://b.test", { frameId: 2, top: ORIGIN });
    expect(await form()).toMatchObject({ framed: false, target: { origin: ORIGIN } });
    frame.form.focused = true;
    expect(await form()).toMatchObject({ framed: true, target: { origin: "https://b.test" } });
  });

  test("is not crowded out by any number of frames", async () => {
    await world.visit(ORIGIN);
    for (let frameId = 1; frameId < 100; frameId++)
      await world.visit("https://b.test", { frameId, top: ORIGIN });
    expect((await form()).target.origin).toBe(ORIGIN);
    expect(world.session.items.get("forms").frames).toHaveLength(FRAMES_PER_TAB);
  });

  test("is never a later document's under the earlier one's origin", async () => {
    await world.visit(ORIGIN);
    world.load("https://evil.test");
    expect(await form()).toBeNull();
  });
});

test.each([
  ["denied", true],
  ["granted", true],
  ["after-restart", false],
])(
  "with access to the host %s, a page may keep the background awake: %s",
  async (hostAccess, may) => {
    const page = await testBackground({ hostAccess }).visit(ORIGIN);
    expect(await page.say({ type: "in-view" })).toBe(may);
  },
);
