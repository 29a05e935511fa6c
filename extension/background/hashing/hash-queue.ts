import pLimit, { type LimitFunction } from "p-limit";
import { aborted, untilAborted } from "../failure.ts";

/** A tab's id, or `user` for a hash that was asked for in the popup or by the shortcut. */
export type Requester = number | "user";

/**
 * One queue for cache hits and misses. The engine has a queue of its own, but a hit never reaches
 * the engine, so a page could recognise a hit by seeing it overtake a miss.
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
