import * as v from "valibot";
import {
  LEVEL_NAMES,
  MAX_BYTES,
  MAX_NAMES,
  isTextMode,
  type TextMode,
} from "../../lib/scheme/index.ts";
import { hexOf } from "./envelope.ts";
import { LIMITS } from "./limits.ts";

const text = (maxLength: number) => v.pipe(v.string(), v.nonEmpty(), v.maxLength(maxLength));
const hex32 = v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/));
/** Milliseconds since 1970. */
const time = v.pipe(v.number(), v.finite());

/** Scheme, host and port as a browser writes them. Origins are only ever compared whole. */
export const OriginSchema = v.pipe(
  text(LIMITS.originLength),
  v.regex(/^https?:\/\/[^\s/?#@]+$/),
  v.url(),
);

export const PairingSchema = v.object({ origin: OriginSchema, id: text(MAX_BYTES.id) });
/** The user's word that `id` belongs at `origin`. */
export type Pairing = v.InferOutput<typeof PairingSchema>;

export const AccountRefSchema = v.object({
  ...PairingSchema.entries,
  text: v.custom<TextMode>(isTextMode),
  username: text(MAX_BYTES.username),
});
/** Names one account. The level is not part of it: a raised level replaces the account. */
export type AccountRef = v.InferOutput<typeof AccountRefSchema>;

/** The path of an account's sign-in page, if it is known. One that does not fit is left out. */
export const PathSchema = v.fallback(
  v.optional(v.pipe(text(LIMITS.pathLength), v.startsWith("/"))),
  undefined,
);

/** An account, or with `pending` the unconfirmed password that was saved for it at that time. */
export const SavedRefSchema = v.object({ ...AccountRefSchema.entries, pending: v.optional(time) });
export type SavedRef = v.InferOutput<typeof SavedRefSchema>;

/** A name as it was typed, for a site that looks it up so. One that does not fit is left out. */
const SpellingSchema = v.fallback(v.optional(text(LIMITS.spellingLength)), undefined);

const NameSchema = v.object({
  username: text(MAX_BYTES.username),
  hash: hex32,
  spelling: SpellingSchema,
  /** The user has asked the site for this name, and has yet to sign in with it. */
  isNew: v.optional(v.literal(true)),
});
/** One of an account's login names, with the password's hash under it. */
export type Name = v.InferOutput<typeof NameSchema>;

export const NewAccountSchema = v.object({
  ...AccountRefSchema.entries,
  level: v.picklist(LEVEL_NAMES),
  hash: hex32,
  path: PathSchema,
  spelling: SpellingSchema,
  aliases: v.optional(v.pipe(v.array(NameSchema), v.maxLength(MAX_NAMES - 1))),
});
export type NewAccount = v.InferOutput<typeof NewAccountSchema>;

export const AccountSchema = v.object({
  ...NewAccountSchema.entries,
  savedAt: time,
  usedAt: time,
  /** The site has since accepted another password for this user. */
  outdated: v.optional(v.literal(true)),
});
export type Account = v.InferOutput<typeof AccountSchema>;

/** An account or an unconfirmed password without its hashes, safe to list. */
export interface AccountSummary extends Omit<Account, "hash" | "aliases">, SavedRef {
  aliases?: Omit<Name, "hash">[];
}

export const CACHE_SALT_BYTES = 16;

export const CachedHashSchema = v.object({
  hash: hex32,
  /** Argon2id of the password under `salt`, by which the cache recognises it. */
  verifier: hex32,
  salt: hexOf(CACHE_SALT_BYTES),
  /** How long the hash takes with a cold engine, if that is known, so that a hit can take as long. */
  milliseconds: v.optional(v.pipe(v.number(), v.finite(), v.minValue(0))),
});
export type CachedHash = v.InferOutput<typeof CachedHashSchema>;

export interface CacheEntry extends CachedHash {
  /** Digests of the origin, of the `CacheScope` and of the `CacheQuery`. */
  site: string;
  scope: string;
  login: string;
  /** When its site last accepted it. */
  usedAt: number;
}

/**
 * Checks only that the value is a list. Each item was validated when it was added, and has since
 * been authenticated or kept in memory. Checking all again would slow each start of the background.
 */
const listOf = <Item>() => v.custom<Item[]>(Array.isArray);

export const PAYLOAD_VERSION = 2;

export const ContentsSchema = v.object({
  version: v.literal(PAYLOAD_VERSION),
  cache: listOf<CacheEntry>(),
  accounts: listOf<Account>(),
  /** New passwords that their sites have not confirmed. No two have the same `savedAt`. */
  pending: v.optional(listOf<Account>(), () => []),
  pairings: listOf<Pairing>(),
  /** Origins where the user is never asked to save. */
  never: listOf<string>(),
});
/** All that the vault keeps secret. */
export type Contents = v.InferOutput<typeof ContentsSchema>;
