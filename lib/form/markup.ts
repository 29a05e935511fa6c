import {
  ClipahaError,
  DEFAULT_LEVEL,
  isLevel,
  isTextMode,
  type Level,
  LEVEL_NAMES,
  type TextMode,
} from "../scheme/index.ts";
import {
  attributeOf,
  type Control,
  hashName,
  isDisplayed,
  matches,
  NEW_PASSWORD,
  passwordControls,
  usernameControl,
} from "./controls.ts";
import { type Submitter, unclobbered } from "./dom.ts";
import { nameOf } from "./form-data.ts";

/** Present on a form that the page's script owns, so that the content script stands back. */
export const SCRIPT_MARKER = "data-clipaha-script";

const UNKNOWN_ON_FORM = /^data-clipaha-(?!(level|text|previous-levels|proof|endpoint|script)$)/;
const UNKNOWN_ON_CONTROL = /^data-clipaha(?!-(name|plaintext)$)(-|$)/;

export interface PasswordField extends Control {
  /** The name that the hash is submitted under. */
  name: string;
  /** The name that the typed password is also submitted under, where that is allowed. */
  plaintext?: string;
}

export interface Markup {
  id: string;
  level: Level;
  text: TextMode;
  previousLevels: Level[];
  proof?: { name: "challenge" | "spake2plus"; endpoint: URL };
  username?: Control & { name?: string };
  current?: PasswordField;
  next?: PasswordField;
  /** Further `new-password` inputs, which must repeat `next`. */
  repeats: Control[];
}

export function unsupported(field: string): ClipahaError {
  const message = `Nothing was sent, because this form's ${field} is not supported.`;
  return new ClipahaError("unsupported", message, { field, key: "form-unsupported" });
}

/**
 * Reads what the form asks for when `submitter` sends it. Throws `unsupported` for anything not
 * understood, since a guess could send a password or the wrong hash.
 */
export function readMarkup(form: HTMLFormElement, submitter?: Submitter): Markup {
  const view = unclobbered(form);
  refuseUnknown(view, UNKNOWN_ON_FORM);
  for (const control of view.elements) refuseUnknown(control, UNKNOWN_ON_CONTROL);

  const {
    clipaha: id = "",
    clipahaLevel: level = DEFAULT_LEVEL,
    clipahaText: text = "standard",
    clipahaPreviousLevels = "",
  } = view.dataset;
  if (!isLevel(level)) throw unsupported("data-clipaha-level");
  if (!isTextMode(text)) throw unsupported("data-clipaha-text");
  const proof = readProof(view);

  const listed = new Set(clipahaPreviousLevels.match(/\S+/g));
  const lower = proof ? [] : LEVEL_NAMES.slice(0, LEVEL_NAMES.indexOf(level));
  const previousLevels = lower.filter((name) => listed.has(name));
  if (previousLevels.length < listed.size) throw unsupported("data-clipaha-previous-levels");

  const all = passwordControls(form);
  for (const { input, parts } of all) {
    if (!(input instanceof HTMLInputElement)) throw unsupported("closed password component");
    for (const part of parts) refuseUnknown(part, UNKNOWN_ON_CONTROL);
  }
  const passwords = all.filter((control) => inUse(control, submitter));
  const [fresh, ...repeats] = passwords.filter(isNew);
  const [old, surplus] = passwords.filter((control) => !isNew(control));
  if (surplus) throw unsupported("second current password");
  // A change without its current password would be sent like a registration, with the new verifier
  // unsealed on plain HTTP.
  if (proof?.name === "challenge" && fresh && !old && !all.every(isNew)) {
    throw unsupported("unused current password");
  }
  const [current, next] = [old, fresh].map(
    (control) => control && readPassword(control, isSecureContext && !proof),
  );

  const user = usernameControl(form);
  const username = user && { ...user, name: nameOf(user) };
  const names = [username?.name, current?.name, current?.plaintext, next?.name, next?.plaintext];
  if (names.some((name, index) => name && names.indexOf(name) < index)) {
    throw unsupported("repeated field name");
  }
  return { id, level, text, previousLevels, proof, username, current, next, repeats };
}

function refuseUnknown(element: Element, unknown: RegExp): void {
  const attribute = element.getAttributeNames().find((name) => unknown.test(name));
  if (attribute) throw unsupported(attribute);
}

function readProof(view: HTMLFormElement): Markup["proof"] {
  const { clipahaProof: name, clipahaEndpoint: address = "" } = view.dataset;
  if (name === undefined && !address) return;
  if (name !== "challenge" && name !== "spake2plus") throw unsupported("data-clipaha-proof");
  try {
    const endpoint = new URL(address, view.baseURI);
    if (address && endpoint.origin === location.origin) return { name, endpoint };
  } catch {
    // Not a URL, and refused like a foreign one.
  }
  throw unsupported("data-clipaha-endpoint");
}

function isNew(control: Control): boolean {
  return matches(control, NEW_PASSWORD);
}

/** An empty password is unused if it is hidden, or under a button such as "Forgot it?". */
function inUse(control: Control, submitter?: Submitter): boolean {
  if (control.input.matches(":disabled")) return false;
  return !!control.input.value || (isDisplayed(control) && !submitter?.formNoValidate);
}

function readPassword(control: Control, plaintextAllowed: boolean): PasswordField {
  const name = hashName(control);
  const plaintext = attributeOf(control, "data-clipaha-plaintext");
  if (!name) throw unsupported("password input without data-clipaha-name");
  if (plaintext === "") throw unsupported("data-clipaha-plaintext");
  return { ...control, name, plaintext: plaintextAllowed ? plaintext : undefined };
}
