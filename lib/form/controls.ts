// Finds the username and the passwords of a form, however its fields are built.
import { unclobbered } from "./dom.ts";

/** One field, as the user sees it. */
export interface Control {
  /** What the user types into. For a password component that we cannot see into, the component. */
  input: HTMLInputElement;
  /**
   * The components around the input, the input, any twin, and the hidden inputs in a password's
   * component. Each may carry the attributes, and each may send the value under a name of its own.
   */
  parts: Element[];
}

export type Parts = Pick<Control, "parts">;

const token = (name: string) => `[autocomplete~=${name} i]`;

export const USERNAME = token("username");
export const CURRENT_PASSWORD = token("current-password");
export const NEW_PASSWORD = token("new-password");
export const ONE_TIME_CODE = token("one-time-code");
export const ALIAS = "[data-clipaha-alias]";
/** A name that the account signs in with. */
const LOGIN_NAME = `${USERNAME},${ALIAS}`;
/** Matches a password even while a "show password" button has changed the input's type. */
const MARKED_PASSWORD = `[data-clipaha-name],[data-clipaha-plaintext],${CURRENT_PASSWORD},${NEW_PASSWORD}`;

export function matches({ parts }: Parts, selector: string): boolean {
  return parts.some((part) => part.matches(selector));
}

export function attributeOf({ parts }: Parts, name: string): string | undefined {
  return parts.find((part) => part.hasAttribute(name))?.getAttribute(name) ?? undefined;
}

export function isDisplayed({ input }: Control): boolean {
  return input.getClientRects().length > 0;
}

export function hashName(control: Control): string | undefined {
  return attributeOf(control, "data-clipaha-name");
}

export function isPassword(control: Parts): boolean {
  return (
    matches(control, MARKED_PASSWORD) ||
    (matches(control, "[type=password i]") && !matches(control, ONE_TIME_CODE))
  );
}

function isComponent(element: Element): boolean {
  return !!element.shadowRoot || element.localName.includes("-");
}

function controlsIn(element: Element, hosts: Element[] = []): Control[] {
  const control = { input: element as HTMLInputElement, parts: [...hosts, element] };
  if (element instanceof HTMLInputElement) {
    // These take no typing, and beside a password they are its "show password" switch.
    return /^(checkbox|button)$/.test(element.type) ? [] : [control];
  }
  if (!isComponent(element)) return [];
  const inner = [...(element.shadowRoot?.querySelectorAll("*") ?? [])].flatMap((child) =>
    controlsIn(child, control.parts),
  );
  const isSealed =
    inner.length === 0 &&
    !element.querySelector("input:not([type=hidden])") &&
    isPassword({ parts: [element] });
  return isSealed ? [control] : inner;
}

/**
 * Adds to a password's `parts` whatever else could send its value: the form-associated components
 * around it, and any hidden input into which a component may copy the value.
 */
function addSenders(control: Control, elements: Element[]): void {
  const [host] = control.parts as [Element];
  const around = elements.filter((each) => each.localName.includes("-") && each.contains(host));
  const parts = [...around, ...control.parts];
  if (control.input.type === "hidden" || !isPassword({ parts })) return;
  const copies = (around[0] ?? host).querySelectorAll(`input[type=hidden]:not(${LOGIN_NAME})`);
  control.parts = [...parts, ...copies];
}

/** A "show password" plug-in puts a text input beside the real one, and displays one of the two. */
function isTwin(twin: Control, real: Control): boolean {
  return (
    real.input.type === "password" &&
    twin.input.type === "text" &&
    isPassword(real) &&
    (isPassword(twin) ||
      (twin.input.parentNode === real.input.parentNode &&
        !matches(twin, `[name],${LOGIN_NAME},${ONE_TIME_CODE}`))) &&
    [NEW_PASSWORD, CURRENT_PASSWORD].every((role) => matches(real, role) || !matches(twin, role)) &&
    [undefined, hashName(real)].includes(hashName(twin)) &&
    isDisplayed(twin) !== isDisplayed(real)
  );
}

/** The form's fields that take typing, in the order of the document. */
export function controlsOf(form: HTMLFormElement): Control[] {
  const view = unclobbered(form);
  const elements = [...view.elements];
  // A component is one of the form's elements only if it uses ElementInternals.
  const components = [...view.querySelectorAll("*")].filter(isComponent);
  const found = [...new Set([...elements, ...components])]
    .sort((a, b) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1))
    .flatMap((element) => controlsIn(element));
  const controls: Control[] = [];
  let unpaired: Control | undefined;
  for (const control of found) {
    addSenders(control, elements);
    if (unpaired && (isTwin(control, unpaired) || isTwin(unpaired, control))) {
      if (isDisplayed(control)) unpaired.input = control.input;
      unpaired.parts.push(...control.parts);
      unpaired = undefined;
    } else {
      controls.push((unpaired = control));
    }
  }
  return controls;
}

export function usernameControl(form: HTMLFormElement): Control | undefined {
  return controlsOf(form).find((control) => matches(control, USERNAME));
}

export function aliasControls(form: HTMLFormElement): Control[] {
  return controlsOf(form).filter((control) => matches(control, ALIAS));
}

/** The username, and then the aliases. */
export function nameControls(form: HTMLFormElement): Control[] {
  return [usernameControl(form) ?? [], aliasControls(form)].flat();
}

export function passwordControls(form: HTMLFormElement): Control[] {
  return controlsOf(form).filter(isPassword);
}

/** The fields that a hash depends on. */
export function credentialControls(form: HTMLFormElement): Control[] {
  return controlsOf(form).filter((control) => matches(control, LOGIN_NAME) || isPassword(control));
}

/** Whether the event happened in one of `controls`. */
export function happenedIn(controls: Control[], event: Event): boolean {
  return controls.some(({ parts }) => parts.some((part) => event.composedPath().includes(part)));
}
