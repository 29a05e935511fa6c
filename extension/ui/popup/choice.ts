import { button, type Child, h, uniqueId } from "../parts/dom.ts";
import { type Glyph, glyph } from "../parts/glyphs.ts";
import { quoted } from "../parts/text.ts";

/** One way to sign in: an account, or a password manager's entry. */
export function choice(kind: Glyph, name: string, detail: Child, choose: () => unknown): Child {
  const content = [
    h("span", { class: "avatar" }, glyph(kind)),
    h("span", { class: "words" }, quoted(name), detail && h("span", { class: "hint" }, detail)),
    glyph("arrow"),
  ];
  return h("li", {}, button(content, choose, { class: "choice", title: name }));
}

/** A list that the arrow keys move through, as Tab does. */
export function choices(heading: string, items: Child[]): Child {
  if (items.length === 0) return null;
  const id = uniqueId();
  const list = h("ul", { class: "choices", "aria-labelledby": id }, items);
  list.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const all = [...document.querySelectorAll<HTMLElement>(".choice")];
    const next = all.findIndex((each) => each === event.target) + step;
    all[(next + all.length) % all.length]?.focus();
  });
  return h("section", {}, h("h3", { id, class: "caption" }, heading), list);
}

/** A question whose heading takes the focus, so that a stray Enter does not answer it. */
export function question(heading: Child, ...content: Child[]): HTMLElement {
  const title = h("h3", { tabindex: "-1", "data-focus": true }, heading);
  return h("section", { class: "card stack" }, title, content);
}

/** Focuses the first choice, question or empty field on show. */
export function focusLikeliest(): void {
  const candidates = document.querySelectorAll<HTMLElement>(".choice, [data-focus], .card input");
  [...candidates].find((each) => each.checkVisibility())?.focus();
}
