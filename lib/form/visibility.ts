import { unclobbered } from "./dom.ts";

export function isHidden(): boolean {
  return unclobbered(document).hidden;
}

/** Calls `callback` whenever the page goes out of sight or is left, until `signal` aborts. */
export function onHidden(callback: () => void, signal: AbortSignal): void {
  const onChange = () => isHidden() && callback();
  unclobbered(document).addEventListener("visibilitychange", onChange, { signal });
  addEventListener("pagehide", callback, { signal });
}
