// Warming makes a miss quicker, and would be wasted on a hit. So the engine is warmed only for a
// frame that the cache cannot answer, and is cold for every frame that it can.
import type { Level } from "../../../lib/scheme/index.ts";
import type { CacheScope } from "../../vault/index.ts";
import type { Platform } from "../platform.ts";

/** Memory is not held for longer than it takes to type a password. */
export const WARM_LIMIT = 60_000;

export interface Warmth {
  /** Warms the engine, if that is safe, until `signal` fires or another frame warms it. */
  offer(scope: CacheScope | null, level: Level, signal: AbortSignal): Promise<void>;
  /** Runs one turn of the queue. `warm` tells whether the engine has been left warm for it. */
  during<Result>(
    scope: CacheScope | null,
    turn: (warm: boolean) => Promise<Result>,
  ): Promise<Result>;
}

export function createWarmth(platform: Pick<Platform, "engine" | "vault" | "clock">): Warmth {
  const { engine, vault, clock } = platform;
  let held: { release(): void } | undefined;
  let turns = 0;

  const mayHit = async (scope: CacheScope | null) => scope !== null && vault.mayAnswer(scope);

  function hold(level: Level, signal: AbortSignal): void {
    const cool = engine.warm(level);
    const mine = {
      release() {
        if (held !== mine) return;
        held = undefined;
        callOff();
        cool();
      },
    };
    const callOff = clock.after(WARM_LIMIT, () => mine.release());
    signal.addEventListener("abort", () => mine.release());
    held = mine;
  }

  return {
    async offer(scope, level, signal) {
      await engine.ready();
      if ((await mayHit(scope)) || turns > 0 || signal.aborted) return;
      held?.release();
      hold(level, signal);
    },

    async during(scope, turn) {
      turns++;
      try {
        if (await mayHit(scope)) held?.release();
        return await turn(held !== undefined);
      } finally {
        turns--;
        held?.release();
      }
    },
  };
}
