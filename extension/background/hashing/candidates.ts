// Hashes of typed passwords, waiting in memory for their site's report. One enters the cache only if
// its form was submitted with it and the site then accepted it.
import type { Frame } from "../../decision.ts";
import type { CachedHash, CacheQuery } from "../../vault/index.ts";
import type { Needs } from "../platform.ts";

export const CANDIDATE_LIFETIME = 5 * 60_000;
/** Room for a form that hashes two passwords under four names. */
export const CANDIDATES_PER_TAB = 8;

interface Candidate {
  tabId: number;
  query: CacheQuery;
  hash: string;
  /** Undefined if its verifier could not be computed. */
  entry: Promise<CachedHash | undefined>;
  /** The frame whose latest submission had this hash. */
  submittedBy?: number;
  drop(): void;
}

export class Candidates {
  readonly #needs: Needs<"vault" | "clock">;
  /** The oldest comes first. */
  readonly #waiting = new Set<Candidate>();

  constructor(needs: Needs<"vault" | "clock">) {
    this.#needs = needs;
  }

  /** Calls `makeEntry` at once. Its signal fires if the candidate is dropped before it ends. */
  add(
    known: Pick<Candidate, "tabId" | "query" | "hash">,
    makeEntry: (signal: AbortSignal) => Promise<CachedHash>,
  ): void {
    let controller: AbortController | undefined = new AbortController();
    const entry = makeEntry(controller.signal)
      .catch(() => undefined)
      // The signal's listeners can hold on to the password.
      .finally(() => (controller = undefined));
    const drop = () => {
      this.#waiting.delete(candidate);
      callOff();
      controller?.abort();
    };
    const callOff = this.#needs.clock.after(CANDIDATE_LIFETIME, drop);
    const candidate = { ...known, drop, entry };
    this.#waiting.add(candidate);
    for (const each of this.#inTab(known.tabId).slice(0, -CANDIDATES_PER_TAB)) each.drop();
  }

  submitted({ tabId, frameId, origin }: Frame, hash: string): void {
    for (const each of this.#inTab(tabId)) {
      if (each.hash === hash && each.query.origin === origin) each.submittedBy = frameId;
      else if (each.submittedBy === frameId) each.submittedBy = undefined;
    }
  }

  /** Caches what the frame last submitted, if it was `accepted`, and drops the origin's others. */
  async reported({ tabId, frameId, origin }: Frame, accepted: boolean): Promise<void> {
    const ofOrigin = this.#inTab(tabId).filter(({ query }) => query.origin === origin);
    const kept = ofOrigin.findLast(({ submittedBy }) => accepted && submittedBy === frameId);
    for (const each of ofOrigin) if (each !== kept) each.drop();
    const entry = await kept?.entry;
    // A lock, a reset or a closed tab may have dropped it meanwhile.
    if (!kept || !this.#waiting.has(kept)) return;
    kept.drop();
    if (entry) await this.#needs.vault.cache(kept.query, entry);
  }

  forgetTab(tabId: number): void {
    for (const each of this.#inTab(tabId)) each.drop();
  }

  forgetAll(): void {
    for (const each of this.#waiting) each.drop();
  }

  #inTab(tabId: number): Candidate[] {
    return [...this.#waiting].filter((each) => each.tabId === tabId);
  }
}
