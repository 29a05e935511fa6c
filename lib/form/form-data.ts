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

/** An attribute, so that the name is not lost when a router copies the page into its cache. */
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
 * Takes the name from each password field that may hold text. While the form has stand-ins an empty
 * field loses it too, so that no validator asks for a password that the extension has filled. A field
 * that `lendName` took out of the form goes back in.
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
    // A page's `form.elements.password` finds an input by its id as well. Firefox forgets an id
    // that equals the name which was removed, unless the id changes too.
    input.id = "";
    input.id = id || name;
  }
}

/**
 * Gives a password field its name for one of its own events, because form libraries keep state by
 * name. They listen above the form, so the loan starts once the event has left it. Code that
 * collects the form may listen there too, so the field is out of `form.elements` meanwhile.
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

/** Puts `fields` into the form as inputs, in place of any that give those names another value. */
export function addStandIns(form: HTMLFormElement, fields: Fields): void {
  const view = unclobbered(form);
  withholdNames(form);
  for (const [name, value] of Object.entries(fields)) {
    const namesakes = ([...view.elements] as HTMLInputElement[]).filter(
      (element) => element.getAttribute("name") === name,
    );
    // A page's `form.username` would find both an input with that id and its stand-in. So such a
    // username stays as typed, which a server makes canonical in any case.
    const stays = (element: HTMLInputElement) =>
      element.value === value || (element.id === name && element.matches(USERNAME));
    if (namesakes.some((element) => stays(element) && !element.disabled)) continue;
    namesakes.forEach(withholdName);
    // Not type="hidden", whose value is part of the markup, which some routers store on disk.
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

/** Takes the passwords out of the data of a `formdata` event that is being captured, and adds `fields`. */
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
      // A component may send its value under any name. If we cannot read it, it may be any value.
      const typed = input.value as string | undefined;
      const names: string[] = [];
      data.forEach((value, name) => value === (typed ?? value) && names.push(name));
      for (const name of names) if (!unclobbered(form).elements.namedItem(name)) data.delete(name);
    }
    setFields(data, fields);
  }
  // Once for the page's listeners to read, and once more after those that add to the data.
  replace();
  afterListeners(event, replace);
}
