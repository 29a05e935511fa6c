import { LIMITS } from "../../extension/vault/index.ts";
import { CACHED, lastingVault, memoryVault, sampleAccount, sampleQuery } from "../support/vault.ts";

const DAY = 24 * 60 * 60 * 1000;

async function emptyLastingVault() {
  const world = await lastingVault();
  await world.vault.deleteAccount(sampleAccount(1));
  await world.vault.updateSettings({ autoLockMinutes: 0 });
  return world;
}

describe.each([
  ["without a passphrase", memoryVault],
  ["with a passphrase", emptyLastingVault],
])("a vault %s", (_, create) => {
  let vault, clock, restartBackground;
  beforeEach(async () => ({ vault, clock, restartBackground } = await create()));

  test("keeps every kind of record when the background is stopped", async () => {
    const { hash, ...account } = sampleAccount(1);
    const pairing = { origin: "http://nas:5000", id: account.id };
    await vault.saveAccount({ ...account, hash });
    await vault.pair(pairing);
    await vault.pair(pairing);
    await vault.setNever("https://never.test", true);
    await vault.cache(sampleQuery(), CACHED);

    const later = restartBackground();
    expect(await later.list()).toEqual({
      accounts: [{ ...account, savedAt: clock.now, usedAt: clock.now }],
      pairings: [pairing],
      never: ["https://never.test"],
      cacheEntries: 1,
    });
    expect(await later.originsOf(account.id)).toEqual({
      paired: [pairing.origin],
      saved: [account.origin],
    });
    expect(await later.originsOf("other.test")).toEqual({ paired: [], saved: [] });
    expect(await later.isNever("https://never.test")).toBe(true);
    expect(await later.isNever("https://x.never.test")).toBe(false);
    expect(await later.useAccount(account)).toBe(hash);
    expect(await later.cached(sampleQuery())).toEqual(CACHED);
  });

  test("removes only the record that is named", async () => {
    const [a, b] = [sampleAccount(1), sampleAccount(2)];
    for (const record of [a, b]) {
      await vault.saveAccount(record);
      await vault.pair(record);
      await vault.setNever(record.origin, true);
    }
    await vault.cache(sampleQuery(), CACHED);
    await vault.deleteAccount(a);
    await vault.unpair(a);
    await vault.setNever(a.origin, false);
    await vault.clearCache();

    expect(await restartBackground().list()).toEqual({
      accounts: [expect.objectContaining({ username: b.username })],
      pairings: [{ origin: b.origin, id: b.id }],
      never: [b.origin],
      cacheEntries: 0,
    });
  });

  test("lists a site's accounts by last use, which a private window leaves alone", async () => {
    const [ann, bob] = ["ann", "bob"].map((username) => sampleAccount(1, { username }));
    const order = async () => (await vault.accountsAt(ann.origin)).map(({ username }) => username);
    await vault.saveAccount(ann);
    clock.now++;
    await vault.saveAccount(bob);
    clock.now++;
    expect(await vault.useAccount(ann, { mark: false })).toBe(ann.hash);
    expect(await order()).toEqual(["bob", "ann"]);
    await vault.useAccount(ann);
    expect(await order()).toEqual(["ann", "bob"]);
  });

  test.each([
    ["a new password", { hash: "cd".repeat(32) }],
    ["a raised level", { hash: "cd".repeat(32), level: "high" }],
  ])("replaces an account after %s", async (_, changes) => {
    const [old, next] = [sampleAccount(1), sampleAccount(1, changes)];
    expect(await vault.compareAccount(old)).toBe("new");
    await vault.saveAccount(old);
    expect(await vault.compareAccount(old)).toBe("same");
    expect(await vault.compareAccount(next)).toBe("different");
    await vault.saveAccount(next);
    expect(await vault.accountsAt(old.origin)).toHaveLength(1);
    expect(await vault.useAccount(next)).toBe(next.hash);
  });

  test("loses none of 50 writes made at once", async () => {
    const accounts = Array.from({ length: 25 }, (_, n) => sampleAccount(n));
    await Promise.all(
      accounts.flatMap((account) => [
        vault.saveAccount(account),
        vault.cache(sampleQuery({ username: account.username }), CACHED),
      ]),
    );
    const listing = await restartBackground().list();
    expect([listing.accounts.length, listing.cacheEntries]).toEqual([25, 25]);
  });

  test("a cache entry lasts 30 days from its last acceptance, and an account for ever", async () => {
    const [used, unused] = [sampleQuery(), sampleQuery({ username: "bob" })];
    await vault.saveAccount(sampleAccount(1));
    await vault.cache(used, CACHED);
    await vault.cache(unused, CACHED);
    clock.now += 29 * DAY;
    expect(await vault.cached(unused)).toEqual(CACHED);
    await vault.cache(used, CACHED);
    clock.now += DAY;
    expect(await vault.cached(unused)).toBeUndefined();
    expect(await vault.cached(used)).toEqual(CACHED);
    clock.now += 3650 * DAY;
    expect(await vault.list()).toMatchObject({
      accounts: [{ id: "site-1.test" }],
      cacheEntries: 0,
    });
  });

  test("tidy removes expired entries from storage, not only from view", async () => {
    await vault.cache(sampleQuery(), CACHED);
    clock.now += 30 * DAY;
    await vault.tidy();
    clock.now -= 30 * DAY;
    expect(await restartBackground().cached(sampleQuery())).toBeUndefined();
  });

  test("a cache of 0 days drops what it holds and takes nothing", async () => {
    await vault.cache(sampleQuery(), CACHED);
    await vault.updateSettings({ cacheDays: 0 });
    await vault.cache(sampleQuery({ username: "bob" }), CACHED);
    await vault.updateSettings({ cacheDays: 30 });
    expect((await vault.list()).cacheEntries).toBe(0);
  });
});

