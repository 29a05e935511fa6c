import { DEFAULT_LEVEL, isLevel } from "../scheme/index.ts";
import { unclobbered } from "./dom.ts";
import type { Provider } from "./provider.ts";

/** How long the memory is kept after the last key press. */
const IDLE_MS = 30_000;

export interface Warming {
  typed(): void;
  letGo: () => void;
}

/** Spends the time that the user takes to type on starting the workers and touching the memory. */
export function createWarming(form: HTMLFormElement, provider: Provider): Warming {
  let warm: AbortController | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function letGo() {
    warm?.abort();
    warm = undefined;
  }

  function typed() {
    clearTimeout(timer);
    timer = setTimeout(letGo, IDLE_MS);
    const level = unclobbered(form).dataset.clipahaLevel ?? DEFAULT_LEVEL;
    if (warm || !isLevel(level)) return;
    warm = new AbortController();
    addEventListener("pagehide", letGo, { signal: warm.signal });
    provider.warm(form, level, warm.signal);
  }

  return { typed, letGo };
}
