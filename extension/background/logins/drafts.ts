// A password that the popup has generated and not yet used. The popup closes when it loses the
// focus, as it does when the user goes to write the password down.
import type { Draft, Target } from "../../messages/index.ts";
import type { Needs } from "../platform.ts";
import type { TabList, Tabs } from "../tabs.ts";

export const DRAFT_LIFETIME = 30 * 60_000;

type Site = Pick<Target, "tabId" | "origin" | "id">;

export class Drafts {
  readonly #clock: Needs<"clock">["clock"];
  readonly #list: TabList<Site & { draft: Draft; at: number }>;

  constructor({ clock, tabs }: Needs<"clock"> & { tabs: Tabs }) {
    this.#clock = clock;
    this.#list = tabs.list("drafts", { expiry: ({ at }) => at + DRAFT_LIFETIME });
  }

  /** It outlasts a reload, but goes to no other site. */
  async of({ tabId, origin, id }: Site): Promise<Draft | null> {
    const all = await this.#list.all();
    const kept = all.find(
      (each) => each.tabId === tabId && each.origin === origin && each.id === id,
    );
    return kept?.draft ?? null;
  }

  /** Takes the place of the tab's earlier one. Null only drops that. */
  keep({ tabId, origin, id }: Site, draft: Draft | null): Promise<void> {
    const kept = draft ? [{ tabId, origin, id, draft, at: this.#clock.now() }] : [];
    return this.#list.change((all) => [...kept, ...all.filter((each) => each.tabId !== tabId)]);
  }
}
