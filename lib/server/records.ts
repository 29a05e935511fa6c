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

/** True for a record of any kind or version that Clipaha writes, and so not for a legacy record. */
export function isClipahaRecord(record: string): boolean {
  return /^clipaha\d/.test(record);
}

/** The time depends on neither text's content, nor on the length of `stored`. */
export function equalInConstantTime(candidate: string, stored: string): boolean {
  const padded = stored.padEnd(candidate.length);
  let difference = candidate.length ^ stored.length;
  for (let index = 0; index < candidate.length; index++) {
    difference |= candidate.charCodeAt(index) ^ padded.charCodeAt(index);
  }
  return difference === 0;
}
