// The workers of one hash, from their start to their end.

import { createLeader } from "./leader.ts";
import type { Job, Order, Report } from "./messages.ts";
import type { Platform, Thread } from "./types.ts";

export interface Crew {
  /** How many threads are at work. */
  size(): number;
  /** Runs the crew's one job. The last report is `done` or `fault`. */
  run(job: Job, onReport: (report: Report) => void): void;
  end(): void;
}

/** Seconds of silence after which a worker counts as dead: browsers do not say when they end one. */
const PATIENCE = 30;
/** argon2-browser says nothing until it has finished. */
const PATIENCE_WITHOUT_PROGRESS = 1800;

function send(thread: Thread, order: Order, ports: MessagePort[] = []) {
  thread.postMessage(order, ports);
}

/**
 * Starts `threads` workers in the first of the platform's ways that works. If none does, the job
 * runs on this thread, in short turns.
 */
export function startCrew(platform: Platform, threads: number, warmKiB?: number): Crew {
  const ways = [...platform.workers];
  let workers: Thread[] = [];
  let size = threads;
  let submit: ((job: Job) => void) | undefined;
  let waiting: Job | undefined;
  let onReport: ((report: Report) => void) | undefined;
  let ended = false;
  let patience = PATIENCE;
  let watchdog: ReturnType<typeof setInterval> | undefined;

  function dismiss() {
    for (const worker of workers) {
      worker.onmessage = worker.onerror = null;
      worker.terminate();
    }
    workers = [];
  }

  function hear(report: Report) {
    const mute = report.type === "progress" && report.engine === "argon2-browser";
    patience = mute ? PATIENCE_WITHOUT_PROGRESS : PATIENCE;
    onReport?.(report);
  }

  function ready(start: (job: Job) => void) {
    submit = start;
    if (waiting) start(waiting);
  }

  /** A leader that had the job has died. One that had not can be replaced. */
  function lose() {
    if (submit && waiting)
      hear({ type: "fault", fault: "out-of-memory", detail: "A worker stopped." });
    else tryNextWay();
  }

  function startWorkers(start: () => Thread) {
    while (workers.length < threads) workers.push(start());
    const [leader, ...others] = workers as [Thread, ...Thread[]];
    const helpers = others.map((helper) => {
      const { port1, port2 } = new MessageChannel();
      send(helper, { type: "help", leader: port1 }, [port1]);
      helper.onerror = () => size--;
      return port2;
    });
    leader.onerror = lose;
    leader.onmessage = ({ data }: MessageEvent<Report>) => {
      hear(data);
      if (data.type === "ready")
        ready((job) => {
          send(leader, { type: "run", job });
        });
    };
    send(leader, { type: "lead", helpers, warmKiB }, helpers);
  }

  function runHere(job: Job) {
    // Throwing from a report is what stops the work.
    createLeader([], (report) => {
      if (ended) throw new Error();
      hear(report);
    })(job).catch(() => undefined);
  }

  function tryNextWay() {
    dismiss();
    submit = undefined;
    patience = PATIENCE;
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
        if (--patience < 0) lose();
      }, 1000);
      submit?.(job);
    },
    end() {
      ended = true;
      clearInterval(watchdog);
      dismiss();
    },
  };
}
