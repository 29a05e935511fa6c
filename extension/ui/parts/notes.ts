import { type Child, h } from "./dom.ts";
import { glyph } from "./glyphs.ts";

const GLYPHS = { plain: "info", good: "check", warning: "warning", error: "warning" } as const;

export function note(tone: keyof typeof GLYPHS, ...content: Child[]): HTMLElement {
  return h("div", { class: `note ${tone}` }, glyph(GLYPHS[tone]), h("div", {}, content));
}

export function hint(...content: Child[]): HTMLElement {
  return h("p", { class: "hint" }, content);
}

export function actions(...buttons: Child[]): HTMLElement {
  return h("div", { class: "actions" }, buttons);
}

export function logo(size: number): HTMLElement {
  return h("img", { src: "icons/icon.svg", alt: "", width: `${size}`, height: `${size}` });
}
