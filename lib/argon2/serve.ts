import { help, type SharedWork } from "./kernel.ts";
import { createLeader } from "./leader.ts";
import type { Argon2Job, WorkerOrder, WorkerReport } from "./messages.ts";

/** A worker's end of the channel to its pool. */
export interface WorkerPort {
  postMessage(report: WorkerReport): void;
  onmessage: ((event: MessageEvent<WorkerOrder>) => void) | null;
}

/** Makes this thread take the pool's orders. A thread serves for one hash. */
export function serve(port: WorkerPort): void {
  let run: (job: Argon2Job) => Promise<void>;
  const report = (report: WorkerReport) => {
    port.postMessage(report);
  };
  port.onmessage = ({ data: order }) => {
    if (order.type === "help") {
      order.leader.onmessage = ({ data }: MessageEvent<[SharedWork, number]>) => void help(...data);
      order.leader.postMessage("started");
    } else if (order.type === "lead") {
      run = createLeader(order.helpers, report, order.warmKiB);
      report({ type: "ready" });
    } else {
      void run(order.job);
    }
  };
}
