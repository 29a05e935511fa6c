import {
  type Control,
  CURRENT_PASSWORD,
  isDisplayed,
  matches,
  passwordControls,
} from "../../lib/form/controls.ts";
import { isOptedIn } from "../../lib/form/discovery.ts";
import { defaultButton, effectiveAction, unclobbered } from "../../lib/form/dom.ts";
import { readMarkup } from "../../lib/form/markup.ts";
import { MAX_BYTES } from "../../lib/scheme/index.ts";
import { staysWithin } from "../decision.ts";
import type { FormDescription } from "../messages/content.ts";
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

/** Returns what the form asks for now, or null if it has left the page or its markup is refused. */
export function describe(form: HTMLFormElement, index: number): FormDescription | null {
  if (!unclobbered(form).isConnected || !isOptedIn(form)) return null;
  try {
    const { id, level, text, previousLevels, proof, username, current, next } = readMarkup(form);
    return {
      document: DOCUMENT,
      form: index,
      id,
      level,
      text,
      previousLevels,
      proof: proof?.name,
      username: username?.input.value.slice(0, MAX_BYTES.username) ?? "",
      fixedUsername: flag(username && isFixed(username)),
      nameKind: username && nameKind(username.input),
      fillable: !!username && !!current && matches(current, CURRENT_PASSWORD),
      newPassword: flag(username && next),
      usernameOnly: flag(
        username && !current && !next && isDisplayed(username) && !isFixed(username),
      ),
      sameOriginAction: staysWithin(effectiveAction(form, defaultButton(form)), window.origin),
      focused: hasFocus(form),
    };
  } catch {
    return null;
  }
}
