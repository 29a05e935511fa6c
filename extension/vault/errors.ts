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
  /** The file is something other than a Clipaha export. */
  "not-an-export",
  /** The file was saved again as UTF-16 and then read as UTF-8. */
  "wrong-encoding",
  /** The file is over `LIMITS.fileBytes`. */
  "file-too-large",
  /** The change would take the vault over `LIMITS.contentsBytes`. */
  "full",
  /** Argon2 could not run, most often for lack of memory. */
  "derivation-failed",
  /** A record or a setting outside its schema: the caller's fault. */
  "invalid-input",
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
