import {
  compare,
  findAccount,
  merge,
  sameName,
  samePairing,
  summaryOf,
  withAccount,
} from "./accounts.ts";
import { digestOf, scopeOf, unexpired, withEntry } from "./cache.ts";
import { readExport, writeExport } from "./export-file.ts";
import { createKeeper, type Turn } from "./transactions.ts";
import { createLocking } from "./unlocking.ts";
import { parse } from "./errors.ts";
import {
  CachedHashSchema,
  type Contents,
  NewAccountSchema,
  OriginSchema,
  PairingSchema,
} from "./records.ts";
import { DEFAULT_SETTINGS, SettingsSchema } from "./settings.ts";
import { createStorage } from "./storage.ts";
import type { Vault, VaultPlatform } from "./types.ts";

const ignore = () => undefined;

/** Returns the vault in the platform's stores. Only one at a time may use them: the background's. */
export function createVault(platform: VaultPlatform): Vault {
  const { now, argon2 } = platform;
  const storage = createStorage(platform);
  const keeper = createKeeper(storage, now);
  const { run, status, onChange } = keeper;

  function read<T>(view: (contents: Contents, turn: Turn) => T | Promise<T>): Promise<T> {
    return run(async (turn) => view((await turn.usable()).contents, turn));
  }

  function change(edit: (contents: Contents) => Partial<Contents>): Promise<void> {
    return read((contents, turn) => turn.save(edit(contents)));
  }

  /** For a time of last use: nobody waits for it to be stored, and losing it does no harm. */
  function changeLater(edit: (contents: Contents) => Partial<Contents>): void {
    change(edit).catch(ignore);
  }

  async function liveCache({ cache }: Contents, turn: Turn) {
    return unexpired(cache, (await turn.settings()).cacheDays, now());
  }

  function tidy(): Promise<void> {
    return read(async (contents, turn) => {
      const cache = await liveCache(contents, turn);
      if (cache.length < contents.cache.length) await turn.save({ cache });
    }).catch(ignore);
  }

  const locking = createLocking(keeper, storage, platform);

  return {
    ...locking,
    status,
    onChange,
    tidy,
    // Nothing can be removed while the vault is locked, so this is the first chance.
    unlock: (passphrase) => locking.unlock(passphrase).then(tidy),

    settings: () => keeper.settings().catch(() => DEFAULT_SETTINGS),
    async updateSettings(changes) {
      const updated = await read(async (_, turn) => {
        const wanted = { ...(await turn.settings()), ...changes };
        const settings = parse(SettingsSchema, wanted, "invalid-input");
        await turn.commit(() => storage.saveSettings(settings));
        return settings;
      });
      await tidy();
      return updated;
    },

    cached: (query) =>
      read(async (contents, turn) => {
        const digest = digestOf(contents.cacheKey, query);
        const entry = (await liveCache(contents, turn)).find((other) => other.digest === digest);
        if (!entry) return undefined;
        changeLater(({ cache }) =>
          cache.includes(entry) ? { cache: withEntry(cache, { ...entry, usedAt: now() }) } : {},
        );
        return { hash: entry.hash, milliseconds: entry.milliseconds };
      }).catch(ignore),
    async cache(query, result) {
      const computed = parse(CachedHashSchema, result, "invalid-input");
      await change(({ cache, cacheKey }) => {
        const names = { scope: scopeOf(cacheKey, query), digest: digestOf(cacheKey, query) };
        return { cache: withEntry(cache, { ...names, ...computed, usedAt: now() }) };
      }).catch(ignore);
    },
    mayAnswer: (where) =>
      read(async (contents, turn) => {
        const scope = scopeOf(contents.cacheKey, where);
        return (await liveCache(contents, turn)).some((entry) => entry.scope === scope);
      }).catch(() => false),
    clearCache: () => change(() => ({ cache: [] })),

    list: () =>
      read(async (contents, turn) => ({
        accounts: contents.accounts.map(summaryOf),
        pairings: contents.pairings.map((pairing) => ({ ...pairing })),
        never: [...contents.never],
        cacheEntries: (await liveCache(contents, turn)).length,
      })),
    accountsAt: (origin) =>
      read(({ accounts }) =>
        accounts
          .filter((account) => account.origin === origin)
          .sort((a, b) => b.usedAt - a.usedAt)
          .map(summaryOf),
      ),
    useAccount: (wanted, { mark } = { mark: true }) =>
      read((contents) => {
        const found = findAccount(contents.accounts, wanted);
        if (!found || !mark) return found?.hash;
        changeLater(({ accounts }) => ({
          accounts: accounts.map((other) =>
            other === found ? { ...found, usedAt: now() } : other,
          ),
        }));
        return found.hash;
      }),
    compareAccount: (account) =>
      read(({ accounts }) => {
        const saved = accounts.find((other) => sameName(other, account));
        return compare(saved, account);
      }),
    saveAccount: (account) =>
      change(({ accounts }) => {
        const valid = parse(NewAccountSchema, account, "invalid-input");
        return { accounts: withAccount(accounts, { ...valid, savedAt: now(), usedAt: now() }) };
      }),
    deleteAccount: (ref) =>
      change(({ accounts }) => ({ accounts: accounts.filter((other) => !sameName(other, ref)) })),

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
      change(({ never }) => {
        const others = never.filter((other) => other !== origin);
        return {
          never: wanted ? [...others, parse(OriginSchema, origin, "invalid-input")] : others,
        };
      }),

    exportFile: async (passphrase) =>
      writeExport(await read(({ accounts }) => accounts), passphrase, argon2),
    async importFile(file, passphrase, replace = []) {
      await run((turn) => turn.usable());
      const incoming = await readExport(file, passphrase, argon2);
      return read(async (contents, turn) => {
        const { accounts, result } = merge(contents.accounts, incoming, replace);
        if (result.added + result.replaced > 0) await turn.save({ accounts });
        return result;
      });
    },
  };
}
