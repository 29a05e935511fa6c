// A form that moves users sends the plaintext, or hashes at previous levels, only until the site
// has accepted a login from this browser. The browser then keeps a mark for that name and level.
// Each submission spends the mark, so a wrong one costs a single attempt.
import { nameDigest } from "../scheme/index.ts";
import type { HashIdentity } from "./provider.ts";
import { type Report, REPORT_WITHIN_MS, watchForReport } from "./result.ts";

/** In sessionStorage: the mark of the tab's last submission, and its time. */
const SUBMITTED = "clipaha-submitted";

/** The mark that the last submission spent. A second press of the button still has it. */
let justSpent: string | undefined;
let stopWatching: (() => void) | undefined;
let onSettled: (() => void) | undefined;

/** Storage may be forbidden or full. There are no marks then, and every login still works. */
function withStorage<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** The mark's key in localStorage. */
export function markOf({ id, level, text, username }: HashIdentity): string {
  return `clipaha-moved-${nameDigest(JSON.stringify([id, level, text, username]))}`;
}

export function hasMark(mark: string): boolean {
  return mark === justSpent || !!withStorage(() => localStorage.getItem(mark));
}

export function setMark(mark: string): void {
  withStorage(() => localStorage.setItem(mark, "1"));
}

export function eraseMark(mark: string): void {
  withStorage(() => localStorage.removeItem(mark));
}

/**
 * Says that a form is being sent. `mark` is undefined if the form moves nobody. Otherwise `settled`
 * is called at the site's report, after which the same text may make other fields.
 */
export function spendMark(mark?: string, settled?: () => void): void {
  onSettled = mark ? settled : undefined;
  justSpent = mark && hasMark(mark) ? mark : undefined;
  withStorage(() => {
    sessionStorage.removeItem(SUBMITTED);
    if (!mark) return;
    eraseMark(mark);
    sessionStorage.setItem(SUBMITTED, `${mark} ${Date.now()}`);
  });
  stopWatching?.();
  if (mark) stopWatching = watchForReport(settleMark);
}

/** Says that the next press is another attempt, and no repeat of the last. */
export function forgetSpentMark(): void {
  justSpent = undefined;
}

/** Applies the site's report to the tab's last submission, once. */
export function settleMark({ accepted, moved = true }: Report): void {
  forgetSpentMark();
  onSettled?.();
  withStorage(() => {
    const [mark, time] = sessionStorage.getItem(SUBMITTED)?.split(" ") ?? [];
    sessionStorage.removeItem(SUBMITTED);
    const isRecent = Date.now() - Number(time) < REPORT_WITHIN_MS;
    if (mark && accepted && moved && isRecent) setMark(mark);
  });
}
