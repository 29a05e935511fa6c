// Padding hides how long a hit takes, but a page can still notice an idle processor. So the cache
// answers only a few wrong guesses an hour; after those, every guess costs a full hash.
import { digest } from "../digest.ts";
import { kept } from "../session-value.ts";
import type { Platform } from "../platform.ts";

export const MISSES_PER_HOUR = 10;
/** Past these the cache answers nobody there: forgetting misses would grant new guesses. */
export const MISSES_KEPT = { perOrigin: 100, inAll: 1000 };
const HOUR = 60 * 60_000;

interface Miss {
  /** Digests of the origin, and of the origin with the username. */
  where: string;
  who: string;
  at: number;
}

/**
 * Counts a miss in advance, so that a request that is cancelled stays counted. Resolves with a
 * function that takes it back after a hit, or with null if the cache must be bypassed.
 */
export type Budget = (origin: string, username: string) => Promise<(() => Promise<void>) | null>;

export function createBudget({ session, clock }: Pick<Platform, "session" | "clock">): Budget {
  const ledger = kept(session, "misses", { misses: [] as Miss[] });

  function count(miss: Miss): Promise<boolean> {
    return ledger.update((state) => {
      state.misses = state.misses.filter(({ at }) => miss.at - at < HOUR);
      const atOrigin = state.misses.filter(({ where }) => where === miss.where);
      const spent =
        atOrigin.filter(({ who }) => who === miss.who).length >= MISSES_PER_HOUR ||
        atOrigin.length >= MISSES_KEPT.perOrigin ||
        state.misses.length >= MISSES_KEPT.inAll;
      if (spent) return false;
      state.misses.push(miss);
      return true;
    });
  }

  return async (origin, username) => {
    const miss = { where: digest(origin), who: digest(`${origin} ${username}`), at: clock.now() };
    // A miss that cannot be written down would be forgotten when the background stops.
    if (!(await count(miss).catch(() => false))) return null;
    return () =>
      ledger.update((state) => {
        state.misses = state.misses.filter((other) => other !== miss);
      });
  };
}
