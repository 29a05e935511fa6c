// The background's answer to each of the browser's events.
import { answerPage } from "./handlers/page-messages.ts";
import { servePagePorts } from "./handlers/page-ports.ts";
import { createParts } from "./parts.ts";
import type { Platform } from "./platform.ts";
import { frameOf, isOwnPage, type Sender } from "./decision.ts";
import { runShortcut } from "./handlers/shortcut.ts";
import { answerUi } from "./handlers/ui-requests.ts";

export type Background = ReturnType<typeof createBackground>;

export function createBackground(platform: Platform) {
  const parts = createParts(platform);
  const { shell, vault, forms, logins, locking, signIn } = parts;

  vault.onChange(() => {
    shell.notify({ type: "vault-changed" });
    void locking.follow();
  });

  return {
    /** The sender decides which messages are understood at all. Never rejects. */
    async onMessage(message: unknown, sender: Sender): Promise<unknown> {
      if (isOwnPage(sender, shell.extensionOrigin)) return answerUi(message, parts);
      const frame = frameOf(sender);
      // A page learns nothing from a failure, not even that the vault is locked.
      return frame && answerPage(message, frame, parts).catch(() => null);
    },

    onPort: servePagePorts(parts.hashing, parts.progress),

    onShortcut: (tabId: number) => runShortcut(parts, tabId),

    async onTabClosed(tabId: number): Promise<void> {
      signIn.cancel(tabId);
      signIn.failures.delete(tabId);
      await Promise.all([forms.forgetTab(tabId), logins.forget((held) => held.tabId === tabId)]);
    },

    async onAlarm(): Promise<void> {
      await Promise.all([vault.tidy(), logins.forget()]);
      await locking.follow();
    },

    async onScreenLock(): Promise<void> {
      if ((await vault.settings()).lockWithScreen) await locking.lockAll();
    },
  };
}
