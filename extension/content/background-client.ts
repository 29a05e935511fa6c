// Sends the content script's messages and hash requests to the background.
import type { FormHashOptions } from "../../lib/form/provider.ts";
import { isHidden, onHidden } from "../../lib/form/visibility.ts";
import { type CanonicalInput, ClipahaError, type Level } from "../../lib/scheme/index.ts";
import type { ContentMessage, HashEvent, PortRequest } from "../messages/content.ts";

/** Whatever a page does, the background hears from its document no more often than this. */
const MAX_MESSAGES = 100;
const PERIOD_MS = 10_000;

let recent: number[] = [];

/** False once the extension was disabled or updated, which Chrome lets this script outlive. */
export function isConnected(): boolean {
  return !!(chrome.runtime as typeof chrome.runtime | undefined)?.id;
}

function maySend(): boolean {
  const now = performance.now();
  recent = recent.filter((time) => now - time < PERIOD_MS);
  return isConnected() && recent.length < MAX_MESSAGES && recent.push(now) > 0;
}

/** Resolves to the answer, or to nothing if the background was not reached. */
export async function tell<Answer>(message: ContentMessage): Promise<Answer | undefined> {
  if (!maySend()) return;
  return chrome.runtime.sendMessage<ContentMessage, Answer>(message).catch(() => undefined);
}

/** Opens a port for one request. The work stops when it closes, so none outlasts the document. */
function open(request: PortRequest, signal?: AbortSignal): chrome.runtime.Port | undefined {
  if (signal?.aborted || !maySend()) return;
  const port = chrome.runtime.connect();
  signal?.addEventListener("abort", () => port.disconnect());
  port.postMessage(request);
  return port;
}

/** Rejects with the background's `ClipahaError`, or with `failed` if it refuses or dies. */
export function hash(
  input: CanonicalInput,
  { signal, onProgress, early }: FormHashOptions,
): Promise<string> {
  return new Promise((resolve, reject) => {
    const fail = () => {
      const message = "The Clipaha extension did not answer. Reload the page and try again.";
      reject(new ClipahaError("failed", message, { key: "extension-silent" }));
    };
    const port = open({ type: "hash", ...input, early }, signal);
    if (!port) {
      fail();
      return;
    }
    signal?.addEventListener("abort", () =>
      reject(new ClipahaError("aborted", "Cancelled. Nothing was sent.")),
    );
    port.onDisconnect.addListener(fail);
    port.onMessage.addListener((event: HashEvent) => {
      if (event.type === "progress") {
        onProgress?.(event.fraction);
        return;
      }
      port.disconnect();
      if (event.type === "done") resolve(event.hash);
      else reject(new ClipahaError(event.code, event.message, { field: event.field }));
    });
  });
}

/** The extension holds no memory for a hidden page, whatever the page's script asks. */
export function warm(level: Level, signal: AbortSignal): void {
  const port = isHidden() ? undefined : open({ type: "warm", level }, signal);
  if (port) onHidden(() => port.disconnect(), signal);
}
