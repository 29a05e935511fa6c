// The layout shared by the stored vault and the export file. docs/vault.md specifies it.

import { bytesToHex, concatBytes } from "@noble/hashes/utils.js";
import * as v from "valibot";
import { LANES, LEVELS, utf8 } from "../../lib/scheme/index.ts";
import { newerVersion, parse, VaultError } from "./errors.ts";

export const VERSION = 1;
export const SALT_BYTES = 16;
export const KEY_BYTES = 32;
export const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export type Format = "clipaha-vault" | "clipaha-export";

export const hexOf = (bytes: number) =>
  v.pipe(v.string(), v.length(2 * bytes), v.toLowerCase(), v.regex(/^[0-9a-f]*$/));

const between = (min: number, max: number) =>
  v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max));

/** Argon2 runs before anything is authenticated, so a hostile file must not choose its cost. */
const KdfSchema = v.object({
  name: v.literal("argon2id"),
  passes: between(LEVELS.high.passes, LEVELS.low.passes),
  memoryKiB: v.pipe(between(LEVELS.low.memoryKiB, LEVELS.high.memoryKiB), v.multipleOf(1024)),
  lanes: v.literal(LANES),
  salt: hexOf(SALT_BYTES),
});

export const WrappedKeySchema = hexOf(NONCE_BYTES + KEY_BYTES + TAG_BYTES);

const EnvelopeSchema = v.object({
  format: v.string(),
  version: v.literal(VERSION),
  kdf: KdfSchema,
  wrappedKey: WrappedKeySchema,
  checksum: hexOf(32),
  data: v.instance(Uint8Array),
});

const LaterVersionSchema = v.object({ version: v.pipe(v.number(), v.minValue(VERSION + 1)) });

export type Envelope = v.InferOutput<typeof EnvelopeSchema>;
export type Header = Pick<Envelope, "format" | "version" | "kdf">;

/** The header as associated data: the same bytes however its JSON was spaced or ordered. */
export function headerBytes({ format, version, kdf }: Header): Uint8Array {
  const fields = [format, version, kdf.name, kdf.passes, kdf.memoryKiB, kdf.lanes, kdf.salt];
  return utf8(fields.join(" "));
}

/** The checksum only tells damage from a wrong passphrase. Forgery is stopped by AES-GCM. */
export async function checksumOf(envelope: Omit<Envelope, "checksum">): Promise<string> {
  const bytes = concatBytes(headerBytes(envelope), utf8(envelope.wrappedKey), envelope.data);
  return bytesToHex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)));
}

/** Checks all that can be checked without the passphrase. Throws `newer-version` or `damaged`. */
export async function parseEnvelope(stored: unknown, format: Format): Promise<Envelope> {
  if (v.is(LaterVersionSchema, stored)) throw newerVersion();
  const envelope = parse(EnvelopeSchema, stored, "damaged");
  if (envelope.format !== format || envelope.checksum !== (await checksumOf(envelope))) {
    throw new VaultError("damaged", "The data was cut short or altered: its checksum is wrong.");
  }
  return envelope;
}
