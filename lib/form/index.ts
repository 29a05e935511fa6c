import type { Hasher } from "../hash.ts";
import type { Proof } from "../proof/proof.ts";
import { createAttacher } from "./attach.ts";
import { sendToExtension } from "./bridge.ts";
import { discoverForms } from "./discovery.ts";
import { pageProvider } from "./page-provider.ts";

export interface FormsOptions {
  hasher: Hasher;
  loadSpake2plus: () => Promise<Proof>;
}

export interface Forms {
  /**
   * Hashes the form's passwords whenever it is submitted; a second call is harmless. Throws
   * `invalid-input` for a form without `data-clipaha`.
   */
  attach: (form: HTMLFormElement) => void;
  /** Tells the extension, if there is one, whether the site accepted the form's last submission. */
  report: (form: HTMLFormElement, accepted: boolean) => void;
  /** Attaches the document's opted-in forms, now and as they come. */
  watch: (document: Document) => void;
}

/** Returns the form handling of a page's script. Touches no DOM until one of its functions is called. */
export function createForms({ hasher, loadSpake2plus }: FormsOptions): Forms {
  const { attach, onSubmit } = createAttacher(pageProvider(hasher, loadSpake2plus));
  return {
    attach,
    report(form, accepted) {
      sendToExtension(form, { type: "result", accepted });
    },
    watch(document) {
      addEventListener("submit", onSubmit, true);
      discoverForms(document, attach);
    },
  };
}
