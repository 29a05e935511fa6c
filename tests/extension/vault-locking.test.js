import { LIMITS } from "../../extension/vault/index.ts";
import { until } from "../support/processes.ts";
import { dataKeyOf, payloadOf, toDocument } from "../support/vault-format.ts";
import {
  CACHED,
  lastingVault,
  memoryVault,
  PASSPHRASE,
  quickKdf,
  sampleAccount,
  sampleQuery,
} from "../support/vault.ts";

const MINUTE = 60_000;
const ACCOUNT = sampleAccount(1);

const stateOf = async (vault) => (await vault.status()).state;
const fails = (promise, code) => expect(promise).rejects.toMatchObject({ code });

/** A vault whose Argon2 waits, once `hold` is called, until the test lets it go on. */
function slowVault() {
  let gate;
  let running = 0;
  const world = memoryVault({
    async argon2(params) {
      running++;
      await gate;
      return quickKdf(params);
    },
  });
  async function hold(start) {
    let release;
    gate = new Promise((resolve) => (release = resolve));
    running = 0;
    const result = start();
    await until(() => running);
    return () => (release(), result);
  }
  return { ...world, hold };
}

describe("without a passphrase", () => {
  test("nothing reaches the disk, and all ends with the browser", async () => {
    const { vault, disk, restartBrowser } = memoryVault();
    await vault.saveAccount(ACCOUNT);
    await vault.cache(sampleQuery(), CACHED);
    expect(await vault.status()).toEqual({ state: "session" });
    expect(disk.items.size).toBe(0);
    expect((await restartBrowser().list()).accounts).toEqual([]);
  });

  test("neither a lock nor idle time loses anything", async () => {
    const { vault, clock } = memoryVault();
    await vault.saveAccount(ACCOUNT);
    await vault.lock();
    clock.now += 600 * MINUTE;
    expect(await vault.useAccount(ACCOUNT)).toBe(ACCOUNT.hash);
    await fails(vault.unlock(PASSPHRASE), "no-passphrase");
    await fails(vault.changePassphrase(PASSPHRASE, "another one"), "no-passphrase");
  });
});

describe("a passphrase", () => {
  test("makes all that the session held last", async () => {
    const { vault, restartBrowser } = memoryVault();
    await vault.saveAccount(ACCOUNT);
    await vault.pair(ACCOUNT);
    await vault.setNever("https://never.test", true);
    await vault.cache(sampleQuery(), CACHED);
    const before = await vault.list();
    await vault.setPassphrase(PASSPHRASE);
    expect(await stateOf(vault)).toBe("open");

    const later = restartBrowser();
    expect(await stateOf(later)).toBe("locked");
    await later.unlock(PASSPHRASE);
    expect(await later.list()).toEqual(before);
    expect(await later.cached(sampleQuery())).toEqual(CACHED);
  });

  test("leaves nothing in clear on the disk, and only the key in the session", async () => {
    const { vault, disk, session } = await lastingVault();
    await vault.saveAccount(sampleAccount(2));
    expect(Object.keys(session.items.get("vault"))).toEqual(["key", "salt", "activeAt"]);
    const { data, ...header } = disk.items.get("vault");
    const stored = JSON.stringify(header) + Buffer.from(data).toString("latin1");
    for (const secret of ["site-", "user-", ACCOUNT.hash, session.items.get("vault").key]) {
      expect(stored).not.toContain(secret);
    }
  });

  test("every save takes a new nonce", async () => {
    const { vault, disk } = await lastingVault();
    const nonces = new Set();
    for (let saves = 0; saves < 5; saves++) {
      await vault.saveAccount(ACCOUNT);
      nonces.add(disk.items.get("vault").data.subarray(0, 12).join());
    }
    expect(nonces.size).toBe(5);
  });

  test.each(["wrong horse", "", `${PASSPHRASE} `, PASSPHRASE.toUpperCase()])(
    "%j is wrong, and opens and changes nothing",
    async (typed) => {
      const { vault, disk } = await lastingVault();
      const before = disk.items.get("vault");
      await fails(vault.changePassphrase(typed, "another one"), "wrong-passphrase");
      await vault.lock();
      await fails(vault.unlock(typed), "wrong-passphrase");
      expect(await stateOf(vault)).toBe("locked");
      expect(disk.items.get("vault")).toBe(before);
    },
  );

  test.each([
    ["NFC", "NFD"],
    ["NFD", "NFC"],
  ])("set as %s opens as %s", async (set, typed) => {
    const { vault, restartBrowser } = memoryVault();
    await vault.setPassphrase("zoë's 한글 café".normalize(set));
    const later = restartBrowser();
    await later.unlock("zoë's 한글 café".normalize(typed));
    expect(await stateOf(later)).toBe("open");
  });

  test.each([
    ["short-passphrase", "1234567"],
    ["short-passphrase", "🔑🔑🔑🔑"],
    ["short-passphrase", "e\u0308".repeat(7)],
    ["long-passphrase", "é".repeat(LIMITS.passphraseBytes / 2 + 1)],
    ["long-passphrase", "\u0308\u0323".repeat(1e6)],
  ])("is refused as a %s (%#)", async (code, typed) => {
    await fails(memoryVault().vault.setPassphrase(typed), code);
    const { vault } = await lastingVault();
    await fails(vault.changePassphrase(PASSPHRASE, typed), code);
    await fails(vault.exportFile(typed), code);
  });

  test("cannot be set over another, open or locked", async () => {
    const { vault } = await lastingVault();
    await fails(vault.setPassphrase("another one"), "has-passphrase");
    await vault.lock();
    await fails(vault.setPassphrase("another one"), "has-passphrase");
  });

  test("a change takes a fresh key, so the old one opens nothing saved later", async () => {
    const { vault, disk, restartBrowser } = await lastingVault();
    const before = toDocument(disk.items.get("vault"));
    const oldKey = await dataKeyOf(before, PASSPHRASE, quickKdf);
    await vault.changePassphrase(PASSPHRASE, "another one");
    const after = toDocument(disk.items.get("vault"));
    expect(after.kdf.salt).not.toBe(before.kdf.salt);
    expect(() => payloadOf(after, oldKey)).toThrow("unable to authenticate");

    const later = restartBrowser();
    await fails(later.unlock(PASSPHRASE), "wrong-passphrase");
    await later.unlock("another one");
    expect(await later.useAccount(ACCOUNT)).toBe(ACCOUNT.hash);
  });

  test("when Argon2 fails, the error names the memory and the session is kept", async () => {
    const { vault } = memoryVault({ argon2: () => Promise.reject(new RangeError()) });
    await vault.saveAccount(ACCOUNT);
    await expect(vault.setPassphrase(PASSPHRASE)).rejects.toMatchObject({
      code: "derivation-failed",
      message: expect.stringContaining("192 MiB"),
    });
    expect(await vault.useAccount(ACCOUNT)).toBe(ACCOUNT.hash);
  });
});

