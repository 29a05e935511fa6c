import type { RunOptions } from "../argon2/index.ts";
import type { HashResult } from "../hash.ts";
import type { Proof } from "../proof/proof.ts";
import type { CanonicalInput, Level } from "../scheme/index.ts";
import type { Fields } from "./form-data.ts";
import type { StrengthModule } from "./policy.ts";

/** All that a hash depends on but the password. The username is canonical. */
export type HashIdentity = Omit<CanonicalInput, "password">;

/** A form that is being sent. If the site accepts it, `hash` signs in from now on. */
export interface Submission extends HashIdentity {
  hash: string;
  /** The username as it is posted, if the form posts it as typed. */
  spelling?: string;
  /** The same password's hashes under the account's other names, which are canonical. */
  aliases?: { username: string; hash: string }[];
}

export interface FormHashOptions extends Pick<RunOptions, "signal" | "onProgress"> {
  /** The form has not been submitted, so the hash must leave no trace in the extension. */
  early?: boolean;
}

/** All that differs between the page's script and the extension's content script. */
export interface Provider {
  /**
   * Whether this copy of the code handles the form. Asked at each event: another may load later.
   */
  claim(form: HTMLFormElement): boolean;
  /** The fields that the content script had ready when the page's script claimed the form. */
  prepared?(form: HTMLFormElement): Promise<Fields | undefined>;
  hash(form: HTMLFormElement, input: CanonicalInput, options: FormHashOptions): Promise<HashResult>;
  /** Gets ready to hash at `level`, until `signal` aborts. */
  warm(form: HTMLFormElement, level: Level, signal: AbortSignal): void;
  /**
   * The hash that the user autofilled for the current password, or for the new one, if any.
   * Rejects if it may not be sent to `action`.
   */
  filled(
    form: HTMLFormElement,
    identity: HashIdentity,
    action: string,
    isNew?: boolean,
  ): Promise<string | undefined>;
  submitted(form: HTMLFormElement, submission: Submission): void;
  loadSpake2plus: () => Promise<Proof>;
  loadStrength: () => Promise<StrengthModule>;
}

export function fromExtension(hash: string): HashResult {
  return { hash, engine: "extension", threads: 0 };
}
