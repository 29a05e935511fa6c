// The first page script cannot ask for a new password's hash, and a device keeps its script for
// years. So while such a hash waits, the content script handles the form in that script's place.
import { passwordControls } from "../../lib/form/controls.ts";
import { unclobbered } from "../../lib/form/dom.ts";
import { SCRIPT_MARKER } from "../../lib/form/markup.ts";
import { ClipahaError } from "../../lib/scheme/index.ts";
import { filledNewHash } from "./autofill.ts";

export function replacesOlderScript(form: HTMLFormElement): boolean {
  return unclobbered(form).getAttribute(SCRIPT_MARKER) === "" && !!filledNewHash(form);
}

/** That script lets a form pass whose password inputs are disabled, so they are for this task. */
export function passOlderScript(form: HTMLFormElement): void {
  if (!replacesOlderScript(form)) return;
  for (const { input } of passwordControls(form)) {
    if (input.disabled) continue;
    input.disabled = true;
    setTimeout(() => (input.disabled = false));
  }
}

/**
 * Throws if that script has got hold of the submission after all. It would send the current
 * password's hash alone, and the site's "accepted" would pass for a change that never happened.
 */
export function refuseOlderScript(form: HTMLFormElement): void {
  if (!replacesOlderScript(form)) return;
  const message =
    "Nothing was sent, because this site's script is too old to take a new password from the extension. Type it here instead.";
  throw new ClipahaError("unsupported", message, { key: "script-outdated" });
}
