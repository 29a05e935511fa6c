import { invalidInput } from "../scheme/index.ts";
import { formOf, isOptedIn } from "./discovery.ts";
import { listen, unclobbered } from "./dom.ts";
import type { Provider } from "./provider.ts";
import { controlForm, type FormController } from "./submission.ts";

const EVENTS = ["submit", "click", "keydown", "beforeinput", "input", "compositionend"];

export interface Attacher {
  /**
   * Handles the form from now on. A second call is harmless. Throws `invalid-input` if the form has
   * no `data-clipaha`.
   */
  attach: (form: HTMLFormElement) => FormController;
  /** A capturing listener that handles opted-in forms, even those not yet attached. */
  onEvent: (event: Event) => void;
}

export function createAttacher(provider: Provider): Attacher {
  const controllers = new WeakMap<HTMLFormElement, FormController>();

  function attach(form: HTMLFormElement) {
    if (!isOptedIn(form)) throw invalidInput("id", "is missing: the form needs data-clipaha");
    provider.claim(form);
    const controller = controllers.get(form) ?? controlForm(form, provider);
    controllers.set(form, controller);
    // These listeners must run before the page's, so they capture at the top of the event's path:
    // the window or a shadow root. The one on the form covers its later move to another root.
    for (const target of [window, unclobbered(form).getRootNode(), form]) {
      for (const type of EVENTS) {
        listen(target, type, onEvent, true);
      }
    }
    return controller;
  }

  function onEvent(event: Event) {
    const form = formOf(event);
    if (form) attach(form).onEvent(event);
  }

  return { attach, onEvent };
}
