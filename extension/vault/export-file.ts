import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import * as v from "valibot";
import { utf8 } from "../../lib/scheme/index.ts";
import type { Saved } from "./accounts.ts";
import { createKey, seal, unseal, unwrapKey } from "./cipher.ts";
import { type Envelope, parseEnvelope } from "./envelope.ts";
import { LIMITS } from "./limits.ts";
import { parse, parseJson, VaultError } from "./errors.ts";
import { AccountSchema } from "./records.ts";
import type { DeriveKey } from "./types.ts";

const FORMAT = "clipaha-export";

const FileSchema = v.looseObject({ format: v.literal(FORMAT), data: v.optional(v.unknown()) });

/** Accounts and nothing else, so that no file can bring in a pairing or a setting. */
const PayloadSchema = v.object({
  accounts: v.array(AccountSchema),
  pending: v.optional(v.array(AccountSchema), () => []),
});

/** Returns the file's text, encrypted under a key of its own. */
export async function writeExport(
  { accounts, pending }: Saved,
  passphrase: string,
  argon2: DeriveKey,
): Promise<string> {
  const key = await createKey(FORMAT, passphrase, argon2);
  const { data, ...rest } = await seal(key, utf8(JSON.stringify({ accounts, pending })));
  return `${JSON.stringify({ ...rest, data: bytesToHex(data) }, null, 2)}\n`;
}

/** Returns the file's accounts, or throws a `VaultError` that names what is wrong with it. */
export async function readExport(
  file: string,
  passphrase: string,
  argon2: DeriveKey,
): Promise<Saved> {
  const envelope = await envelopeOf(file);
  const text = await unseal(await unwrapKey(envelope, passphrase, argon2), envelope);
  return parse(PayloadSchema, parseJson(text), "damaged");
}

function envelopeOf(file: string): Promise<Envelope> {
  if (file.length > LIMITS.fileBytes) {
    throw new VaultError("file-too-large", `An export has at most ${LIMITS.fileBytes} bytes.`);
  }
  // trim() also takes off a byte order mark.
  const json = parseJson(file.trim());
  if (!v.is(FileSchema, json)) throw whyUnreadable(file);
  return parseEnvelope({ ...json, data: bytesOf(json.data) }, FORMAT);
}

function whyUnreadable(file: string): VaultError {
  if (file.includes(FORMAT)) {
    return new VaultError("damaged", "The export was cut short or altered: it is not valid JSON.");
  }
  return new VaultError("not-an-export", "The file is not a Clipaha export, or is not in UTF-8.");
}

/** Returns undefined for anything but hex, which the envelope's schema then refuses by name. */
function bytesOf(hex: unknown): Uint8Array | undefined {
  try {
    return hexToBytes(hex as string);
  } catch {
    return undefined;
  }
}
