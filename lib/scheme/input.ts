import { invalidInput } from "./errors.ts";
import { DEFAULT_LEVEL, isLevel, LANES, type Level, LEVEL_NAMES, LEVELS } from "./levels.ts";
import {
  canonicalId,
  canonicalPassword,
  canonicalUsername,
  isTextMode,
  type TextMode,
  utf8,
} from "./text.ts";

export interface HashInput {
  /** Names one user database for life, such as `example.com`. */
  id: string;
  username: string;
  password: string;
  /** `medium` unless given. */
  level?: Level;
  /** `standard` unless given. */
  text?: TextMode;
}

export type CanonicalInput = Required<HashInput>;

export interface Argon2Params {
  password: Uint8Array;
  salt: Uint8Array;
  passes: number;
  memoryKiB: number;
  lanes: number;
}

/** Returns the input with defaults and canonical text. Throws `invalid-input`, naming the field. */
export function canonicalInput(input: Partial<HashInput> = {}): CanonicalInput {
  const { level = DEFAULT_LEVEL, text = "standard" } = input;
  if (!isLevel(level)) throw invalidInput("level", `must be one of ${LEVEL_NAMES.join(", ")}`);
  if (!isTextMode(text)) throw invalidInput("text", "must be standard or exact");
  return {
    id: canonicalId(input.id),
    username: canonicalUsername(input.username, text),
    password: canonicalPassword(input.password, text),
    level,
    text,
  };
}

/**
 * Returns the text's UTF-8 after its 32-bit little-endian length, so that joins are unambiguous.
 */
export function delimited(text: string): Uint8Array {
  const bytes = utf8(text);
  const result = new Uint8Array(4 + bytes.length);
  new DataView(result.buffer).setUint32(0, bytes.length, true);
  result.set(bytes, 4);
  return result;
}

export function argon2Params({ id, username, password, level }: CanonicalInput): Argon2Params {
  return {
    password: utf8(password),
    salt: Uint8Array.of(...delimited(id), ...delimited(username)),
    lanes: LANES,
    ...LEVELS[level],
  };
}
