// Serves a page's requests to hash or to warm the engine. Each request has its own port, and
// closing the port cancels it.
import * as v from "valibot";
import { canonicalInput } from "../../../lib/scheme/index.ts";
import { cacheScope, type Frame, frameOf, type Sender } from "../../decision.ts";
import { type HashEvent, type PortRequest, PortRequestSchema } from "../../messages/index.ts";
import type { Services } from "../services.ts";
import { hashFailure } from "../failure.ts";
import type { HashControl } from "../hashing/padded-cache.ts";

/** Limits on open ports. A page that is refused computes its hash itself. */
export const PORTS_PER_TAB = 8;
export const PORTS_IN_ALL = 64;

/** The part of `runtime.Port` that is used here. */
export interface PagePort {
  sender?: Sender;
  postMessage(event: HashEvent): void;
  disconnect(): void;
  onMessage: { addListener(listener: (message: unknown) => void): void };
  onDisconnect: { addListener(listener: () => void): void };
}

type PortNeeds = Pick<Services, "browser" | "cache" | "runningHashes">;

export class PagePorts {
  readonly #needs: PortNeeds;
  readonly #open = new Set<Frame>();

  constructor(needs: PortNeeds) {
    this.#needs = needs;
  }

  serve(port: PagePort): void {
    const frame = frameOf(port.sender ?? {});
    if (!frame || !this.#hasRoom(frame)) {
      port.disconnect();
      return;
    }
    const closing = new AbortController();
    const { signal } = closing;
    const close = () => {
      this.#open.delete(frame);
      closing.abort();
      port.disconnect();
    };
    const post = (event: HashEvent) => {
      try {
        if (!signal.aborted) port.postMessage(event);
      } catch {
        // The page has gone, and the port has not yet been told.
        close();
      }
    };
    const onProgress = (fraction: number) => post({ type: "progress", fraction });

    let used = false;
    this.#open.add(frame);
    port.onDisconnect.addListener(close);
    port.onMessage.addListener((message) => {
      const { success, output: request } = v.safeParse(PortRequestSchema, message);
      if (used || !success) {
        close();
      } else if (request.type === "warm") {
        this.#needs.cache.warm(request.level, signal).catch(close);
      } else {
        void this.#hash(request, frame, { signal, onProgress })
          .then((hash) => post({ type: "done", hash }))
          .catch((error: unknown) => post({ type: "error", ...hashFailure(error) }))
          .finally(close);
      }
      used = true;
    });
  }

  #hasRoom({ tabId }: Frame): boolean {
    const inTab = [...this.#open].filter((frame) => frame.tabId === tabId);
    return inTab.length < PORTS_PER_TAB && this.#open.size < PORTS_IN_ALL;
  }

  async #hash(request: PortRequest & { type: "hash" }, frame: Frame, control: HashControl) {
    const { browser, cache, runningHashes } = this.#needs;
    const { tabId } = frame;
    const [input, scope] = [canonicalInput(request), cacheScope(frame)];
    // An early hash is not tracked, so the popup shows no progress for it.
    return request.early
      ? browser.stayAwake(cache.hashEarly(tabId, input, scope, control))
      : runningHashes.track(tabId, control, (tracked) => cache.hash(tabId, input, scope, tracked));
  }
}
