import type { Envelope } from "./envelope.ts";
import { VaultError } from "./errors.ts";
import type { Keeper, Turn } from "./transactions.ts";
import { checkNewPassphrase, createKey, type OpenKey, unseal, unwrapKey } from "./cipher.ts";
import type { Contents } from "./records.ts";
import { decodeContents, FORMAT, type VaultStorage } from "./storage.ts";
import type { Vault, VaultPlatform } from "./types.ts";

type Locking = Pick<
  Vault,
  "setPassphrase" | "changePassphrase" | "unlock" | "lock" | "touch" | "reset"
>;

/**
 * The moves between the states. Argon2 runs between turns, so that no login waits for it, and so
 * each method checks again afterwards what it had checked before.
 */
export function createLocking(
  { run }: Keeper,
  storage: VaultStorage,
  { argon2, now }: VaultPlatform,
): Locking {
  /** Counts calls of `lock`, so that one made while Argon2 runs is not undone when it ends. */
  let locks = 0;

  async function sessionContents(turn: Turn): Promise<Contents> {
    const state = await turn.state();
    if (state.name === "session") return state.contents;
    throw new VaultError("has-passphrase", "The vault already has a passphrase.");
  }

  async function storedEnvelope(): Promise<Envelope> {
    const envelope = await storage.loadEnvelope();
    if (envelope) return envelope;
    throw new VaultError("no-passphrase", "The vault has no passphrase.");
  }

  async function storedContents(key: OpenKey): Promise<Contents> {
    const envelope = await storedEnvelope();
    if (envelope.wrappedKey !== key.wrappedKey) {
      throw new VaultError("wrong-passphrase", "The passphrase has just been changed.");
    }
    return decodeContents(await unseal(key, envelope));
  }

  function open(turn: Turn, key: OpenKey, contents: Contents): Promise<void> {
    const activeAt = now();
    const state = { name: "open", key, contents, activeAt } as const;
    return turn.commit(() => storage.saveKey(key, activeAt), state);
  }

  /** The one write to the disk decides: before it the old state is whole, after it the new one. */
  async function encryptUnder(turn: Turn, key: OpenKey, contents: Contents, locksBefore: number) {
    await turn.commit(() => storage.saveContents(contents, key));
    // The new passphrase now holds, so no error may suggest otherwise. At worst the vault is locked.
    if (locks === locksBefore) await open(turn, key, contents).catch(() => undefined);
  }

  return {
    async setPassphrase(passphrase) {
      const locksBefore = locks;
      await run(sessionContents);
      const key = await createKey(FORMAT, passphrase, argon2);
      await run(async (turn) => encryptUnder(turn, key, await sessionContents(turn), locksBefore));
    },

    async changePassphrase(current, next) {
      const locksBefore = locks;
      checkNewPassphrase(next);
      const oldKey = await unwrapKey(await run(storedEnvelope), current, argon2);
      const key = await createKey(FORMAT, next, argon2);
      await run(async (turn) => encryptUnder(turn, key, await storedContents(oldKey), locksBefore));
    },

    async unlock(passphrase) {
      const locksBefore = locks;
      const key = await unwrapKey(await run(storedEnvelope), passphrase, argon2);
      await run(async (turn) => {
        if (locks !== locksBefore) throw new VaultError("locked", "The vault was locked again.");
        await open(turn, key, await storedContents(key));
      });
    },

    lock() {
      locks++;
      return run((turn) => turn.commit(() => storage.forgetKey()));
    },

    // If this fails the vault only locks sooner, which is no reason to fail what the user is doing.
    touch: () =>
      run(async (turn) => {
        const state = await turn.state();
        if (state.name === "open") await open(turn, state.key, state.contents);
      }).catch(() => undefined),

    reset: () => run((turn) => turn.commit(() => storage.erase())),
  };
}
