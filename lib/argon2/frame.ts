// Every core for a page that cannot share memory. A frame that is sent with the header
// Document-Isolation-Policy can, and to the page it looks like one leading worker.

import { FRAME_GREETING } from "./messages.ts";
import type { IsolatedFrame, WorkerHandle } from "./types.ts";

/**
 * Returns the page's end of dist/clipaha-frame.html at `url`, which is empty for a site without the
 * frame. Loads nothing until it is opened.
 */
export function isolatedFrame(url = "/clipaha-frame.html"): IsolatedFrame {
  let element: HTMLIFrameElement | undefined;
  let port: MessagePort | undefined;
  let onReady: Parameters<IsolatedFrame["open"]>[0];
  let leader: WorkerHandle | undefined;

  /** Each group of workers has its own channel, so that no late report reaches the next. */
  function startLeader(): WorkerHandle {
    const { port1, port2 } = new MessageChannel();
    port?.postMessage(0, [port2]);
    return (leader = Object.assign(port1, {
      onerror: null,
      terminate: () => port1.postMessage(null),
    }));
  }

  function close() {
    element?.remove();
    element = port = undefined;
  }

  /** Only an isolated frame sends a greeting, and with it the port that the password goes to. */
  function onMessage({ source, origin, data, ports: [offered] }: MessageEvent) {
    if (source !== element?.contentWindow || origin !== location.origin) return;
    if (data !== FRAME_GREETING || !offered) return;
    port = offered;
    // The frame's only later message says that it is being unloaded.
    port.onmessage = () => {
      close();
      leader?.onerror?.(new ErrorEvent("error"));
    };
    onReady?.(startLeader);
  }

  async function load() {
    const frame = (element = document.createElement("iframe"));
    // A site without the frame may answer with a page of its own, which must not run here. Where a
    // CSP forbids the question, it still decides about the frame.
    const response = await fetch(url).catch(() => undefined);
    if (response && !response.headers.has("Document-Isolation-Policy")) return;
    frame.src = url;
    frame.inert = true;
    // Not `hidden`: Chromium lowers the priority of a process that has nothing in the viewport.
    frame.style.cssText = "position:fixed;top:0;left:0;width:1px;height:1px;opacity:0";
    addEventListener("message", onMessage);
    document.documentElement.append(frame);
  }

  return {
    open(callback) {
      onReady = callback;
      if (port) callback?.(startLeader);
      else if (url && !element && self.isSecureContext && !self.crossOriginIsolated) {
        load().catch(() => undefined);
      }
    },
    close,
  };
}
