import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import { ClipahaError } from "../scheme/index.ts";
import type { Proof, ProofInput } from "./proof.ts";
import { record, start } from "./spake2plus-prover.ts";

interface Answer {
  status: number;
  share?: string;
  confirmation?: string;
  error?: string;
}

/**
 * Signs in with SPAKE2+ (RFC 9383), so that the hash never leaves the browser. Two posts go to the
 * endpoint, each with the form's other fields (a CSRF token, a TOTP code), and all values are hex:
 *
 *     username, share  ->  {"share"}
 *     username, proof  ->  {"confirmation"}, or 401
 *
 * The form then submits `NAME_proof` for a current password, and `NAME_record` for a new one.
 * Rejects with `failed` when the endpoint refuses or cannot show that it holds the user's record.
 */
export const spake2plus: Proof = async (input) => {
  const { current, next } = input;
  const fields: Record<string, string> = {};
  if (current) fields[`${current.name}_proof`] = await prove(input, current.hash);
  if (next) fields[`${next.name}_record`] = bytesToHex(record(hexToBytes(next.hash)));
  return fields;
};

async function prove(input: ProofInput, hash: string): Promise<string> {
  const exchange = start({ id: input.id, username: input.username, hash: hexToBytes(hash) });
  const first = await post(input, "share", bytesToHex(exchange.share));
  const keys = readValue(first, first.share, (share) => exchange.finish(share));
  const proof = bytesToHex(keys.confirmation);

  const second = await post(input, "proof", proof);
  // The spent proof lets the site show and report a wrong password as it always does. A new
  // password's record, though, goes only to a server that has proved itself.
  if (second.status === 401 && !input.next) return proof;
  if (!readValue(second, second.confirmation, (value) => keys.verifyServer(value))) {
    throw impostor();
  }
  return proof;
}

async function post(input: ProofInput, name: string, value: string): Promise<Answer> {
  const { endpoint, fetch, fields, signal, username } = input;
  const body = new URLSearchParams();
  fields.forEach((field, key) => {
    if (typeof field === "string" && key !== "share" && key !== "proof") body.append(key, field);
  });
  body.set("username", username);
  body.set(name, value);
  try {
    const response = await fetch(endpoint.href, {
      method: "POST",
      // As text, because Firefox does not let a page's fetch read a content script's objects.
      body: body.toString(),
      headers: { "Content-Type": "application/x-www-form-urlencoded" },
      redirect: "error",
      signal,
    });
    const strings = Object.entries(JSON.parse(await response.text()) as object).filter(
      ([, text]) => typeof text === "string",
    );
    return { ...Object.fromEntries(strings), status: response.status };
  } catch (cause) {
    signal.throwIfAborted();
    throw new ClipahaError("failed", "The site did not answer. Try again.", { cause });
  }
}

function readValue<T>(answer: Answer, hex: string | undefined, use: (bytes: Uint8Array) => T): T {
  if (answer.status !== 200) {
    throw new ClipahaError("failed", answer.error ?? `The site answered ${answer.status}.`);
  }
  try {
    return use(hexToBytes(hex ?? ""));
  } catch (cause) {
    throw impostor(cause);
  }
}

function impostor(cause?: unknown): ClipahaError {
  const message = "The site could not prove that it knows this account. Check its address.";
  return new ClipahaError("failed", message, { cause });
}
