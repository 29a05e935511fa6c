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
  ALIAS,
  aliasControls,
  attributeOf,
  type Control,
  controlsOf,
  hashName,
  isDisplayed,
  isPassword,
  matches,
  NEW_PASSWORD,
  passwordControls,
  usernameControl,
} from "./controls.ts";
import { type Submitter, unclobbered } from "./dom.ts";
import { nameOf } from "./form-data.ts";
import type { PasswordRules } from "./policy.ts";

/** Present on a form that the page's script owns, so that the content script stands back. */
export const SCRIPT_MARKER = "data-clipaha-script";

const UNKNOWN_ON_FORM =
  /^data-clipaha-(?!(format|username|level|text|previous-levels|proof|endpoint|script)$)/;
/** By the form's format. */
const UNKNOWN_ON_CONTROL = {
  bare: /^data-clipaha(?!-(name|plaintext)$)(-|$)/,
  credential: /^data-clipaha(?!-(name|plaintext|alias|avoid)$)(-|$)/,
};

export interface PasswordField extends Control {
  /** The name that the hash is submitted under. */
  name: string;
  /** The name of the field that carries the typed password, if the form asks and may send it. */
  plaintext?: string;
}

export interface Markup {
  /** Without one, the form posts bare hashes or a proof. */
  format?: "credential";
  id: string;
  level: Level;
  text: TextMode;
  previousLevels: Level[];
  proof?: { name: "challenge" | "spake2plus"; endpoint: URL };
  username?: Control & { name?: string };
  /** The username is posted as typed, and not in canonical form. */
  typedUsername: boolean;
  /** The inputs of further login names, the empty ones too. */
  aliases: Control[];
  current?: PasswordField;
  next?: PasswordField;
  /** Further `new-password` inputs, which must repeat `next`. */
  repeats: Control[];
  /** What the page asks of `next`, in a credential form. */
  rules?: PasswordRules;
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
  const {
    clipaha: id = "",
    clipahaLevel: level = DEFAULT_LEVEL,
    clipahaText: text = "standard",
    clipahaPreviousLevels = "",
    clipahaFormat: format,
    clipahaUsername: spelling,
  } = view.dataset;
  if (!isLevel(level)) throw unsupported("data-clipaha-level");
  if (!isTextMode(text)) throw unsupported("data-clipaha-text");
  if (spelling !== undefined && spelling !== "typed") throw unsupported("data-clipaha-username");
  const proof = readProof(view);
  if (format !== undefined && (format !== "credential" || proof)) {
    throw unsupported("data-clipaha-format");
  }

  const listed = new Set(clipahaPreviousLevels.match(/\S+/g));
  const lower = proof ? [] : LEVEL_NAMES.slice(0, LEVEL_NAMES.indexOf(level));
  const previousLevels = lower.filter((name) => listed.has(name));
  if (previousLevels.length < listed.size) throw unsupported("data-clipaha-previous-levels");

  const all = passwordControls(form);
  const aliases = aliasControls(form);
  for (const element of [...view.elements, ...[...all, ...aliases].flatMap(({ parts }) => parts)]) {
    refuseUnknown(element, UNKNOWN_ON_CONTROL[format ?? "bare"]);
  }
  if (all.some(({ input }) => !(input instanceof HTMLInputElement))) {
    throw unsupported("closed password component");
  }
  // An alias is posted as it is, and a password must never be.
  if (all.some((control) => matches(control, ALIAS))) throw unsupported("data-clipaha-alias");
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
    (control) => control && readPassword(control, format, isSecureContext && !proof),
  );

  const user = usernameControl(form);
  const username = user && { ...user, name: nameOf(user) };
  const markup: Markup = {
    ...{ format, id, level, text, previousLevels, proof },
    ...{ username, typedUsername: !!spelling, aliases, current, next, repeats },
    rules: format && next && readRules(form, next),
  };
  refuseRepeatedNames(markup);
  return markup;
}

function refuseRepeatedNames({ format, username, aliases, current, next, repeats }: Markup): void {
  // In a credential form all of one password's fields hold the same string, and may share a name.
  const fieldsOf = (field?: PasswordField, others: Control[] = []) =>
    format ? [...new Set([field?.name, ...others.map(hashName)])] : [field?.name, field?.plaintext];
  const loginNames = new Set([username?.name, ...aliases.map(nameOf)]);
  const names = [...loginNames, ...fieldsOf(current), ...fieldsOf(next, repeats)];
  if (names.some((name, index) => name && names.indexOf(name) < index)) {
    throw unsupported("repeated field name");
  }
}

function readRules(form: HTMLFormElement, password: Control): PasswordRules {
  const listed = attributeOf(password, "data-clipaha-avoid")?.match(/\S+/g) ?? [];
  const typed = controlsOf(form)
    .filter((control) => matches(control, "[data-clipaha-avoid]") && !isPassword(control))
    .map(({ input }) => input.value);
  return {
    minLength: Math.max(parseInt(attributeOf(password, "minlength") ?? "") || 0, 0),
    pattern: attributeOf(password, "pattern"),
    title: attributeOf(password, "title"),
    avoid: [...listed, ...typed].filter(Boolean),
  };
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

function readPassword(
  control: Control,
  format: Markup["format"],
  mayBePlain: boolean,
): PasswordField {
  const name = hashName(control);
  if (!name) throw unsupported("password input without data-clipaha-name");
  let plaintext = attributeOf(control, "data-clipaha-plaintext");
  if (format && plaintext !== undefined) plaintext = name;
  if (plaintext === "") throw unsupported("data-clipaha-plaintext");
  return { ...control, name, plaintext: mayBePlain ? plaintext : undefined };
}
