import type { BrowserApi } from "../platform.ts";
import type { HashControl } from "./padded-cache.ts";

/** The hashes under way in each tab, which the popup shows and can cancel. */
export class RunningHashes {
  readonly #browser: BrowserApi;
  readonly #running = new Set<{ tabId: number; fraction: number; controller: AbortController }>();

  constructor(browser: BrowserApi) {
    this.#browser = browser;
  }

  progress(tabId: number): number | null {
    return this.#inTab(tabId)[0]?.fraction ?? null;
  }

  /** Runs `hash`, records its progress, and keeps the background awake until it settles. */
  async track(
    tabId: number,
    control: HashControl,
    hash: (control: HashControl) => Promise<string>,
  ): Promise<string> {
    const tracked = { tabId, fraction: 0, controller: new AbortController() };
    const signal = AbortSignal.any([tracked.controller.signal, control.signal]);
    const onProgress = (fraction: number) => {
      tracked.fraction = fraction;
      control.onProgress?.(fraction);
      this.#browser.notify({ type: "progress", tabId, fraction });
    };
    this.#running.add(tracked);
    this.#browser.notify({ type: "tab-changed" });
    try {
      return await this.#browser.stayAwake(hash({ ...control, signal, onProgress }));
    } finally {
      this.#running.delete(tracked);
      this.#browser.notify({ type: "tab-changed" });
    }
  }

  cancel(tabId: number): void {
    for (const { controller } of this.#inTab(tabId)) controller.abort();
  }

  #inTab(tabId: number) {
    return [...this.#running].filter((each) => each.tabId === tabId);
  }
}
