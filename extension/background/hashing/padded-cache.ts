// Hashing for pages, behind the cache. A hit saves the work, but nothing that a page is sent may
// differ from a miss, or the page could test guesses at the cached password for free.
import type { CanonicalInput, Level } from "../../../lib/scheme/index.ts";
import type { CacheScope } from "../../vault/index.ts";
import { createBudget } from "./miss-budget.ts";
import { aborted } from "../failure.ts";
import { createPace, progressAt } from "./timings.ts";
import type { Platform } from "../platform.ts";
import { createQueue, type Owner } from "./hash-queue.ts";
import { createWarmth } from "./warm-memory.ts";

/** Each event crosses three processes and redraws a bar, for a cache hit too. */
const PROGRESS_INTERVAL = 500;

export interface Job {
  signal: AbortSignal;
  onProgress?: (fraction: number) => void;
}

export interface Hashing {
  /** With no `scope` the cache is neither read nor written. Rejects with a `ClipahaError`. */
  hash(owner: Owner, input: CanonicalInput, scope: CacheScope | null, job: Job): Promise<string>;
  warm(scope: CacheScope | null, level: Level, signal: AbortSignal): Promise<void>;
}

export function createHashing(platform: Omit<Platform, "shell" | "host">): Hashing {
  const { clock, engine, vault } = platform;
  const queue = createQueue();
  const budget = createBudget(platform);
  const pace = createPace(platform);
  const warmth = createWarmth(platform);

  function wait(milliseconds: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      if (signal.aborted) reject(aborted());
      signal.addEventListener("abort", () => reject(aborted()));
      clock.after(milliseconds, resolve);
    });
  }

  /** Progress follows the clock and not the engine, so a hit's events are those of a miss. */
  function startProgress(expected: number, { signal, onProgress }: Job): () => void {
    const tick = (elapsed: number) => {
      if (signal.aborted) return;
      onProgress?.(progressAt(elapsed, expected));
      callOff = clock.after(PROGRESS_INTERVAL, () => tick(elapsed + PROGRESS_INTERVAL));
    };
    let callOff: (() => void) | undefined;
    tick(0);
    return () => callOff?.();
  }

  async function answer(
    input: CanonicalInput,
    scope: CacheScope | null,
    signal: AbortSignal,
    elapsed: () => number,
  ): Promise<{ hash: string; computed: boolean }> {
    const refund = scope && (await budget(scope.origin, input.username));
    const query = scope && refund && { ...input, ...scope };
    const entry = query && (await vault.cached(query));
    if (entry) {
      await wait((await pace.ofHit(input.level, entry.milliseconds)) - elapsed(), signal);
      await refund();
      return { hash: entry.hash, computed: false };
    }
    const { hash } = await engine.hash({ ...input, signal });
    if (query) await vault.cache(query, { hash, milliseconds: elapsed() });
    return { hash, computed: true };
  }

  async function turn(input: CanonicalInput, scope: CacheScope | null, job: Job, warm: boolean) {
    // For a hit too, or the engine's start would show in the time of this request or the next.
    await engine.ready();
    const stopProgress = startProgress(await pace.expected(input.level), job);
    const start = clock.monotonic();
    const elapsed = () => clock.monotonic() - start;
    try {
      const { hash, computed } = await answer(input, scope, job.signal, elapsed);
      // A full store must not cost the user a login.
      pace.note(input.level, elapsed(), { coldMiss: computed && !warm }).catch(() => undefined);
      return hash;
    } finally {
      stopProgress();
    }
  }

  return {
    hash: (owner, input, scope, job) =>
      queue(owner, job.signal, () => warmth.during(scope, (warm) => turn(input, scope, job, warm))),
    warm: (scope, level, signal) => warmth.offer(scope, level, signal),
  };
}
