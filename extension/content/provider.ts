import { unclobbered } from "../../lib/form/dom.ts";
import { SCRIPT_MARKER } from "../../lib/form/markup.ts";
import { fromExtension, type Provider } from "../../lib/form/provider.ts";
import { forget, release } from "./autofill.ts";
import * as background from "./background.ts";

/** Serves the forms that the content script handles itself, and those of a page's script. */
export const provider: Provider = {
  claim: (form) => !unclobbered(form).hasAttribute(SCRIPT_MARKER),
  hash: async (_form, input, options) => fromExtension(await background.hash(input, options)),
  warm: (_form, level, signal) => background.warm(level, signal),
  filled: (form, login, action) => new Promise((resolve) => resolve(release(form, login, action))),
  submitted(form, login, hash) {
    void background.tell({ type: "submitted", ...login, hash });
    // The page's submit handlers come next, and may check the form's validity once more.
    setTimeout(() => forget(form));
  },
  loadSpake2plus: async () => (await import("../../lib/proof/spake2plus.ts")).spake2plus,
};
