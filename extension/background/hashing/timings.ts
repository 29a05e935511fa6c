// How long hashes take on this machine, for a cache hit to imitate and a progress bar to follow.
import { type Level, LEVELS } from "../../../lib/scheme/index.ts";
import { kept } from "../session-value.ts";
import type { Platform } from "../platform.ts";

/** Enough for the machine's spread, few enough to follow a change of load or power mode. */
const SAMPLES = 8;
/** Keeps a hit from repeating a miss's time exactly. */
const JITTER = 0.02;
/** A hash that took longer was interrupted by the machine's sleep. */
const LONGEST = 2 * 60_000;
/** A first guess, until a hash at the level has been timed. */
const KIB_PER_MILLISECOND = 1500;

interface Timings {
  /** The latest computations that began with a cold engine. */
  misses: number[];
  /** The latest answer, computed or not. */
  latest: number;
}

export interface Pace {
  /** What the progress events count towards. */
  expected(level: Level): Promise<number>;
  /** How long a hit must take. `recorded` is how long its own computation took. */
  ofHit(level: Level, recorded: number): Promise<number>;
  note(level: Level, milliseconds: number, options: { coldMiss: boolean }): Promise<void>;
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

export function createPace({ session, random }: Pick<Platform, "session" | "random">): Pace {
  const levels = kept<Partial<Record<Level, Timings>>>(session, "pace", {});
  return {
    async expected(level) {
      const { passes, memoryKiB } = LEVELS[level];
      const latest = (await levels.read())[level]?.latest;
      return coarse(latest ?? (passes * memoryKiB) / KIB_PER_MILLISECOND);
    },

    // One entry's own time may have been unusually short or long, and would mark its every hit. A
    // draw from the recent misses has their distribution.
    async ofHit(level, recorded) {
      const misses = (await levels.read())[level]?.misses ?? [];
      const drawn = misses[Math.floor(random() * misses.length)] ?? Math.min(recorded, LONGEST);
      return drawn * (1 + JITTER * (2 * random() - 1));
    },

    async note(level, milliseconds, { coldMiss }) {
      if (milliseconds > LONGEST) return;
      await levels.update((timings) => {
        const misses = timings[level]?.misses ?? [];
        if (coldMiss) misses.push(milliseconds);
        timings[level] = { misses: misses.slice(-SAMPLES), latest: milliseconds };
      });
    },
  };
}
