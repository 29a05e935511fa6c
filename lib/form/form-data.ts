// What a form gives to whoever collects its data. The browser and `new FormData` go through the
// `formdata` event, but libraries also walk the inputs and send each that has a name. So a password
// input has no name, and the fields that replace it are put in the form as inputs.
import { attributeOf, type Parts, passwordControls, USERNAME } from "./controls.ts";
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

/** Removes the `name` of each password field. Returns the elements of those fields. */
export function withholdNames(form: HTMLFormElement): Element[] {
  return passwordControls(form).flatMap(({ input, parts }) => {
    const { id, name } = input;
    parts.forEach(withholdName);
    if (!name) return parts;
    // With the old name as its id, the input is still found by a page's `form.elements.password`.
    // It must not come before an element that has that id, and so take its label.
    const owner = unclobbered(document).getElementById(name);
    const isTaken =
      owner && input.compareDocumentPosition(owner) & Node.DOCUMENT_POSITION_FOLLOWING;
    // Firefox forgets an id that equals the removed name, unless the id is set afresh.
    input.id = "";
    input.id = id || (isTaken ? "" : name);
    return parts;
  });
}

/**
 * Returns a function that withholds the passwords' names, now and whenever the page renders them
 * again, for as long as `isOurs`.
 */
export function nameKeeper(form: HTMLFormElement, isOurs: () => boolean): () => void {
  const observer = new MutationObserver(keep);
  const changes = { subtree: true, childList: true, attributeFilter: ["name", "type"] };
  function keep() {
    if (!isOurs()) return;
    // A field may lie outside the form, or in a shadow root.
    const parents = withholdNames(form).map((part) => part.parentNode ?? part);
    // This drops the changes just made, so a component that puts its name back starts no loop.
    observer.disconnect();
    for (const node of [form, ...parents]) observer.observe(node, changes);
  }
  return keep;
}

/**
 * Adds `fields` to the form as invisible inputs, called stand-ins. Any other input that has one of
 * their names with a different value loses that name.
 */
export function addStandIns(form: HTMLFormElement, fields: Fields): void {
  const view = unclobbered(form);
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
}

export function removeStandIns(form: HTMLFormElement): void {
  const view = unclobbered(form);
  for (const standIn of view.querySelectorAll(`.${STAND_IN}`)) standIn.remove();
  const passwords = withholdNames(form);
  for (const element of view.elements) if (!passwords.includes(element)) restoreName(element);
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
