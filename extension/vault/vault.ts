import * as v from "valibot";
import {
  afterAcceptance,
  compare,
  find,
  merge,
  nameIn,
  samePairing,
  summaries,
  swap,
  withAccount,
  withoutPending,
  withPending,
} from "./accounts.ts";
import { loginOf, scopeOf, siteOf, unexpired, withEntry } from "./cache.ts";
import { cancellable, checkNotCancelled } from "./cipher.ts";
import { readExport, writeExport } from "./export-file.ts";
import { type Transaction, Transactions } from "./transactions.ts";
import { unlockingMethods } from "./unlocking.ts";
import { parse } from "./errors.ts";
import {
  type Account,
  CachedHashSchema,
  type Contents,
  type NewAccount,
  NewAccountSchema,
  OriginSchema,
  PairingSchema,
  PathSchema,
} from "./records.ts";
import { DEFAULT_SETTINGS, SettingsSchema } from "./settings.ts";
import { createStorage } from "./storage.ts";
import type { Vault, VaultPlatform, VaultStatus } from "./types.ts";

const ignore = () => undefined;

function dated(account: NewAccount, at: number): Account {
  return { ...parse(NewAccountSchema, account, "invalid-input"), savedAt: at, usedAt: at };
}

export const isUsable = ({ state }: VaultStatus) => state === "session" || state === "open";