describe("what answers", () => {
  const ORIGINS = [
    ...["http://127.0.0.1:8080", "http://127.0.0.1:8081", "http://nas:5000", "http://nas"],
    ...["http://[::1]:8080", "http://[::1]:8081", "https://a.test", "http://a.test"],
    ...["https://x.a.test", "https://a.test:8443", "https://a.test.evil.test"],
  ];

  test.each(ORIGINS)("an account for %s matches that origin alone", async (origin) => {
    const { vault } = memoryVault();
    const account = sampleAccount(1, { origin });
    await vault.saveAccount(account);
    for (const other of ORIGINS) {
      const same = other === origin;
      expect(await vault.accountsAt(other)).toHaveLength(same ? 1 : 0);
      expect(await vault.useAccount({ ...account, origin: other })).toBe(
        same ? account.hash : undefined,
      );
    }
  });

  const OTHER = { id: "b.test", text: "exact", level: "high", username: "bob" };

  test.each(Object.entries(OTHER))("an account does not answer another %s", async (name, value) => {
    const { vault } = await lastingVault();
    expect(await vault.useAccount(sampleAccount(1, { [name]: value }))).toBeUndefined();
  });

  test.each([
    ...Object.entries(OTHER).map(([name, value]) => ({ [name]: value })),
    { origin: "https://a.test:8443" },
    { topLevelSite: "https://b.test" },
    { container: "firefox-container-1" },
    { origin: "https://a.testh", topLevelSite: "ttps://a.test" },
  ])("a cache entry does not answer %j", async (changes) => {
    const { vault } = memoryVault();
    await vault.cache(sampleQuery(), CACHED);
    expect(await vault.cached(sampleQuery(changes))).toBeUndefined();
  });

  test("only a scope with a live entry may answer", async () => {
    const { vault, clock } = memoryVault();
    await vault.cache(sampleQuery(), CACHED);
    expect(await vault.mayAnswer(sampleQuery({ username: "bob" }))).toBe(true);
    for (const name of ["origin", "topLevelSite", "container"]) {
      expect(await vault.mayAnswer(sampleQuery({ [name]: "https://b.test" }))).toBe(false);
    }
    clock.now += 30 * DAY;
    expect(await vault.mayAnswer(sampleQuery())).toBe(false);
  });

  test("a field that is no part of an account is not stored", async () => {
    const { vault, session } = memoryVault();
    await vault.saveAccount({ ...sampleAccount(1), password: "MARKER" });
    expect(session.items.get("vault").contents).not.toContain("MARKER");
  });
});

describe("limits", () => {
  test("the least recently used cache entry makes way", async () => {
    const { vault } = memoryVault();
    const query = (n) => sampleQuery({ username: String(n) });
    for (let n = 0; n < LIMITS.cacheEntries; n++) await vault.cache(query(n), CACHED);
    await vault.cache(query(0), CACHED);
    await vault.cache(query("one more"), CACHED);
    expect((await vault.list()).cacheEntries).toBe(LIMITS.cacheEntries);
    expect(await vault.cached(query(0))).toEqual(CACHED);
    expect(await vault.cached(query(1))).toBeUndefined();
  });

  test.each([
    { origin: "null" },
    { origin: "https://a.test/path" },
    { origin: "https://[a.test" },
    { origin: `https://${"a".repeat(LIMITS.originLength)}` },
    { id: "" },
    { username: "u".repeat(1025) },
    { level: "extreme" },
    { hash: "SECRET" },
  ])("a record outside its schema is refused by field, not by value (%#)", async (changes) => {
    const { vault } = memoryVault();
    await expect(vault.saveAccount(sampleAccount(1, changes))).rejects.toMatchObject({
      code: "invalid-input",
      message: `Missing or invalid: ${Object.keys(changes)[0]}.`,
    });
    expect((await vault.list()).accounts).toEqual([]);
  });
});

describe("settings", () => {
  test("outlast the browser and a reset, even without a passphrase", async () => {
    const { vault, restartBrowser } = memoryVault();
    const settings = await vault.updateSettings({ submitAtOnce: false });
    expect(settings).toMatchObject({ submitAtOnce: false, cacheDays: 30, autoLockMinutes: 15 });
    await vault.reset();
    expect(await restartBrowser().settings()).toEqual(settings);
  });

  test("can be read while locked, but not changed", async () => {
    const { vault } = await lastingVault();
    await vault.lock();
    await expect(vault.updateSettings({ autoLockMinutes: 0 })).rejects.toMatchObject({
      code: "locked",
    });
    expect((await vault.settings()).autoLockMinutes).toBe(15);
  });

  test.each([-1, 1.5, NaN, "5", LIMITS.autoLockMinutes + 1])("refuse %p minutes", async (value) => {
    await expect(
      memoryVault().vault.updateSettings({ autoLockMinutes: value }),
    ).rejects.toMatchObject({ code: "invalid-input" });
  });

  test("a bad stored setting gives way to its default and spoils no other", async () => {
    const { vault, disk } = memoryVault();
    disk.items.set("settings", { autoLockMinutes: "never", cacheDays: 7, fromTheFuture: true });
    const settings = await vault.settings();
    expect(settings).toMatchObject({ autoLockMinutes: 15, cacheDays: 7 });
    expect(settings).not.toHaveProperty("fromTheFuture");
  });
});
