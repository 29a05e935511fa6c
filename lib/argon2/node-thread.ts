import { type Transferable, Worker } from "node:worker_threads";
import type { WorkerHandle } from "./types.ts";

/** Starts a worker from a build of node-worker.ts, with the interface of a browser's. */
export function startNodeThread(file: URL): WorkerHandle {
  // The program's own flags, such as --input-type, can keep a worker from starting.
  const worker = new Worker(file, { execArgv: [] });
  const thread: WorkerHandle = {
    postMessage(message, transfer) {
      worker.postMessage(message, transfer as Transferable[]);
    },
    terminate: () => void worker.terminate(),
    onmessage: null,
    onerror: null,
  };
  worker.on("message", (data: unknown) => thread.onmessage?.({ data } as MessageEvent));
  // `exit` follows an error, and every other end too.
  worker.on("error", () => undefined);
  worker.on("exit", () => thread.onerror?.(new Event("error") as ErrorEvent));
  return thread;
}
