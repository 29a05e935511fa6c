// A hash must never end up in a URL. A form whose handlers send it themselves needs no `method`,
// though, so a GET can be refused only once those handlers have let it go.
import { afterListeners, type Submitter, unclobbered } from "./dom.ts";
import { unsupported } from "./markup.ts";

/** Throws `unsupported` for a button that overrides the form's method with anything but POST. */
export function requirePostButton(submitter: Submitter): void {
  if (submitter?.formMethod && submitter.formMethod !== "post") throw unsupported("formmethod");
}

/**
 * Keeps a form that holds a hash from leaving by GET, until `signal` aborts. Returns the guard for
 * each of its submit events, which calls `refuse` if the event ends in a native GET.
 */
export function requirePost(
  form: HTMLFormElement,
  signal: AbortSignal,
  refuse: (error: Error) => void,
): (event: SubmitEvent) => void {
  const view = unclobbered(form);
  const { method } = view;
  // No listener can stop form.submit(), or run after stopImmediatePropagation(). The method is
  // switched to POST, so that even those submissions keep the hash out of the URL.
  if (method === "get") {
    view.setAttribute("method", "post");
    signal.addEventListener("abort", () => view.setAttribute("method", "get"));
  }
  return (event) => {
    if (method === "post" || (event.submitter as Submitter)?.formMethod === "post") return;
    afterListeners(event, () => {
      if (event.defaultPrevented) return;
      event.preventDefault();
      refuse(unsupported("method"));
    });
  };
}