/** Returns the vault in the platform's stores. Only the background's one instance may use them. */
export function createVault(platform: VaultPlatform): Vault {
  const { now, argon2 } = platform;
  const storage = createStorage(platform);
  const transactions = new Transactions(storage, now);

  function read<T>(
    view: (contents: Contents, transaction: Transaction) => T | Promise<T>,
  ): Promise<T> {
    return transactions.run(async (transaction) =>
      view((await transaction.usable()).contents, transaction),
    );
  }

  function change(edit: (contents: Contents) => Partial<Contents>): Promise<void> {
    return read((contents, transaction) => transaction.save(edit(contents)));
  }

  /**
   * Stores a time of last use in the background: nobody waits for it, and losing it does no harm.
   */
  function changeLater(edit: (contents: Contents) => Partial<Contents>): void {
    change(edit).catch(ignore);
  }

  async function liveCache({ cache }: Contents, transaction: Transaction) {
    return unexpired(cache, (await transaction.settings()).cacheDays, now());
  }

  function tidy(): Promise<void> {
    return read(async (contents, transaction) => {
      const cache = await liveCache(contents, transaction);
      if (cache.length < contents.cache.length) await transaction.save({ cache });
    }).catch(ignore);
  }

  /** Takes off the disk what a locked vault had to keep: expired entries, an earlier version. */
  const rewrite = () => change(() => ({})).catch(ignore);

  const unlocking = unlockingMethods(transactions, storage, platform);

  return {
    ...unlocking,
    status: () => transactions.status(),
    onChange: (listener) => transactions.onChange(listener),
    tidy,
    unlock: (passphrase, signal) => unlocking.unlock(passphrase, signal).then(rewrite),
    unlockWithPasskey: (secret) => unlocking.unlockWithPasskey(secret).then(rewrite),

    settings: () => transactions.settings().catch(() => DEFAULT_SETTINGS),
    async updateSettings(changes) {
      const updated = await read(async (_, transaction) => {
        const wanted = { ...(await transaction.settings()), ...changes };
        const settings = parse(SettingsSchema, wanted, "invalid-input");
        await transaction.commit(() => storage.saveSettings(settings));
        return settings;
      });
      await tidy();
      return updated;
    },

    cached: (query) =>
      read(async (contents, transaction) => {
        const login = loginOf(query);
        const entry = (await liveCache(contents, transaction)).find((each) => each.login === login);
        if (!entry) return undefined;
        const { hash, verifier, salt, milliseconds } = entry;
        return { hash, verifier, salt, milliseconds };
      }).catch(ignore),
    async cache(query, result) {
      const computed = parse(CachedHashSchema, result, "invalid-input");
      const names = { site: siteOf(query.origin), scope: scopeOf(query), login: loginOf(query) };
      await read(async ({ cache, never }, transaction) => {
        if (never.includes(query.origin)) return;
        await transaction.save({
          cache: withEntry(cache, { ...names, ...computed, usedAt: now() }),
        });
      }).catch(ignore);
    },
    mayAnswer: (where) =>
      read(async (contents, transaction) => {
        const scope = scopeOf(where);
        return (await liveCache(contents, transaction)).some((entry) => entry.scope === scope);
      }).catch(() => false),
    clearCache: () => change(() => ({ cache: [] })),

    list: () =>
      read(async (contents, transaction) => ({
        accounts: summaries(contents),
        pairings: contents.pairings.map((pairing) => ({ ...pairing })),
        never: [...contents.never],
        cacheEntries: (await liveCache(contents, transaction)).length,
      })),
    accountsAt: (origin) =>
      read((contents) => summaries(contents, origin).sort((a, b) => b.usedAt - a.usedAt)),
    useAccount: (wanted, { mark, path, name = wanted.username } = { mark: true }) =>
      read((contents) => {
        const found = find(contents, wanted);
        if (found?.level !== wanted.level) return undefined;
        const used = { ...found, path: v.parse(PathSchema, path) ?? found.path, usedAt: now() };
        if (mark) changeLater((latest) => swap(latest, found, used));
        return nameIn(found, name)?.hash;
      }),
    compareAccount: (account) => read(({ accounts }) => compare(accounts, account)),
    saveAccount: (account) => change((contents) => withAccount(contents, dated(account, now()))),
    deleteAccount: (ref) => change((contents) => swap(contents, find(contents, ref))),
    addPending: (account, at) => change((contents) => withPending(contents, dated(account, at))),
    withdrawPending: (password, since) =>
      change((contents) => withoutPending(contents, password, since)),
    noteAccepted: (acceptance) =>
      read(async (contents, transaction) => {
        const changes = afterAcceptance(contents, acceptance);
        if (changes) await transaction.save(changes);
      }),

    highestLevel: () => transactions.run(storage.loadHighestLevel).catch(() => "ultra"),
    originsOf: (id) =>
      read(({ pairings, accounts }) => {
        const origins = (records: Contents["pairings"]) => [
          ...new Set(records.filter((record) => record.id === id).map(({ origin }) => origin)),
        ];
        return { paired: origins(pairings), saved: origins(accounts) };
      }),
    pair: (pairing) =>
      change(({ pairings }) => {
        const others = pairings.filter((other) => !samePairing(other, pairing));
        return { pairings: [...others, parse(PairingSchema, pairing, "invalid-input")] };
      }),
    unpair: (pairing) =>
      change(({ pairings }) => ({
        pairings: pairings.filter((other) => !samePairing(other, pairing)),
      })),

    isNever: (origin) => read(({ never }) => never.includes(origin)),
    setNever: (origin, wanted) =>
      change(({ never, cache }) => {
        const others = never.filter((other) => other !== origin);
        if (!wanted) return { never: others };
        const marked = parse(OriginSchema, origin, "invalid-input");
        const site = siteOf(marked);
        return { never: [...others, marked], cache: cache.filter((entry) => entry.site !== site) };
      }),

    exportFile: async (passphrase, signal) =>
      writeExport(await read((contents) => contents), passphrase, cancellable(argon2, signal)),
    async importFile(file, passphrase, replace = [], signal) {
      await transactions.run((transaction) => transaction.usable());
      const incoming = await readExport(file, passphrase, cancellable(argon2, signal));
      return read(async (contents, transaction) => {
        checkNotCancelled(signal);
        const { merged, result } = merge(contents, incoming, replace);
        if (result.added + result.replaced > 0) await transaction.save(merged);
        return result;
      });
    },
  };
}
