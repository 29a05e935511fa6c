// Notices for the extension's own pages. Mostly none is open, and a message that nobody receives
// still costs the browser a round trip between processes.
import type { Notice } from "../../messages/index.ts";

export interface Notices {
  notify: (notice: Notice) => void;
  /** Call it for each request from one of the pages, all of which make one as they open. */
  notePage: () => void;
}

/** `broadcast` rejects as `runtime.sendMessage` does. */
export function createNotices(broadcast: (notice: Notice) => Promise<unknown>): Notices {
  let requests = 0;
  /** The count of requests when a notice last reached nobody. */
  let unheardAt: number | undefined;

  return {
    notify(notice) {
      const sentAt = requests;
      if (sentAt === unheardAt) return;
      broadcast(notice).catch((error: unknown) => {
        if (String(error).includes("Receiving end does not exist")) unheardAt = sentAt;
      });
    },
    notePage() {
      requests++;
    },
  };
}
