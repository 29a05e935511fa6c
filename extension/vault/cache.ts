import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, concatBytes, hexToBytes } from "@noble/hashes/utils.js";
import { delimited } from "../../lib/scheme/index.ts";
import { LIMITS } from "./limits.ts";
import type { CacheEntry } from "./records.ts";
import type { CacheQuery, CacheScope } from "./types.ts";

const DAY = 24 * 60 * 60 * 1000;

function keyedDigest(cacheKey: string, fields: string[]): string {
  return bytesToHex(hmac(sha256, hexToBytes(cacheKey), concatBytes(...fields.map(delimited))));
}

/** Names a cache entry without keeping the password, the username or the site. */
export function digestOf(cacheKey: string, query: CacheQuery): string {
  const { origin, topLevelSite, container, id, text, level, username, password } = query;
  const fields = [origin, topLevelSite, container, id, text, level, username, password];
  return keyedDigest(cacheKey, fields);
}

export function scopeOf(cacheKey: string, { origin, topLevelSite, container }: CacheScope): string {
  return keyedDigest(cacheKey, [origin, topLevelSite, container]);
}

/** An entry dated far ahead expires too, or a clock that was once wrong would keep it for years. */
export function unexpired(cache: CacheEntry[], cacheDays: number, now: number): CacheEntry[] {
  return cache.filter(({ usedAt }) => Math.abs(now - usedAt) < cacheDays * DAY);
}

/** Puts `entry` first. The cache is kept in order of use, so the last entry is the one to drop. */
export function withEntry(cache: CacheEntry[], entry: CacheEntry): CacheEntry[] {
  const others = cache.filter(({ digest }) => digest !== entry.digest);
  return [entry, ...others].slice(0, LIMITS.cacheEntries);
}
