// Runs the vault's tasks one at a time, and keeps a copy of what is stored in memory.
import pLimit from "p-limit";
import { unexpired } from "./cache.ts";
import { VaultError } from "./errors.ts";
import type { Contents } from "./records.ts";
import type { Settings } from "./settings.ts";
import {
  isOverdue,
  locksAt,
  type UsableState,
  type VaultState,
  type VaultStorage,
} from "./storage.ts";
import type { Unreadable, VaultStatus } from "./types.ts";

/** The vault as one task sees it. No other task runs meanwhile. */
export class Transaction {
  readonly #storage: VaultStorage;
  readonly #now: () => number;
  readonly #announce: () => void;
  #state: VaultState | undefined;
  /** Undefined until the settings have been read. */
  loadedSettings: Settings | undefined;

  constructor(storage: VaultStorage, now: () => number, announce: () => void) {
    this.#storage = storage;
    this.#now = now;
    this.#announce = announce;
  }

  async settings(): Promise<Settings> {
    return (this.loadedSettings ??= await this.#storage.loadSettings());
  }

  /** Locks a vault whose deadline has passed. Throws the problem of an unreadable one. */
  async state(): Promise<VaultState> {
    const settings = await this.settings();
    if (this.#state?.name === "open" && isOverdue(this.#state.activeAt, settings, this.#now())) {
      this.#state = undefined;
      this.#announce();
    }
    return (this.#state ??= await this.#storage.load(settings));
  }

  /** Like `state`, and also throws `locked`. */
  async usable(): Promise<UsableState> {
    const state = await this.state();
    if (state.name === "locked") throw new VaultError("locked", "The vault is locked.");
    return state;
  }

  /** Stores the changed contents, less any expired cache entry. */
  async save(changes: Partial<Contents>): Promise<void> {
    const state = await this.usable();
    const contents = { ...state.contents, ...changes };
    contents.cache = unexpired(contents.cache, (await this.settings()).cacheDays, this.#now());
    const key = state.name === "open" ? state.key : undefined;
    await this.commit(() => this.#storage.saveContents(contents, key), { ...state, contents });
  }

  /**
   * Runs `write`, and then takes `next` as the state. Without `next`, or if the write fails, the
   * state is read again from storage.
   */
  async commit(write: () => Promise<void>, next?: VaultState): Promise<void> {
    // A write that reports failure may still have landed, so only storage can say what holds.
    this.#state = undefined;
    try {
      await write();
      this.#state = next;
    } finally {
      if (!this.#state) this.loadedSettings = undefined;
      this.#announce();
    }
  }
}

export class Transactions {
  readonly #oneAtATime = pLimit(1);
  readonly #listeners: ((status: VaultStatus) => void)[] = [];
  readonly #transaction: Transaction;

  constructor(storage: VaultStorage, now: () => number) {
    this.#transaction = new Transaction(storage, now, () => {
      for (const listener of this.#listeners) void this.status().then(listener);
    });
  }

  run<Result>(task: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    return this.#oneAtATime(task, this.#transaction);
  }

  status(): Promise<VaultStatus> {
    return this.run(async (transaction): Promise<VaultStatus> => {
      const state = await transaction.state();
      if (state.name !== "open") return { state: state.name };
      return { state: "open", locksAt: locksAt(state.activeAt, await transaction.settings()) };
    }).catch((error: unknown) => ({ state: "unreadable", problem: problemOf(error) }));
  }

  /** Skips the queue if the settings are loaded, so that autofill does not wait behind a write. */
  async settings(): Promise<Settings> {
    const loaded = this.#transaction.loadedSettings;
    return { ...(loaded ?? (await this.run((transaction) => transaction.settings()))) };
  }

  onChange(listener: (status: VaultStatus) => void): void {
    this.#listeners.push(listener);
  }
}

function problemOf(error: unknown): Unreadable {
  const code = error instanceof VaultError && error.code;
  return code === "damaged" || code === "newer-version" ? code : "read-failed";
}
