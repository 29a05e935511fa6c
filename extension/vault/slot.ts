import { VaultError } from "./errors.ts";
import type { Store } from "./types.ts";

/** One key of one store. Its methods reject with `read-failed` or `write-failed`. */
export interface Slot {
  /** Resolves with undefined only if the store answered and holds nothing. */
  read(): Promise<unknown>;
  write(value: unknown): Promise<void>;
  clear(): Promise<void>;
}

export function slot(store: Store, key: string): Slot {
  const failed = (verb: "read" | "write") => (cause: unknown) => {
    throw new VaultError(`${verb}-failed`, `The browser could not ${verb} "${key}".`, { cause });
  };
  return {
    read: () => store.get(key).then((items) => items[key], failed("read")),
    write: (value) => store.set({ [key]: value }).catch(failed("write")),
    clear: () => store.remove(key).catch(failed("write")),
  };
}
