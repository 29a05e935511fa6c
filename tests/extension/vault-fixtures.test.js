// Users hold vaults and exports like these. Never regenerate one: a new version adds new files.
import { readFileSync } from "node:fs";
import { dataKeyOf, payloadOf, realKdf, toStored, withChecksum } from "../support/vault-format.ts";
import { memoryVault } from "../support/vault.ts";

const fixture = (name) =>
  readFileSync(new URL(`../fixtures/vault/${name}`, import.meta.url), "utf8");

describe("version 1, with real Argon2id", () => {
  const expected = JSON.parse(fixture("expected-v1.json"));
  const stored = JSON.parse(fixture("vault-v1.json"));
  const file = fixture("export-v1.json");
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
    expect(await vault.cached(expected.cache.query)).toEqual(expected.cache.result);
    expect(await vault.mayAnswer(expected.cache.query)).toBe(true);
    expect(await vault.settings()).toMatchObject(expected.settings);
  });

  test("the stored vault opens with a passkey that a second implementation added", async () => {
    const { vault, disk } = start();
    const { passkey, secret } = JSON.parse(fixture("passkey-v1.json"));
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
