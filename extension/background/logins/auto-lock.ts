// Besides the vault, two things give a hash without a password: an unlocked password manager, and
// a login that waits to be saved. They close when the vault does.
import { kept } from "../session-value.ts";
import type { Logins } from "./submissions.ts";
import type { Platform } from "../platform.ts";

const DAY = 24 * 60 * 60_000;

export interface Locking {
  /** Also when the vault has no passphrase, and so cannot lock. */
  lockAll(): Promise<void>;
  /** To be called after each change of the vault, and at each alarm. */
  follow(): Promise<void>;
}

export function createLocking(platform: Platform, logins: Logins): Locking {
  const { vault, host, shell, session, clock } = platform;
  const last = kept(session, "locking", { open: false });

  async function closeTheRest(): Promise<void> {
    host.close();
    await logins.forget(() => true);
  }

  return {
    async lockAll() {
      await Promise.all([vault.lock(), closeTheRest()]);
    },

    async follow() {
      const status = await vault.status();
      const open = status.state === "open";
      // The vault checks its own deadline at every call. The alarm only makes sure that there is a
      // call, so that the key and expired cache entries do not linger unused.
      const locksAt = open ? status.locksAt : null;
      shell.setAlarm("vault", Math.min(locksAt ?? Infinity, clock.now() + DAY));

      if ((await last.read()).open === open) return;
      if (!open) await closeTheRest();
      await last.update((state) => (state.open = open));
    },
  };
}
