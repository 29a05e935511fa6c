// Hashes what is typed in one form. Each hash is computed once, for as long as its text stays.
import type { HashResult } from "../hash.ts";
import type { CanonicalInput, Purpose } from "../scheme/index.ts";
import type { Hashed, HashPlan } from "./hashes.ts";
import type { Provider } from "./provider.ts";

/** The hashes of what is typed, and the engine that computed the last. */
export type TypedHashes = Omit<HashResult, "hash"> & Record<Purpose, Hashed[]>;

type OnProgress = (fraction: number) => void;

/** One hash, under way or over. */
interface Run {
  controller: AbortController;
  result: Promise<HashResult>;
  isDone: boolean;
  fraction: number;
  /** Set once a submission waits for it. */
  onProgress?: OnProgress;
}

function keyOf({ id, username, level, text, password }: CanonicalInput): string {
  return JSON.stringify([id, username, level, text, password]);
}

export class TypedHasher {
  readonly #form: HTMLFormElement;
  readonly #provider: Provider;
  readonly #runs = new Map<string, Run>();
  /** Hashes start one after another, and only the latest caller may start its next. */
  #caller = new AbortController();

  constructor(form: HTMLFormElement, provider: Provider) {
    this.#form = form;
    this.#provider = provider;
  }

  /** Hashes before the form is submitted. Ends at a failure, which is not tried again until then. */
  async hashEarly(inputs: CanonicalInput[]): Promise<void> {
    const signal = this.#takeOver();
    for (const input of inputs) {
      signal.throwIfAborted();
      await (this.#runs.get(keyOf(input)) ?? this.#start(input)).result;
    }
  }

  /** Hashes what is typed of a submission's plan, taking over the runs that have its text. */
  async hash(plan: HashPlan, onProgress: OnProgress): Promise<TypedHashes> {
    const typed = (["current", "new"] as const).flatMap((purpose) =>
      plan[purpose].filter(({ password }) => password).map((input) => ({ purpose, input })),
    );
    this.keepOnly(typed.map(({ input }) => input));
    const signal = this.#takeOver();
    const hashes: TypedHashes = { engine: "extension", threads: 0, current: [], new: [] };
    for (const [index, { purpose, input }] of typed.entries()) {
      const onShare = (fraction: number) => onProgress((index + fraction) / typed.length);
      const { hash, engine, threads } = await this.#join(input, signal, onShare);
      const { id, username, level, text } = input;
      hashes[purpose].push({ id, username, level, text, hash });
      Object.assign(hashes, { engine, threads });
    }
    return hashes;
  }

  /** Stops and forgets every run but those of `inputs`, and starts no more. */
  keepOnly(inputs: CanonicalInput[]): void {
    const wanted = new Set(inputs.map(keyOf));
    this.#dropUnless((key) => wanted.has(key));
  }

  /** Stops hashing, and keeps the hashes that are done. */
  stop(): void {
    this.#dropUnless((_, run) => run.isDone);
  }

  #dropUnless(isKept: (key: string, run: Run) => boolean): void {
    this.#caller.abort();
    for (const [key, run] of this.#runs) {
      if (isKept(key, run)) continue;
      this.#runs.delete(key);
      run.controller.abort();
    }
  }

  #takeOver(): AbortSignal {
    this.#caller.abort();
    this.#caller = new AbortController();
    return this.#caller.signal;
  }

  async #join(input: CanonicalInput, signal: AbortSignal, onProgress: OnProgress) {
    const earlier = this.#runs.get(keyOf(input));
    signal.throwIfAborted();
    if (earlier) {
      earlier.onProgress = onProgress;
      if (earlier.fraction) onProgress(earlier.fraction);
      // An early run can fail where a submitted one would not, as in a page without workers.
      const result = await earlier.result.catch(() => undefined);
      if (result) return result;
      signal.throwIfAborted();
    }
    return this.#start(input, onProgress).result;
  }

  /** A run without `onProgress` is early. */
  #start(input: CanonicalInput, onProgress?: OnProgress): Run {
    const controller = new AbortController();
    const run = { controller, isDone: false, fraction: 0, onProgress } as Run;
    run.result = this.#provider
      .hash(this.#form, input, {
        signal: controller.signal,
        early: !onProgress,
        onProgress(fraction) {
          run.fraction = fraction;
          run.onProgress?.(fraction);
        },
      })
      .then((result) => {
        run.isDone = true;
        return result;
      });
    this.#runs.set(keyOf(input), run);
    return run;
  }
}
