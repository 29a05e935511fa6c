// A page's requests to hash or to warm: one to a port, and cancelled when the port closes.
import * as v from "valibot";
import { canonicalInput } from "../../../lib/scheme/index.ts";
import { type HashEvent, type PortRequest, PortRequestSchema } from "../../messages/index.ts";
import { hashFailure } from "../failure.ts";
import type { Hashing } from "../hashing/padded-cache.ts";
import type { Progress } from "../hashing/running-hashes.ts";
import { cacheScope, type Frame, frameOf, type Sender } from "../decision.ts";

/** Open ports. A refused page hashes by itself, at its own cost. */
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

export function servePagePorts(hashing: Hashing, progress: Progress): (port: PagePort) => void {
  const open = new Set<Frame>();

  function hasRoom({ tabId }: Frame): boolean {
    const inTab = [...open].filter((frame) => frame.tabId === tabId);
    return inTab.length < PORTS_PER_TAB && open.size < PORTS_IN_ALL;
  }

  async function hash(
    request: PortRequest & { type: "hash" },
    frame: Frame,
    signal: AbortSignal,
    post: (event: HashEvent) => void,
  ): Promise<void> {
    try {
      const input = canonicalInput(request);
      const onProgress = (fraction: number) => post({ type: "progress", fraction });
      const result = await progress.track(frame.tabId, { signal, onProgress }, (job) =>
        hashing.hash(frame.tabId, input, cacheScope(frame), job),
      );
      post({ type: "done", hash: result });
    } catch (error) {
      post({ type: "error", ...hashFailure(error) });
    }
  }

  return (port) => {
    const frame = frameOf(port.sender ?? {});
    if (!frame || !hasRoom(frame)) {
      port.disconnect();
      return;
    }
    const closing = new AbortController();
    const { signal } = closing;
    const close = () => {
      open.delete(frame);
      closing.abort();
      port.disconnect();
    };
    const post = (event: HashEvent) => {
      try {
        if (!signal.aborted) port.postMessage(event);
      } catch {
        // The page has gone, and the news is still on its way.
        close();
      }
    };

    let used = false;
    open.add(frame);
    port.onDisconnect.addListener(close);
    port.onMessage.addListener((message) => {
      const { success, output: request } = v.safeParse(PortRequestSchema, message);
      if (used || !success) close();
      else if (request.type === "hash") void hash(request, frame, signal, post).then(close);
      else hashing.warm(cacheScope(frame), request.level, signal).catch(close);
      used = true;
    });
  };
}
