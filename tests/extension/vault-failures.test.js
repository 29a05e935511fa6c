import { createVault, openDisk } from "../../extension/vault/index.ts";
import { toDocument, toStored, withChecksum } from "../support/vault-format.ts";
import {
  CACHED,
  lastingVault,
  memoryVault,
  PASSPHRASE,
  sampleAccount,
  sampleQuery,
} from "../support/vault.ts";

const ACCOUNT = sampleAccount(1);
const NEXT = "another one";

const fails = (promise, code) => expect(promise).rejects.toMatchObject({ code });
const refuse = () => Promise.reject(new DOMException("", "UnknownError"));

/** Runs `act` in a background that is stopped after `writes` writes. True if it finished first. */
function stopAfter(writes, platform, act) {
  return new Promise((resolve, reject) => {
    const stopping = (store, method) => (argument) =>
      writes-- > 0 ? store[method](argument) : new Promise(() => resolve(false));
    const [session, disk] = [platform.session, platform.disk].map((store) => ({
      get: store.get,
      set: stopping(store, "set"),
      remove: stopping(store, "remove"),
    }));
    act(createVault({ ...platform, session, disk })).then(() => resolve(true), reject);
  });
}

/** Says which passphrase the vault needs, if any, and how many accounts it then shows. */
async function outcome(vault) {
  let opener = "none";
  if ((await vault.status()).state !== "session") {
    await vault.lock();
    opener = await vault.unlock(PASSPHRASE).then(
      () => "old",
      () => vault.unlock(NEXT).then(() => "new"),
    );
  }
  return `${opener} ${(await vault.list()).accounts.length}`;
}

async function sessionVault() {
  const world = memoryVault();
  await world.vault.saveAccount(ACCOUNT);
  return world;
}

describe("stopped between any two writes", () => {
  test.each([
    ["a save", lastingVault, (vault) => vault.saveAccount(sampleAccount(2)), ["old 1", "old 2"]],
    ["a first passphrase", sessionVault, (vault) => vault.setPassphrase(NEXT), ["none 1", "new 1"]],
    [
      "a change of passphrase",
      lastingVault,
      (vault) => vault.changePassphrase(PASSPHRASE, NEXT),
      ["old 1", "new 1"],
    ],
    ["a reset", lastingVault, (vault) => vault.reset(), ["old 1", "none 0"]],
  ])("%s leaves the old state or the new", async (_, create, act, expected) => {
    const outcomes = new Set();
    for (let writes = 0, finished = false; !finished; writes++) {
      const { platform, restartBackground } = await create();
      finished = await stopAfter(writes, platform, act);
      const vault = restartBackground();
      expect((await vault.status()).state).not.toBe("unreadable");
      outcomes.add(await outcome(vault));
    }
    expect([...outcomes]).toEqual(expected);
  });

  test("a first passphrase leaves no clear copy in the session", async () => {
    const { platform, session, restartBackground } = await sessionVault();
    await stopAfter(1, platform, (vault) => vault.setPassphrase(NEXT));
    expect(await restartBackground().status()).toEqual({ state: "locked" });
    expect(session.items.size).toBe(0);
  });
});

describe("a failed write", () => {
  test.each([
    ["session", sessionVault],
    ["disk", lastingVault],
  ])("to the %s is reported, shows nothing as saved, and can be repeated", async (name, create) => {
    const { vault, [name]: store } = await create();
    const { set } = store;
    store.set = refuse;
    await fails(vault.saveAccount(sampleAccount(2)), "write-failed");
    expect((await vault.list()).accounts).toHaveLength(1);
    await vault.cache(sampleQuery(), CACHED);
    expect(await vault.useAccount(ACCOUNT)).toBe(ACCOUNT.hash);
    store.set = set;
    await vault.saveAccount(sampleAccount(2));
    expect((await vault.list()).accounts).toHaveLength(2);
  });

  test("that landed after all is not followed by a save under the old key", async () => {
    const { vault, disk } = await lastingVault();
    const { set } = disk;
    disk.set = (items) => set(items).then(refuse);
    await fails(vault.changePassphrase(PASSPHRASE, NEXT), "write-failed");
    disk.set = set;
    await fails(vault.saveAccount(sampleAccount(2)), "locked");
    expect(await outcome(vault)).toBe("new 1");
  });

  test("of the time of last use does not stop the user from locking", async () => {
    const { vault, session } = await lastingVault();
    session.set = refuse;
    await vault.touch();
    await vault.lock();
    expect(await vault.status()).toEqual({ state: "locked" });
  });

  test("of the session's key does not make a new passphrase seem refused", async () => {
    const { vault, session } = await lastingVault();
    const { set } = session;
    session.set = refuse;
    await vault.changePassphrase(PASSPHRASE, NEXT);
    session.set = set;
    expect(await outcome(vault)).toBe("new 1");
  });
});

test("autofill does not wait for a slow disk", async () => {
  const { vault, disk } = await lastingVault();
  disk.set = () => new Promise(() => {});
  expect(await vault.useAccount(ACCOUNT)).toBe(ACCOUNT.hash);
  expect((await vault.settings()).submitAtOnce).toBe(true);
});

