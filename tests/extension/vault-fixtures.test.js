// Users hold vaults and exports like these. Never regenerate one: a new version adds new files.
import { readFileSync } from "node:fs";
import { verifierOf } from "../../extension/background/hashing/verifier.ts";
import {
  dataKeyOf,
  payloadOf,
  realKdf,
  toDocument,
  toStored,
  withChecksum,
  withPayload,
} from "../support/vault-format.ts";
import { memoryVault } from "../support/vault.ts";

const fixture = (name) =>
  readFileSync(new URL(`../fixtures/vault/${name}`, import.meta.url), "utf8");

test("an export with several names and an unconfirmed password opens, and is exported alike", async () => {
  const { passphrase, payload } = JSON.parse(fixture("expected-names.json"));
  const { vault } = memoryVault({ argon2: realKdf });
  expect(await vault.importFile(fixture("export-names.json"), passphrase)).toMatchObject({
    added: 3,
  });
  const [ann] = payload.accounts;
  const [pending] = payload.pending;
  expect(await vault.useAccount(ann, { mark: false, name: "ann@example.org" })).toBe(
    ann.aliases[0].hash,
  );
  expect(await vault.useAccount({ ...pending, pending: pending.savedAt }, { mark: false })).toBe(
    pending.hash,
  );
  const again = JSON.parse(await vault.exportFile(passphrase));
  expect(payloadOf(again, await dataKeyOf(again, passphrase, realKdf))).toEqual(payload);
});

describe("version 1, with real Argon2id", () => {
  const expected = JSON.parse(fixture("expected-v1.json"));
  const stored = JSON.parse(fixture("vault-v1.json"));
  const file = fixture("export-v1.json");
  const { passkey, secret } = JSON.parse(fixture("passkey-v1.json"));
  const start = () => memoryVault({ argon2: realKdf, now: () => expected.savedAt });

  async function expectAccounts(vault) {
    expect((await vault.list()).accounts).toHaveLength(expected.accounts.length);
    for (const account of expected.accounts) {
      expect(await vault.useAccount(account)).toBe(account.hash);
    }
  }

  test("the stored vault opens", async () => {
    const { vault, disk } = start();
    await disk.set({ vault: toStored(stored.vault), settings: stored.settings });
    await vault.unlock(expected.passphrase);
    await expectAccounts(vault);
    expect(await vault.list()).toMatchObject({
      pairings: expected.pairings,
      never: expected.never,
    });
    expect(await vault.settings()).toMatchObject(expected.settings);
  });

  test.each([
    ["its passphrase", (vault) => vault.unlock(expected.passphrase)],
    ["a passkey", (vault) => vault.unlockWithPasskey(secret)],
  ])("opening it with %s takes its cache off the disk, and nothing else", async (_, unlock) => {
    const { vault, disk } = start();
    await disk.set({ vault: toStored(stored.vault), passkey });
    const key = await dataKeyOf(stored.vault, expected.passphrase, realKdf);
    const { cache, cacheKey, ...rest } = payloadOf(stored.vault, key);
    expect([cache.length, cacheKey.length]).toEqual([1, 64]);

    await unlock(vault);
    const after = payloadOf(toDocument(disk.items.get("vault")), key);
    expect(after).toMatchObject({ ...rest, version: 2, cache: [] });
    expect(JSON.stringify(after)).not.toContain(cacheKey);
    await vault.lock();
    await unlock(vault);
    await expectAccounts(vault);
  });

  test("the stored vault opens with a passkey that a second implementation added", async () => {
    const { vault, disk } = start();
    await disk.set({ vault: toStored(stored.vault), passkey });
    await vault.unlockWithPasskey(secret);
    await expectAccounts(vault);
  });

  test("the export opens, with its passphrase decomposed", async () => {
    const { vault } = start();
    await vault.importFile(file, expected.passphrase.normalize("NFD"));
    await expectAccounts(vault);
  });

  test.each([
    ["vault", stored.vault],
    ["export", JSON.parse(file)],
  ])("a second implementation of the documented format reads the %s", async (_, document) => {
    expect(withChecksum(document)).toEqual(document);
    const key = await dataKeyOf(document, expected.passphrase, realKdf);
    expect(payloadOf(document, key).accounts).toMatchObject(expected.accounts);
  });
});

describe("version 2 of the payload, with real Argon2id", () => {
  const { passphrase, savedAt, accounts, pairings, never, cache, ...stored } = JSON.parse(
    fixture("vault-v2.json"),
  );

  async function holding(document) {
    const world = memoryVault({ argon2: realKdf, now: () => savedAt });
    await world.disk.set({ vault: toStored(document) });
    return world;
  }

  test("opens, and its cache entry recognises its password", async () => {
    const { vault } = await holding(stored.vault);
    await vault.unlock(passphrase);
    expect(await vault.list()).toMatchObject({ pairings, never });
    for (const account of accounts) expect(await vault.useAccount(account)).toBe(account.hash);

    const entry = await vault.cached(cache.query);
    const input = { ...cache.query, password: cache.password };
    const { signal } = new AbortController();
    const verifier = await verifierOf(realKdf, input, signal, entry.salt);
    expect(entry).toMatchObject({ ...verifier, hash: cache.hash });
    expect(await vault.mayAnswer(cache.query)).toBe(true);
    await vault.setNever(cache.query.origin, true);
    expect(await vault.cached(cache.query)).toBeUndefined();
  });

  test("is refused by name, and left as it is, once a later release has rewritten it", async () => {
    const key = await dataKeyOf(stored.vault, passphrase, realKdf);
    const later = withPayload(stored.vault, key, { ...payloadOf(stored.vault, key), version: 3 });
    const { vault, disk } = await holding(later);
    await expect(vault.unlock(passphrase)).rejects.toMatchObject({ code: "newer-version" });
    expect(toDocument(disk.items.get("vault"))).toEqual(later);
  });
});
