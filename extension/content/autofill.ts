// An autofilled hash waits here, out of the page's reach, and the password input stays empty. The
// hash leaves only when the form is submitted, after the login and the action are checked again.
import { unclobbered } from "../../lib/form/dom.ts";
import { autocompletes, inputs, usernameInput } from "../../lib/form/inputs.ts";
import type { Login } from "../../lib/form/provider.ts";
import { appendNotice, clearError, create } from "../../lib/form/status.ts";
import { ClipahaError } from "../../lib/scheme/index.ts";
import type { Fill } from "../messages/content.ts";
import { currentPasswordInput, defaultButton } from "./describe.ts";
import { hashFor, staysWithin } from "./release.ts";

/** How long a filled form may wait for its submit button. */
const LIFETIME_MS = 5 * 60_000;

const waiting = new WeakMap<HTMLFormElement, { fill: Fill; controller: AbortController }>();

/** Sets a value in the way that frameworks take for typing. */
function type(input: HTMLInputElement, value: string): void {
  if (input.value === value) return;
  input.value = value;
  input.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true }));
  input.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Lets the form go with its password input empty, until `signal` aborts. */
function waiveValidation(form: HTMLFormElement, password: HTMLInputElement, signal: AbortSignal) {
  if (password.required) signal.addEventListener("abort", () => (password.required = true));
  password.required = false;
  password.setCustomValidity("");
  // A page that enables its button once a password is typed would wait for ever.
  defaultButton(form)?.removeAttribute("disabled");
}

function showFilled(form: HTMLFormElement, signal: AbortSignal): void {
  const textContent = chrome.i18n.getMessage("fieldFilled");
  const note = create("p", { className: "clipaha-filled", role: "status", textContent });
  appendNotice(form, note);
  signal.addEventListener("abort", () => note.remove());
}

/** What the user has yet to type, such as a new password or a required one-time code. */
function missingInput(form: HTMLFormElement): HTMLInputElement | undefined {
  return inputs(form).find(
    (input) => input.matches(":invalid") || (autocompletes(input, "new-password") && !input.value),
  );
}

function pressEnter(form: HTMLFormElement): void {
  const button = defaultButton(form);
  if (button) button.click();
  else unclobbered(form).requestSubmit();
}

/** Fills a form that `refusalOf` has nothing against, and submits it if `fill` says so. */
export async function autofill(form: HTMLFormElement, fill: Fill): Promise<void> {
  const username = usernameInput(form);
  const password = currentPasswordInput(form);
  if (!username || !password) return;
  type(password, "");
  type(username, fill.username);
  clearError(form);
  // Let the page render what it made of that.
  await new Promise((resolve) => setTimeout(resolve));

  forget(form);
  const controller = new AbortController();
  const { signal } = controller;
  const end = () => controller.abort();
  waiting.set(form, { fill, controller });
  signal.addEventListener("abort", () => waiting.delete(form));
  username.addEventListener("input", end, { signal });
  password.addEventListener("input", end, { signal });
  unclobbered(form).addEventListener("reset", end, { signal });
  addEventListener("pagehide", end, { signal });
  setTimeout(end, LIFETIME_MS);
  waiveValidation(form, password, signal);

  const missing = missingInput(form);
  if (fill.submit && !missing) {
    pressEnter(form);
  } else {
    showFilled(form, signal);
    (missing ?? password).focus();
  }
}

/** Returns the hash that waits for this login, if any. Throws `unsupported` for a foreign action. */
export function release(form: HTMLFormElement, login: Login, action: string): string | undefined {
  const fill = waiting.get(form)?.fill;
  const hash = fill && hashFor(fill, login);
  if (hash && !staysWithin(action, window.origin)) {
    const message = "Nothing was sent, because this form would take your login to another site.";
    throw new ClipahaError("unsupported", message, { field: "action" });
  }
  return hash;
}

/** Drops the form's hash and brings its validation back. */
export function forget(form: HTMLFormElement): void {
  waiting.get(form)?.controller.abort();
}
