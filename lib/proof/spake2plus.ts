import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import { ClipahaError } from "../scheme/index.ts";
import type { Proof, ProofInput } from "./proof.ts";
import { record, start } from "./spake2plus-prover.ts";

interface EndpointAnswer {
  status: number;
  share?: string;
  confirmation?: string;
  error?: string;
}

const EXPIRED = ["form-expired", "This form has expired. Reload the page and try again."] as const;

/** What a status means when it comes without a reason, as it does from a proxy or a CSRF filter. */
const REFUSALS: Partial<Record<number, readonly [key: string, message: string]>> = {
  400: EXPIRED,
  401: ["password-wrong", "The username or password is wrong."],
  403: EXPIRED,
  429: ["throttled", "There were too many attempts. Wait a few minutes and try again."],
};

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
  // After a 401 a login still submits its spent proof, so that the site shows and reports the wrong
  // password as usual. A change does not: its new record goes only to a proven server.
  if (second.status === 401 && !input.next) return proof;
  if (!readValue(second, second.confirmation, (value) => keys.verifyServer(value))) {
    throw impostor();
  }
  return proof;
}

async function post(input: ProofInput, name: string, value: string): Promise<EndpointAnswer> {
  const { endpoint, fetch, fields, signal, username } = input;
  const body = new URLSearchParams();
  fields.forEach((field, key) => {
    if (typeof field === "string" && key !== "share" && key !== "proof") body.append(key, field);
  });
  body.set("username", username);
  body.set(name, value);
  let status = 0;
  try {
    const response = await fetch(endpoint.href, {
      method: "POST",
      // As text, because Firefox does not let a page's fetch read a content script's objects.
      body: body.toString(),
      headers: { "Content-Type": "application/x-www-form-urlencoded" },
      redirect: "error",
      signal,
    });
    status = response.status;
    const strings = Object.entries(JSON.parse(await response.text()) as object).filter(
      ([, text]) => typeof text === "string",
    );
    return { ...Object.fromEntries(strings), status };
  } catch (cause) {
    signal.throwIfAborted();
    if (status in REFUSALS) return { status };
    const message = "The site did not answer. Try again.";
    throw new ClipahaError("failed", message, { key: "site-silent", cause });
  }
}

function refusal({ status, error }: EndpointAnswer): ClipahaError {
  // The site's own reason is already in its language, so it gets a key that nothing translates.
  const [key, message] = error
    ? ["site-reason", error]
    : (REFUSALS[status] ?? ["site-refused", `The site answered ${status}. Try again later.`]);
  return new ClipahaError("failed", message, { key });
}

function readValue<T>(
  answer: EndpointAnswer,
  hex: string | undefined,
  use: (bytes: Uint8Array) => T,
): T {
  if (answer.status !== 200) throw refusal(answer);
  try {
    return use(hexToBytes(hex ?? ""));
  } catch (cause) {
    throw impostor(cause);
  }
}

function impostor(cause?: unknown): ClipahaError {
  const message = "The site could not prove that it knows this account. Check its address.";
  return new ClipahaError("failed", message, { key: "site-unproven", cause });
}
