// The site's report on a login: <meta name="clipaha-result" content="accepted">, or "rejected".
import { unclobbered } from "./dom.ts";

export function resultTags(): HTMLMetaElement[] {
  return [
    ...unclobbered(document).querySelectorAll<HTMLMetaElement>('meta[name="clipaha-result"]'),
  ];
}

/** Returns true for "accepted", false for "rejected", and undefined for anything else. */
export function verdictOf(tag?: HTMLMetaElement): boolean | undefined {
  return tag?.content === "accepted" || (tag?.content === "rejected" ? false : undefined);
}

/**
 * Returns the page's report at load. Back or Forward may restore an old report, so that is none.
 */
export function verdictAtLoad(): boolean | undefined {
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return navigation?.type === "back_forward" ? undefined : verdictOf(resultTags()[0]);
}