describe("a locked vault", () => {
  test("holds no key, releases nothing and takes nothing", async () => {
    const { vault, session, disk, restartBackground } = await lastingVault();
    const file = await vault.exportFile(PASSPHRASE);
    await vault.lock();
    const stored = disk.items.get("vault");
    expect(session.items.size).toBe(0);
    for (const locked of [vault, restartBackground()]) {
      for (const method of [
        "useAccount",
        "compareAccount",
        "saveAccount",
        "deleteAccount",
        "pair",
      ]) {
        await fails(locked[method](ACCOUNT), "locked");
      }
      await fails(locked.list(), "locked");
      await fails(locked.accountsAt(ACCOUNT.origin), "locked");
      await fails(locked.originsOf(ACCOUNT.id), "locked");
      await fails(locked.exportFile(PASSPHRASE), "locked");
      await fails(locked.importFile(file, PASSPHRASE), "locked");
    }
    expect(disk.items.get("vault")).toBe(stored);
  });

  test("is only a miss to a typed login", async () => {
    const { vault } = await lastingVault();
    await vault.cache(sampleQuery(), CACHED);
    await vault.lock();
    await expect(vault.mayAnswer(sampleQuery())).resolves.toBe(false);
    await expect(vault.cached(sampleQuery())).resolves.toBeUndefined();
    await expect(vault.cache(sampleQuery(), CACHED)).resolves.toBeUndefined();
  });

  test("can be reset, and then starts again empty", async () => {
    const { vault, disk, session } = await lastingVault();
    await vault.lock();
    await vault.reset();
    expect([disk.items.size, session.items.size]).toEqual([0, 0]);
    expect(await stateOf(vault)).toBe("session");
    expect((await vault.list()).accounts).toEqual([]);
  });

  test("drops expired cache entries as it is unlocked", async () => {
    const { vault, clock } = await lastingVault();
    const start = clock.now;
    await vault.cache(sampleQuery(), CACHED);
    clock.now += 31 * 24 * 60 * MINUTE;
    await vault.unlock(PASSPHRASE);
    clock.now = start;
    await vault.unlock(PASSPHRASE);
    expect(await vault.cached(sampleQuery())).toBeUndefined();
  });
});

