import fc from "fast-check";
import { lastingVault, memoryVault, PASSPHRASE, sampleAccount } from "../support/vault.ts";

const PROMPT = { credentialId: "c0ffee", salt: "5a".repeat(32) };
const SECRET = "ab".repeat(32);
const WRONG = { code: "wrong-passkey" };

let world, vault;

beforeEach(async () => {
  world = await lastingVault();
  await world.vault.addPasskey(PROMPT, SECRET);
  vault = world.restartBrowser();
});

test("a passkey opens the vault after a restart, and so does the passphrase", async () => {
  expect(await vault.passkey()).toEqual(PROMPT);
  for (const unlock of [() => vault.unlockWithPasskey(SECRET), () => vault.unlock(PASSPHRASE)]) {
    await vault.lock();
    await unlock();
    expect(await vault.useAccount(sampleAccount(1))).toBe(sampleAccount(1).hash);
  }
});

test("another secret opens nothing, and neither the secret nor the key is on the disk", async () => {
  await expect(vault.unlockWithPasskey("ac".repeat(32))).rejects.toMatchObject(WRONG);
  expect(await vault.status()).toEqual({ state: "locked" });
  await vault.unlockWithPasskey(SECRET);
  const onDisk = JSON.stringify([...world.disk.items]);
  for (const secret of [SECRET, world.session.items.get("vault").key]) {
    expect(onDisk).not.toContain(secret);
  }
});

test("only an open vault takes a passkey", async () => {
  await expect(vault.addPasskey(PROMPT, SECRET)).rejects.toMatchObject({ code: "locked" });
  await expect(memoryVault().vault.addPasskey(PROMPT, SECRET)).rejects.toMatchObject({
    code: "no-passphrase",
  });
});

test.each([
  ["its removal", () => vault.removePasskey()],
  ["a new passphrase", () => vault.changePassphrase(PASSPHRASE, "another phrase")],
  ["a reset", () => vault.reset()],
])("%s erases the passkey", async (_, happen) => {
  await happen();
  expect(world.disk.items.has("passkey")).toBe(false);
  await expect(vault.unlockWithPasskey(SECRET)).rejects.toMatchObject(WRONG);
});

test("a change of passphrase that is cut before the passkey is erased leaves none on offer", async () => {
  world.disk.remove = () => Promise.reject(new Error("The power is off."));
  await vault.changePassphrase(PASSPHRASE, "another phrase");
  vault = world.restartBrowser();
  expect(await vault.passkey()).toBeNull();
  await vault.unlock("another phrase");
});

test("fuzz: a damaged passkey record gives a named error, and never harms the passphrase", async () => {
  const record = world.disk.items.get("passkey");
  const damage = fc.tuple(fc.constantFrom("version", "vaultSalt", "wrappedKey"), fc.anything());
  const damaged = damage
    .filter(([field, value]) => value !== record[field])
    .map(([field, value]) => ({ ...record, [field]: value }));
  await fc.assert(
    fc.asyncProperty(fc.oneof(damaged, fc.anything()), async (stored) => {
      world.disk.items.set("passkey", stored);
      await expect(vault.unlockWithPasskey(SECRET)).rejects.toMatchObject(WRONG);
    }),
  );
  await vault.unlock(PASSPHRASE);
});
