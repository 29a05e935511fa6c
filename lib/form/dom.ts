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

/** The button that the Enter key would press. */
export function defaultButton(form: HTMLFormElement): Submitter {
  return ([...unclobbered(form).elements] as Submitter[]).find(isSubmitButton) ?? null;
}

export function isSubmitButton(node: unknown): node is NonNullable<Submitter> {
  const isButton = node instanceof HTMLButtonElement || node instanceof HTMLInputElement;
  return isButton && /^(submit|image)$/.test(node.type);
}

/** Adds a listener to a target that may be a form, whose inputs can shadow its methods. */
export function listen(
  target: EventTarget,
  type: string,
  listener: (event: Event) => void,
  options: boolean | AddEventListenerOptions,
): void {
  EventTarget.prototype.addEventListener.call(target, type, listener, options);
}

/**
 * Call this while a bubbling event is being captured. It calls back once the page's listeners have
 * all run and before the browser acts, unless one of them calls `stopImmediatePropagation()`.
 */
export function afterListeners(event: Event, callback: () => void): void {
  const last = event.composedPath().at(-1);
  const listening = new AbortController();
  for (const target of event.composedPath()) {
    const onBubble = (bubbling: Event) => {
      // eslint-disable-next-line @typescript-eslint/no-deprecated -- nothing else tells of stopPropagation()
      if (bubbling === event && (event.cancelBubble || target === last)) callback();
    };
    listen(target, event.type, onBubble, { signal: listening.signal });
  }
  setTimeout(() => listening.abort());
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
