import { createHash } from "node:crypto";
import {
  type CachedHash,
  type CacheQuery,
  createVault,
  type DeriveKey,
  type NewAccount,
  type Store,
  type VaultPlatform,
} from "../../extension/vault/index.ts";

export interface MemoryStore extends Store {
  items: Map<string, unknown>;
}

/** Copies what goes in and out, as the browser's stores do. */
export function memoryStore(): MemoryStore {
  const items = new Map<string, unknown>();
  return {
    items,
    get: (key) => Promise.resolve(items.has(key) ? { [key]: structuredClone(items.get(key)) } : {}),
    set(changes) {
      for (const [key, value] of Object.entries(changes)) items.set(key, structuredClone(value));
      return Promise.resolve();
    },
    remove(key) {
      items.delete(key);
      return Promise.resolve();
    },
  };
}

/** Depends on every parameter, as Argon2 does, and takes no time. */
export const quickKdf: DeriveKey = (params) =>
  Promise.resolve(new Uint8Array(createHash("sha256").update(JSON.stringify(params)).digest()));

/** A vault in memory, with the means to move its clock and to stop what it runs in. */
export function memoryVault(overrides: Partial<Pick<VaultPlatform, "argon2" | "now">> = {}) {
  const clock = { now: Date.UTC(2026, 0, 1) };
  const session = memoryStore();
  const disk = memoryStore();
  const platform = { session, disk, now: () => clock.now, argon2: quickKdf, ...overrides };
  return {
    vault: createVault(platform),
    platform,
    session,
    disk,
    clock,
    /** Returns the vault of a background that was stopped and has started again. */
    restartBackground: () => createVault(platform),
    restartBrowser() {
      session.items.clear();
      return createVault(platform);
    },
  };
}

/** The `n`th of any number of accounts, each on a site of its own. */
export function sampleAccount(n: number, changes: Partial<NewAccount> = {}): NewAccount {
  return {
    origin: `https://www.site-${n}.test`,
    id: `site-${n}.test`,
    text: "standard",
    username: `user-${n}@example.com`,
    level: "medium",
    hash: createHash("sha256").update(String(n)).digest("hex"),
    ...changes,
  };
}

export function sampleQuery(changes: Partial<CacheQuery> = {}): CacheQuery {
  return {
    origin: "https://a.test",
    topLevelSite: "https://a.test",
    container: "",
    id: "a.test",
    text: "standard",
    level: "medium",
    username: "ann",
    ...changes,
  };
}

export const CACHED: CachedHash = {
  hash: "ab".repeat(32),
  verifier: "cd".repeat(32),
  salt: "ef".repeat(16),
  milliseconds: 1234.5,
};

export const PASSPHRASE = "correct horse";

/** Like `memoryVault`, but open under `PASSPHRASE` and holding `sampleAccount(1)`. */
export async function lastingVault() {
  const world = memoryVault();
  await world.vault.saveAccount(sampleAccount(1));
  await world.vault.setPassphrase(PASSPHRASE);
  return world;
}
