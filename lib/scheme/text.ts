import { invalidInput } from "./errors.ts";

/** `standard` makes equivalent spellings hash alike; `exact` changes nothing. */
export type TextMode = "standard" | "exact";

/** Limits in bytes of UTF-8, measured on the canonical text. */
export const MAX_BYTES = { id: 255, username: 1024, password: 4096 } as const;

type Field = keyof typeof MAX_BYTES;

/** Longer text is refused unread. No more than two UTF-16 units ever compose into one byte. */
const MAX_UNITS_PER_BYTE = 2;

/**
 * Normalising sorts each run of combining marks, in quadratic time. Unicode's stream-safe format
 * allows a run of 30, far more than any language needs. The two half-width letters become marks.
 */
const MAX_MARKS = 32;
const MARKS = /[\p{M}\uff9e\uff9f]+/gu;

/** Matches any character but white space and the invisible marks that come with pasted text. */
const KEPT = /[^\t-\r \u200b\u200e\u200f\u202a-\u202e\ufeff]/;
const FIRST_TO_LAST_KEPT = new RegExp(`${KEPT.source}(.*${KEPT.source})?`, "s");

export function isTextMode(value: unknown): value is TextMode {
  return value === "standard" || value === "exact";
}

export function utf8(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

/** Returns the id unchanged. Throws `invalid-input`. */
export function canonicalId(id: unknown): string {
  return canonical("id", id);
}

/** Returns the name to submit and to salt with. Throws `invalid-input`. */
export function canonicalUsername(username: unknown, text: TextMode = "standard"): string {
  return canonical("username", username, text === "standard" ? standardUsername : undefined);
}

/** Returns the password to hash, never trimmed. Throws `invalid-input`. */
export function canonicalPassword(password: unknown, text: TextMode): string {
  return canonical("password", password, text === "standard" ? standardPassword : undefined);
}

const tooLong = (field: Field) => invalidInput(field, `is longer than ${MAX_BYTES[field]} bytes`);

function refuseFarTooLong(field: Field, text: string): void {
  if (text.length > MAX_UNITS_PER_BYTE * MAX_BYTES[field]) throw tooLong(field);
}

function refuseLongRuns(field: Field, typed: string): void {
  if (typed.match(MARKS)?.some((run) => Array.from(run).length > MAX_MARKS)) {
    throw invalidInput(field, `holds more than ${MAX_MARKS} combining marks in a row`);
  }
}

function standardPassword(typed: string): string {
  refuseLongRuns("password", typed);
  return typed.normalize("NFC");
}

function standardUsername(typed: string): string {
  // A later Unicode could assign the character and map it to another, changing the hash.
  if (/\p{Cn}/u.test(typed)) throw invalidInput("username", "holds an unassigned character");
  refuseLongRuns("username", typed);
  const expanded = typed.normalize("NFKC");
  refuseFarTooLong("username", expanded);
  const folded = expanded.toLowerCase().normalize("NFKC");
  const stripped = FIRST_TO_LAST_KEPT.exec(folded)?.[0] ?? "";
  if (/\p{Cc}/u.test(stripped)) throw invalidInput("username", "holds a control character");
  return stripped;
}

function canonical(field: Field, typed: unknown, transform = (text: string) => text): string {
  if (typeof typed !== "string") throw invalidInput(field, "is missing or not text");
  refuseFarTooLong(field, typed);
  // UTF-8 would turn every lone surrogate into U+FFFD, so different texts would hash alike.
  if (/\p{Cs}/u.test(typed)) throw invalidInput(field, "holds a lone surrogate");
  const text = transform(typed);
  if (!text) throw invalidInput(field, "is empty");
  if (utf8(text).length > MAX_BYTES[field]) throw tooLong(field);
  return text;
}
