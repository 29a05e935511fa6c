// Besides the vault, four things give a hash without a password: an unlocked password manager, a
// sign-in that is under way, a filled form, and a submitted login. They end when the vault locks.
import type { Needs } from "../platform.ts";
import { SessionValue } from "../session-value.ts";
import type { Tabs } from "../tabs.ts";
import type { AccountUpdates } from "./account-updates.ts";

const DAY = 24 * 60 * 60_000;

interface LockNeeds extends Needs<"browser" | "session" | "clock" | "vault" | "host"> {
  tabs: Tabs;
  accountUpdates: AccountUpdates;
}

export class AutoLock {
  readonly #needs: LockNeeds;
  readonly #lastSeen: SessionValue<{ open: boolean }>;

  constructor(needs: LockNeeds) {
    this.#needs = needs;
    this.#lastSeen = new SessionValue(needs.session, "locking", { open: false });
  }

  /** Locks the vault and ends the other four. They end even if the vault has no passphrase. */
  async lockAll(): Promise<void> {
    await Promise.all([this.#needs.vault.lock(), this.#endTheRest("lock")]);
  }

  async reset(): Promise<void> {
    // The rest ends first, or an open question could save its hash into the new vault.
    await this.#endTheRest("reset");
    await this.#needs.vault.reset();
  }

  /** Sets the alarm, and acts on a lock or an unlock. Call it after each vault change and alarm. */
  async followVault(): Promise<void> {
    const { vault, browser, clock, accountUpdates } = this.#needs;
    const status = await vault.status();
    const open = status.state === "open";
    // The vault checks its own deadline at every call. The alarm only makes sure that there is a
    // call, so that the key and expired cache entries do not linger unused.
    const locksAt = open ? status.locksAt : null;
    browser.setAlarm("vault", Math.min(locksAt ?? Infinity, clock.now() + DAY));

    if ((await this.#lastSeen.read()).open === open) return;
    await (open ? accountUpdates.catchUp() : this.#endTheRest("lock"));
    await this.#lastSeen.update((state) => (state.open = open));
    // A background that starts after the deadline loads a vault that is already locked. The vault
    // then announces no change, so open pages are told here.
    browser.notify({ type: "vault-changed" });
  }

  #endTheRest(cause: "lock" | "reset"): Promise<void> {
    this.#needs.host.close();
    return this.#needs.tabs.end({ cause });
  }
}
