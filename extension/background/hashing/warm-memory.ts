// Allocating memory in advance makes a miss quicker but not a hit, which would tell them apart. So
// the engine is warmed only for a frame that has no cache entry, and is cold for all others.
import type { Level } from "../../../lib/scheme/index.ts";
import type { CacheScope } from "../../vault/index.ts";
import type { Needs } from "../platform.ts";

/** Memory is not held for longer than it takes to type a password. */
export const WARM_LIMIT = 60_000;

export class WarmMemory {
  readonly #needs: Needs<"engine" | "vault" | "clock">;
  /** Frees the memory that is held now, if any is. */
  #release: (() => void) | undefined;
  #hashes = 0;

  constructor(needs: Needs<"engine" | "vault" | "clock">) {
    this.#needs = needs;
  }

  /** Warms the engine, if that is safe, until `signal` fires or another frame warms it. */
  async offer(scope: CacheScope | null, level: Level, signal: AbortSignal): Promise<void> {
    const { engine, vault, clock } = this.#needs;
    await engine.ready();
    if ((scope && (await vault.mayAnswer(scope))) || this.#hashes > 0 || signal.aborted) return;
    this.#release?.();
    const cool = engine.warm(level);
    const release = () => {
      if (this.#release !== release) return;
      this.#release = undefined;
      callOff();
      cool();
    };
    const callOff = clock.after(WARM_LIMIT, release);
    signal.addEventListener("abort", release);
    this.#release = release;
  }

  /** Runs `hash`, telling it whether the engine is warm, and frees the memory afterwards. */
  async during<Result>({ mayHit }: { mayHit: boolean }, hash: (warm: boolean) => Promise<Result>) {
    this.#hashes++;
    try {
      if (mayHit) this.#release?.();
      return await hash(this.#release !== undefined);
    } finally {
      this.#hashes--;
      this.#release?.();
    }
  }
}
