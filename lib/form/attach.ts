import { invalidInput } from "../scheme/index.ts";
import { isOptedIn } from "./discovery.ts";
import { unclobbered } from "./dom.ts";
import type { Provider } from "./provider.ts";
import { controlForm } from "./submission.ts";

export interface Attacher {
  /** Handles the form from now on; a second call is harmless. Throws `invalid-input` without `data-clipaha`. */
  attach: (form: HTMLFormElement) => void;
  /** A capturing submit listener that handles opted-in forms, even those not yet attached. */
  onSubmit: (event: Event) => void;
}

export function createAttacher(provider: Provider): Attacher {
  const listeners = new WeakMap<HTMLFormElement, (event: SubmitEvent) => void>();

  function attach(form: HTMLFormElement) {
    if (!isOptedIn(form)) throw invalidInput("id", "is missing: the form needs data-clipaha");
    provider.claim(form);
    if (!listeners.has(form)) listeners.set(form, controlForm(form, provider));
    // The page's handlers must not see the first event, so listen as far up as it travels. That is
    // the window or a shadow root, or only the form itself if it is moved to another root later.
    for (const target of [window, unclobbered(form).getRootNode(), form]) {
      EventTarget.prototype.addEventListener.call(target, "submit", onSubmit, true);
    }
  }

  function onSubmit(event: Event) {
    const form = event.target;
    if (!isOptedIn(form)) return;
    attach(form);
    listeners.get(form)?.(event as SubmitEvent);
  }

  return { attach, onSubmit };
}
