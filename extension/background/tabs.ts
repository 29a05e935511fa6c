// The owner of all that the background keeps for a tab. Whatever is kept here ends when its tab
// closes, when the user locks and when the vault is reset, unless its rules say otherwise.
import type { Needs } from "./platform.ts";
import { SessionValue } from "./session-value.ts";

/** A lock and a reset concern every tab. */
export type Ending =
  { cause: "closed"; tabId: number } | { cause: "lock" | "reset"; tabId?: never };

interface InTab {
  tabId: number;
}

export interface ListRules<Item> {
  /** When an item ends by itself, in milliseconds since 1970, or `Infinity`. */
  expiry: (item: Item) => number;
  /** What is left of an item after its tab has closed, or after a lock. Nothing outlasts a reset. */
  remains?: (item: Item, cause: "closed" | "lock") => Item | undefined;
}

type TabNeeds = Needs<"browser" | "session" | "clock">;

export class Tabs {
  readonly #needs: TabNeeds;
  readonly #listeners: ((ending: Ending) => unknown)[] = [];
  readonly #lists: { tidy(): Promise<void> }[] = [];

  constructor(needs: TabNeeds) {
    this.#needs = needs;
  }

  /** A map by tab, in memory. `dispose` is called with each value that ends. */
  map<Value>(dispose?: (value: Value) => void): Map<number, Value> {
    const map = new Map<number, Value>();
    this.onEnd((ending) => {
      for (const [tabId, value] of map) {
        if (!concerns(ending, { tabId })) continue;
        map.delete(tabId);
        dispose?.(value);
      }
    });
    return map;
  }

  /** A list that survives the background being stopped. `name` is its key and its alarm's. */
  list<Item extends InTab>(name: string, rules: ListRules<Item>): TabList<Item> {
    const list = new TabList(this.#needs, name, rules);
    this.#lists.push(list);
    this.onEnd((ending) => list.end(ending));
    return list;
  }

  /** For what is no map or list: work under way, or a hash that waits in a page. */
  onEnd(listener: (ending: Ending) => unknown): void {
    this.#listeners.push(listener);
  }

  async end(ending: Ending): Promise<void> {
    await Promise.all(this.#listeners.map((listener) => listener(ending)));
  }

  /** Drops what has expired. Call it at each alarm. */
  async tidy(): Promise<void> {
    await Promise.all(this.#lists.map((list) => list.tidy()));
  }
}

function concerns(ending: Ending, { tabId }: InTab): boolean {
  return ending.cause !== "closed" || ending.tabId === tabId;
}

export class TabList<Item extends InTab> {
  readonly #needs: TabNeeds;
  readonly #name: string;
  readonly #rules: ListRules<Item>;
  readonly #stored: SessionValue<{ items: Item[] }>;

  constructor(needs: TabNeeds, name: string, rules: ListRules<Item>) {
    this.#needs = needs;
    this.#name = name;
    this.#rules = rules;
    this.#stored = new SessionValue(needs.session, name, { items: [] as Item[] });
  }

  /** The items that have not expired. */
  async all(): Promise<Item[]> {
    return this.#current((await this.#stored.read()).items);
  }

  /** Puts the result of `edit` in the list's place. Nothing is written if it is the same. */
  async change(edit: (items: Item[]) => Item[]): Promise<void> {
    const { browser } = this.#needs;
    const stored = await this.#stored.read();
    const before = stored.items;
    const after = edit(this.#current(before));
    if (after.length === before.length && after.every((item, at) => item === before[at])) return;
    stored.items = after;
    await this.#stored.update(() => undefined);
    this.#setAlarm(stored.items);
    browser.notify({ type: "tab-changed" });
  }

  /** Merges `changes` into the items that `which` picks. */
  update(which: (item: Item) => boolean, changes: Partial<Item>): Promise<void> {
    return this.change((items) =>
      items.map((item) => (which(item) ? { ...item, ...changes } : item)),
    );
  }

  remove(which: (item: Item) => boolean): Promise<void> {
    return this.change((items) => items.filter((item) => !which(item)));
  }

  tidy(): Promise<void> {
    return this.change((items) => items);
  }

  end(ending: Ending): Promise<void> {
    const { cause } = ending;
    return this.change((items) =>
      items.flatMap((item) => {
        if (!concerns(ending, item)) return item;
        return (cause === "reset" ? undefined : this.#rules.remains?.(item, cause)) ?? [];
      }),
    );
  }

  #current(items: Item[]): Item[] {
    const now = this.#needs.clock.now();
    return items.filter((item) => now < this.#rules.expiry(item));
  }

  #setAlarm(items: Item[]): void {
    const next = Math.min(...items.map(this.#rules.expiry));
    if (next < Infinity) this.#needs.browser.setAlarm(this.#name, next);
  }
}
