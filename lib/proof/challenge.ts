import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import { ClipahaError, delimited } from "../scheme/index.ts";
import type { Proof, ProofInput } from "./proof.ts";

/**
 * SCRAM's proof (RFC 5802, section 3) over the verifier, for devices on plain HTTP: a listener
 * gets nothing to replay. The primitives are noble's because such pages have no `crypto.subtle`.
 *
 *     new     = new verifier XOR HMAC(current hash, nonce)
 *     current = hash XOR HMAC(verifier, nonce || LE32(len(username)) || username || new)
 *
 * Rejects with `failed` when the endpoint gives no nonce.
 */
export const challenge: Proof = async (input) => {
  const { username, current, next } = input;
  const fields: Record<string, string> = {};
  let sealed: Uint8Array = next ? sha256(hexToBytes(next.hash)) : new Uint8Array();
  if (current) {
    const hash = hexToBytes(current.hash);
    const nonce = hexToBytes((fields.nonce = await fetchNonce(input)));
    sealed = mask(sealed, hash, nonce);
    const message = Uint8Array.of(...nonce, ...delimited(username), ...sealed);
    fields[current.name] = bytesToHex(mask(hash, sha256(hash), message));
  }
  // A registration has no current hash to seal with, so its verifier travels as it is.
  if (next) fields[next.name] = bytesToHex(sealed);
  return fields;
};

function mask(secret: Uint8Array, key: Uint8Array, message: Uint8Array): Uint8Array {
  const pad = hmac(sha256, key, message);
  return secret.map((byte, index) => byte ^ (pad[index] as number));
}

async function fetchNonce({ endpoint, fetch, signal }: ProofInput): Promise<string> {
  let response: Response, nonce: string;
  try {
    response = await fetch(endpoint, { cache: "no-store", redirect: "error", signal });
    nonce = (await response.text()).trim();
  } catch (cause) {
    signal.throwIfAborted();
    const message = "The device did not answer. Check that it is on and try again.";
    throw new ClipahaError("failed", message, { key: "device-silent", cause });
  }
  if (response.ok && /^[\da-f]{32}$/i.test(nonce)) return nonce;
  const [key, message] = [429, 503].includes(response.status)
    ? ["device-busy", "The device is busy. Wait a moment and try again."]
    : ["device-refused", "The device refused. Reload the page and try again."];
  throw new ClipahaError("failed", message, { key });
}
