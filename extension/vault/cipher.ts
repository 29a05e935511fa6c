// All of the vault's cryptography: Argon2id wraps a random key, and AES-256-GCM does the rest.

import { hkdf } from "@noble/hashes/hkdf.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, concatBytes, hexToBytes, randomBytes } from "@noble/hashes/utils.js";
import { LANES, LEVELS, utf8 } from "../../lib/scheme/index.ts";
import {
  checksumOf,
  type Envelope,
  type Format,
  type Header,
  headerBytes,
  KEY_BYTES,
  NONCE_BYTES,
  SALT_BYTES,
  VERSION,
} from "./envelope.ts";
import { VaultError } from "./errors.ts";
import { LIMITS } from "./limits.ts";
import type { DeriveKey } from "./types.ts";

/** A decrypted data key, with the parts of the envelope that stay the same from save to save. */
export interface OpenKey {
  bytes: Uint8Array;
  header: Header;
  wrappedKey: string;
}

/** A fresh salt and a fresh key, wrapped under `passphrase`. */
export async function createKey(
  format: Format,
  passphrase: string,
  argon2: DeriveKey,
): Promise<OpenKey> {
  checkNewPassphrase(passphrase);
  const salt = bytesToHex(randomBytes(SALT_BYTES));
  const kdf = { name: "argon2id", ...LEVELS.low, lanes: LANES, salt } as const;
  const header = { format, version: VERSION, kdf } as const;
  const bytes = randomBytes(KEY_BYTES);
  const wrapped = await encrypt(await stretch(passphrase, header, argon2), header, bytes);
  return { bytes, header, wrappedKey: bytesToHex(wrapped) };
}

/** Returns the envelope's data key. Throws `wrong-passphrase`. */
export async function unwrapKey(
  envelope: Envelope,
  passphrase: string,
  argon2: DeriveKey,
): Promise<OpenKey> {
  const wrappingKey = passphrase && (await stretch(passphrase, envelope, argon2));
  const bytes =
    wrappingKey && (await decrypt(wrappingKey, envelope, hexToBytes(envelope.wrappedKey)));
  if (!bytes) throw new VaultError("wrong-passphrase", "The passphrase is wrong.");
  return keyFor(envelope, bytes);
}

/** Wraps the data key a second time, under the secret that a passkey's PRF gives. */
export async function wrapWithPasskey(key: OpenKey, secret: string): Promise<string> {
  return bytesToHex(await encrypt(passkeyWrapper(secret), key.header, key.bytes));
}

/** Returns the envelope's data key. Throws `wrong-passkey`. */
export async function unwrapWithPasskey(
  envelope: Envelope,
  wrappedKey: string,
  secret: string,
): Promise<OpenKey> {
  const bytes = await decrypt(passkeyWrapper(secret), envelope, hexToBytes(wrappedKey));
  if (!bytes) throw new VaultError("wrong-passkey", "This passkey does not open the vault.");
  return keyFor(envelope, bytes);
}

/** The PRF's output is as strong as a key already, so it needs no stretching. */
function passkeyWrapper(secret: string): Uint8Array {
  return hkdf(sha256, hexToBytes(secret), undefined, utf8("clipaha passkey 1"), KEY_BYTES);
}

export function keyFor({ format, version, kdf, wrappedKey }: Envelope, bytes: Uint8Array): OpenKey {
  return { bytes, header: { format, version, kdf }, wrappedKey };
}

export async function seal(key: OpenKey, plaintext: Uint8Array): Promise<Envelope> {
  const data = await encrypt(key.bytes, key.header, plaintext);
  const envelope = { ...key.header, wrappedKey: key.wrappedKey, data };
  return { ...envelope, checksum: await checksumOf(envelope) };
}

/** Returns the envelope's text. Throws `damaged`. */
export async function unseal(key: OpenKey, envelope: Envelope): Promise<string> {
  const plaintext = await decrypt(key.bytes, envelope, envelope.data);
  if (!plaintext) throw new VaultError("damaged", "The data was altered: it fails authentication.");
  return new TextDecoder().decode(plaintext);
}

/** Throws `aborted` if `signal` has fired. Call it just before a write, so no cancel is missed. */
export function checkNotCancelled(signal?: AbortSignal): void {
  if (signal?.aborted) throw new VaultError("aborted", "Cancelled. Nothing was changed.");
}

/** Wraps `argon2` so that it rejects with `aborted` when `signal` fires. */
export function cancellable(argon2: DeriveKey, signal?: AbortSignal): DeriveKey {
  return (params) => argon2(params, signal).finally(() => checkNotCancelled(signal));
}

async function stretch(
  passphrase: string,
  { kdf }: Header,
  argon2: DeriveKey,
): Promise<Uint8Array> {
  const { passes, memoryKiB, lanes } = kdf;
  const password = passphraseBytes(passphrase);
  try {
    return await argon2({ password, salt: hexToBytes(kdf.salt), passes, memoryKiB, lanes });
  } catch (cause) {
    if (cause instanceof VaultError) throw cause;
    const message = `Argon2 failed. It needs ${memoryKiB / 1024} MiB of free memory.`;
    throw new VaultError("derivation-failed", message, { cause });
  }
}

function aesKey(bytes: Uint8Array): Promise<CryptoKey> {
  return crypto.subtle.importKey("raw", bytes.slice(), "AES-GCM", false, ["encrypt", "decrypt"]);
}

function gcm(nonce: Uint8Array, header: Header): AesGcmParams {
  return { name: "AES-GCM", iv: nonce.slice(), additionalData: headerBytes(header).slice() };
}

/** Returns nonce, ciphertext and tag. Random nonces are safe for 2^32 saves under one key. */
async function encrypt(key: Uint8Array, header: Header, plaintext: Uint8Array) {
  const nonce = randomBytes(NONCE_BYTES);
  const sealed = await crypto.subtle.encrypt(
    gcm(nonce, header),
    await aesKey(key),
    plaintext.slice(),
  );
  return concatBytes(nonce, new Uint8Array(sealed));
}

/** Returns undefined unless the key, the header and every byte are right. */
async function decrypt(key: Uint8Array, header: Header, sealed: Uint8Array) {
  const params = gcm(sealed.subarray(0, NONCE_BYTES), header);
  return crypto.subtle.decrypt(params, await aesKey(key), sealed.slice(NONCE_BYTES)).then(
    (plaintext) => new Uint8Array(plaintext),
    () => undefined,
  );
}

/** The bytes to stretch: NFC, so that every keyboard types the same. Throws `long-passphrase`. */
function passphraseBytes(typed: string): Uint8Array {
  // Normalising a run of combining marks takes quadratic time, so a long text is refused unread.
  const bytes = typed.length <= 4 * LIMITS.passphraseBytes && utf8(typed.normalize("NFC"));
  if (bytes && bytes.length <= LIMITS.passphraseBytes) return bytes;
  throw new VaultError(
    "long-passphrase",
    `A passphrase has at most ${LIMITS.passphraseBytes} bytes.`,
  );
}

/** Throws `short-passphrase` or `long-passphrase`. */
export function checkNewPassphrase(typed: string): void {
  passphraseBytes(typed);
  const least = LIMITS.passphraseMinLength;
  if (Array.from(typed.normalize("NFC")).length < least) {
    throw new VaultError("short-passphrase", `A passphrase has at least ${least} characters.`);
  }
}
