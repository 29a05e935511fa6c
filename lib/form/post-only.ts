// A hash must never end up in a URL. A form whose handlers send it themselves needs no `method`,
// though, so a GET can be refused only once those handlers have let it go.
import { type Submitter, unclobbered } from "./dom.ts";
import { unsupported } from "./markup.ts";

/** Throws `unsupported` for a button that overrides the form's method with anything but POST. */
export function requirePostButton(submitter: Submitter): void {
  if (submitter?.formMethod && submitter.formMethod !== "post") throw unsupported("formmethod");
}

/**
 * Stops `event` and calls `refuse` if it would end in a native submission that is not a POST.
 * Call it before the page's handlers run, and abort `signal` once the form holds no hash.
 */
export function requirePost(
  form: HTMLFormElement,
  event: SubmitEvent,
  signal: AbortSignal,
  refuse: (error: Error) => void,
): void {
  const view = unclobbered(form);
  if (view.method === "post") return;

  // A button's own method holds for this event, but not for a handler's form.submit().
  const path = (event.submitter as Submitter)?.formMethod === "post" ? [] : event.composedPath();
  for (const target of path) {
    const afterHandlers = () => {
      // eslint-disable-next-line @typescript-eslint/no-deprecated -- nothing else tells of stopPropagation()
      if (event.defaultPrevented || !(event.cancelBubble || target === path.at(-1))) return;
      event.preventDefault();
      refuse(unsupported("method"));
    };
    EventTarget.prototype.addEventListener.call(target, "submit", afterHandlers, { signal });
  }

  // No listener can stop form.submit() or follow stopImmediatePropagation(), so those go by POST.
  if (view.method !== "get") return;
  view.setAttribute("method", "post");
  signal.addEventListener("abort", () => view.setAttribute("method", "get"));
}
