import type { Job } from "./padded-cache.ts";
import type { Shell } from "../platform.ts";

/** The hashes under way in each tab, which the popup shows and can cancel. */
export interface Progress {
  of(tabId: number): number | null;
  /** Follows `work`, and keeps the background awake, until it settles. */
  track(tabId: number, job: Job, work: (job: Job) => Promise<string>): Promise<string>;
  cancel(tabId: number): void;
}

export function createProgress(shell: Shell): Progress {
  const running = new Set<{ tabId: number; fraction: number; controller: AbortController }>();
  const inTab = (tabId: number) => [...running].filter((each) => each.tabId === tabId);

  return {
    of: (tabId) => inTab(tabId)[0]?.fraction ?? null,

    async track(tabId, job, work) {
      const tracked = { tabId, fraction: 0, controller: new AbortController() };
      const signal = AbortSignal.any([tracked.controller.signal, job.signal]);
      function onProgress(fraction: number): void {
        tracked.fraction = fraction;
        job.onProgress?.(fraction);
        shell.notify({ type: "progress", tabId, fraction });
      }
      running.add(tracked);
      shell.notify({ type: "tab-changed" });
      try {
        return await shell.stayAwake(work({ signal, onProgress }));
      } finally {
        running.delete(tracked);
        shell.notify({ type: "tab-changed" });
      }
    },

    cancel(tabId) {
      for (const { controller } of inTab(tabId)) controller.abort();
    },
  };
}
