import * as v from "valibot";

/** Every way a vault operation can fail. The interface has one message for each. */
export const VAULT_ERROR_CODES = [
  /** The vault has a passphrase and is not open. */
  "locked",
  "wrong-passphrase",
  /** The vault has no passkey, or another one. */
  "wrong-passkey",
  /** A new passphrase under `LIMITS.passphraseMinLength` characters. */
  "short-passphrase",
  /** A passphrase over `LIMITS.passphraseBytes`. */
  "long-passphrase",
  /** `setPassphrase` on a vault that has one. */
  "has-passphrase",
  /** `unlock` or `changePassphrase` on a vault that has none. */
  "no-passphrase",
  /** The browser's storage refused a read. The next call tries again. */
  "read-failed",
  /** The browser's storage refused a write. */
  "write-failed",
  /** The stored vault or the export file is cut short or altered. */
  "damaged",
  /** The stored vault or the export file was written by a later release. */
  "newer-version",
  /** The file is something other than a Clipaha export in UTF-8. */
  "not-an-export",
  /** The file is over `LIMITS.fileBytes`. */
  "file-too-large",
  /** The change would take the vault over `LIMITS.contentsBytes`. */
  "full",
  /** Argon2 could not run, most often for lack of memory. */
  "derivation-failed",
  /** A record or a setting outside its schema: the caller's fault. */
  "invalid-input",
  /** The call was cancelled, and has changed nothing. */
  "aborted",
] as const;

export type VaultErrorCode = (typeof VAULT_ERROR_CODES)[number];

/** The only error that the vault throws. Its message never quotes what the vault holds. */
export class VaultError extends Error {
  override readonly name = "VaultError";
  readonly code: VaultErrorCode;

  constructor(code: VaultErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

// Neither function below passes on the parser's own error, which would quote its secret input.

/** Returns a copy of `input` with only the schema's fields. Throws `code`, naming the bad field. */
export function parse<T>(
  schema: v.GenericSchema<unknown, T>,
  input: unknown,
  code: "damaged" | "invalid-input",
): T {
  const result = v.safeParse(schema, input, { abortEarly: true });
  if (result.success) return result.output;
  throw new VaultError(code, `Missing or invalid: ${v.getDotPath(result.issues[0]) ?? "record"}.`);
}

/** Returns undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function newerVersion(): VaultError {
  return new VaultError("newer-version", "A later release of Clipaha wrote this. Update Clipaha.");
}
