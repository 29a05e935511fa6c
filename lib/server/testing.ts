// The entry point of `clipaha/server/testing`, for a site's own tests. A server cannot tell how a
// hash was computed, so a quick one can stand in for Argon2id and the server needs no test mode.

import { canonicalPassword, delimited, type Level, utf8 } from "../scheme/index.ts";
import type { Site } from "./index.ts";
import { makeRecord, sha256Hex } from "./records.ts";

export interface StandInLogin {
  username: string;
  password: string;
  /** The field name of the hash: `hash` unless given. */
  name?: string;
  /** True for the fields of a new password, and not of a current one. */
  new?: boolean;
}

/**
 * Resolves to the fields that the site's form would submit, and the record that they match. Never
 * store that record outside a test: no browser can sign in to it, and its password is cheap to
 * guess. Rejects with `invalid-input`.
 */
export async function standIn(
  site: Site,
  { username, password, name = "hash", new: isNew }: StandInLogin,
): Promise<{ fields: Record<string, string>; record: string }> {
  const canonical = site.username(username);
  const secret = utf8(canonicalPassword(password, site.text));
  const hashAt = (level: Level) =>
    sha256Hex(
      Uint8Array.of(
        ...utf8(`clipaha stand-in\0${level}\0`),
        ...delimited(site.id),
        ...delimited(canonical),
        ...secret,
      ),
    );

  const hash = await hashAt(site.level);
  const fields: Record<string, string> = { username: canonical, [name]: hash };
  if (!isNew) {
    for (const level of site.previousLevels) fields[`${name}_${level}`] = await hashAt(level);
    if (site.legacy) fields[`${name}_plaintext`] = password;
  }
  return { fields, record: await makeRecord(hash, site.level) };
}
