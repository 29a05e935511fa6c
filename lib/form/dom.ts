/**
 * A view of a form or document that reads only what the DOM defines. An input named `action` or
 * `elements` would otherwise stand in for the property of that name.
 */
export function unclobbered<T extends Node>(node: T): T {
  return new Proxy(node, {
    get(_, key) {
      const value: unknown = Reflect.get(Object.getPrototypeOf(node) as object, key, node);
      return typeof value === "function" ? (value.bind(node) as unknown) : value;
    },
  });
}

/** Where the form would go natively if `submitter` sent it. */
export function effectiveAction(form: HTMLFormElement, submitter?: Submitter): string {
  return submitter?.hasAttribute("formaction") ? submitter.formAction : unclobbered(form).action;
}

export type Submitter = HTMLButtonElement | HTMLInputElement | null;

/**
 * Fires `clipaha:NAME` on the form, and returns whether a listener called `preventDefault()`. The
 * detail is JSON because Firefox lets no object pass from a content script to a page.
 */
export function fire(form: HTMLFormElement, name: string, detail: object, bubbles = true): boolean {
  const init = { detail: JSON.stringify(detail), cancelable: true, bubbles, composed: bubbles };
  return !unclobbered(form).dispatchEvent(new CustomEvent(`clipaha:${name}`, init));
}
