// The entry point of dist/clipaha-frame.js: runs groups of workers for the page around the frame.

import { FRAME_GREETING, type WorkerOrder, type WorkerReport } from "./argon2/messages.ts";
import type { Argon2Runtime } from "./argon2/types.ts";
import { startWorkerGroup, type WorkerGroup } from "./argon2/worker-group.ts";
import { runScript } from "./script.ts";

/** Takes the orders of a leading worker from `port`, until `null` ends the group. */
function actAsLeader(runtime: Argon2Runtime, port: MessagePort) {
  let group: WorkerGroup | undefined;
  const report = (message: WorkerReport) => port.postMessage(message);
  port.onmessage = ({ data: order }: MessageEvent<WorkerOrder | null>) => {
    if (order?.type === "lead") {
      // The page answers `ready` with its order, so it hears of the first leader only.
      let leaders = 0;
      group = startWorkerGroup(runtime, order.capacity, (reusable) => {
        if (leaders++ === 0) report({ type: "ready", reusable });
      });
    } else if (order?.type === "run") {
      group?.run(order.job, (news) => report({ ...news, id: order.id }));
    } else if (order?.type === "rest") {
      group?.rest();
    } else {
      group?.end();
      port.close();
    }
  };
}

runScript((runtime) => {
  if (!crossOriginIsolated) {
    frameElement?.remove();
    return;
  }
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = ({ ports: [port] }) => port && actAsLeader(runtime, port);
  addEventListener("pagehide", ({ persisted }) => {
    if (!persisted) port1.postMessage("unloaded");
  });
  // This port is the only way to give the frame work, and a parent of another origin never gets it.
  parent.postMessage(FRAME_GREETING, "/", [port2]);
});
