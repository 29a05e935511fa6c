import { help, type Work } from "./kernel.ts";
import { createLeader } from "./leader.ts";
import type { Job, Order, Report } from "./messages.ts";

/** A worker's end of the line to its pool. */
export interface Line {
  postMessage(report: Report): void;
  onmessage: ((event: MessageEvent<Order>) => void) | null;
}

/** Makes this thread take the pool's orders. A thread serves for one hash. */
export function serve(line: Line): void {
  let run: (job: Job) => Promise<void>;
  const report = (report: Report) => {
    line.postMessage(report);
  };
  line.onmessage = ({ data: order }) => {
    if (order.type === "help") {
      order.leader.onmessage = ({ data }: MessageEvent<[Work, number]>) => void help(...data);
    } else if (order.type === "lead") {
      run = createLeader(order.helpers, report, order.warmKiB);
      report({ type: "ready" });
    } else {
      void run(order.job);
    }
  };
}
