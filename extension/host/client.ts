// Requests and validated replies over one native-messaging port, opened on demand.
import * as v from "valibot";
import { HostError } from "./errors.ts";
import {
  type Action,
  PROTOCOL_VERSION,
  Reply,
  type Requests,
  type Result,
  RESULTS,
} from "./protocol.ts";
import type { HostPlatform, NativePort } from "./types.ts";

/** Longer than the host's own time-outs, which leave the user time for a manager's dialogs. */
export const REPLY_TIMEOUT_MS = 5 * 60_000;

/** An unused host is ended, so that Bitwarden does not stay unlocked for ever. */
export const IDLE_TIMEOUT_MS = 15 * 60_000;

export interface Client {
  /** Rejects with a `HostError`. */
  call<A extends Action>(action: A, fields: Requests[A]): Promise<Result<A>>;
  close(): void;
}

interface Waiting {
  resolve(result: unknown): void;
  reject(error: HostError): void;
}

/** Browsers give the cause only in words. */
function explainDisconnect(reason = ""): HostError {
  if (/not found|no such native application/i.test(reason)) {
    return new HostError("no-host", "The browser finds no host. Run: clipaha-host install");
  }
  if (/forbidden/i.test(reason)) {
    return new HostError("forbidden", "The host refuses this extension. Run: clipaha-host doctor");
  }
  return new HostError("host-failed", "The host stopped. Run: clipaha-host doctor");
}

function unreadable(): HostError {
  return new HostError("bad-frame", "The host's answer is unreadable. Run: clipaha-host doctor");
}

export function createClient(platform: HostPlatform): Client {
  const waiting = new Map<number, Waiting>();
  let port: NativePort | undefined;
  let idleTimer: ReturnType<typeof setTimeout> | undefined;
  let lastSerial = 0;

  function drop(error: HostError): void {
    clearTimeout(idleTimer);
    port?.disconnect();
    port = undefined;
    for (const request of waiting.values()) request.reject(error);
    waiting.clear();
  }

  function close(): void {
    drop(new HostError("host-failed", "The connection to the host was closed."));
  }

  /** Settles the request that a message answers, or returns why the port is of no more use. */
  function receive(message: unknown): HostError | undefined {
    const reply = v.safeParse(Reply, message);
    if (!reply.success) return unreadable();
    const { version, serial, result, error } = reply.output;
    if (version !== PROTOCOL_VERSION) {
      const older = version < PROTOCOL_VERSION ? "clipaha-host" : "the extension";
      return new HostError("version", `The two parts do not match. Update ${older}.`);
    }
    const failure = error && new HostError(error.code, error.message);
    if (serial === null) return failure ?? unreadable();
    if (failure) waiting.get(serial)?.reject(failure);
    else waiting.get(serial)?.resolve(result);
    return undefined;
  }

  function open(): NativePort {
    const opened = platform.connect();
    opened.onMessage.addListener((message) => {
      const fatal = port === opened && receive(message);
      if (fatal) drop(fatal);
    });
    opened.onDisconnect.addListener(() => {
      // Always read: Chrome logs a `lastError` that nobody looked at.
      const reason = opened.error?.message ?? platform.lastError();
      if (port !== opened) return;
      port = undefined;
      drop(explainDisconnect(reason));
    });
    return opened;
  }

  async function call<A extends Action>(action: A, fields: Requests[A]): Promise<Result<A>> {
    const serial = ++lastSerial;
    const reply = new Promise((resolve, reject) => waiting.set(serial, { resolve, reject }));
    const deadline = setTimeout(() => {
      drop(new HostError("timeout", "The host did not answer. Run: clipaha-host doctor"));
    }, REPLY_TIMEOUT_MS);
    clearTimeout(idleTimer);
    idleTimer = setTimeout(close, IDLE_TIMEOUT_MS);
    try {
      port ??= open();
      port.postMessage({ ...fields, version: PROTOCOL_VERSION, serial, action });
    } catch {
      drop(explainDisconnect());
    }
    try {
      const result = v.safeParse(RESULTS[action], await reply);
      if (!result.success) throw unreadable();
      return result.output;
    } finally {
      clearTimeout(deadline);
      waiting.delete(serial);
    }
  }

  return { call, close };
}
