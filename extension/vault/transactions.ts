import { unexpired } from "./cache.ts";
import { VaultError } from "./errors.ts";
import type { Contents } from "./records.ts";
import type { Settings } from "./settings.ts";
import { isOverdue, locksAt, type State, type Usable, type VaultStorage } from "./storage.ts";
import type { Unreadable, VaultStatus } from "./types.ts";

/** The vault as one task sees it. No other task runs meanwhile. */
export interface Turn {
  settings(): Promise<Settings>;
  /** Throws the problem of an unreadable vault. */
  state(): Promise<State>;
  /** Also throws `locked`. */
  usable(): Promise<Usable>;
  /** Stores the changed contents, less any expired cache entry. */
  save(changes: Partial<Contents>): Promise<void>;
  /** Runs `write` and moves to `next`. Without one, or on failure, all is read again from storage. */
  commit(write: () => Promise<void>, next?: State): Promise<void>;
}

export type Keeper = ReturnType<typeof createKeeper>;

/** Gives tasks their turns in order, and keeps the state in memory as a copy of what is stored. */
export function createKeeper(storage: VaultStorage, now: () => number) {
  const listeners: ((status: VaultStatus) => void)[] = [];
  let queue: Promise<unknown> = Promise.resolve();
  let settings: Settings | undefined;
  let state: State | undefined;

  const turn: Turn = {
    settings: async () => (settings ??= await storage.loadSettings()),

    async state() {
      const rules = await turn.settings();
      if (state?.name === "open" && isOverdue(state.activeAt, rules, now())) {
        state = undefined;
        announce();
      }
      return (state ??= await storage.load(rules));
    },

    async usable() {
      const current = await turn.state();
      if (current.name === "locked") throw new VaultError("locked", "The vault is locked.");
      return current;
    },

    async save(changes) {
      const current = await turn.usable();
      const contents = { ...current.contents, ...changes };
      contents.cache = unexpired(contents.cache, (await turn.settings()).cacheDays, now());
      const key = current.name === "open" ? current.key : undefined;
      await turn.commit(() => storage.saveContents(contents, key), { ...current, contents });
    },

    async commit(write, next) {
      // A write that reports failure may still have landed, so only storage can say what holds.
      state = undefined;
      try {
        await write();
        state = next;
      } finally {
        if (!state) settings = undefined;
        announce();
      }
    },
  };

  function run<T>(task: (turn: Turn) => Promise<T>): Promise<T> {
    const result = queue.then(() => task(turn));
    queue = result.catch(() => undefined);
    return result;
  }

  function status(): Promise<VaultStatus> {
    return run(async (): Promise<VaultStatus> => {
      const current = await turn.state();
      if (current.name !== "open") return { state: current.name };
      return { state: "open", locksAt: locksAt(current.activeAt, await turn.settings()) };
    }).catch((error: unknown) => ({ state: "unreadable", problem: problemOf(error) }));
  }

  function announce(): void {
    for (const listener of listeners) void status().then(listener);
  }

  return {
    run,
    status,
    /** Skips the queue if it can: autofill asks just after a write that it need not wait for. */
    settings: async () => ({ ...(settings ?? (await run((turn) => turn.settings()))) }),
    onChange: (listener: (status: VaultStatus) => void) => void listeners.push(listener),
  };
}

function problemOf(error: unknown): Unreadable {
  const code = error instanceof VaultError && error.code;
  return code === "damaged" || code === "newer-version" ? code : "read-failed";
}
