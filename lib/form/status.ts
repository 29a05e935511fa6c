// Plain elements with classes and no styles: they pass any CSP and take on the site's own look.
import { ClipahaError } from "../scheme/index.ts";
import { fire, unclobbered } from "./dom.ts";
import { translated } from "./texts.ts";

export function create<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]>,
): HTMLElementTagNameMap[K] {
  return Object.assign(unclobbered(document).createElement(tag), properties);
}

/** Adds a notice at the end of the form, which on a small screen may be out of sight. */
export function appendNotice(form: HTMLFormElement, notice: HTMLElement): void {
  unclobbered(form).append(notice);
  notice.scrollIntoView({ block: "nearest" });
}

export interface ProgressBar {
  set: (fraction: number) => void;
  remove: () => void;
}

/** Marks the form busy and adds a progress bar. Its button and the Escape key call `cancel`. */
export function showProgress(form: HTMLFormElement, cancel: () => void): ProgressBar {
  const view = unclobbered(form);
  const bar = create("progress", { ariaLabel: translated("progress", "Securing your password") });
  const button = create("button", { type: "button", textContent: translated("cancel", "Cancel") });
  const box = create("div", { className: "clipaha-progress" });
  const onKey = (event: KeyboardEvent) => {
    if (event.key === "Escape") cancel();
  };
  button.addEventListener("click", ({ detail: clicks }) => {
    // The second click of a double click on "Sign in" may land on this button, and is ignored.
    if (clicks < 2) cancel();
  });
  box.append(bar, " ", button);
  appendNotice(form, box);
  view.setAttribute("aria-busy", "true");
  view.addEventListener("keydown", onKey);
  return {
    set: (fraction) => (bar.value = fraction),
    remove() {
      box.remove();
      view.removeAttribute("aria-busy");
      view.removeEventListener("keydown", onKey);
    },
  };
}

/** Removes the message about the last attempt. */
export function clearMessage(form: HTMLFormElement): void {
  unclobbered(form).querySelector(".clipaha-error,.clipaha-cancelled")?.remove();
}

export type Explanation = Pick<ClipahaError, "code" | "message" | "field" | "key" | "value">;

/**
 * Returns what the user may be shown of an error. Any error but a `ClipahaError` gets a generic
 * message, since its own might quote a secret.
 */
export function explainError(error: unknown): Explanation {
  const { code, message, field, key, value }: Explanation =
    error instanceof ClipahaError
      ? error
      : { code: "failed", message: "Nothing was sent, because something went wrong. Try again." };
  return { code, message: translated(key ?? code, message, value ?? field), field, key, value };
}

/** Fires `clipaha:error` and shows the message, unless a listener takes that on. */
export function showError(form: HTMLFormElement, error: unknown): void {
  const detail = explainError(error);
  clearMessage(form);
  if (fire(form, "error", detail)) return;
  const kind =
    detail.code === "aborted"
      ? { className: "clipaha-cancelled", role: "status" }
      : { className: "clipaha-error", role: "alert" };
  appendNotice(form, create("p", { ...kind, textContent: detail.message }));
}
