// Padding hides how long a hit takes, but a page can still notice an idle processor. So the cache
// answers only a few wrong guesses an hour; after those, every guess costs a full hash.
import { digest } from "../digest.ts";
import type { Clock, Needs } from "../platform.ts";
import { SessionValue } from "../session-value.ts";

export const MISSES_PER_HOUR = 10;
/**
 * Limits on the misses that are remembered. Past one, the cache is bypassed for that origin or for
 * all origins, because forgetting old misses to make room would grant new guesses.
 */
export const MISSES_KEPT = { perOrigin: 100, inAll: 1000 };
const HOUR = 60 * 60_000;

export interface Miss {
  /** Digests of the origin, and of the origin with the username. */
  where: string;
  who: string;
  at: number;
}

export class MissBudget {
  readonly #clock: Clock;
  readonly #counted: SessionValue<{ misses: Miss[] }>;

  constructor({ session, clock }: Needs<"session" | "clock">) {
    this.#clock = clock;
    this.#counted = new SessionValue(session, "misses", { misses: [] as Miss[] });
  }

  /**
   * Counts a miss in advance, so that a request that is cancelled stays counted. Resolves with null
   * if the budget is spent, and the cache must be bypassed.
   */
  spend(origin: string, username: string): Promise<Miss | null> {
    const at = this.#clock.now();
    const miss = { where: digest(origin), who: digest(`${origin} ${username}`), at };
    const counting = this.#counted.update((state) => {
      state.misses = state.misses.filter((earlier) => at - earlier.at < HOUR);
      const atOrigin = state.misses.filter(({ where }) => where === miss.where);
      const spent =
        atOrigin.filter(({ who }) => who === miss.who).length >= MISSES_PER_HOUR ||
        atOrigin.length >= MISSES_KEPT.perOrigin ||
        state.misses.length >= MISSES_KEPT.inAll;
      if (spent) return null;
      state.misses.push(miss);
      return miss;
    });
    // A miss that cannot be stored would be lost when the background stops, so bypass the cache.
    return counting.catch(() => null);
  }

  /** Takes back a miss that turned out to be a hit. */
  refund(miss: Miss): Promise<void> {
    return this.#counted.update((state) => {
      state.misses = state.misses.filter((other) => other !== miss);
    });
  }
}
