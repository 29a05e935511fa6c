// What a form gives to whoever collects its data. The browser and `new FormData` go through the
// `formdata` event, but libraries also walk the inputs and send each that has a name. So a typed
// password loses its name, and the fields that replace it are put in the form as inputs.
import {
  attributeOf,
  happenedIn,
  NO_FORM,
  OUT_OF_FORM,
  type Parts,
  passwordControls,
  USERNAME,
} from "./controls.ts";
import { afterListeners, unclobbered } from "./dom.ts";
import { create } from "./status.ts";

export type Fields = Record<string, string>;

/** A removed name is kept in this attribute, which survives a router's copying of the page. */
const WITHHELD_NAME = "data-withheld-name";
const STAND_IN = "clipaha-field";

function renameAttribute(element: Element, from: string, to: string): void {
  const value = element.getAttribute(from);
  if (!value) return;
  element.removeAttribute(from);
  element.setAttribute(to, value);
}

const withholdName = (element: Element) => renameAttribute(element, "name", WITHHELD_NAME);
const restoreName = (element: Element) => renameAttribute(element, WITHHELD_NAME, "name");

export function nameOf(control: Parts): string | undefined {
  return attributeOf(control, WITHHELD_NAME) ?? attributeOf(control, "name");
}

/**
 * Removes the `name` of each password field that may hold text. While the form has stand-ins (the
 * inputs of `addStandIns`), an empty field loses its name too, so that no validator asks for a
 * password that the extension has filled. Also puts back a field that `lendName` took out.
 */
export function withholdNames(form: HTMLFormElement): void {
  const hasStandIns = unclobbered(form).querySelector(`.${STAND_IN}`);
  for (const { input, parts } of passwordControls(form)) {
    // A component may keep a copy of the password, out of our sight, after its input is emptied.
    const isWithheld = hasStandIns ?? (input.value !== "" || parts.length > 1);
    const { id, name } = input;
    for (const part of parts) {
      (isWithheld ? withholdName : restoreName)(part);
      if (part.matches(OUT_OF_FORM)) part.removeAttribute("form");
    }
    if (!isWithheld || !name) continue;
    // With the old name as its id, the input is still found by a page's `form.elements.password`.
    // Firefox forgets an id that equals the removed name, unless the id is set afresh.
    input.id = "";
    input.id = id || name;
  }
}

/**
 * Gives a password field its name back during one of its own events, because form libraries keep
 * their state by name. They listen above the form, so the name returns only once the event has
 * bubbled out of it. Code that collects the form may listen there too, so the field is kept out of
 * `form.elements` meanwhile.
 */
export function lendName(form: HTMLFormElement, event: Event): void {
  const control = passwordControls(form).find((each) => happenedIn([each], event));
  if (!control) return;
  const lend = () => {
    for (const part of control.parts) {
      if (part.hasAttribute(WITHHELD_NAME)) part.setAttribute("form", NO_FORM);
      restoreName(part);
    }
  };
  afterListeners(event, lend, form);
  afterListeners(event, () => withholdNames(form));
  setTimeout(withholdNames, 0, form);
}

/**
 * Adds `fields` to the form as invisible inputs, called stand-ins. Any other input that has one of
 * their names with a different value loses that name.
 */
export function addStandIns(form: HTMLFormElement, fields: Fields): void {
  const view = unclobbered(form);
  withholdNames(form);
  for (const [name, value] of Object.entries(fields)) {
    const namesakes = ([...view.elements] as HTMLInputElement[]).filter(
      (element) => element.getAttribute("name") === name,
    );
    // A username input whose id equals its name gets no stand-in, or a page's `form.username` would
    // find both. It is then sent as typed, and the server makes it canonical.
    const stays = (element: HTMLInputElement) =>
      element.value === value || (element.id === name && element.matches(USERNAME));
    if (namesakes.some((element) => stays(element) && !element.disabled)) continue;
    namesakes.forEach(withholdName);
    // A type="hidden" input would put its value in the markup, which some routers store on disk.
    const standIn = create("input", { className: STAND_IN, autocomplete: "off", name, value });
    standIn.style.setProperty("display", "none", "important");
    view.append(standIn);
  }
  withholdNames(form);
}

export function removeStandIns(form: HTMLFormElement): void {
  const view = unclobbered(form);
  for (const standIn of view.querySelectorAll(`.${STAND_IN}`)) standIn.remove();
  [...view.elements].forEach(restoreName);
  withholdNames(form);
}

export function setFields(data: FormData, fields: Fields): void {
  for (const [name, value] of Object.entries(fields)) data.set(name, value);
}

/** Removes the passwords from a `formdata` event and adds `fields`. Call it while capturing. */
export function replacePasswords(
  form: HTMLFormElement,
  event: FormDataEvent,
  fields: Fields = {},
): void {
  const data = event.formData;
  function replace() {
    for (const { input, parts } of passwordControls(form)) {
      for (const part of parts) data.delete(nameOf({ parts: [part] }) ?? "");
      if (parts[0] instanceof HTMLInputElement) continue;
      // A component may send its value under any name, so entries with that value and no input of
      // their own are removed. If the value is unreadable, every entry without an input is.
      const typed = input.value as string | undefined;
      const names: string[] = [];
      data.forEach((value, name) => value === (typed ?? value) && names.push(name));
      for (const name of names) if (!unclobbered(form).elements.namedItem(name)) data.delete(name);
    }
    setFields(data, fields);
  }
  // Run it now, before the page's listeners read the data, and again after they have added to it.
  replace();
  afterListeners(event, replace);
}
