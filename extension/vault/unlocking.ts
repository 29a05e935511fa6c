import type { Envelope } from "./envelope.ts";
import { VaultError } from "./errors.ts";
import type { Transaction, Transactions } from "./transactions.ts";
import {
  cancellable,
  checkNewPassphrase,
  checkNotCancelled,
  createKey,
  type OpenKey,
  unseal,
  unwrapKey,
  unwrapWithPasskey,
  wrapWithPasskey,
} from "./cipher.ts";
import type { Contents } from "./records.ts";
import { decodeContents, FORMAT, type VaultStorage } from "./storage.ts";
import type { Vault, VaultPlatform } from "./types.ts";

type UnlockingMethods = Pick<
  Vault,
  | "setPassphrase"
  | "changePassphrase"
  | "unlock"
  | "passkey"
  | "addPasskey"
  | "unlockWithPasskey"
  | "removePasskey"
  | "lock"
  | "touch"
  | "reset"
>;

const noPassphrase = () => new VaultError("no-passphrase", "The vault has no passphrase.");

/**
 * The methods that change the vault's state. Argon2 runs outside any transaction, so that no login
 * waits for it. Each method therefore repeats its checks once Argon2 has finished.
 */
export function unlockingMethods(
  transactions: Transactions,
  storage: VaultStorage,
  { argon2, now }: VaultPlatform,
): UnlockingMethods {
  /** Counts calls of `lock`, so that one made while Argon2 runs is not undone when it ends. */
  let locks = 0;

  async function sessionContents(transaction: Transaction): Promise<Contents> {
    const state = await transaction.state();
    if (state.name === "session") return state.contents;
    throw new VaultError("has-passphrase", "The vault already has a passphrase.");
  }

  async function storedEnvelope(): Promise<Envelope> {
    const envelope = await storage.loadEnvelope();
    if (envelope) return envelope;
    throw noPassphrase();
  }

  async function storedContents(key: OpenKey): Promise<Contents> {
    const envelope = await storedEnvelope();
    if (envelope.wrappedKey !== key.wrappedKey) {
      throw new VaultError("wrong-passphrase", "The passphrase has just been changed.");
    }
    return decodeContents(await unseal(key, envelope));
  }

  function open(transaction: Transaction, key: OpenKey, contents: Contents): Promise<void> {
    const activeAt = now();
    const state = { name: "open", key, contents, activeAt } as const;
    return transaction.commit(() => storage.saveKey(key, activeAt), state);
  }

  /** Stores the contents under a new key with one write, so a stop leaves the old or the new. */
  async function encryptUnder(
    transaction: Transaction,
    key: OpenKey,
    contents: Contents,
    locksBefore: number,
    signal?: AbortSignal,
  ) {
    checkNotCancelled(signal);
    await transaction.commit(() => storage.saveContents(contents, key));
    // The passphrase has changed, so no error may suggest otherwise. At worst the vault is locked.
    if (locks === locksBefore) await open(transaction, key, contents).catch(() => undefined);
  }

  function unlockWith(key: OpenKey, locksBefore: number, signal?: AbortSignal): Promise<void> {
    return transactions.run(async (transaction) => {
      const contents = await storedContents(key);
      checkNotCancelled(signal);
      if (locks !== locksBefore) throw new VaultError("locked", "The vault was locked again.");
      await open(transaction, key, contents);
    });
  }

  const removePasskey = () =>
    transactions.run((transaction) => transaction.commit(() => storage.removePasskey()));

  return {
    async setPassphrase(passphrase, signal) {
      const locksBefore = locks;
      await transactions.run(sessionContents);
      const key = await createKey(FORMAT, passphrase, cancellable(argon2, signal));
      await transactions.run(async (transaction) =>
        encryptUnder(transaction, key, await sessionContents(transaction), locksBefore, signal),
      );
    },

    async changePassphrase(current, next, signal) {
      const derive = cancellable(argon2, signal);
      const locksBefore = locks;
      checkNewPassphrase(next);
      const oldKey = await unwrapKey(await transactions.run(storedEnvelope), current, derive);
      const key = await createKey(FORMAT, next, derive);
      await transactions.run(async (transaction) =>
        encryptUnder(transaction, key, await storedContents(oldKey), locksBefore, signal),
      );
      // The passkey's record is now ignored, but it could still open an old copy of the vault.
      await removePasskey().catch(() => undefined);
    },

    async unlock(passphrase, signal) {
      const locksBefore = locks;
      const envelope = await transactions.run(storedEnvelope);
      const key = await unwrapKey(envelope, passphrase, cancellable(argon2, signal));
      await unlockWith(key, locksBefore, signal);
    },

    async passkey() {
      const record = await transactions.run(() => storage.loadPasskey()).catch(() => undefined);
      return record ? { credentialId: record.credentialId, salt: record.salt } : null;
    },

    addPasskey: ({ credentialId, salt }, secret) =>
      transactions.run(async (transaction) => {
        const state = await transaction.usable();
        if (state.name !== "open") throw noPassphrase();
        const vaultSalt = state.key.header.kdf.salt;
        const wrappedKey = await wrapWithPasskey(state.key, secret);
        const record = { version: 1, credentialId, salt, vaultSalt, wrappedKey } as const;
        await transaction.commit(() => storage.savePasskey(record), state);
      }),

    async unlockWithPasskey(secret) {
      const locksBefore = locks;
      const record = await transactions.run(() => storage.loadPasskey());
      if (!record) throw new VaultError("wrong-passkey", "The vault has no passkey.");
      const key = await unwrapWithPasskey(record.envelope, record.wrappedKey, secret);
      await unlockWith(key, locksBefore);
    },

    removePasskey,

    lock() {
      locks++;
      return transactions.run((transaction) => transaction.commit(() => storage.forgetKey()));
    },

    // If this fails the vault only locks sooner, which is no reason to fail what the user is doing.
    touch: () =>
      transactions
        .run(async (transaction) => {
          const state = await transaction.state();
          if (state.name === "open") await open(transaction, state.key, state.contents);
        })
        .catch(() => undefined),

    reset: () => transactions.run((transaction) => transaction.commit(() => storage.erase())),
  };
}
