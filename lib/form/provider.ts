import type { RunOptions } from "../argon2/index.ts";
import type { HashResult } from "../hash.ts";
import type { Proof } from "../proof/proof.ts";
import type { CanonicalInput, Level } from "../scheme/index.ts";

/** All that a hash depends on but the password. The username is canonical. */
export type Login = Omit<CanonicalInput, "password">;

/** All that differs between the page's script and the extension's content script. */
export interface Provider {
  /** Whether this copy of the code handles the form. Asked at every event, as another may come. */
  claim(form: HTMLFormElement): boolean;
  hash(form: HTMLFormElement, input: CanonicalInput, options: RunOptions): Promise<HashResult>;
  /** Gets ready to hash at `level`, until `signal` aborts. */
  warm(form: HTMLFormElement, level: Level, signal: AbortSignal): void;
  /** The hash that the user autofilled, if any. Rejects if it may not be sent to `action`. */
  filled(form: HTMLFormElement, login: Login, action: string): Promise<string | undefined>;
  /** The form is going, and `hash` is the one to sign in with from now on if the site accepts it. */
  submitted(form: HTMLFormElement, login: Login, hash: string): void;
  loadSpake2plus(): Promise<Proof>;
}

export function fromExtension(hash: string): HashResult {
  return { hash, engine: "extension", threads: 0 };
}
