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
  nameCount: number;
  /**
   * For each name, the starts of the salted digests of its name and of its hash. They are repeated
   * until there are four, so that the work does not depend on their number.
   */
  entries: { tag: Uint8Array; verifier: Uint8Array }[];
}

const SALT_BYTES = 8;
const TAG_BYTES = 3;
const VERIFIER_BYTES = 16;

const NAMED = /^clipaha2\$(low|medium|high|ultra)\$([A-Za-z\d+/]{112})$/;
const NAMELESS = /^clipaha1\$(low|medium|high|ultra)\$([\da-f]{64})$/;

/** A record's base64 digits and the `=` after them, for one to four names. */
const LENGTHS = [
  { digits: 36, padding: "" },
  { digits: 62, padding: "==" },
  { digits: 87, padding: "=" },
  { digits: 112, padding: "" },
];

/** Read and compared when there is no record, so that the work is the same. No hash matches it. */
export const NOBODYS_RECORD = "clipaha2$medium$AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA";
const NOBODYS_NAMELESS = `clipaha1$medium$${"0".repeat(64)}`;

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

/**
 * Returns nothing for anything but a whole record of hashes. One record of each format is read,
 * whatever is stored, so that the time does not tell which.
 */
export function readRecord(stored: string): SiteRecord | undefined {
  // A CHAR column pads its values with spaces.
  let end = stored.length;
  while (stored[end - 1] === " ") end--;
  const text = stored.slice(0, end);
  const [isNamed, isNameless] = [text.startsWith("clipaha2$"), text.startsWith("clipaha1$")];
  const named = readNamed(isNamed ? text : NOBODYS_RECORD);
  const nameless = readNameless(isNameless ? text : NOBODYS_NAMELESS);
  return isNamed ? named : isNameless ? nameless : undefined;
}

/** The digits are repeated to the length of four names, so that each record takes as long. */
function readNamed(text: string): SiteRecord | undefined {
  const start = text.indexOf("$", "clipaha2$".length) + 1;
  const index = LENGTHS.findIndex(
    (each) => start + each.digits + each.padding.length === text.length,
  );
  const length = LENGTHS[index];
  if (!length || !text.endsWith(length.padding)) return;
  const digits = text.slice(start, start + length.digits).repeat(MAX_NAMES);
  const match = NAMED.exec(text.slice(0, start) + digits.slice(0, 112));
  if (!match) return;
  const [, level, base64] = match as unknown as [string, Level, string];
  const bytes = atob(base64);
  const body = new Uint8Array(bytes.length).map((_, at) => bytes.charCodeAt(at));
  const nameCount = index + 1;
  const entries = Array.from({ length: MAX_NAMES }, (_, nth) => {
    const at = SALT_BYTES + (nth % nameCount) * (TAG_BYTES + VERIFIER_BYTES) + TAG_BYTES;
    return {
      tag: body.subarray(at - TAG_BYTES, at),
      verifier: body.subarray(at, at + VERIFIER_BYTES),
    };
  });
  return { level, salt: body.subarray(0, SALT_BYTES), nameCount, entries };
}

function readNameless(text: string): SiteRecord | undefined {
  const match = NAMELESS.exec(text);
  if (!match) return;
  const [, level, digits] = match as unknown as [string, Level, string];
  const none = new Uint8Array();
  const entry = { tag: none, verifier: hexToBytes(digits) };
  return {
    level,
    salt: none,
    nameCount: 1,
    entries: Array.from({ length: MAX_NAMES }, () => entry),
  };
}

/** `NOBODYS_RECORD`, for a check that has already read something else. */
export const NOBODY = readNamed(NOBODYS_RECORD) as SiteRecord;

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
  for (const { tag, verifier } of entries) {
    found |=
      Number(startsWith(saltedName, tag) || !name) & Number(startsWith(saltedHash, verifier));
  }
  return found === 1;
}
