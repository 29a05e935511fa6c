// Warm memory makes a miss quicker but not a hit, which would tell them apart. So a request that may
// be a hit frees it first, and none is held until that request ends. Early hashes never ask the
// cache, so they keep it, and the next can start at once.
import type { Level } from "../../../lib/scheme/index.ts";
import type { Needs } from "../platform.ts";

/** Memory is not held for longer than it takes to type a password. */
export const WARM_LIMIT = 60_000;

export class WarmMemory {
  readonly #needs: Needs<"engine" | "clock">;
  #held: { level: Level; release: () => void } | undefined;
  /** How many requests that may be hits are under way. A cancelled one can overlap the next. */
  #mayHit = 0;

  constructor(needs: Needs<"engine" | "clock">) {
    this.#needs = needs;
  }

  /** Warms the engine, if that is safe, until `signal` fires or another request warms it. */
  async hold(level: Level, signal: AbortSignal): Promise<void> {
    const { engine, clock } = this.#needs;
    await engine.ready();
    if (this.#mayHit > 0 || signal.aborted) return;
    // Memory of the same size changes hands without being freed.
    if (this.#held?.level !== level) this.#held?.release();
    const cool = engine.warm(level);
    this.#held?.release();
    const release = () => {
      if (this.#held?.release !== release) return;
      this.#held = undefined;
      callOff();
      cool();
    };
    const callOff = clock.after(WARM_LIMIT, release);
    signal.addEventListener("abort", release);
    this.#held = { level, release };
  }

  /** Runs `hash`, telling it whether the engine is warm. */
  async during<Result>({ mayHit }: { mayHit: boolean }, hash: (warm: boolean) => Promise<Result>) {
    if (!mayHit) return hash(this.#held !== undefined);
    this.#mayHit++;
    try {
      this.#held?.release();
      return await hash(false);
    } finally {
      this.#mayHit--;
    }
  }
}
