// Answers each of the browser's events.
import { frameOf, isOwnPage, type Sender } from "../decision.ts";
import { answerPage } from "./handlers/page-messages.ts";
import { type PagePort, PagePorts } from "./handlers/page-ports.ts";
import { runShortcut } from "./handlers/shortcut.ts";
import { UiRequests } from "./handlers/ui-requests.ts";
import type { BackgroundPlatform } from "./platform.ts";
import { createServices, type Services } from "./services.ts";

export class Background {
  readonly #services: Services;
  readonly #uiRequests: UiRequests;
  readonly #pagePorts: PagePorts;

  constructor(platform: BackgroundPlatform) {
    const services = (this.#services = createServices(platform));
    this.#uiRequests = new UiRequests(services);
    this.#pagePorts = new PagePorts(services);
    services.vault.onChange(() => {
      services.browser.notify({ type: "vault-changed" });
      void services.lock.followVault();
    });
  }

  /** Routes a message by its sender: an extension page or a content script. Never rejects. */
  async onMessage(message: unknown, sender: Sender): Promise<unknown> {
    const { extensionOrigin } = this.#services.browser;
    if (isOwnPage(sender, extensionOrigin)) return this.#uiRequests.answer(message);
    const frame = frameOf(sender);
    // A page learns nothing from a failure, not even that the vault is locked.
    return frame && answerPage(message, frame, this.#services).catch(() => null);
  }

  onPort(port: PagePort): void {
    this.#pagePorts.serve(port);
  }

  onShortcut(tabId: number): Promise<void> {
    return runShortcut(tabId, this.#services);
  }

  onTabClosed(tabId: number): Promise<void> {
    return this.#services.tabs.end({ cause: "closed", tabId });
  }

  async onAlarm(): Promise<void> {
    const { vault, tabs, lock } = this.#services;
    await Promise.all([vault.tidy(), tabs.tidy()]);
    await lock.followVault();
  }

  async onScreenLock(): Promise<void> {
    const { vault, lock } = this.#services;
    if ((await vault.settings()).lockWithScreen) await lock.lockAll();
  }
}
