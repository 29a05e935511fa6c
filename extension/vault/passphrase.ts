import { utf8 } from "../../lib/scheme/index.ts";
import { VaultError } from "./errors.ts";
import { LIMITS } from "./limits.ts";

/** The bytes to stretch: NFC, so that every keyboard types the same. Throws `long-passphrase`. */
export function passphraseBytes(typed: string): Uint8Array {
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
