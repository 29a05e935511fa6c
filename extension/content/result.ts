// The site's report on a login: <meta name="clipaha-result" content="accepted">, or "rejected".
import { unclobbered } from "../../lib/form/dom.ts";

export function resultTags(): HTMLMetaElement[] {
  return [
    ...unclobbered(document).querySelectorAll<HTMLMetaElement>('meta[name="clipaha-result"]'),
  ];
}

/** Whether the tag says that the site accepted, or nothing if it says neither. */
export function verdictOf(tag?: HTMLMetaElement): boolean | undefined {
  return tag?.content === "accepted" || (tag?.content === "rejected" ? false : undefined);
}

/** What the page reports as it loads. Back may bring one from the cache, with its old report. */
export function verdictAtLoad(): boolean | undefined {
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return navigation?.type === "back_forward" ? undefined : verdictOf(resultTags()[0]);
}
