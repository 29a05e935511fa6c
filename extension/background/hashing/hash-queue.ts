import pLimit, { type LimitFunction } from "p-limit";
import { aborted, untilAborted } from "../failure.ts";

/** Whose request it is: a tab's, or the user's own. */
export type Requester = number | "user";

/**
 * The engine has a queue of its own, but a cache hit never reaches the engine, and a page could
 * tell it by its overtaking a miss. So hits and misses both wait here.
 */
export class HashQueue {
  readonly #shared = pLimit(1);
  /** Each requester has one place in the shared queue, so that no tab can starve the others. */
  readonly #own = new Map<Requester, LimitFunction>();

  /** Runs `task` when no other runs. Rejects with `aborted` as soon as `signal` fires. */
  run<Result>(requester: Requester, signal: AbortSignal, task: () => Promise<Result>) {
    const own = this.#own.get(requester) ?? pLimit(1);
    this.#own.set(requester, own);
    // A cancelled task gives up its place at once, however long the engine takes to stop.
    const start = () => (signal.aborted ? Promise.reject(aborted()) : untilAborted(task(), signal));
    const finished = own(() =>
      this.#shared(start).finally(() => own.pendingCount === 0 && this.#own.delete(requester)),
    );
    return untilAborted(finished, signal);
  }
}
