// How the cache recognises a password. Whoever reads an open vault can test guesses against an
// entry, so the entry is Argon2id too.
import { bytesToHex, hexToBytes, randomBytes } from "@noble/hashes/utils.js";
import { argon2Params, type CanonicalInput } from "../../../lib/scheme/index.ts";
import { CACHE_SALT_BYTES, type CachedHash, type DeriveKey } from "../../vault/index.ts";

/** A verifier makes its level's passes over this share of the level's memory. */
const SHARE = 1 / 8;

export type Verifier = Pick<CachedHash, "salt" | "verifier">;

export async function verifierOf(
  argon2: DeriveKey,
  input: CanonicalInput,
  signal: AbortSignal,
  salt = bytesToHex(randomBytes(CACHE_SALT_BYTES)),
): Promise<Verifier> {
  const params = argon2Params(input);
  const memoryKiB = params.memoryKiB * SHARE;
  const tag = await argon2({ ...params, memoryKiB, salt: hexToBytes(salt) }, signal);
  return { salt, verifier: bytesToHex(tag) };
}
