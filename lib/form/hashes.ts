// The hashes that a form needs, and the hashing of what is typed.
import type { HashResult } from "../hash.ts";
import {
  type CanonicalInput,
  canonicalId,
  canonicalPassword,
  canonicalUsername,
  ClipahaError,
  invalidInput,
  MAX_NAMES,
  type Purpose,
} from "../scheme/index.ts";
import { typedText } from "./addresses.ts";
import { hasMark, markOf } from "./marks.ts";
import type { Markup, PasswordField } from "./markup.ts";
import type { HashIdentity, Provider } from "./provider.ts";

export interface Hashed extends HashIdentity {
  hash: string;
}

/**
 * What a form asks to have hashed, for its current and its new password. The username's hash at the
 * form's level comes first. `password` is "" where the input is empty.
 */
export interface HashPlan extends Record<Purpose, CanonicalInput[]> {
  identity: HashIdentity;
  /** The user's mark, if the form moves users. */
  mark?: string;
  /** The browser has that mark, so the current password needs no plaintext or previous level. */
  hasMoved: boolean;
}

/** The hashes of what is typed, and the engine that computed the last. */
export type TypedHashes = Omit<HashResult, "hash"> & Record<Purpose, Hashed[]>;

/** The canonical names that the form's aliases add to the canonical `username`. */
export function aliasesOf({ aliases, text }: Markup, username: string): string[] {
  const names = new Set([username]);
  for (const { input } of aliases) {
    try {
      names.add(canonicalUsername(typedText(input), text));
    } catch {
      // It is empty, or no name that anybody could sign in with. Servers pass over those too.
    }
  }
  return [...names].slice(1, MAX_NAMES);
}

/** Checks all of the form's text, before any hash starts. Throws `invalid-input`. */
export function planHashes(markup: Markup, isNewFilled = false): HashPlan {
  const { level, text, previousLevels, current, next } = markup;
  const id = canonicalId(markup.id);
  if (!markup.username) {
    throw invalidInput("username", 'needs an input with autocomplete="username"');
  }
  const username = canonicalUsername(typedText(markup.username.input), text);
  const identity = { id, username, level, text };
  if (markup.repeats.some(({ input }) => input.value !== next?.input.value)) {
    const options = { field: "password", key: "passwords-differ" };
    throw new ClipahaError("invalid-input", "The new passwords differ.", options);
  }

  const movesUsers = markup.format && current && (!!current.plaintext || previousLevels.length > 0);
  const mark = movesUsers ? markOf(identity) : undefined;
  const hasMoved = !!mark && hasMark(mark);
  const lower = hasMoved ? [] : previousLevels.map((level) => ({ ...identity, level }));
  const aliases = aliasesOf(markup, username).map((username) => ({ ...identity, username }));
  const hasNew = isNewFilled || !!next?.input.value;

  function inputs(field: PasswordField | undefined, further: HashIdentity[]): CanonicalInput[] {
    if (!field) return [];
    const password = field.input.value && canonicalPassword(field.input.value, text);
    return [identity, ...further].map((each) => ({ ...each, password }));
  }
  return {
    identity,
    mark,
    hasMoved,
    // The aliases go with the password that the account will have.
    current: inputs(current, hasNew ? lower : [...lower, ...aliases]),
    new: inputs(next, aliases),
  };
}

/** The part of a plan that is typed. */
export function typedInputs(plan: HashPlan): [Purpose, CanonicalInput][] {
  return (["current", "new"] as const).flatMap((purpose) =>
    plan[purpose].flatMap((input): [Purpose, CanonicalInput][] =>
      input.password ? [[purpose, input]] : [],
    ),
  );
}

/** Hashes what is typed in one form, and does so once for as long as the text stays the same. */
export class TypedHasher {
  readonly #form: HTMLFormElement;
  readonly #provider: Provider;
  #run?: { key: string; controller: AbortController; result: Promise<TypedHashes> };
  #fraction = 0;
  #onProgress?: (fraction: number) => void;

  constructor(form: HTMLFormElement, provider: Provider) {
    this.#form = form;
    this.#provider = provider;
  }

  /**
   * Joins the run that is hashing the same text, or starts a new one. A call without `onProgress`
   * asks for an early hash, before the form is submitted.
   */
  async hash(plan: HashPlan, onProgress?: (fraction: number) => void): Promise<TypedHashes> {
    const key = JSON.stringify(typedInputs(plan));
    if (this.#run?.key !== key) this.drop();
    const isTakenOver = !!this.#run;
    this.#onProgress = onProgress;
    if (this.#fraction) onProgress?.(this.#fraction);
    const controller = new AbortController();
    const run = (this.#run ??= {
      key,
      controller,
      result: this.#compute(plan, controller.signal, !onProgress),
    });
    try {
      return await run.result;
    } catch (error) {
      // An early run can fail where a submitted one would not, as in a page without workers. So a
      // submission that joined a run tries again by itself.
      const tryAgain = isTakenOver && onProgress && !run.controller.signal.aborted;
      if (this.#run === run) this.#run = undefined;
      if (tryAgain) return this.hash(plan, onProgress);
      throw error;
    }
  }

  /** Stops the run, and forgets its text and its hashes. */
  drop(): void {
    this.#run?.controller.abort();
    this.#run = undefined;
    this.#fraction = 0;
  }

  async #compute(plan: HashPlan, signal: AbortSignal, early: boolean): Promise<TypedHashes> {
    const typed = typedInputs(plan);
    const hashes: TypedHashes = { engine: "extension", threads: 0, current: [], new: [] };
    for (const [index, [purpose, input]] of typed.entries()) {
      const onProgress = (fraction: number) => {
        this.#fraction = (index + fraction) / typed.length;
        this.#onProgress?.(this.#fraction);
      };
      const options = { signal, onProgress, early };
      const { hash, engine, threads } = await this.#provider.hash(this.#form, input, options);
      const { id, username, level, text } = input;
      hashes[purpose].push({ id, username, level, text, hash });
      Object.assign(hashes, { engine, threads });
    }
    return hashes;
  }
}
