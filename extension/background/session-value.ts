import pLimit from "p-limit";
import type { Store } from "../vault/index.ts";

/** A value that survives the background being stopped. Calls take effect in the order made. */
export class SessionValue<Value> {
  readonly #session: Store;
  readonly #key: string;
  readonly #loaded: Promise<Value>;
  readonly #oneAtATime = pLimit(1);
  #nextWrite: Promise<void> | undefined;

  /** `key` is read once: nothing else writes it, and an update of the extension clears it. */
  constructor(session: Store, key: string, initial: Value) {
    this.#session = session;
    this.#key = key;
    this.#loaded = session.get(key).then((items) => (items[key] as Value | undefined) ?? initial);
  }

  read(): Promise<Value> {
    return this.#loaded;
  }

  /** Lets `change` alter the value in place, and resolves with its result once that is stored. */
  async update<Result>(change: (value: Value) => Result): Promise<Result> {
    const value = await this.#loaded;
    const result = change(value);
    // Changes made during a write share the next one, so a page cannot pile writes up.
    await (this.#nextWrite ??= this.#oneAtATime(() => {
      this.#nextWrite = undefined;
      return this.#session.set({ [this.#key]: value });
    }));
    return result;
  }
}
