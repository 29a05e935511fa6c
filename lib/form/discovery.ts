import { unclobbered } from "./dom.ts";

export function isOptedIn(node: unknown): node is HTMLFormElement {
  return node instanceof HTMLFormElement && unclobbered(node).hasAttribute("data-clipaha");
}

export function optedInForms(document: Document): HTMLFormElement[] {
  return [...unclobbered(document).querySelectorAll<HTMLFormElement>("form[data-clipaha]")];
}

/** The opted-in form that an event concerns. A `form` attribute can put its control outside it. */
export function formOf(event: Event): HTMLFormElement | undefined {
  const path = event.composedPath();
  const control = path.find((target) => target instanceof HTMLButtonElement) ?? path[0];
  return [(control as HTMLInputElement).form, ...path].find(isOptedIn);
}

/** Calls back once the document is parsed, at once if it is already. */
export function whenParsed(document: Document, callback: () => void): void {
  const page = unclobbered(document);
  if (page.readyState === "loading") page.addEventListener("DOMContentLoaded", callback);
  else callback();
}

/**
 * Calls `found` with the forms that are there at load, and with any form each time that the user
 * turns to it. Nothing watches the DOM, so a page pays nothing for building itself.
 */
export function discoverForms(document: Document, found: (form: HTMLFormElement) => void): void {
  whenParsed(document, () => optedInForms(document).forEach(found));
  // `input` is here because focus that moves within a shadow root is not seen from outside it.
  // `formdata` is here because it is the only event that a script's form.submit() fires.
  for (const type of ["focusin", "pointerdown", "input", "formdata"]) {
    unclobbered(document).addEventListener(
      type,
      (event) => {
        const form = formOf(event);
        if (form) found(form);
      },
      true,
    );
  }
}
