// The text that a site keeps in its password column. docs/scheme.md specifies it:
//
//   clipaha2$LEVEL$BASE64     a salt, and a tag and a verifier for each name
//   clipaha1$LEVEL$VERIFIER   for a bare hash, which does not say whose it is
import { equalBytes } from "@noble/curves/utils.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, concatBytes, hexToBytes, randomBytes } from "@noble/hashes/utils.js";
import { type Level, MAX_NAMES } from "../scheme/index.ts";

/** A column's value. Some database drivers return text as a `Buffer`. */
export type StoredRecord = string | Uint8Array | ArrayBuffer | null | undefined;

/** A `clipaha1` record has no salt and one empty tag, which every name matches. */
export interface SiteRecord {
  level: Level;
  salt: Uint8Array;
  /** For each name, the starts of the salted digests of its name and of its hash. */
  entries: { tag: Uint8Array; verifier: Uint8Array }[];
}

const SALT_BYTES = 8;
const TAG_BYTES = 3;
const VERIFIER_BYTES = 16;

// A CHAR column pads its values with spaces.
const NAMED =
  /^clipaha2\$(low|medium|high|ultra)\$([A-Za-z\d+/]{36}|[A-Za-z\d+/]{62}==|[A-Za-z\d+/]{87}=|[A-Za-z\d+/]{112}) *$/;
const NAMELESS = /^clipaha1\$(low|medium|high|ultra)\$([\da-f]{64}) *$/;

/** Read and compared when there is no record, so that the work is the same. No hash matches it. */
export const NOBODYS_RECORD = "clipaha2$medium$AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";

const salted = (salt: Uint8Array, digits: string) => sha256(concatBytes(salt, hexToBytes(digits)));
const startsWith = (whole: Uint8Array, start: Uint8Array) =>
  equalBytes(whole.subarray(0, start.length), start);

/** Returns the record of one to four hashes, each under its name's digest. */
export function writeRecord(
  hashes: [name: string, hash: string][],
  level: Level,
  salt: Uint8Array = randomBytes(SALT_BYTES),
): string {
  const entries = hashes.flatMap(([name, hash]) => [
    ...salted(salt, name).subarray(0, TAG_BYTES),
    ...salted(salt, hash).subarray(0, VERIFIER_BYTES),
  ]);
  return `clipaha2$${level}$${btoa(String.fromCharCode(...salt, ...entries))}`;
}

export function writeNamelessRecord(hash: string, level: Level): string {
  return `clipaha1$${level}$${bytesToHex(sha256(hexToBytes(hash)))}`;
}

/** Returns nothing for anything but a whole record of hashes. */
export function readRecord(stored: string): SiteRecord | undefined {
  const match = NAMED.exec(stored) ?? NAMELESS.exec(stored);
  if (!match) return;
  const [, level, digits] = match as unknown as [string, Level, string];
  if (stored.startsWith("clipaha1")) {
    const none = new Uint8Array();
    return { level, salt: none, entries: [{ tag: none, verifier: hexToBytes(digits) }] };
  }
  const body = Uint8Array.from(atob(digits), (character) => character.charCodeAt(0));
  const entries: SiteRecord["entries"] = [];
  for (let at = SALT_BYTES; at < body.length;) {
    const tag = body.subarray(at, (at += TAG_BYTES));
    entries.push({ tag, verifier: body.subarray(at, (at += VERIFIER_BYTES)) });
  }
  return { level, salt: body.subarray(0, SALT_BYTES), entries };
}

export function storedText(record: StoredRecord): string {
  const stored = record && typeof record !== "string" ? new TextDecoder().decode(record) : record;
  return stored === "" ? NOBODYS_RECORD : (stored ?? NOBODYS_RECORD);
}

/** Says whether the name with this digest has a verifier. */
export function covers({ salt, entries }: SiteRecord, name: string): boolean {
  return entries.some(({ tag }) => startsWith(salted(salt, name), tag));
}

/** Compares `hash` with the verifier of `name`, or without one with each, in constant time. */
export function matches({ salt, entries }: SiteRecord, name: string | undefined, hash: string) {
  const [saltedName, saltedHash] = [salted(salt, name ?? ""), salted(salt, hash)];
  let found = 0;
  // Four comparisons, however many names there are.
  for (let index = 0; index < MAX_NAMES; index++) {
    const { tag, verifier } = entries[index % entries.length] as SiteRecord["entries"][0];
    found |=
      Number(startsWith(saltedName, tag) || !name) & Number(startsWith(saltedHash, verifier));
  }
  return found === 1;
}
