import { helperIn, type Plan } from "./kernel.ts";
import { createLeader } from "./leader.ts";
import type { HelperOrder, LeaderOrder, WorkerOrder, WorkerReport } from "./messages.ts";

/** A worker's end of the channel to its pool. */
export interface WorkerPort {
  postMessage(report: WorkerReport): void;
  onmessage: ((event: MessageEvent<WorkerOrder>) => void) | null;
}

function help(leader: MessagePort) {
  let work: ((plan: Plan) => void) | undefined;
  leader.onmessage = ({ data: order }: MessageEvent<HelperOrder>) => {
    if (order.type === "join") work = helperIn(order.workspace, order.thread);
    else work?.(order.plan);
  };
  leader.postMessage("started");
}

/** Makes this thread take the pool's orders. The first says whether it leads or helps. */
export function serve(port: WorkerPort): void {
  let obey: (order: LeaderOrder) => void;
  const report = (report: WorkerReport) => port.postMessage(report);
  port.onmessage = ({ data: order }) => {
    if (order.type === "help") help(order.leader);
    else if (order.type === "lead")
      obey = createLeader(order.helpers, report, order.capacity.blocks);
    else obey(order);
  };
}
