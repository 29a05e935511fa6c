// Hashing, behind the cache. A hit saves the work, but nothing that a page can observe may differ
// from a miss, or the page could test guesses at the cached password for free.
import type { CanonicalInput, Level } from "../../../lib/scheme/index.ts";
import type { CachedHash, CacheQuery, CacheScope } from "../../vault/index.ts";
import { aborted, untilAborted } from "../failure.ts";
import type { Needs } from "../platform.ts";
import { HashQueue, type Requester } from "./hash-queue.ts";
import { MissBudget } from "./miss-budget.ts";
import { HashTimings, progressAt } from "./timings.ts";
import { WarmMemory } from "./warm-memory.ts";

/** Progress is sent rarely, because each event crosses three processes and redraws a bar. */
const PROGRESS_INTERVAL = 500;
/** How long an early hash and its password stay in memory, waiting for the form's submission. */
export const EARLY_LIFETIME = 60_000;

export interface HashControl {
  signal: AbortSignal;
  onProgress?: (fraction: number) => void;
}

type CacheNeeds = Needs<"engine" | "vault" | "clock" | "session" | "random">;

export class PaddedCache {
  readonly #needs: CacheNeeds;
  readonly #queue = new HashQueue();
  readonly #budget: MissBudget;
  readonly #timings: HashTimings;
  readonly #memory: WarmMemory;
  /** Each tab's latest early hash. */
  readonly #early = new Map<number, { query: CacheQuery; result: CachedHash }>();

  constructor(needs: CacheNeeds) {
    this.#needs = needs;
    this.#budget = new MissBudget(needs);
    this.#timings = new HashTimings(needs);
    this.#memory = new WarmMemory(needs);
  }

  /** With no `scope` the cache is neither read nor written. Rejects with a `ClipahaError`. */
  async hash(
    requester: Requester,
    input: CanonicalInput,
    scope: CacheScope | null,
    control: HashControl,
  ): Promise<string> {
    return (await this.#enqueue(requester, input, scope, control)).hash;
  }

  /**
   * Hashes a password that may be half typed. It never reads the cache, so it does not count as a
   * guess. The result enters the cache only through `submitted`.
   */
  async hashEarly(
    tabId: number,
    input: CanonicalInput,
    scope: CacheScope | null,
    control: HashControl,
  ): Promise<string> {
    const result = await this.#enqueue(tabId, input, null, control);
    if (scope) {
      const early = { query: { ...input, ...scope }, result };
      this.#early.set(tabId, early);
      this.#needs.clock.after(EARLY_LIFETIME, () => {
        if (this.#early.get(tabId) === early) this.#early.delete(tabId);
      });
    }
    return result.hash;
  }

  /** Caches the tab's early hash if it is the one that the form has sent. */
  async submitted(tabId: number, hash: string): Promise<void> {
    const early = this.#early.get(tabId);
    if (early?.result.hash !== hash) return;
    this.#early.delete(tabId);
    await this.#needs.vault.cache(early.query, early.result);
  }

  warm(scope: CacheScope | null, level: Level, signal: AbortSignal): Promise<void> {
    return this.#memory.offer(scope, level, signal);
  }

  #enqueue(
    requester: Requester,
    input: CanonicalInput,
    scope: CacheScope | null,
    control: HashControl,
  ): Promise<CachedHash> {
    return this.#queue.run(requester, control.signal, () =>
      this.#memory.during(scope, async (warm) => {
        // A hit starts the engine too. Otherwise the start-up time would mark a request as a miss.
        await this.#needs.engine.ready();
        const stopProgress = this.#showProgress(await this.#timings.expected(input.level), control);
        return this.#answer(input, scope, control, warm).finally(stopProgress);
      }),
    );
  }

  async #answer(
    input: CanonicalInput,
    scope: CacheScope | null,
    { signal }: HashControl,
    warm: boolean,
  ): Promise<CachedHash> {
    const { clock, engine, vault } = this.#needs;
    const start = clock.monotonic();
    const elapsed = () => clock.monotonic() - start;

    const miss = scope && (await this.#budget.spend(scope.origin, input.username));
    const query = scope && miss && { ...input, ...scope };
    const entry = query && (await vault.cached(query, { mark: false }));
    if (entry) {
      const padding = (await this.#timings.ofHit(input.level, entry.milliseconds)) - elapsed();
      await untilAborted(new Promise<void>((resolve) => clock.after(padding, resolve)), signal);
    }
    const answer = entry ?? (await engine.hash({ ...input, signal }));
    if (signal.aborted) throw aborted();

    // Only now is anything written, so a hit and a miss that are cancelled leave the same state.
    // Neither waits for its writes, and a full store does not cost the user a login.
    const result = { hash: answer.hash, milliseconds: elapsed() };
    // Hits imitate only cold runs, because every miss is such a run.
    void Promise.allSettled([
      this.#timings.note(input.level, result.milliseconds, { coldMiss: !entry && !warm }),
      query && (entry ? vault.cached(query) : vault.cache(query, result)),
      entry && this.#budget.refund(miss),
    ]);
    return result;
  }

  /** Progress follows the clock and not the engine, so a hit's events are those of a miss. */
  #showProgress(expected: number, { signal, onProgress }: HashControl): () => void {
    const tick = (elapsed: number) => {
      if (signal.aborted) return;
      onProgress?.(progressAt(elapsed, expected));
      callOff = this.#needs.clock.after(PROGRESS_INTERVAL, () => tick(elapsed + PROGRESS_INTERVAL));
    };
    let callOff: (() => void) | undefined;
    tick(0);
    return () => callOff?.();
  }
}
