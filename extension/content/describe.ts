import { isOptedIn } from "../../lib/form/discovery.ts";
import { effectiveAction, type Submitter, unclobbered } from "../../lib/form/dom.ts";
import { autocompletes, passwordInputs } from "../../lib/form/inputs.ts";
import { readMarkup } from "../../lib/form/markup.ts";
import { MAX_BYTES } from "../../lib/scheme/index.ts";
import type { FormDescription } from "../messages/content.ts";
import { staysWithin } from "./release.ts";

/** Tells this document from the next one in the same frame. */
export const DOCUMENT = crypto.getRandomValues(new Uint32Array(4)).join("-");

/** The button that the Enter key would press. */
export function defaultButton(form: HTMLFormElement): Submitter {
  const controls = [...unclobbered(form).elements] as HTMLButtonElement[];
  return controls.find(({ type }) => type === "submit") ?? null;
}

export function currentPasswordInput(form: HTMLFormElement): HTMLInputElement | undefined {
  return passwordInputs(form).find((input) => autocompletes(input, "current-password"));
}

/** Unlike `:focus-within`, this still holds while the popup has taken the focus from the window. */
export function hasFocus(form: HTMLFormElement): boolean {
  const view = unclobbered(form);
  return view.contains(unclobbered(view.getRootNode() as Document | ShadowRoot).activeElement);
}

/** Returns what the form asks for now, or null if it has left the page or its markup is refused. */
export function describe(form: HTMLFormElement, index: number): FormDescription | null {
  if (!unclobbered(form).isConnected || !isOptedIn(form)) return null;
  try {
    const { id, level, text, previousLevels, username, current } = readMarkup(form);
    return {
      document: DOCUMENT,
      form: index,
      id,
      level,
      text,
      previousLevels,
      username: username?.value.slice(0, MAX_BYTES.username) ?? "",
      fillable: !!username && !!current && current.input === currentPasswordInput(form),
      sameOriginAction: staysWithin(effectiveAction(form, defaultButton(form)), window.origin),
      focused: hasFocus(form),
    };
  } catch {
    return null;
  }
}
