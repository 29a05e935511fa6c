// Sends notices to the extension's own pages. Usually none is open, and a message that nobody
// receives still costs a round trip between processes. So after a notice that reached nobody, no
// more are sent until a page makes a request.
import type { Notice } from "../../messages/index.ts";

export interface Notices {
  notify: (notice: Notice) => void;
  /** Call it for each request from an extension page. Every page makes one as it opens. */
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
