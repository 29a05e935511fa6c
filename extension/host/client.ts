// Requests and validated replies over one native-messaging port, opened on demand.
import * as v from "valibot";
import { HostError } from "./errors.ts";
import {
  type Action,
  PROTOCOL_VERSION,
  ReplySchema,
  type Requests,
  type Result,
  RESULTS,
  VersionSchema,
} from "./protocol.ts";
import type { HostPlatform, NativePort } from "./types.ts";

/** Longer than the host's own time-outs, which leave the user time for a manager's dialogs. */
export const REPLY_TIMEOUT_MS = 5 * 60_000;

/** An unused host is ended, so that Bitwarden does not stay unlocked for ever. */
export const IDLE_TIMEOUT_MS = 15 * 60_000;

/** A web page can cause these actions, so they do not restart the idle timer. */
const UNPROMPTED: Action[] = ["status", "list"];

interface Waiting {
  resolve(result: unknown): void;
  reject(error: HostError): void;
}

/** Turns the browser's message about a closed port into an error. Browsers give no error code. */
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

export class HostClient {
  readonly #platform: HostPlatform;
  readonly #waiting = new Map<number, Waiting>();
  #port: NativePort | undefined;
  #idleTimer: ReturnType<typeof setTimeout> | undefined;
  #lastSerial = 0;

  constructor(platform: HostPlatform) {
    this.#platform = platform;
  }

  /** Rejects with a `HostError`. */
  async call<A extends Action>(action: A, fields: Requests[A]): Promise<Result<A>> {
    const serial = ++this.#lastSerial;
    const reply = new Promise((resolve, reject) => this.#waiting.set(serial, { resolve, reject }));
    const deadline = setTimeout(() => {
      this.#drop(new HostError("timeout", "The host did not answer. Run: clipaha-host doctor"));
    }, REPLY_TIMEOUT_MS);
    if (!this.#port || !UNPROMPTED.includes(action)) {
      clearTimeout(this.#idleTimer);
      this.#idleTimer = setTimeout(() => this.close(), IDLE_TIMEOUT_MS);
    }
    try {
      this.#port ??= this.#open();
      this.#port.postMessage({ ...fields, version: PROTOCOL_VERSION, serial, action });
    } catch {
      this.#drop(explainDisconnect());
    }
    try {
      const result = v.safeParse(RESULTS[action], await reply);
      if (!result.success) throw unreadable();
      return result.output;
    } finally {
      clearTimeout(deadline);
      this.#waiting.delete(serial);
    }
  }

  close(): void {
    this.#drop(new HostError("host-failed", "The connection to the host was closed."));
  }

  #open(): NativePort {
    const port = this.#platform.connect();
    port.onMessage.addListener((message) => {
      const fatal = this.#port === port && this.#receive(message);
      if (fatal) this.#drop(fatal);
    });
    port.onDisconnect.addListener(() => {
      // Always read: Chrome logs a `lastError` that nobody looked at.
      const reason = port.error?.message ?? this.#platform.lastError();
      if (this.#port !== port) return;
      this.#port = undefined;
      this.#drop(explainDisconnect(reason));
    });
    return port;
  }

  /** Settles the request that a message answers, or returns why the port is of no more use. */
  #receive(message: unknown): HostError | undefined {
    if (v.is(VersionSchema, message) && message.version !== PROTOCOL_VERSION) {
      const older = message.version < PROTOCOL_VERSION ? "clipaha-host" : "the extension";
      return new HostError("version", `The extension and its host do not match. Update ${older}.`);
    }
    const reply = v.safeParse(ReplySchema, message);
    if (!reply.success) return unreadable();
    const { serial, result, error } = reply.output;
    const failure = error && new HostError(error.code, error.message);
    if (serial === null) return failure ?? unreadable();
    if (failure) this.#waiting.get(serial)?.reject(failure);
    else this.#waiting.get(serial)?.resolve(result);
    return undefined;
  }

  #drop(error: HostError): void {
    clearTimeout(this.#idleTimer);
    this.#port?.disconnect();
    this.#port = undefined;
    for (const request of this.#waiting.values()) request.reject(error);
    this.#waiting.clear();
  }
}
