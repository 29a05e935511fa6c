// A password that the popup has generated and not yet used. The popup closes when it loses the
// focus, as it does when the user goes to write the password down.
import { purposeOf } from "../../decision.ts";
import type { Draft, Target } from "../../messages/index.ts";
import { digest } from "../digest.ts";
import type { Needs } from "../platform.ts";
import type { TabList, Tabs } from "../tabs.ts";
import type { FormRegistry } from "./form-registry.ts";

export const DRAFT_LIFETIME = 30 * 60_000;

/** What tells a form from the site's others, and is the same after a reload. */
interface Owner {
  tabId: number;
  /** A digest, because the address of a reset form holds its token. */
  form: string;
  /** As the page had it. */
  username: string;
}

interface DraftNeeds extends Needs<"browser" | "clock"> {
  tabs: Tabs;
  forms: FormRegistry;
}

export class Drafts {
  readonly #needs: DraftNeeds;
  readonly #list: TabList<Owner & { draft: Draft; at: number }>;
  /** By tab, the draft whose form is being looked up. A later call overtakes it. */
  readonly #arriving = new Map<number, Draft | null>();

  constructor(needs: DraftNeeds) {
    this.#needs = needs;
    this.#list = needs.tabs.list("drafts", { expiry: ({ at }) => at + DRAFT_LIFETIME });
  }

  /** It outlasts a reload, but goes to no other form and no other name. */
  async of(target: Target): Promise<Draft | null> {
    const owner = await this.#ownerOf(target);
    const kept = (await this.#list.all()).find(({ tabId }) => tabId === target.tabId);
    if (!owner || kept?.form !== owner.form) return null;
    return ["", kept.username, kept.draft.username].includes(owner.username) ? kept.draft : null;
  }

  /** Takes the place of the tab's earlier one. Null only drops that. */
  async keep(target: Target, draft: Draft | null): Promise<void> {
    const { tabId } = target;
    this.#arriving.set(tabId, draft);
    const owner = draft && (await this.#ownerOf(target));
    if (this.#arriving.get(tabId) !== draft) return;
    this.#arriving.delete(tabId);
    if (draft && !owner) return;
    const kept = draft && owner ? [{ ...owner, draft, at: this.#needs.clock.now() }] : [];
    await this.#list.change((all) => [...kept, ...all.filter((each) => each.tabId !== tabId)]);
  }

  /** Undefined if the frame no longer shows the target's form. */
  async #ownerOf(target: Target): Promise<Owner | undefined> {
    const { browser, forms } = this.#needs;
    const { tabId } = target;
    const tab = await browser.tab(tabId).catch(() => undefined);
    const live = await forms.inFrame(target);
    if (live?.form.document !== target.document || live.form.form !== target.form) return undefined;
    const { frame, form } = live;
    const { id, username, fixedUsername } = form;
    const where = [tab?.url, frame.origin, frame.path];
    const what = [id, purposeOf(form), fixedUsername ? username : null];
    return { tabId, form: digest(JSON.stringify([where, what])), username };
  }
}
