import { typedText } from "../../lib/form/addresses.ts";
import {
  type Control,
  controlsOf,
  CURRENT_PASSWORD,
  isDisplayed,
  matches,
  ONE_TIME_CODE,
  passwordControls,
} from "../../lib/form/controls.ts";
import { isOptedIn } from "../../lib/form/discovery.ts";
import { defaultButton, effectiveAction, unclobbered } from "../../lib/form/dom.ts";
import { aliasesOf } from "../../lib/form/hashes.ts";
import { type Markup, readMarkup } from "../../lib/form/markup.ts";
import type { PasswordRules } from "../../lib/form/policy.ts";
import { MAX_BYTES } from "../../lib/scheme/index.ts";
import { canonicalOrEmpty, staysWithin } from "../decision.ts";
import type { FormDescription } from "../messages/content.ts";
import { POLICY_LIMITS } from "../messages/values.ts";
import { nameKind } from "./name-kind.ts";

/** A random token that tells this document from the next one in the same frame. */
export const DOCUMENT = crypto.getRandomValues(new Uint32Array(4)).join("-");

export function currentPasswordControl(form: HTMLFormElement): Control | undefined {
  return passwordControls(form).find((control) => matches(control, CURRENT_PASSWORD));
}

/** Whether the site has chosen the username, as on a password page or in a login's second step. */
export function isFixed(username: Control): boolean {
  const { value, readOnly } = username.input;
  return !!value && (readOnly || matches(username, ":disabled") || !isDisplayed(username));
}

/** Unlike `:focus-within`, this still holds while the popup has taken the focus from the window. */
export function hasFocus(form: HTMLFormElement): boolean {
  const view = unclobbered(form);
  return view.contains(unclobbered(view.getRootNode() as Document | ShadowRoot).activeElement);
}

function flag(condition: unknown): true | undefined {
  return condition ? true : undefined;
}

export function codeControls(form: HTMLFormElement): Control[] {
  return controlsOf(form).filter((control) => matches(control, ONE_TIME_CODE));
}

const nameIn = (control?: Control) =>
  control ? typedText(control.input).slice(0, MAX_BYTES.username) : "";

/** The aliases that the user can type in. */
const openAliases = ({ aliases }: Markup) =>
  aliases.filter((each) => isDisplayed(each) && !isFixed(each));

/** A pattern that is too long is left to the site, since a part of it would be another pattern. */
function policyOf({ minLength, pattern, title, avoid }: PasswordRules): PasswordRules {
  const { text, words } = POLICY_LIMITS;
  return {
    minLength: Math.max(minLength, 0),
    pattern: pattern && pattern.length <= text ? pattern : undefined,
    title: title?.slice(0, text),
    avoid: avoid.slice(0, words).map((word) => word.slice(0, text)),
  };
}

/** What tells a sign-in from a page for a user who is signed in already. */
export function describeNames(form: HTMLFormElement): { fixedUsername?: true; newName?: string } {
  try {
    const markup = readMarkup(form);
    if (!markup.username || !isFixed(markup.username)) return {};
    const typed = markup.next ? undefined : openAliases(markup).map(nameIn).find(Boolean);
    return { fixedUsername: true, newName: typed };
  } catch {
    return {};
  }
}

/** Returns what the form asks for now, or null if it has left the page or its markup is refused. */
export function describe(form: HTMLFormElement, index: number): FormDescription | null {
  if (!unclobbered(form).isConnected || !isOptedIn(form)) return null;
  try {
    const markup = readMarkup(form);
    const { id, level, text, previousLevels, proof, username, current, next, rules } = markup;
    return {
      document: DOCUMENT,
      form: index,
      id,
      level,
      text,
      previousLevels,
      proof: proof?.name,
      username: nameIn(username),
      fixedUsername: flag(username && isFixed(username)),
      nameKind: username && nameKind(username.input),
      fillable: !!username && !!current && matches(current, CURRENT_PASSWORD),
      newPassword: flag(username && next),
      usernameOnly: flag(
        username && !current && !next && isDisplayed(username) && !isFixed(username),
      ),
      typedUsername: flag(markup.typedUsername),
      aliases: aliasesOf(markup, canonicalOrEmpty(nameIn(username), text)),
      lacksAlias: flag(openAliases(markup).some(({ input }) => input.required && !input.value)),
      policy: rules && policyOf(rules),
      plaintext:
        next?.plaintext && markup.format ? "new" : current?.plaintext ? "current" : undefined,
      oneTimeCode: flag(codeControls(form).length > 0),
      sameOriginAction: staysWithin(effectiveAction(form, defaultButton(form)), window.origin),
      focused: hasFocus(form),
    };
  } catch {
    return null;
  }
}
