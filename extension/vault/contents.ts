import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import { utf8 } from "../../lib/scheme/index.ts";
import { KEY_BYTES } from "./envelope.ts";
import { VaultError } from "./errors.ts";
import { LIMITS } from "./limits.ts";
import { parse, parseJson } from "./parse.ts";
import { type Contents, ContentsSchema } from "./records.ts";

export function emptyContents(): Contents {
  const cacheKey = bytesToHex(randomBytes(KEY_BYTES));
  return { cacheKey, cache: [], accounts: [], pairings: [], never: [] };
}

/** Returns the contents as JSON, in text and in bytes. Throws `full`. */
export function encodeContents(contents: Contents): { text: string; bytes: Uint8Array } {
  const text = JSON.stringify(contents);
  const bytes = utf8(text);
  if (bytes.length > LIMITS.contentsBytes) {
    throw new VaultError("full", "The vault is full. Delete some accounts first.");
  }
  return { text, bytes };
}

/** Throws `damaged`. */
export function decodeContents(text: string): Contents {
  return parse(ContentsSchema, parseJson(text), "damaged");
}
