import { createAttacher } from "../../lib/form/attach.ts";
import { matches, NEW_PASSWORD, passwordControls } from "../../lib/form/controls.ts";
import { unclobbered } from "../../lib/form/dom.ts";
import { SCRIPT_MARKER } from "../../lib/form/markup.ts";
import { fromExtension, type Provider } from "../../lib/form/provider.ts";
import { filledNewHash, release } from "./autofill.ts";
import * as background from "./background-client.ts";
import { describeNames } from "./describe.ts";
import { watchForResult } from "./result-watch.ts";

function isNewPassword(form: HTMLFormElement, hash: string): boolean {
  const typed = passwordControls(form).some(
    (each) => matches(each, NEW_PASSWORD) && each.input.value,
  );
  return typed || hash === filledNewHash(form);
}

/** Serves the forms that the content script handles itself, and those of a page's script. */
export const contentProvider: Provider = {
  claim: (form) => !unclobbered(form).hasAttribute(SCRIPT_MARKER),
  hash: async (_form, input, options) => fromExtension(await background.hash(input, options)),
  warm: (_form, level, signal) => background.warm(level, signal),
  filled: (...question) => new Promise((resolve) => resolve(release(...question))),
  submitted(form, submission) {
    const newPassword = isNewPassword(form, submission.hash) || undefined;
    void background.tell({ type: "submitted", ...submission, ...describeNames(form), newPassword });
    watchForResult();
  },
  loadSpake2plus: async () => (await import("../../lib/proof/spake2plus.ts")).spake2plus,
  loadStrength: () => import("../../lib/password-strength.ts"),
};

export const attacher = createAttacher(contentProvider);
