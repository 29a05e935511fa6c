import type { SelectHTMLAttributes } from "preact";
import { Glyph } from "./elements.tsx";

/**
 * A `select` cuts a long choice off, and entries' names often differ only at their ends. So this
 * shows `text` in full, wrapped, under a transparent `select` that does all the work.
 */
export function WrappingSelect({ text, ...attributes }: SelectHTMLAttributes & { text?: string }) {
  return (
    <div class="wrapping-select">
      <bdi aria-hidden="true">{text}</bdi>
      <Glyph name="arrow" />
      <select {...attributes} />
    </div>
  );
}
