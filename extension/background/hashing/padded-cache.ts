// Hashing, behind the cache. A hit saves most of the work, but nothing that a page can observe may
// differ from a miss, or the page could test guesses at the cached password without asking its site.
import type { CanonicalInput, Level } from "../../../lib/scheme/index.ts";
import type { Frame } from "../../decision.ts";
import type { CacheQuery, CacheScope } from "../../vault/index.ts";
import { aborted, untilAborted } from "../failure.ts";
import type { Needs } from "../platform.ts";
import { Candidates } from "./candidates.ts";
import { HashQueue, type Requester } from "./hash-queue.ts";
import { type Miss, MissBudget } from "./miss-budget.ts";
import { HashTimings, progressAt } from "./timings.ts";
import { type Verifier, verifierOf } from "./verifier.ts";
import { WarmMemory } from "./warm-memory.ts";

/** Progress is sent rarely, because each event crosses three processes and redraws a bar. */
const PROGRESS_INTERVAL = 500;

export interface HashControl {
  signal: AbortSignal;
  onProgress?: (fraction: number) => void;
}

interface Lookup {
  verifier: Verifier;
  /** The cached hash, how long to wait in place of computing it, and the miss to take back. */
  hit?: { hash: string; milliseconds: number; miss: Miss };
}

interface Answer {
  hash: string;
  /** How long the hash takes with a cold engine, if this answer shows that. */
  milliseconds?: number;
  /** Missing if the cache was not asked. */
  verifier?: Verifier;
}

type CacheNeeds = Needs<"engine" | "vault" | "clock" | "session" | "random">;

const queryOf = ({ id, text, level, username }: CanonicalInput, scope: CacheScope): CacheQuery => ({
  ...scope,
  ...{ id, text, level, username },
});

export class PaddedCache {
  readonly #needs: CacheNeeds;
  readonly #queue = new HashQueue();
  readonly #budget: MissBudget;
  readonly #timings: HashTimings;
  readonly #memory: WarmMemory;
  readonly #candidates: Candidates;

  constructor(needs: CacheNeeds) {
    this.#needs = needs;
    this.#budget = new MissBudget(needs);
    this.#timings = new HashTimings(needs);
    this.#memory = new WarmMemory(needs);
    this.#candidates = new Candidates(needs);
  }

  /** With no `scope` the cache is neither read nor written. Rejects with a `ClipahaError`. */
  async hash(
    requester: Requester,
    input: CanonicalInput,
    scope: CacheScope | null,
    control: HashControl,
  ): Promise<string> {
    const answer = await this.#enqueue(requester, input, scope, control);
    if (scope && requester !== "user") await this.#propose(requester, input, scope, answer);
    return answer.hash;
  }

  /** Hashes a password that may be half typed. It never reads the cache, so it is no guess. */
  async hashEarly(
    tabId: number,
    input: CanonicalInput,
    scope: CacheScope | null,
    control: HashControl,
  ): Promise<string> {
    const answer = await this.#enqueue(tabId, input, null, control);
    if (scope) await this.#propose(tabId, input, scope, answer);
    return answer.hash;
  }

  submitted(frame: Frame, hash: string): void {
    this.#candidates.submitted(frame, hash);
  }

  reported(frame: Frame, accepted: boolean): Promise<void> {
    return this.#candidates.reported(frame, accepted);
  }

  forgetTab(tabId: number): void {
    this.#candidates.forgetTab(tabId);
  }

  forgetAll(): void {
    this.#candidates.forgetAll();
  }

  warm(level: Level, signal: AbortSignal): Promise<void> {
    return this.#memory.hold(level, signal);
  }

  /**
   * Lets the answer wait for its site's report. A missing verifier is computed now, after the page
   * has its hash, so that the password need not be kept until then.
   */
  async #propose(tabId: number, input: CanonicalInput, scope: CacheScope, answer: Answer) {
    const { engine, vault } = this.#needs;
    if ((await vault.settings()).cacheDays === 0) return;
    const { hash, milliseconds, verifier } = answer;
    this.#candidates.add({ tabId, query: queryOf(input, scope), hash }, async (signal) => {
      const compute = () => verifierOf(engine.argon2, input, signal);
      return {
        hash,
        milliseconds,
        ...(verifier ?? (await this.#queue.run(tabId, signal, compute))),
      };
    });
  }

  #enqueue(
    requester: Requester,
    input: CanonicalInput,
    scope: CacheScope | null,
    control: HashControl,
  ): Promise<Answer> {
    const { engine, vault } = this.#needs;
    return this.#queue.run(requester, control.signal, async () => {
      // Whether the cache is asked depends on the scope alone, never on the username or password.
      const query = scope && (await vault.mayAnswer(scope)) ? queryOf(input, scope) : null;
      return this.#memory.during({ mayHit: query !== null }, async (warm) => {
        await engine.ready();
        const stopProgress = this.#showProgress(await this.#timings.expected(input.level), control);
        return this.#answer(input, query, control.signal, warm).finally(stopProgress);
      });
    });
  }

  async #answer(
    input: CanonicalInput,
    query: CacheQuery | null,
    signal: AbortSignal,
    warm: boolean,
  ): Promise<Answer> {
    const { clock, engine } = this.#needs;
    const start = clock.monotonic();
    const lookup = query && (await this.#lookUp(input, query, signal));
    const hit = lookup?.hit;

    const afterLookup = clock.monotonic();
    if (hit)
      await untilAborted(new Promise<void>((go) => clock.after(hit.milliseconds, go)), signal);
    const { hash } = hit ?? (await engine.hash({ ...input, signal }));
    if (signal.aborted) throw aborted();
    const end = clock.monotonic();

    // Only now is anything written, so a hit and a miss that are cancelled leave the same state.
    // Neither waits for its writes, and a full store does not cost the user a login.
    // Hits imitate only cold runs, because every miss is such a run.
    const milliseconds = warm ? undefined : end - afterLookup;
    void Promise.allSettled([
      this.#timings.note(input.level, end - start, hit ? undefined : milliseconds),
      hit && this.#budget.refund(hit.miss),
    ]);
    return { hash, milliseconds, verifier: lookup?.verifier };
  }

  /**
   * Costs one verifier, whether or not the login has an entry. So it does once the budget is spent,
   * or the page would see that its guesses had been misses.
   */
  async #lookUp(input: CanonicalInput, query: CacheQuery, signal: AbortSignal): Promise<Lookup> {
    const { engine, vault } = this.#needs;
    const miss = await this.#budget.spend(query.origin, query.username);
    const entry = await vault.cached(query);
    const verifier = await verifierOf(engine.argon2, input, signal, entry?.salt);
    if (!miss || entry?.verifier !== verifier.verifier) return { verifier };
    const milliseconds = await this.#timings.ofHit(input.level, entry.milliseconds);
    // With no cold run to imitate, the hash is computed after all.
    if (milliseconds === undefined) return { verifier };
    return { verifier, hit: { hash: entry.hash, milliseconds, miss } };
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
