import {
  ClipahaError,
  DEFAULT_LEVEL,
  isLevel,
  isTextMode,
  type Level,
  LEVEL_NAMES,
  type TextMode,
} from "../scheme/index.ts";
import { type Submitter, unclobbered } from "./dom.ts";
import { autocompletes, passwordInputs, usernameInput } from "./inputs.ts";

/** Present on a form that the page's script owns, so that the content script stands back. */
export const SCRIPT_MARKER = "data-clipaha-script";

const UNKNOWN_ON_FORM = /^data-clipaha-(?!(level|text|previous-levels|proof|endpoint|script)$)/;
const UNKNOWN_ON_CONTROL = /^data-clipaha(?!-(name|plaintext)$)(-|$)/;

export interface PasswordField {
  input: HTMLInputElement;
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
  username?: HTMLInputElement;
  current?: PasswordField;
  next?: PasswordField;
  /** Further `new-password` inputs, which must repeat `next`. */
  repeats: HTMLInputElement[];
}

export function unsupported(field: string): ClipahaError {
  const message = `Nothing was sent, because this form's ${field} is not supported.`;
  return new ClipahaError("unsupported", message, { field });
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

  const all = passwordInputs(form);
  const passwords = all.filter((input) => inUse(input, submitter));
  const [fresh, ...repeats] = passwords.filter(isNew);
  const [old, surplus] = passwords.filter((input) => !isNew(input));
  if (surplus) throw unsupported("second current password");
  // It would pass for a registration, whose verifier crosses plain HTTP unsealed.
  if (proof?.name === "challenge" && fresh && !old && !all.every(isNew)) {
    throw unsupported("unused current password");
  }
  const [current, next] = [old, fresh].map(
    (input) => input && readPassword(input, isSecureContext && !proof),
  );

  const username = usernameInput(form);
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

function isNew(input: HTMLInputElement): boolean {
  return autocompletes(input, "new-password");
}

/** An empty password does not count in a step that hides it, or for a button such as "Forgot it?". */
function inUse(input: HTMLInputElement, submitter?: Submitter): boolean {
  if (input.matches(":disabled")) return false;
  return !!input.value || (input.getClientRects().length > 0 && !submitter?.formNoValidate);
}

function readPassword(input: HTMLInputElement, plaintextAllowed: boolean): PasswordField {
  const { clipahaName: name, clipahaPlaintext: plaintext } = input.dataset;
  if (!name) throw unsupported("password input without data-clipaha-name");
  if (plaintext === "") throw unsupported("data-clipaha-plaintext");
  return { input, name, plaintext: plaintextAllowed ? plaintext : undefined };
}
