// The small pieces that every page is made of.
import type { ButtonHTMLAttributes, ComponentChildren } from "preact";

export interface WithChildren {
  children?: ComponentChildren;
}

/** Strokes on a grid of 20 by 20. */
const GLYPHS = {
  arrow: "M8 5l5 5-5 5",
  check: "M4.5 10.5l3.5 3.5 7.5-8",
  cross: "M5.5 5.5l9 9m0-9l-9 9",
  eye: "M2 10s3-5.5 8-5.5 8 5.5 8 5.5-3 5.5-8 5.5S2 10 2 10zm8-2.2a2.2 2.2 0 1 0 0 4.4 2.2 2.2 0 0 0 0-4.4z",
  info: "M10 2.5a7.5 7.5 0 1 0 0 15 7.5 7.5 0 0 0 0-15zM10 9.5v4m0-7v.01",
  key: "M6.5 10a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7zM9 11l7.5-7.5M14 6l2.5 2.5",
  lock: "M4.5 9h11v8h-11zM7 9V6a3 3 0 0 1 6 0v3",
  person: "M10 3.5a3.2 3.2 0 1 0 0 6.4 3.2 3.2 0 0 0 0-6.4zM4 16.5c1-5 11-5 12 0",
  sliders:
    "M3 6h8m4 0h2M3 14h2m4 0h8M13 4a2 2 0 1 0 0 4 2 2 0 0 0 0-4zm-6 8a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  warning: "M10 3l8 13.5H2zM10 8.5v3.5m0 2.3v.01",
};

export type GlyphName = keyof typeof GLYPHS;

/** A small drawing in the colour of the text, hidden from screen readers. */
export function Glyph({ name }: { name: GlyphName }) {
  return (
    <svg viewBox="0 0 20 20" aria-hidden="true">
      <path d={GLYPHS[name]} />
    </svg>
  );
}

export function Logo({ size }: { size: number }) {
  return <img src="icons/icon.svg" alt="" width={size} height={size} />;
}

interface ButtonProps extends Omit<ButtonHTMLAttributes, "onClick"> {
  onClick: () => unknown;
}

/** A button that submits no form. */
export function Button({ onClick, ...attributes }: ButtonProps) {
  return <button type="button" onClick={() => void onClick()} {...attributes} />;
}

export function IconButton(props: ButtonProps & { glyph: GlyphName; label: string }) {
  const { glyph, label, ...attributes } = props;
  return (
    <Button class="icon" aria-label={label} title={label} {...attributes}>
      <Glyph name={glyph} />
    </Button>
  );
}

const TONES = { plain: "info", good: "check", warning: "warning", error: "warning" } as const;

export function Note({ tone, children }: WithChildren & { tone: keyof typeof TONES }) {
  return (
    <div class={`note ${tone}`}>
      <Glyph name={TONES[tone]} />
      <div>{children}</div>
    </div>
  );
}

/** An error that screen readers announce when it appears. */
export function Alert({ id, message }: { id?: string; message?: string }) {
  return (
    <div role="alert" id={id}>
      {message && <Note tone="error">{message}</Note>}
    </div>
  );
}

export function Hint({ children }: WithChildren) {
  return <p class="hint">{children}</p>;
}

export function Actions({ children }: WithChildren) {
  return <div class="actions">{children}</div>;
}

/** As a `ref`, gives an element the focus when it appears. */
export function takeFocus(element: HTMLElement | null): void {
  element?.focus();
}

/** Calls `refocus` whenever the control that had the focus is removed or hidden. */
export function onFocusLost(refocus: () => void): void {
  new MutationObserver(() => {
    const { activeElement } = document;
    if (activeElement === document.body || !activeElement?.checkVisibility()) refocus();
  }).observe(document.body, {
    childList: true,
    subtree: true,
    attributeFilter: ["hidden", "open"],
  });
}
