// Every element is built here, so a string only ever becomes a text node, never markup.

export type Child = Node | string | false | null | undefined | Child[];

type Attributes = Record<string, string | boolean | undefined>;

function nodes(child: Child): (Node | string)[] {
  if (Array.isArray(child)) return child.flatMap(nodes);
  return child ? [child] : [];
}

/** Builds an element. An attribute that is false or undefined is left out. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "string") element.setAttribute(name, value);
    else if (value) element.setAttribute(name, "");
  }
  fill(element, children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...nodes(children));
}

export function button(
  content: Child,
  onClick: () => unknown,
  attributes: Attributes = {},
): HTMLButtonElement {
  const element = h("button", { type: "button", ...attributes }, content);
  element.addEventListener("click", () => void onClick());
  return element;
}

let lastId = 0;

export function uniqueId(): string {
  return `e${++lastId}`;
}

export interface Slot {
  element: HTMLElement;
  /** Rebuilds the contents if `data` differs from last time. Returns whether it did. */
  draw<Data>(data: Data, build: (data: Data) => Child): boolean;
}

/** A part of a page that keeps its focus and its typed text while other parts change. */
export function slot(attributes: Attributes = {}): Slot {
  const element = h("div", { class: "stack", ...attributes });
  let drawn: string | undefined;
  return {
    element,
    draw(data, build) {
      const key = JSON.stringify([data]);
      if (key === drawn) return false;
      drawn = key;
      fill(element, build(data));
      return true;
    },
  };
}
