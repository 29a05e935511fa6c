// What a new password must meet. The server of a credential form never sees the password, so the
// page judges it, and the extension's popup does the same for one that is typed there.
import type { strengthOf } from "../password-strength.ts";
import { ClipahaError } from "../scheme/index.ts";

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

/** As HTML reads a pattern, which it ignores if it does not compile. */
function fitsPattern(password: string, pattern: string): boolean {
  try {
    return new RegExp(`^(?:${new RegExp(pattern, "v").source})$`, "v").test(password);
  } catch {
    return true;
  }
}

/** The first of the input's own rules that the password breaks, if any. */
export function brokenRule(
  password: string,
  { minLength, pattern }: PasswordRules,
): "password-short" | "password-pattern" | undefined {
  if (Array.from(password).length < minLength) return "password-short";
  if (pattern !== undefined && !fitsPattern(password, pattern)) return "password-pattern";
  return undefined;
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
  const broken = brokenRule(password, rules);
  if (broken === "password-short") {
    const length = String(rules.minLength);
    throw refusal(broken, `The new password needs at least ${length} characters.`, length);
  }
  if (broken) {
    // The title is in the site's own language, so its key has no translation.
    if (rules.title) throw refusal("password-title", rules.title);
    throw refusal(broken, "The new password does not have the form that this site asks for.");
  }
  const { strengthOf } = await loadStrength();
  if (strengthOf(password, [...known, ...rules.avoid]) === "weak") {
    throw refusal(
      "password-weak",
      "The new password is too easy to guess. Add a few unrelated words.",
    );
  }
}
