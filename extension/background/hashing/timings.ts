// How long hashes take on this machine, for a cache hit to imitate and a progress bar to follow.
import { type Level, LEVELS } from "../../../lib/scheme/index.ts";
import type { Needs } from "../platform.ts";
import { SessionValue } from "../session-value.ts";

/** How many misses are kept: enough to show their spread, few enough to follow a change of load. */
const SAMPLES = 8;
/** Keeps a hit from repeating a miss's time exactly. */
const JITTER = 0.02;
/** A hash that took longer than this is taken to have been interrupted by the machine's sleep. */
const LONGEST = 2 * 60_000;
/** A first guess, until a hash at the level has been timed. */
const KIB_PER_MILLISECOND = 1500;

interface LevelTimes {
  /** The durations of the latest hashes that began with a cold engine, without their lookups. */
  misses: number[];
  /** The duration of the latest answer, whether it was a hit or a miss. */
  latest: number;
}

/** Linear until the expected time is nearly up, then ever slower, so that it never reaches 1. */
export function progressAt(elapsed: number, expected: number): number {
  const share = elapsed / Math.max(expected, 1);
  return share < 0.9 ? share : 1 - 0.1 / (share + 0.1);
}

/**
 * The nearest power of √2. Any page can read the expected time off its progress events, and an
 * exact one would identify the browser across sites, containers and private windows.
 */
function coarse(milliseconds: number): number {
  return 2 ** (Math.round(2 * Math.log2(milliseconds)) / 2);
}

export class HashTimings {
  readonly #random: () => number;
  readonly #levels: SessionValue<Partial<Record<Level, LevelTimes>>>;

  constructor({ session, random }: Needs<"session" | "random">) {
    this.#random = random;
    this.#levels = new SessionValue(session, "pace", {});
  }

  /** The time that the progress events count towards. */
  async expected(level: Level): Promise<number> {
    const { passes, memoryKiB } = LEVELS[level];
    const latest = (await this.#levels.read())[level]?.latest;
    return coarse(latest ?? (passes * memoryKiB) / KIB_PER_MILLISECOND);
  }

  /**
   * Returns how long a hit must wait: about as long as a random recent cold run, or undefined if none
   * is known. The entry's own `recorded` time is only a fallback, because an unusual one would give
   * away each of its hits.
   */
  async ofHit(level: Level, recorded?: number): Promise<number | undefined> {
    const misses = (await this.#levels.read())[level]?.misses ?? [];
    const drawn = misses[Math.floor(this.#random() * misses.length)] ?? recorded;
    if (drawn === undefined || drawn > LONGEST) return undefined;
    return drawn * (1 + JITTER * (2 * this.#random() - 1));
  }

  /** Notes how long an answer took in all, and how long its hash took if that was a cold run. */
  async note(level: Level, inAll: number, coldRun?: number): Promise<void> {
    if (inAll > LONGEST) return;
    await this.#levels.update((timings) => {
      const misses = timings[level]?.misses ?? [];
      if (coldRun !== undefined) misses.push(coldRun);
      timings[level] = { misses: misses.slice(-SAMPLES), latest: inAll };
    });
  }
}
