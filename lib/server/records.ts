// The text that a site keeps in its password column: clipaha1$LEVEL$VERIFIER.

import type { Level } from "../scheme/index.ts";

/** Resolves to 64 lower-case hex digits. */
export async function sha256Hex(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** `hash` is 64 hex digits. */
export async function makeRecord(hash: string, level: Level): Promise<string> {
  const bytes = Uint8Array.from(hash.match(/../g) ?? [], (pair) => parseInt(pair, 16));
  return `clipaha1$${level}$${await sha256Hex(bytes)}`;
}

/** Django and others mark an account that has no password with `!`. */
export function isLegacyRecord(record: string): boolean {
  return !/^(clipaha1|!|$)/.test(record);
}

/** Says whether `stored` is the record `made`, in a time that depends on the content of neither. */
export function recordsMatch(made: string, stored: string): boolean {
  // A CHAR column pads its values with spaces.
  const trimmed = stored.trimEnd();
  // Reading past a string's end is slower, so a record of another length is never read.
  const fits = trimmed.length === made.length;
  const other = fits ? trimmed : made;
  let difference = Number(!fits);
  for (let index = 0; index < made.length; index++) {
    difference |= made.charCodeAt(index) ^ other.charCodeAt(index);
  }
  return difference === 0;
}
