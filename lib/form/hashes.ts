// The hashes that a form needs.
import {
  type CanonicalInput,
  canonicalId,
  canonicalPassword,
  canonicalUsername,
  invalidInput,
  MAX_NAMES,
  type Purpose,
} from "../scheme/index.ts";
import { typedText } from "./addresses.ts";
import { hasMark, markOf } from "./marks.ts";
import type { Markup, PasswordField } from "./markup.ts";
import type { HashIdentity } from "./provider.ts";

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

/**
 * Checks the names and passwords, before any hash starts. Throws `invalid-input`. `expectsNew` says
 * that a new password will be sent, though its input is empty.
 */
export function planHashes(markup: Markup, expectsNew = false): HashPlan {
  const { level, text, previousLevels, current, next } = markup;
  const id = canonicalId(markup.id);
  if (!markup.username) {
    throw invalidInput("username", 'needs an input with autocomplete="username"');
  }
  const username = canonicalUsername(typedText(markup.username.input), text);
  const identity = { id, username, level, text };

  const movesUsers = markup.format && current && (!!current.plaintext || previousLevels.length > 0);
  const mark = movesUsers ? markOf(identity) : undefined;
  const hasMoved = !!mark && hasMark(mark);
  const lower = hasMoved ? [] : previousLevels.map((level) => ({ ...identity, level }));
  const aliases = aliasesOf(markup, username).map((username) => ({ ...identity, username }));
  const hasNew = expectsNew || !!next?.input.value;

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
