// What a new password must meet. The server of a credential form never sees the password, so the
// page judges it, and the extension's popup does the same for one that is typed there.
import type { strengthOf } from "../password-strength.ts";
import { ClipahaError } from "../scheme/index.ts";
import { unclobbered } from "./dom.ts";

/** lib/password-strength.ts, whose dictionaries are too large to load before they are needed. */
export interface StrengthModule {
  strengthOf: typeof strengthOf;
}

/** What the input of a new password asks for. */
export interface PasswordRules {
  /** In code points, as servers count. */
  minLength: number;
  pattern?: string;
  /** What the pattern asks for, in the site's words. */
  title?: string;
  /** Words that an attacker would try first. */
  avoid: string[];
}

export function isTooShort(password: string, { minLength }: PasswordRules): boolean {
  return Array.from(password).length < minLength;
}

/** Asks the browser, so that a pattern means what it does in HTML and takes no longer than there. */
function breaksPattern(value: string, { pattern }: PasswordRules): boolean {
  if (pattern === undefined) return false;
  const input = unclobbered(document).createElement("input");
  return Object.assign(input, { pattern, value }).validity.patternMismatch;
}

/**
 * Rejects with `invalid-input` for a password that breaks a rule or is easy to guess, and as
 * `loadStrength` does. `known` holds the account's names and the id.
 */
export async function judgePassword(
  password: string,
  rules: PasswordRules,
  known: string[],
  loadStrength: () => Promise<StrengthModule>,
): Promise<void> {
  const refusal = (key: string, message: string, value?: string) =>
    new ClipahaError("invalid-input", message, { field: "password", key, value });
  if (isTooShort(password, rules)) {
    const length = String(rules.minLength);
    throw refusal(
      "password-short",
      `The new password needs at least ${length} characters.`,
      length,
    );
  }
  if (breaksPattern(password, rules)) {
    // The title is in the site's own language, so its key has no translation.
    if (rules.title) throw refusal("password-title", rules.title);
    throw refusal(
      "password-pattern",
      "The new password does not have the form that this site asks for.",
    );
  }
  const { strengthOf } = await loadStrength();
  if (strengthOf(password, [...known, ...rules.avoid]) === "weak") {
    throw refusal(
      "password-weak",
      "The new password is too easy to guess. Add a few unrelated words.",
    );
  }
}
