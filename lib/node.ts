// The entry point for Node, with the exports of index.ts. Its URLs are relative to dist/lib/node.js.

import { availableParallelism } from "node:os";
import { type Transferable, Worker } from "node:worker_threads";
import { createApi } from "./api.ts";
import type { Thread } from "./argon2/types.ts";

export { ClipahaError } from "./scheme/index.ts";

function startWorker(): Thread {
  // The program's own flags, such as --input-type, can keep a worker from starting.
  const worker = new Worker(new URL("./node-worker.js", import.meta.url), { execArgv: [] });
  const thread: Thread = {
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

export const { hash, attach, report } = createApi({
  workers: [startWorker],
  locate: (file) => new URL(`../${file}`, import.meta.url).href,
  cores: availableParallelism(),
});
