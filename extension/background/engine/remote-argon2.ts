// Runs Argon2 across a port: `serveArgon2` does the work at one end, and `createRemoteArgon2` is
// its proxy at the other.
import type { Argon2 } from "../../../lib/argon2/index.ts";
import { ClipahaError } from "../../../lib/scheme/index.ts";
import type { EngineCommand, EngineReply } from "../../messages/index.ts";
import { aborted, hashFailure } from "../failure.ts";

interface Port<Outgoing, Incoming> {
  postMessage(message: Outgoing): void;
  onMessage: { addListener(listener: (message: Incoming) => void): void };
  onDisconnect: { addListener(listener: () => void): void };
}

export function serveArgon2(argon2: Argon2, port: Port<EngineReply, EngineCommand>): void {
  const stops = new Map<number, () => void>();

  async function run({ job, params }: EngineCommand & { type: "run" }): Promise<void> {
    const controller = new AbortController();
    stops.set(job, () => controller.abort());
    const bytes = {
      password: Uint8Array.from(params.password),
      salt: Uint8Array.from(params.salt),
    };
    try {
      const result = await argon2.run({ ...params, ...bytes }, { signal: controller.signal });
      port.postMessage({ job, result: { ...result, tag: [...result.tag] } });
    } catch (error) {
      port.postMessage({ job, error: hashFailure(error) });
    }
    stops.delete(job);
  }

  port.onMessage.addListener((command) => {
    if (command.type === "run") return void run(command);
    if (command.type === "warm") return void stops.set(command.job, argon2.warm(command.memoryKiB));
    stops.get(command.job)?.();
    stops.delete(command.job);
  });
}

/** Calls `connect` when first needed, and again after a disconnection. It reports no progress. */
export function createRemoteArgon2(
  connect: () => Promise<Port<EngineCommand, EngineReply>>,
): Argon2 & { ready(): Promise<void> } {
  const waiting = new Map<number, (reply: EngineReply) => void>();
  let connection: ReturnType<typeof connect> | undefined;
  let jobs = 0;

  function lose(): void {
    connection = undefined;
    const message = "The extension's engine stopped before it finished. Memory may have run out.";
    for (const [job, settle] of waiting) settle({ job, error: { code: "failed", message } });
  }

  function open(): ReturnType<typeof connect> {
    return (connection ??= connect().then((port) => {
      port.onMessage.addListener((reply) => waiting.get(reply.job)?.(reply));
      port.onDisconnect.addListener(lose);
      return port;
    }));
  }

  function post(command: EngineCommand): void {
    open()
      .then((port) => port.postMessage(command))
      .catch(lose);
  }

  function stop(job: number): void {
    if (connection) post({ type: "stop", job });
  }

  return {
    ready: () => open().then(() => undefined, lose),

    run: (params, { signal } = {}) =>
      new Promise((resolve, reject) => {
        if (signal?.aborted) throw aborted();
        const job = jobs++;
        waiting.set(job, (reply) => {
          waiting.delete(job);
          if ("error" in reply) reject(new ClipahaError(reply.error.code, reply.error.message));
          else resolve({ ...reply.result, tag: Uint8Array.from(reply.result.tag) });
        });
        signal?.addEventListener("abort", () => {
          if (waiting.delete(job)) stop(job);
          reject(aborted());
        });
        const bytes = { password: [...params.password], salt: [...params.salt] };
        post({ type: "run", job, params: { ...params, ...bytes } });
      }),

    warm(memoryKiB) {
      const job = jobs++;
      post({ type: "warm", job, memoryKiB });
      return () => stop(job);
    },
  };
}
