// A router swaps the next page into this document, so after a submission we watch for its report.
import { forgetFills } from "./autofill.ts";
import { tell } from "./background-client.ts";
import { resultTags, verdictOf } from "../../lib/form/result.ts";

/** The background accepts no report that comes later than this after the submission. */
const WATCH_MS = 5 * 60_000;

/** Each tag's content when the form was submitted. That was a report on an earlier submission. */
let before = new Map<HTMLMetaElement, string>();
let timer: ReturnType<typeof setTimeout> | undefined;

const observer = new MutationObserver(() => {
  const news = resultTags().filter((tag) => before.get(tag) !== tag.content);
  const accepted = news.map(verdictOf).find((verdict) => verdict !== undefined);
  if (accepted !== undefined) reportResult(accepted);
});

export function watchForResult(): void {
  before = new Map(resultTags().map((tag) => [tag, tag.content]));
  observer.observe(document, { subtree: true, childList: true, attributeFilter: ["content"] });
  clearTimeout(timer);
  timer = setTimeout(() => observer.disconnect(), WATCH_MS);
}

export function reportResult(accepted: boolean): void {
  observer.disconnect();
  forgetFills();
  void tell({ type: "result", accepted });
}
