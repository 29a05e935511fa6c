// The hashes that a form needs, typed or filled by the extension, and the fields that they become.
import type { HashResult } from "../hash.ts";
import { challenge } from "../proof/challenge.ts";
import type { NamedHash } from "../proof/proof.ts";
import {
  type CanonicalInput,
  canonicalId,
  canonicalPassword,
  canonicalUsername,
  ClipahaError,
  invalidInput,
} from "../scheme/index.ts";
import { type Fields, setFields } from "./form-data.ts";
import type { Markup, PasswordField } from "./markup.ts";
import { fromExtension, type HashIdentity, type Provider } from "./provider.ts";

interface Hashes {
  identity: HashIdentity;
  current?: NamedHash;
  next?: NamedHash;
  /** Every hash by its field's name, those at previous levels too. */
  fields: Fields;
}

/** What a form asks to have hashed, each under its field's name. */
export interface HashPlan {
  identity: HashIdentity;
  typed: [name: string, input: CanonicalInput][];
  /** The password inputs that are empty. */
  empty: [name: string, identity: HashIdentity][];
}

/** The hashes of what is typed, and the engine that computed the last. */
export interface TypedHashes extends Omit<HashResult, "hash"> {
  fields: Fields;
}

/** Checks all of the form's text, before any hash starts. Throws `invalid-input`. */
export function planHashes(markup: Markup): HashPlan {
  const { level, text, username, current, next } = markup;
  const id = canonicalId(markup.id);
  if (!username) throw invalidInput("username", 'needs an input with autocomplete="username"');
  const identity = { id, username: canonicalUsername(username.input.value, text), level, text };
  if (markup.repeats.some(({ input }) => input.value !== next?.input.value)) {
    const options = { field: "password", key: "passwords-differ" };
    throw new ClipahaError("invalid-input", "The new passwords differ.", options);
  }

  const plan: HashPlan = { identity, typed: [], empty: [] };
  function add(field: PasswordField | undefined, at = level) {
    if (!field) return;
    const name = at === level ? field.name : `${field.name}_${at}`;
    const password = field.input.value && canonicalPassword(field.input.value, text);
    if (password) plan.typed.push([name, { ...identity, level: at, password }]);
    else plan.empty.push([name, { ...identity, level: at }]);
  }
  for (const at of [level, ...markup.previousLevels]) add(current, at);
  add(next);
  return plan;
}

/**
 * Resolves to the hashes that the extension has filled for the empty inputs. Rejects if there is
 * none for a password that the form needs, or if they may not go to `action`.
 */
export async function filledHashes(
  form: HTMLFormElement,
  { current, next }: Markup,
  { empty }: HashPlan,
  action: string,
  provider: Provider,
): Promise<Fields> {
  const fields: Fields = {};
  for (const [name, identity] of empty) {
    const hash = await provider.filled(form, identity, action, name === next?.name);
    if (hash) fields[name] = hash;
    // Only the form's main password is required. A saved account has no hashes at previous levels,
    // and needs none. A new password beside a current one is optional, as in "leave it empty to
    // keep the current one".
    else if (name === (current ?? next)?.name) throw invalidInput("password", "is empty");
  }
  return fields;
}

export function namedHash(fields: Fields, field?: PasswordField): NamedHash | undefined {
  const hash = field && fields[field.name];
  return hash ? { name: field.name, hash } : undefined;
}

/**
 * Resolves to what the form submits in place of what was typed: the canonical username, and either
 * a proof or the hashes with any plaintext asked for. Rejects as the proof does.
 */
export async function submittedFields(
  form: HTMLFormElement,
  markup: Markup,
  { identity, current, next, fields: hashes }: Hashes,
  provider: Provider,
  signal: AbortSignal,
): Promise<Fields> {
  const fields: Fields = {};
  if (markup.username?.name) fields[markup.username.name] = identity.username;
  if (!markup.proof) {
    for (const field of [markup.current, markup.next]) {
      if (field?.plaintext && field.input.value) fields[field.plaintext] = field.input.value;
    }
    return { ...fields, ...hashes };
  }
  const { name, endpoint } = markup.proof;
  const prove = name === "challenge" ? challenge : await provider.loadSpake2plus();
  const others = new FormData(form);
  setFields(others, fields);
  const proof = await prove({
    id: identity.id,
    username: identity.username,
    endpoint,
    current,
    next,
    fields: others,
    signal,
    fetch: (...request) => fetch(...request),
  });
  return { ...fields, ...proof };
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
    const key = JSON.stringify(plan.typed);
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

  async #compute({ typed }: HashPlan, signal: AbortSignal, early: boolean): Promise<TypedHashes> {
    const fields: Fields = {};
    let result = fromExtension("");
    for (const [index, [name, input]] of typed.entries()) {
      const onProgress = (fraction: number) => {
        this.#fraction = (index + fraction) / typed.length;
        this.#onProgress?.(this.#fraction);
      };
      result = await this.#provider.hash(this.#form, input, { signal, onProgress, early });
      fields[name] = result.hash;
    }
    return { ...result, fields };
  }
}
