// The entry point of `clipaha/server/testing`, for a site's own tests. A server cannot tell how a
// hash was computed, so a quick one can stand in for Argon2id and the server needs no test mode.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, concatBytes } from "@noble/hashes/utils.js";
import { nameDigest } from "../scheme/credential.ts";
import { canonicalPassword, delimited, MAX_NAMES, utf8, writeCredential } from "../scheme/index.ts";
import { writeRecord } from "./records.ts";
import type { Site } from "./site.ts";

export interface StandInLogin {
  username: string;
  password: string;
  /** The field name of the credential: `hash` unless given. */
  name?: string;
  /**
   * Whether the fields are exactly those of a new or of a current password. Without it, they serve
   * both to register and to sign in.
   */
  new?: boolean;
  aliases?: readonly string[];
}

/**
 * Resolves to the fields that the site's form would submit, and a record that they match. Never
 * store that record outside a test: no browser can sign in to it, and its password is cheap to
 * guess. Rejects with `invalid-input`.
 */
// eslint-disable-next-line @typescript-eslint/require-await -- Callers await it, as they do `check`.
export async function standIn(
  site: Site,
  { username, password, name = "hash", new: isNew, aliases = [] }: StandInLogin,
): Promise<{ fields: Record<string, string>; record: string }> {
  const { id, level, text } = site;
  const secret = utf8(canonicalPassword(password, text));
  function hashOf(name: string, at = level): string {
    const label = utf8(`clipaha stand-in\0${at}\0`);
    return bytesToHex(sha256(concatBytes(label, delimited(id), delimited(name), secret)));
  }

  const own = site.username(username);
  const names = [...new Set([own, ...aliases.map((each) => site.username(each))])];
  const hashes = names.slice(0, MAX_NAMES).map((each) => ({ username: each, hash: hashOf(each) }));
  const [asNew, asCurrent] = [isNew !== false, isNew !== true];
  const previousLevels = asCurrent ? site.previousLevels : [];
  const credential = writeCredential({
    ...{ id, level, text, username: own, hash: hashOf(own) },
    purpose: asNew ? "new" : "current",
    previous: Object.fromEntries(previousLevels.map((at) => [at, hashOf(own, at)])),
    aliases: hashes.slice(1),
    plaintext: (asNew && site.checkPasswords) || (asCurrent && site.legacy) ? password : undefined,
  });
  return {
    fields: { username: site.typedNames ? username : own, [name]: credential },
    record: writeRecord(
      hashes.map((each) => [nameDigest(each.username), each.hash]),
      level,
    ),
  };
}