describe("an unreadable vault", () => {
  const flip = (hex) => (hex[0] === "0" ? "1" : "0") + hex.slice(1);

  async function expectUntouchable(vault, problem) {
    expect(await vault.status()).toEqual({ state: "unreadable", problem });
    await fails(vault.unlock(PASSPHRASE), problem);
    await fails(vault.setPassphrase(NEXT), problem);
    await fails(vault.changePassphrase(PASSPHRASE, NEXT), problem);
    await fails(vault.saveAccount(ACCOUNT), problem);
    await fails(vault.list(), problem);
    await vault.cache(sampleQuery(), CACHED);
    await expect(vault.cached(sampleQuery())).resolves.toBeUndefined();
    await Promise.all([vault.touch(), vault.tidy(), vault.settings()]);
  }

  test("after a failed read is not taken for empty, and opens once reading works", async () => {
    const { disk, restartBackground } = await lastingVault();
    const { get } = disk;
    const before = disk.items.get("vault");
    disk.get = (key) => (key === "vault" ? refuse() : get(key));
    const vault = restartBackground();
    await expectUntouchable(vault, "read-failed");
    expect(disk.items.get("vault")).toBe(before);
    disk.get = get;
    expect(await vault.useAccount(ACCOUNT)).toBe(ACCOUNT.hash);
  });

  test.each([
    ["truncated", "damaged", (old) => ({ ...old, data: old.data.slice(0, -1) })],
    ["without data", "damaged", (old) => ({ ...old, data: undefined })],
    ["with a changed key", "damaged", (old) => ({ ...old, wrappedKey: flip(old.wrappedKey) })],
    ["with a changed cost", "damaged", (old) => ({ ...old, kdf: { ...old.kdf, passes: 5 } })],
    ["that is null", "damaged", () => null],
    ["from a later release", "newer-version", () => ({ version: 2, all: "else differs" })],
  ])("%s is %s, and only a reset writes over it", async (_, problem, spoil) => {
    const { disk, restartBackground, restartBrowser } = await lastingVault();
    const spoilt = spoil(disk.items.get("vault"));
    disk.items.set("vault", spoilt);
    await expectUntouchable(restartBackground(), problem);
    const vault = restartBrowser();
    await expectUntouchable(vault, problem);
    expect(disk.items.get("vault")).toBe(spoilt);
    await vault.reset();
    expect(await vault.status()).toEqual({ state: "session" });
  });

  test("with forged data and a right checksum fails authentication", async () => {
    const { disk, restartBrowser } = await lastingVault();
    const document = toDocument(disk.items.get("vault"));
    disk.items.set("vault", toStored(withChecksum({ ...document, data: flip(document.data) })));
    await fails(restartBrowser().unlock(PASSPHRASE), "damaged");
  });

  test("can still be locked", async () => {
    const { disk, session, restartBackground } = await lastingVault();
    disk.get = refuse;
    await restartBackground().lock();
    expect(session.items.size).toBe(0);
  });

  test("loses its key at the deadline all the same", async () => {
    const { disk, session, clock, restartBackground } = await lastingVault();
    const { get } = disk;
    disk.get = (key) => (key === "vault" ? refuse() : get(key));
    clock.now += 16 * 60_000;
    await restartBackground().tidy();
    expect(session.items.size).toBe(0);
  });

  test("in the session is reported without a word of what it holds", async () => {
    const { session, restartBackground } = await sessionVault();
    const contents = session.items.get("vault").contents.slice(0, -20);
    session.items.set("vault", { contents });
    const error = await restartBackground()
      .saveAccount(ACCOUNT)
      .catch((thrown) => thrown);
    expect([error.code, error.message, error.cause]).toEqual([
      "damaged",
      "Missing or invalid: record.",
      undefined,
    ]);
    expect(session.items.get("vault")).toEqual({ contents });
  });
});

describe("the IndexedDB store", () => {
  beforeAll(() => import("fake-indexeddb/auto"));

  test("carries a vault across a restart, and a reset removes it", async () => {
    const start = () => createVault({ ...memoryVault().platform, disk: openDisk() });
    const vault = start();
    await vault.saveAccount(ACCOUNT);
    await vault.setPassphrase(PASSPHRASE);
    expect(await outcome(start())).toBe("old 1");
    await vault.reset();
    expect(await outcome(start())).toBe("none 0");
  });

  test("connects again after the browser has closed its connection", async () => {
    const { forceCloseDatabase } = await import("fake-indexeddb");
    const { open } = indexedDB;
    let request;
    indexedDB.open = (...parameters) => (request = open.apply(indexedDB, parameters));
    const disk = openDisk();
    await disk.set({ key: "value" });
    indexedDB.open = open;
    const closed = new Promise((resolve) => request.result.addEventListener("close", resolve));
    forceCloseDatabase(request.result);
    await closed;
    expect(await disk.get("key")).toEqual({ key: "value" });
  });
});
