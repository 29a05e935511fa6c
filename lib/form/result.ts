// The site's report on a login: <meta name="clipaha-result" content="accepted">, or "rejected".
import { unclobbered } from "./dom.ts";

export interface Report {
  accepted: boolean;
  /** False if the user's record has yet to move, so that the next login must be able to move it. */
  moved?: boolean;
}

/** A report that comes later than this after a submission is not about it. */
export const REPORT_WITHIN_MS = 5 * 60_000;

function resultTags(): HTMLMetaElement[] {
  return [
    ...unclobbered(document).querySelectorAll<HTMLMetaElement>('meta[name="clipaha-result"]'),
  ];
}

function reportOf(tag?: HTMLMetaElement): Report | undefined {
  if (tag?.content !== "accepted" && tag?.content !== "rejected") return;
  return { accepted: tag.content === "accepted", moved: tag.dataset.moved !== "false" };
}

/**
 * Returns the page's report at load. Back or Forward may restore an old report, so that is none.
 * Nor is a rejection after a reload, which may have posted again what the site took the first time.
 */
export function reportAtLoad(): Report | undefined {
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const report = navigation?.type === "back_forward" ? undefined : reportOf(resultTags()[0]);
  return navigation?.type === "reload" && !report?.accepted ? undefined : report;
}

/**
 * Calls back with the first report that a router swaps into this document from now on. Returns a
 * function that stops watching.
 */
export function watchForReport(callback: (report: Report) => void): () => void {
  const before = new Map(resultTags().map((tag) => [tag, tag.content]));
  const observer = new MutationObserver(() => {
    const news = resultTags().filter((tag) => before.get(tag) !== tag.content);
    const report = news.map(reportOf).find(Boolean);
    if (!report) return;
    observer.disconnect();
    callback(report);
  });
  const stop = () => observer.disconnect();
  observer.observe(document, { subtree: true, childList: true, attributeFilter: ["content"] });
  setTimeout(stop, REPORT_WITHIN_MS);
  return stop;
}
