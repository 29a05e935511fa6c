// A second implementation of the format in docs/vault.md, to check the first and to forge inputs.
import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";
import { argon2id } from "hash-wasm";
import type { DeriveKey, NewAccount } from "../../extension/vault/index.ts";
import { memoryVault, PASSPHRASE } from "./vault.ts";

/** An envelope with its data in hex, as an export has it. */
export interface Document {
  format: string;
  version: number;
  kdf: { name: string; passes: number; memoryKiB: number; lanes: number; salt: string };
  wrappedKey: string;
  checksum: string;
  data: string;
}

const bytes = (hex: string) => new Uint8Array(Buffer.from(hex, "hex"));
const derived = new Map<string, Promise<Uint8Array>>();

/** Real Argon2id, computed once for each input. */
export const realKdf: DeriveKey = (params) => {
  const { password, salt, passes: iterations, memoryKiB: memorySize, lanes: parallelism } = params;
  const input = JSON.stringify([password, salt, iterations, memorySize, parallelism]);
  const options = { password, salt, iterations, memorySize, parallelism, hashLength: 32 };
  const tag = derived.get(input) ?? argon2id({ ...options, outputType: "binary" });
  derived.set(input, tag);
  return tag;
};

function header({ format, version, kdf }: Pick<Document, "format" | "version" | "kdf">): Buffer {
  const { name, passes, memoryKiB, lanes, salt } = kdf;
  return Buffer.from(`${format} ${version} ${name} ${passes} ${memoryKiB} ${lanes} ${salt}`);
}

function encrypt(key: Uint8Array, document: Document, plaintext: Uint8Array): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv("aes-256-gcm", key, nonce).setAAD(header(document));
  const parts = [nonce, cipher.update(plaintext), cipher.final(), cipher.getAuthTag()];
  return Buffer.concat(parts).toString("hex");
}

function decrypt(key: Uint8Array, document: Document, hex: string): Buffer {
  const sealed = bytes(hex);
  const cipher = createDecipheriv("aes-256-gcm", key, sealed.subarray(0, 12));
  cipher.setAAD(header(document)).setAuthTag(sealed.subarray(-16));
  return Buffer.concat([cipher.update(sealed.subarray(12, -16)), cipher.final()]);
}

/** Puts the checksum right, as someone who alters an envelope on purpose would. */
export function withChecksum(document: Document): Document {
  const hash = createHash("sha256").update(header(document)).update(document.wrappedKey);
  return { ...document, checksum: hash.update(bytes(document.data)).digest("hex") };
}

export async function dataKeyOf(document: Document, passphrase: string, kdf: DeriveKey) {
  const { passes, memoryKiB, lanes, salt } = document.kdf;
  const password = new TextEncoder().encode(passphrase.normalize("NFC"));
  const wrappingKey = await kdf({ password, salt: bytes(salt), passes, memoryKiB, lanes });
  return decrypt(wrappingKey, document, document.wrappedKey);
}

export function payloadOf(document: Document, key: Uint8Array): unknown {
  return JSON.parse(decrypt(key, document, document.data).toString());
}

export function withPayload(document: Document, key: Uint8Array, payload: unknown): Document {
  const data = encrypt(key, document, Buffer.from(JSON.stringify(payload)));
  return withChecksum({ ...document, data });
}

type Stored = Omit<Document, "data"> & { data: Uint8Array };

export const toStored = (document: Document): Stored => ({
  ...document,
  data: bytes(document.data),
});

export const toDocument = (stored: Stored): Document => ({
  ...stored,
  data: Buffer.from(stored.data).toString("hex"),
});

let blank: Promise<string> | undefined;

/** An export under `PASSPHRASE` that holds `accounts`, to fill a real browser's vault at a stroke. */
export async function exportOf(accounts: NewAccount[]): Promise<string> {
  blank ??= memoryVault({ argon2: realKdf }).vault.exportFile(PASSPHRASE);
  const document = JSON.parse(await blank) as Document;
  const times = { savedAt: Date.now(), usedAt: Date.now() };
  const payload = { accounts: accounts.map((account) => ({ ...account, ...times })) };
  const key = await dataKeyOf(document, PASSPHRASE, realKdf);
  return JSON.stringify(withPayload(document, key, payload));
}