describe("auto-lock, with no alarm", () => {
  test("stopped at minute 2: open at 3, locked at 16 and after a restart", async () => {
    const { clock, session, restartBackground, restartBrowser } = await lastingVault();
    const start = clock.now;
    clock.now = start + 3 * MINUTE;
    expect(await restartBackground().status()).toEqual({
      state: "open",
      locksAt: start + 15 * MINUTE,
    });
    clock.now = start + 16 * MINUTE;
    await fails(restartBackground().useAccount(ACCOUNT), "locked");
    expect(session.items.size).toBe(0);
    expect(await stateOf(restartBrowser())).toBe("locked");
  });

  test("holds in a background that never stopped, and tells its listeners", async () => {
    const { vault, clock, session } = await lastingVault();
    const heard = [];
    vault.onChange(({ state }) => heard.push(state));
    clock.now += 15 * MINUTE;
    await fails(vault.useAccount(ACCOUNT), "locked");
    expect(session.items.size).toBe(0);
    await until(() => heard.includes("locked"));
  });

  test("the user's touch puts it off, but nothing that a page can cause", async () => {
    const { vault, clock, restartBackground } = await lastingVault();
    clock.now += 10 * MINUTE;
    await vault.touch();
    const locksAt = clock.now + 15 * MINUTE;
    clock.now += 10 * MINUTE;
    await vault.cache(sampleQuery(), CACHED);
    await vault.cached(sampleQuery());
    await vault.accountsAt(ACCOUNT.origin);
    expect(await restartBackground().status()).toEqual({ state: "open", locksAt });
  });

  test.each([
    ["a touch", (vault) => vault.touch()],
    ["a longer setting", (vault) => vault.updateSettings({ autoLockMinutes: 0 }).catch(() => {})],
  ])("%s after the deadline is too late", async (_, act) => {
    const { vault, clock } = await lastingVault();
    clock.now += 16 * MINUTE;
    await act(vault);
    expect(await stateOf(vault)).toBe("locked");
  });

  test.each([
    [-0.5, 15, "open"],
    [-60, 15, "locked"],
    [14.9, 15, "open"],
    [6, 5, "locked"],
    [1e6, 0, "open"],
  ])("%d minutes on, with a setting of %d: %s", async (minutes, autoLockMinutes, state) => {
    const { vault, clock } = await lastingVault();
    await vault.updateSettings({ autoLockMinutes });
    clock.now += minutes * MINUTE;
    expect(await stateOf(vault)).toBe(state);
  });
});

describe("while Argon2 runs", () => {
  test("other calls go on, and what they save is kept", async () => {
    const { vault, hold, restartBrowser } = slowVault();
    let finish = await hold(() => vault.setPassphrase(PASSPHRASE));
    await vault.saveAccount(sampleAccount(1));
    await finish();
    finish = await hold(() => vault.changePassphrase(PASSPHRASE, "another one"));
    await vault.saveAccount(sampleAccount(2));
    await finish();

    const later = restartBrowser();
    await later.unlock("another one");
    expect((await later.list()).accounts).toHaveLength(2);
  });

  test("a lock is not undone when it ends", async () => {
    const { vault, hold } = slowVault();
    await vault.setPassphrase(PASSPHRASE);
    let finish = await hold(() => vault.changePassphrase(PASSPHRASE, "another one"));
    await vault.lock();
    await finish();
    expect(await stateOf(vault)).toBe("locked");
    finish = await hold(() => vault.unlock("another one"));
    await vault.lock();
    await fails(finish(), "locked");
    expect(await stateOf(vault)).toBe("locked");
  });

  test("a reset is not undone when it ends", async () => {
    const { vault, hold, disk } = slowVault();
    await vault.setPassphrase(PASSPHRASE);
    const finish = await hold(() => vault.changePassphrase(PASSPHRASE, "another one"));
    await vault.reset();
    await fails(finish(), "no-passphrase");
    expect(disk.items.size).toBe(0);
  });

  test.each([
    ["first", memoryVault, (vault, next) => vault.setPassphrase(next), "has-passphrase"],
    [
      "changed",
      lastingVault,
      (vault, next) => vault.changePassphrase(PASSPHRASE, next),
      "wrong-passphrase",
    ],
  ])("of two %s passphrases, the one that reports success holds", async (_, create, set, code) => {
    const { vault, restartBrowser } = await create();
    const rivals = ["passphrase one", "passphrase two"];
    const results = await Promise.allSettled(rivals.map((next) => set(vault, next)));
    expect(results.map(({ reason }) => reason?.code).sort()).toEqual([code, undefined]);
    await restartBrowser().unlock(rivals[results.findIndex(({ reason }) => !reason)]);
  });
});

test("a locked vault tells the highest level of its accounts, and assumes the worst without it", async () => {
  const { vault, disk, restartBrowser } = await lastingVault();
  await vault.saveAccount(sampleAccount(2, { level: "high" }));
  expect(await restartBrowser().highestLevel()).toBe("high");
  await vault.deleteAccount(sampleAccount(2));
  expect(await restartBrowser().highestLevel()).toBe("medium");

  disk.items.delete("highestLevel");
  const upgraded = restartBrowser();
  expect(await upgraded.highestLevel()).toBe("ultra");
  await upgraded.unlock(PASSPHRASE);
  expect(await restartBrowser().highestLevel()).toBe("medium");
});
