import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, concatBytes } from "@noble/hashes/utils.js";
import { delimited } from "../../lib/scheme/index.ts";
import { LIMITS } from "./limits.ts";
import type { CacheEntry } from "./records.ts";
import type { CacheQuery, CacheScope } from "./types.ts";

const DAY = 24 * 60 * 60 * 1000;

/** Digests keep an entry small, whatever a page puts in its fields. They hide nothing. */
const digestOf = (...fields: string[]) => bytesToHex(sha256(concatBytes(...fields.map(delimited))));

export const siteOf = (origin: string) => digestOf(origin);

export function scopeOf({ origin, topLevelSite, container }: CacheScope): string {
  return digestOf(origin, topLevelSite, container);
}

export function loginOf(query: CacheQuery): string {
  return digestOf(scopeOf(query), query.id, query.text, query.level, query.username);
}

/** An entry dated far ahead expires too, or a clock that was once wrong would keep it for years. */
export function unexpired(cache: CacheEntry[], cacheDays: number, now: number): CacheEntry[] {
  return cache.filter(({ usedAt }) => Math.abs(now - usedAt) < cacheDays * DAY);
}

/** Puts `entry` first, in place of its login's earlier password. The last entry is dropped first. */
export function withEntry(cache: CacheEntry[], entry: CacheEntry): CacheEntry[] {
  const others = cache.filter(({ login }) => login !== entry.login);
  return [entry, ...others].slice(0, LIMITS.cacheEntries);
}
