// The workers of one hash, from their start to their end.

import { createLeader } from "./leader.ts";
import type { Argon2Job, WorkerOrder, WorkerReport } from "./messages.ts";
import type { Argon2Runtime, WorkerHandle } from "./types.ts";

export interface WorkerGroup {
  /** Runs the one job. The last report is `done` or `fault`. */
  run(job: Argon2Job, onReport: (report: WorkerReport) => void): void;
  end(): void;
}

/** Seconds of silence after which a worker counts as dead: browsers do not say when they end one. */
const SILENCE_LIMIT = 30;
/** argon2-browser says nothing until it has finished. */
const SILENCE_LIMIT_WITHOUT_PROGRESS = 1800;
/** With more of the job done than this, one thread finishes about as soon as two that start anew. */
const RESTART_LIMIT = 0.4;

let sharing: boolean | undefined;

/** Shared memory can be made in most places, but only posting it shows that it can be shared. */
function canShareMemory(): boolean {
  const { port1 } = new MessageChannel();
  try {
    // Not zero pages: posting such a memory ends WebKit's page process.
    port1.postMessage(new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true }));
    return true;
  } catch {
    return false;
  } finally {
    port1.close();
  }
}

function send(worker: WorkerHandle, order: WorkerOrder, ports: MessagePort[] = []) {
  worker.postMessage(order, ports);
}

/**
 * Starts `threads` workers in the first of the runtime's ways that works. If none does, the job
 * runs on this thread, in short turns. Where memory cannot be shared, one worker starts, and the
 * job moves to the runtime's frame as soon as that is ready: nothing ever waits for the frame.
 */
export function startWorkerGroup(
  runtime: Argon2Runtime,
  threads: number,
  warmKiB?: number,
): WorkerGroup {
  sharing ??= canShareMemory();
  const localThreads = sharing ? threads : 1;
  let ways = [...runtime.workers];
  let workers: WorkerHandle[] = [];
  let working: number;
  let inFrame = false;
  let mayMove = true;
  let submit: ((job: Argon2Job) => void) | undefined;
  let waiting: Argon2Job | undefined;
  let onReport: ((report: WorkerReport) => void) | undefined;
  let secondsLeft = SILENCE_LIMIT;
  let watchdog: ReturnType<typeof setInterval> | undefined;

  function terminateAll() {
    for (const worker of workers) {
      worker.onmessage = worker.onerror = null;
      worker.terminate();
    }
    workers = [];
  }

  function receive(report: WorkerReport) {
    secondsLeft = SILENCE_LIMIT;
    if (report.type === "progress") {
      if (report.engine === "argon2-browser") secondsLeft = SILENCE_LIMIT_WITHOUT_PROGRESS;
      if (report.fraction > RESTART_LIMIT) mayMove = false;
    }
    if (report.type === "done") report.threads ??= report.engine === "simd" ? working : 1;
    if (report.type === "fault" && inFrame) onLeaderLost();
    else onReport?.(report);
  }

  function ready(start: (job: Argon2Job) => void) {
    submit = start;
    if (waiting) start(waiting);
  }

  /** The frame can be replaced, and so can a leader that did not have the job yet. */
  function onLeaderLost() {
    if (inFrame) runtime.frame?.close();
    if (inFrame || !submit || !waiting) tryNextWay();
    else receive({ type: "fault", fault: "out-of-memory", detail: "A worker stopped." });
  }

  function startWorkers(start: () => WorkerHandle) {
    while (workers.length < working) workers.push(start());
    const [leader, ...others] = workers as [WorkerHandle, ...WorkerHandle[]];
    const helpers = others.map((helper) => {
      const { port1, port2 } = new MessageChannel();
      send(helper, { type: "help", leader: port1 }, [port1]);
      helper.onerror = () => working--;
      return port2;
    });
    leader.onerror = onLeaderLost;
    leader.onmessage = ({ data }: MessageEvent<WorkerReport>) => {
      if (data.type === "ready") ready((job) => send(leader, { type: "run", job }));
      else receive(data);
    };
    send(leader, { type: "lead", helpers, threads, warmKiB }, helpers);
  }

  function runHere(job: Argon2Job) {
    if (job.early) {
      receive({ type: "fault", fault: "failed", detail: "No worker started." });
      return;
    }
    const current = workers;
    // Once `terminateAll` has replaced the list, throwing from a report stops the work.
    createLeader([], (report) => {
      if (workers !== current) throw new Error();
      receive(report);
    })(job).catch(() => undefined);
  }

  function tryNextWay(frameWay?: () => WorkerHandle) {
    terminateAll();
    submit = undefined;
    secondsLeft = SILENCE_LIMIT;
    inFrame = !!frameWay;
    const way = frameWay ?? ways.shift();
    working = way ? localThreads : 1;
    try {
      if (way) startWorkers(way);
      else ready(runHere);
    } catch {
      tryNextWay();
    }
  }

  if (localThreads < threads) {
    runtime.frame?.open((startLeader) => {
      if (!mayMove) return;
      ways = [...runtime.workers];
      tryNextWay(startLeader);
    });
  }
  if (workers.length === 0) tryNextWay();

  return {
    run(job, listener) {
      onReport = listener;
      waiting = job;
      // Ticks, not the time of day: a laptop that slept has not lost its workers.
      watchdog = setInterval(() => {
        if (--secondsLeft < 0) onLeaderLost();
      }, 1000);
      submit?.(job);
    },
    end() {
      mayMove = false;
      clearInterval(watchdog);
      terminateAll();
    },
  };
}
