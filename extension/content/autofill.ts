// An autofilled hash waits here, out of the page's reach, and the password inputs stay empty. The
// hash leaves only when the form is submitted, after its identity and action are checked again.
import {
  type Control,
  controlsOf,
  happenedIn,
  isDisplayed,
  matches,
  nameControls,
  NEW_PASSWORD,
  ONE_TIME_CODE,
  passwordControls,
  usernameControl,
} from "../../lib/form/controls.ts";
import { defaultButton, fire, unclobbered } from "../../lib/form/dom.ts";
import { fillRefused } from "../../lib/form/prepare.ts";
import type { HashIdentity } from "../../lib/form/provider.ts";
import { appendNotice, clearMessage, create, showError } from "../../lib/form/status.ts";
import { ClipahaError } from "../../lib/scheme/index.ts";
import { hashFor, staysWithin } from "../decision.ts";
import type { Fill } from "../messages/content.ts";
import { tell } from "./background-client.ts";
import { codeControls, isFixed } from "./describe.ts";

/** How long a filled form may wait for its submit button. */
const LIFETIME_MS = 5 * 60_000;

interface Waiting {
  fill: Fill;
  controller: AbortController;
  /** The page has got a hash of the new password, so its site may come to hold it. */
  isNewReleased?: true;
}

const waiting = new Map<HTMLFormElement, Waiting>();

/** Sets a value, and fires the events by which frameworks recognise typing. */
function type({ parts }: Control, value: string): void {
  for (const input of parts) {
    if (!(input instanceof HTMLInputElement) || input.value === value) continue;
    input.value = value;
    input.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true }));
    input.dispatchEvent(new Event("change", { bubbles: true }));
  }
}

/** Waits one task, so that the page can react to the events that were just fired. */
function nextTask(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}

/** Sets an attribute, or removes it for null, until `signal` aborts. */
function setUntil(element: Element, name: string, value: string | null, signal: AbortSignal): void {
  const view = unclobbered(element);
  const set = (to: string | null) =>
    to === null ? view.removeAttribute(name) : view.setAttribute(name, to);
  const before = view.getAttribute(name);
  set(value);
  signal.addEventListener("abort", () => set(before));
}

/** Lets the form go with these password inputs empty, until `signal` aborts. */
function waiveValidation(form: HTMLFormElement, passwords: Control[], signal: AbortSignal): void {
  const parts = passwords.flatMap((control) => control.parts);
  for (const part of parts) {
    // Validators have attributes of their own, such as `data-parsley-required`.
    for (const name of part.getAttributeNames()) {
      if (/(^|-)required$/.test(name)) setUntil(part, name, null, signal);
    }
    if (part instanceof HTMLInputElement) part.setCustomValidity("");
  }
  // A component's validity cannot be changed from outside, so the whole form skips validation.
  if (parts.some((part) => part.matches(":invalid"))) setUntil(form, "novalidate", "", signal);
}

/** A validator that keeps its rules out of reach still refuses the empty input, so this says why. */
function explainRefusal(form: HTMLFormElement, passwords: Control[], signal: AbortSignal): void {
  const onSubmit = (event: Event) =>
    setTimeout(() => {
      const isMarked = passwords.some((each) =>
        matches(each, "[aria-invalid=true],[class*=error]"),
      );
      if (event.defaultPrevented && isMarked) showError(form, fillRefused());
    });
  unclobbered(form).addEventListener("submit", onSubmit, { signal, capture: true });
}

/** A page that enables its button once a password is typed would wait for ever, so this does it. */
function enableButton(form: HTMLFormElement, passwords: Control[], signal: AbortSignal): void {
  const button = defaultButton(form);
  if (!button?.hasAttribute("disabled")) return;
  button.removeAttribute("disabled");
  signal.addEventListener("abort", () => {
    // If typing ended the fill, the page has just enabled the button, and may never do so again.
    const isWaiting = passwords.length > 0 && passwords.every(({ input }) => !input.value);
    if (isWaiting) button.setAttribute("disabled", "");
  });
}

function showFilled(form: HTMLFormElement, signal: AbortSignal): void {
  const textContent = chrome.i18n.getMessage("fieldFilled");
  const note = create("p", { className: "clipaha-filled", role: "status", textContent });
  appendNotice(form, note);
  signal.addEventListener("abort", () => note.remove());
}

/**
 * Returns an input that the user has yet to fill: a password, a one-time code or a required one.
 */
