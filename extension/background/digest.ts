import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { utf8 } from "../../lib/scheme/index.ts";

/** Lets a text be recognised later without being kept. */
export function digest(text: string): string {
  return bytesToHex(sha256(utf8(text)));
}
