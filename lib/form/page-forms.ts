// The form functions of a page's script.
import type { Hasher } from "../hash.ts";
import { createAttacher } from "./attach.ts";
import { sendToExtension } from "./bridge.ts";
import { discoverForms, isOptedIn, whenParsed } from "./discovery.ts";
import { unclobbered } from "./dom.ts";
import type { Fields } from "./form-data.ts";
import { settleMark } from "./marks.ts";
import { SCRIPT_MARKER } from "./markup.ts";
import { pageProvider } from "./page-provider.ts";
import type { Provider } from "./provider.ts";
import { reportAtLoad } from "./result.ts";
import { translate } from "./texts.ts";

export interface AttachOptions {
  /** Whether hashes start while the user types, before the form is submitted. True unless given. */
  early?: boolean;
}

export interface CredentialsOptions {
  /** Cancels the hashing. */
  signal?: AbortSignal;
}

export interface ReportOptions {
  /** False if the user's record has yet to move to the site's level. True unless given. */
  moved?: boolean;
}

/** lib/index.ts documents the public ones. */
export interface PageForms {
  attach: (form: HTMLFormElement, options?: AttachOptions) => void;
  credentials: (form: HTMLFormElement, options?: CredentialsOptions) => Promise<Fields>;
  report: (form: HTMLFormElement, accepted: boolean, options?: ReportOptions) => void;
  translate: typeof translate;
  /** Attaches the document's opted-in forms, now and as they come, and reads its report. */
  watch: (document: Document) => void;
}

/** Marks which copy of the script owns a form, if a page has several: the first to meet it. */
const OWNER = Symbol.for("clipaha");
type OwnedForm = HTMLFormElement & { [OWNER]?: Partial<PageForms> };

/** Touches no DOM until one of the returned functions is called. */
export function createPageForms(
  options: { hasher: Hasher } & Pick<Provider, "loadSpake2plus" | "loadStrength">,
): PageForms {
  const { attach, onEvent } = createAttacher({
    ...pageProvider(options.hasher),
    ...options,
    claim,
  });
  let isSubmitWrapped = false;

  function claim(form: OwnedForm): boolean {
    const isOurs = (form[OWNER] ??= forms) === forms;
    if (isOurs) unclobbered(form).toggleAttribute(SCRIPT_MARKER, true);
    return isOurs;
  }

  /** `form.submit()` fires no event that could be held back, so the method itself has to wait. */
  function wrapSubmit() {
    if (isSubmitWrapped) return;
    isSubmitWrapped = true;
    const { prototype } = HTMLFormElement;
    // eslint-disable-next-line @typescript-eslint/unbound-method -- it is called on each form
    const { submit } = prototype;
    prototype.submit = function (this: HTMLFormElement) {
      const nativeSubmit = submit.bind(this);
      if (isOptedIn(this)) attach(this).submit(nativeSubmit);
      else nativeSubmit();
    };
  }

  const forms: PageForms = {
    attach(form, { early } = {}) {
      const controller = attach(form);
      wrapSubmit();
      if (early === undefined) return;
      controller.early.hashes = early;
      if (!claim(form)) (form as OwnedForm)[OWNER]?.attach?.(form, { early });
    },
    async credentials(form, { signal } = {}) {
      forms.attach(form);
      const owner = claim(form) ? undefined : (form as OwnedForm)[OWNER];
      return owner?.credentials?.(form, { signal }) ?? attach(form).credentials(signal);
    },
    report(form, accepted, { moved } = {}) {
      settleMark({ accepted, moved });
      sendToExtension(form, { type: "result", accepted });
    },
    translate,
    watch(document) {
      addEventListener("submit", onEvent, true);
      wrapSubmit();
      discoverForms(document, attach);
      whenParsed(document, () => {
        const report = reportAtLoad();
        if (report) settleMark(report);
      });
    },
  };
  return forms;
}
