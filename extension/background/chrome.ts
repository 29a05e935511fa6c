// Chrome's background is a service worker, which cannot start workers. An offscreen document can.
/// <reference types="chrome" />
import { ENGINE_PORT } from "../messages/index.ts";
import { createRemoteArgon2 } from "./engine/remote-argon2.ts";
import { startBackground } from "./browser/start.ts";

const DOCUMENT = chrome.runtime.getURL("offscreen.html");
const START_LIMIT = 60_000;

let onEnginePort: ((port: chrome.runtime.Port) => void) | undefined;

// The offscreen document connects to the background, not the other way round. If the document
// listened for connections, content scripts could reach it.
chrome.runtime.onConnect.addListener((port) => {
  if (port.name !== ENGINE_PORT) return;
  const { origin, url } = port.sender ?? {};
  if (origin === location.origin && url === DOCUMENT) onEnginePort?.(port);
  else port.disconnect();
});

async function openDocument(): Promise<chrome.runtime.Port> {
  // A document may be left over from before the service worker was last stopped.
  await chrome.offscreen.closeDocument().catch(() => undefined);
  return new Promise((resolve, reject) => {
    onEnginePort = resolve;
    setTimeout(reject, START_LIMIT, new Error("The offscreen document did not connect."));
    const justification = "Argon2id runs in workers, which a service worker cannot start.";
    chrome.offscreen
      .createDocument({ url: DOCUMENT, reasons: ["WORKERS"], justification })
      .catch(reject);
  });
}

const argon2 = createRemoteArgon2(openDocument);
const background = startBackground(argon2, { allCores: true, ready: () => argon2.ready() });

// Firefox reports no locked screen, and would wake this listener again and again for an idle user.
chrome.idle.onStateChanged.addListener((state) => {
  if (state === "locked") void background.onScreenLock();
});
