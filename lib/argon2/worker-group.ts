// The workers of one hash, from their start to their end.

import { createLeader } from "./leader.ts";
import type { Argon2Job, WorkerOrder, WorkerReport } from "./messages.ts";
import type { Argon2Runtime, WorkerHandle } from "./types.ts";

export interface WorkerGroup {
  /** How many threads are at work. */
  size(): number;
  /** Runs the one job. The last report is `done` or `fault`. */
  run(job: Argon2Job, onReport: (report: WorkerReport) => void): void;
  end(): void;
}

/** Seconds of silence after which a worker counts as dead: browsers do not say when they end one. */
const SILENCE_LIMIT = 30;
/** argon2-browser says nothing until it has finished. */
const SILENCE_LIMIT_WITHOUT_PROGRESS = 1800;

function send(thread: WorkerHandle, order: WorkerOrder, ports: MessagePort[] = []) {
  thread.postMessage(order, ports);
}

/**
 * Starts `threads` workers in the first of the runtime's ways that works. If none does, the job
 * runs on this thread, in short turns.
 */
export function startWorkerGroup(
  runtime: Argon2Runtime,
  threads: number,
  warmKiB?: number,
): WorkerGroup {
  const ways = [...runtime.workers];
  let workers: WorkerHandle[] = [];
  let size = threads;
  let submit: ((job: Argon2Job) => void) | undefined;
  let waiting: Argon2Job | undefined;
  let onReport: ((report: WorkerReport) => void) | undefined;
  let ended = false;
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
    const mute = report.type === "progress" && report.engine === "argon2-browser";
    secondsLeft = mute ? SILENCE_LIMIT_WITHOUT_PROGRESS : SILENCE_LIMIT;
    onReport?.(report);
  }

  function ready(start: (job: Argon2Job) => void) {
    submit = start;
    if (waiting) start(waiting);
  }

  /** A leader that had the job has died. One that had not can be replaced. */
  function onLeaderLost() {
    if (submit && waiting)
      receive({ type: "fault", fault: "out-of-memory", detail: "A worker stopped." });
    else tryNextWay();
  }

  function startWorkers(start: () => WorkerHandle) {
    while (workers.length < threads) workers.push(start());
    const [leader, ...others] = workers as [WorkerHandle, ...WorkerHandle[]];
    const helpers = others.map((helper) => {
      const { port1, port2 } = new MessageChannel();
      send(helper, { type: "help", leader: port1 }, [port1]);
      helper.onerror = () => size--;
      return port2;
    });
    leader.onerror = onLeaderLost;
    leader.onmessage = ({ data }: MessageEvent<WorkerReport>) => {
      receive(data);
      if (data.type === "ready")
        ready((job) => {
          send(leader, { type: "run", job });
        });
    };
    send(leader, { type: "lead", helpers, warmKiB }, helpers);
  }

  function runHere(job: Argon2Job) {
    // Throwing from a report is what stops the work.
    createLeader([], (report) => {
      if (ended) throw new Error();
      receive(report);
    })(job).catch(() => undefined);
  }

  function tryNextWay() {
    terminateAll();
    submit = undefined;
    secondsLeft = SILENCE_LIMIT;
    const way = ways.shift();
    size = way ? threads : 1;
    try {
      if (way) startWorkers(way);
      else ready(runHere);
    } catch {
      tryNextWay();
    }
  }

  tryNextWay();
  return {
    size: () => size,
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
      ended = true;
      clearInterval(watchdog);
      terminateAll();
    },
  };
}
