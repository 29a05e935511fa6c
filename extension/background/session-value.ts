import type { Store } from "../vault/index.ts";

/** A value that survives the background being stopped. Calls take effect in the order made. */
export interface Kept<Value> {
  read(): Promise<Value>;
  /** Lets `change` alter the value in place, and resolves with its result once that is stored. */
  update<Result>(change: (value: Value) => Result): Promise<Result>;
}

/** `key` is read once: nothing else writes it, and an update of the extension clears it. */
export function kept<Value>(session: Store, key: string, initial: Value): Kept<Value> {
  const loaded = session.get(key).then((items) => (items[key] as Value | undefined) ?? initial);
  let lastWrite: Promise<unknown> = Promise.resolve();
  let nextWrite: Promise<void> | undefined;

  /** Changes made during a write share the next one, so a page cannot pile writes up. */
  function store(value: Value): Promise<void> {
    nextWrite ??= lastWrite.then(() => {
      nextWrite = undefined;
      return session.set({ [key]: value });
    });
    lastWrite = nextWrite.catch(() => undefined);
    return nextWrite;
  }

  return {
    read: () => loaded,
    async update(change) {
      const value = await loaded;
      const result = change(value);
      await store(value);
      return result;
    },
  };
}
