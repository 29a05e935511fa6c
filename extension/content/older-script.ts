// The page script of version 0.1.0 cannot ask for a new password's hash, and a device keeps its
// script for years. So while such a hash waits, the content script handles the form instead.
import { passwordControls } from "../../lib/form/controls.ts";
import { unclobbered } from "../../lib/form/dom.ts";
import { SCRIPT_MARKER } from "../../lib/form/markup.ts";
import { ClipahaError } from "../../lib/scheme/index.ts";
import { filledNewHash } from "./autofill.ts";

export function replacesOlderScript(form: HTMLFormElement): boolean {
  return unclobbered(form).getAttribute(SCRIPT_MARKER) === "" && !!filledNewHash(form);
}

/** The old script ignores disabled password inputs, so this disables them until the next task. */
export function passOlderScript(form: HTMLFormElement): void {
  if (!replacesOlderScript(form)) return;
  for (const { input } of passwordControls(form)) {
    if (input.disabled) continue;
    input.disabled = true;
    setTimeout(() => (input.disabled = false));
  }
}

/**
 * Throws if the old script is handling the submission after all. It would send only the current
 * password's hash, and the site's "accepted" would be mistaken for a change of password.
 */
export function refuseOlderScript(form: HTMLFormElement): void {
  if (!replacesOlderScript(form)) return;
  const message =
    "Nothing was sent, because this site's script is too old to take a new password from the extension. Type it here instead.";
  throw new ClipahaError("unsupported", message, { key: "script-outdated" });
}
