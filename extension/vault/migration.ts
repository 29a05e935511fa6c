// Brings the vault's decrypted payload to the present version. docs/vault.md specifies each.
import * as v from "valibot";
import { newerVersion } from "./errors.ts";
import { PAYLOAD_VERSION } from "./records.ts";

/** Version 1 has no `version`. */
const Version1Schema = v.looseObject({ cacheKey: v.string() });
const LaterSchema = v.object({ version: v.pipe(v.number(), v.minValue(PAYLOAD_VERSION + 1)) });

/** Throws `newer-version`. A payload of no known version is returned as it is. */
export function migrate(payload: unknown): unknown {
  if (v.is(LaterSchema, payload)) throw newerVersion();
  // These cache entries hold an HMAC of their password, against which a guess costs next to nothing.
  return v.is(Version1Schema, payload) ? { ...payload, version: 2, cache: [] } : payload;
}
