// In <input type="email">, Chromium gives the typed `ida@exämple.test` the value
// `ida@xn--exmple-cua.test`, and `straße` becomes `strasse`. Other browsers and other inputs give
// what was typed, and a name must have one hash. So such an address is read as the user sees it.
// Changing the input's type would not do: it moves the caret, and frameworks change it back.
import { matches, nameControls, NEW_PASSWORD, passwordControls } from "./controls.ts";
import { unclobbered } from "./dom.ts";
import { type Fields, nameOf } from "./form-data.ts";
import { create } from "./status.ts";
import { translated } from "./texts.ts";

const NON_ASCII = /\P{ASCII}/u;

/** The inputs that have held an international address, each with what its value stands for. */
const addresses = new WeakMap<HTMLInputElement, { value: string; typed: string }>();

/** The address with its domain as a URL has it, which is in ASCII. */
function inAscii(address: string): string {
  const host = (domain: string) => create("a", { href: `http://${domain}` }).host;
  // A URL would drop or decode what follows one of these signs.
  return address.replace(/@([^@/\\?#:%]+)$/, (_, domain: string) => `@${host(domain)}`);
}

/** The input's value, or what was typed if the browser has rewritten that. */
export function typedText(input: HTMLInputElement): string {
  const { value, typed } = addresses.get(input) ?? {};
  if (typed && value === input.value) return typed;
  // An address that the site has echoed is rewritten too. Upper case turns `ß` into `SS`.
  const echoed = input.type === "email" && !addresses.has(input) ? input.defaultValue : "";
  const isEcho =
    NON_ASCII.test(echoed) &&
    inAscii(echoed.toUpperCase()).toLowerCase() === input.value.toLowerCase();
  return isEcho ? echoed : input.value;
}

/** What the form must post in place of the addresses that the browser has rewritten. */
export function typedAddresses(form: HTMLFormElement): Fields {
  const fields: Fields = {};
  for (const control of nameControls(form)) {
    const [name, typed] = [nameOf(control), typedText(control.input)];
    if (name && typed !== control.input.value) fields[name] = typed;
  }
  return fields;
}

/** Selects and reads each side of the caret in turn, which leaves the caret where it was. */
function focusedText(): string {
  const selection = getSelection();
  if (selection?.toString()) selection.modify("move", "forward", "character");
  const read = (away: string, back: string) => {
    selection?.modify("extend", away, "documentboundary");
    const text = selection?.toString() ?? "";
    if (text) selection?.modify("move", back, "character");
    return text;
  };
  return read("backward", "forward") + read("forward", "backward");
}

function followTyping(input: HTMLInputElement, event: InputEvent): void {
  if (event.type === "beforeinput") {
    const typed = typedText(input);
    if (NON_ASCII.test(typed + (event.data ?? "")))
      addresses.set(input, { value: input.value, typed });
  } else if (addresses.has(input) && !event.isComposing && !NON_ASCII.test(input.value)) {
    addresses.set(input, { value: input.value, typed: focusedText().trim() });
  }
}

/** Spares the input validation, by making it read-only until the user turns to it again. */
function suspendValidation(input: HTMLInputElement): void {
  const suspension = new AbortController();
  function resume(event: Event) {
    if ((event as KeyboardEvent).key === "Enter") return;
    input.readOnly = false;
    suspension.abort();
  }
  input.readOnly = true;
  for (const type of ["pointerdown", "focus", "keydown"]) {
    input.addEventListener(type, resume, { signal: suspension.signal });
  }
}

/**
 * WebKit finds every international address invalid, and Chromium one that a script or a manager has
 * filled in. Chromium is given the ASCII spelling, which it shows as typed. WebKit would show that
 * spelling itself, and the user's next edit would make it the name.
 */
function passValidation(input: HTMLInputElement, isPress: boolean): void {
  const typed = input.value;
  if (!NON_ASCII.test(typed) || !input.matches(":invalid")) return;
  const value = inAscii(typed);
  if (create("input", { type: "email", value }).validity.typeMismatch) return;
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- HTML fixes its value for each engine.
  if (navigator.vendor.startsWith("Apple")) {
    const { patternMismatch, customError, tooLong, tooShort } = input.validity;
    const hasOtherFault = patternMismatch || customError || tooLong || tooShort;
    if (isPress && !hasOtherFault) suspendValidation(input);
    return;
  }
  // Past the setter that React puts on the input, or React would miss the change.
  Reflect.set(HTMLInputElement.prototype, "value", value, input);
  addresses.set(input, { value, typed });
}

/** An account may bear the browser's spelling, so a login says what that is. */
function showOtherSpelling(form: HTMLFormElement, input: HTMLInputElement): void {
  const view = unclobbered(form);
  const hint = view.querySelector(".clipaha-hint") ?? create("p", { className: "clipaha-hint" });
  const isLogin = !passwordControls(form).some((control) => matches(control, NEW_PASSWORD));
  if (!isLogin || typedText(input) === input.value) {
    hint.remove();
    return;
  }
  const english = `If the site does not know this address, try its other spelling: ${input.value}`;
  hint.textContent = translated("address-spelling", english, input.value);
  if (!hint.isConnected) view.append(hint);
}

/** Takes each of the form's events, while capturing. `isPress` says that validation is to follow. */
export function followAddresses(form: HTMLFormElement, event: Event, isPress: boolean): void {
  for (const [index, { input }] of nameControls(form).entries()) {
    if (input.type !== "email") continue;
    const isEdit = event.composedPath()[0] === input && /input|composition/.test(event.type);
    const isTyping =
      event.type === "compositionend" || (event.isTrusted && event instanceof InputEvent);
    if (isEdit && isTyping) {
      followTyping(input, event as InputEvent);
    } else if (isEdit || isPress) {
      passValidation(input, isPress);
    }
    if (index === 0 && (isEdit || isPress)) showOtherSpelling(form, input);
  }
}