function missingInput(form: HTMLFormElement, filled: Control[]): HTMLElement | undefined {
  const isFilled = (element: Element) => filled.some(({ parts }) => parts.includes(element));
  const passwords = passwordControls(form).map(({ input }) => input);
  const empty = controlsOf(form).find((control) => {
    const { input } = control;
    const isAskedFor = passwords.includes(input) || matches(control, ONE_TIME_CODE);
    if (isFilled(input) || input.disabled || !input.checkVisibility()) return false;
    return input.matches(":invalid") || (isAskedFor && !input.value);
  });
  const invalid = ([...unclobbered(form).elements] as HTMLElement[]).find(
    (element) => !isFilled(element) && element.matches(":invalid:not(fieldset)"),
  );
  return empty?.input ?? invalid;
}

function unfold(element: Element): void {
  const details = element.closest("details:not([open])");
  details?.setAttribute("open", "");
  if (details) unfold(details);
}

function pressEnter(form: HTMLFormElement): void {
  const button = defaultButton(form);
  if (button) button.click();
  else unclobbered(form).requestSubmit();
}

/** Keeps `fill` for the form, in place of any other. Aborting the returned controller drops it. */
function hold(form: HTMLFormElement, fill: Fill): AbortController {
  waiting.get(form)?.controller.abort();
  const controller = new AbortController();
  const held: Waiting = { fill, controller };
  waiting.set(form, held);
  controller.signal.addEventListener("abort", () => {
    waiting.delete(form);
    if (fill.key && !held.isNewReleased) void tell({ type: "unsent", key: fill.key });
  });
  setTimeout(() => controller.abort(), LIFETIME_MS);
  return controller;
}

/** Drops a fill when the user edits what it covers, or the page is done with the form. */
function dropWhenOver(
  form: HTMLFormElement,
  covered: Control[],
  controller: AbortController,
): void {
  const { signal } = controller;
  const drop = () => controller.abort();
  const view = unclobbered(form);
  view.addEventListener("input", (event) => happenedIn(covered, event) && drop(), { signal });
  view.addEventListener("reset", drop, { signal });
  addEventListener("pagehide", drop, { signal });
  // A page that stops the event may submit again, as a captcha does once it has its token.
  const onSubmit = (event: Event) => setTimeout(() => event.defaultPrevented || drop());
  view.addEventListener("submit", onSubmit, { signal, capture: true });
  // An application puts the form away after the login, and may show it again to the next person.
  const shown = covered.filter(isDisplayed);
  const sizes = new ResizeObserver(() => shown.some(isDisplayed) || drop());
  for (const { input } of shown) sizes.observe(input);
  signal.addEventListener("abort", () => sizes.disconnect());
}

/** Fills a form that has passed `refusalOf`, and submits it if `fill` says so. */
export async function autofill(form: HTMLFormElement, fill: Fill): Promise<void> {
  const username = usernameControl(form);
  if (!username) return;
  const filledPasswords = () =>
    passwordControls(form).filter((each) =>
      matches(each, NEW_PASSWORD) ? fill.newHash : fill.hash,
    );
  const controller = hold(form, fill);
  const { signal } = controller;
  for (const password of filledPasswords()) type(password, "");
  if (!isFixed(username)) type(username, fill.spelling ?? fill.username);
  if (fill.awaitsCode) for (const { input } of codeControls(form)) unfold(input);
  clearMessage(form);
  await nextTask();

  const passwords = filledPasswords();
  if (passwords.length > 0 && !signal.aborted) {
    fire(form, "filled", {});
    await nextTask();
  }
  if (signal.aborted) return;
  dropWhenOver(form, [...nameControls(form), ...passwords], controller);
  waiveValidation(form, passwords, signal);
  explainRefusal(form, passwords, signal);
  enableButton(form, passwords, signal);

  const missing = missingInput(form, passwords);
  if (fill.submit && !missing) {
    pressEnter(form);
    return;
  }
  if (passwords.length > 0) showFilled(form, signal);
  (missing ?? (passwords[0] ?? username).input).focus();
}

/** The new password's hash that waits in the form, if any. */
export function filledNewHash(form: HTMLFormElement): string | undefined {
  return waiting.get(form)?.fill.newHash;
}

/**
 * Returns the hash that waits for this identity, if any. Throws `unsupported` if `action` is on
 * another origin.
 */
export function release(
  form: HTMLFormElement,
  identity: HashIdentity,
  action: string,
  isNew?: boolean,
): string | undefined {
  const held = waiting.get(form);
  const hash = held && hashFor(held.fill, identity, isNew);
  if (hash && !staysWithin(action, window.origin)) {
    const message = "Nothing was sent, because this form would take your login to another site.";
    throw new ClipahaError("unsupported", message, { field: "action", key: "form-foreign" });
  }
  if (hash && isNew) held.isNewReleased = true;
  return hash;
}

/** Drops every waiting hash of the document, and brings its forms' validation back. */
export function forgetFills(): void {
  for (const { controller } of waiting.values()) controller.abort();
}
