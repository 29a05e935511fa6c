// The credential of a password that comes as a string, and not from a form.
import { judgePassword, type StrengthModule } from "./form/policy.ts";
import { explainError } from "./form/status.ts";
import type { Hasher } from "./hash.ts";
import {
  canonicalInput,
  canonicalUsername,
  ClipahaError,
  type HashInput,
  type Level,
  MAX_NAMES,
  type Purpose,
  writeCredential,
} from "./scheme/index.ts";

export interface CredentialOptions extends HashInput {
  /** `current` unless given. A `new` password must not be easy to guess. */
  purpose?: Purpose;
  /** The account's further login names. Empty ones, repeats and those past the limit are skipped. */
  aliases?: readonly string[];
  /** Lower levels that the user may still be at. */
  previousLevels?: readonly Level[];
  /** Carries the password itself too, except from a page that is not a secure context. */
  plaintext?: boolean;
  /** Cancels the hashing. */
  signal?: AbortSignal;
}

export function credentialMaker(hasher: Hasher, loadStrength: () => Promise<StrengthModule>) {
  async function make(options: CredentialOptions): Promise<string> {
    const { purpose = "current", signal } = options;
    const input = canonicalInput(options);
    const { id, text, username, password } = input;
    const others = (options.aliases ?? []).filter((name) => name.trim());
    const names = [...new Set([username, ...others.map((name) => canonicalUsername(name, text))])];
    if (purpose === "new") {
      await judgePassword(password, { minLength: 0, avoid: [] }, [...names, id], loadStrength);
    }
    const hashOf = async (change: Partial<HashInput>) =>
      (await hasher.hash({ ...input, ...change, signal })).hash;

    const hash = await hashOf({});
    const previous: Partial<Record<Level, string>> = {};
    for (const level of options.previousLevels ?? []) previous[level] = await hashOf({ level });
    const aliases = [];
    for (const alias of names.slice(1, MAX_NAMES)) {
      aliases.push({ username: alias, hash: await hashOf({ username: alias }) });
    }
    const isSecure = typeof isSecureContext === "undefined" || isSecureContext;
    const plaintext = options.plaintext && isSecure ? options.password : undefined;
    return writeCredential({ ...input, purpose, hash, previous, aliases, plaintext });
  }

  return (options: CredentialOptions): Promise<string> =>
    make(options).catch((cause: unknown) => {
      const { code, message, ...details } = explainError(cause);
      throw new ClipahaError(code, message, { ...details, cause });
    });
}
