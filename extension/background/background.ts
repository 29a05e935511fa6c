// Puts the background together, and answers each of the browser's events.
import { frameOf, isOwnPage, type Sender } from "../decision.ts";
import { answerPage } from "./handlers/page-messages.ts";
import { type PagePort, PagePorts } from "./handlers/page-ports.ts";
import { runShortcut } from "./handlers/shortcut.ts";
import { UiRequests } from "./handlers/ui-requests.ts";
import { PaddedCache } from "./hashing/padded-cache.ts";
import { RunningHashes } from "./hashing/running-hashes.ts";
import { AutoLock } from "./logins/auto-lock.ts";
import { FormRegistry } from "./logins/form-registry.ts";
import { Gate } from "./logins/gate.ts";
import { SignIns } from "./logins/sign-ins.ts";
import { Submissions } from "./logins/submissions.ts";
import type { BackgroundPlatform } from "./platform.ts";

function assemble(platform: BackgroundPlatform) {
  const { browser, session, clock, random, engine, vault, host } = platform;
  const cache = new PaddedCache({ engine, vault, clock, session, random });
  const runningHashes = new RunningHashes(browser);
  const forms = new FormRegistry({ browser, session });
  const gate = new Gate(vault, forms);
  const submissions = new Submissions({ browser, session, clock, vault, host });
  const signIns = new SignIns({ browser, vault, host, gate, submissions, cache, runningHashes });
  const lock = new AutoLock({ ...platform, cache, forms, signIns, submissions });
  const own = { cache, runningHashes, forms, gate, submissions, signIns, lock };
  return { browser, engine, vault, host, ...own };
}

/** The parts of the background that the message handlers use. */
export type Services = ReturnType<typeof assemble>;

export class Background {
  readonly #services: Services;
  readonly #uiRequests: UiRequests;
  readonly #pagePorts: PagePorts;

  constructor(platform: BackgroundPlatform) {
    const services = (this.#services = assemble(platform));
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

  async onTabClosed(tabId: number): Promise<void> {
    const { cache, runningHashes, signIns, forms, submissions } = this.#services;
    cache.forgetTab(tabId);
    runningHashes.cancel(tabId);
    signIns.cancel(tabId);
    await Promise.all([forms.forgetTab(tabId), submissions.forgetTab(tabId)]);
  }

  async onAlarm(): Promise<void> {
    const { vault, submissions, lock } = this.#services;
    await Promise.all([vault.tidy(), submissions.tidy()]);
    await lock.followVault();
  }

  async onScreenLock(): Promise<void> {
    const { vault, lock } = this.#services;
    if ((await vault.settings()).lockWithScreen) await lock.lockAll();
  }
}
