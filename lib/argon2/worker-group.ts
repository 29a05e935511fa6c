// A leading worker and its helpers, from their start to their end.

import { createLeader } from "./leader.ts";
import type {
  Argon2Job,
  Capacity,
  JobReport,
  LeaderOrder,
  WorkerOrder,
  WorkerReport,
} from "./messages.ts";
import type { Argon2Runtime, WorkerHandle } from "./types.ts";

export interface WorkerGroup {
  readonly capacity: Capacity;
  /** Runs a job in a new or resting group. The last report is `done` or `fault`. */
  run(job: Argon2Job, onReport: (report: JobReport) => void): void;
  /** Cancels the job, if one still runs, and gets ready for the next. */
  rest(): void;
  end(): void;
}

/** A leader is starting until it reports `ready`, which says which of the other two it is. */
type Leader =
  { name: "starting" } | { name: "reusable" | "single-use"; obey: (order: LeaderOrder) => void };

/** The job that the group has been given, and how it is getting on. */
interface Assignment {
  order: LeaderOrder & { type: "run" };
  onReport: (report: JobReport) => void;
  fraction: number;
  secondsLeft: number;
  watchdog: ReturnType<typeof setInterval>;
}

/** Seconds of silence after which a worker counts as dead: browsers do not say when they end one. */
const SILENCE_LIMIT = 30;
/** argon2-browser says nothing until it has finished a run. */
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
 * Starts workers in the first of the runtime's ways that works. If none does, jobs run on this
 * thread, in short turns. Where memory cannot be shared, one worker starts, and the group moves to
 * the runtime's frame as soon as that is ready: nothing ever waits for the frame. `onLeader` hears
 * of each leader that is ready.
 */
export function startWorkerGroup(
  runtime: Argon2Runtime,
  capacity: Capacity,
  onLeader?: (isReusable: boolean) => void,
): WorkerGroup {
  sharing ??= canShareMemory();
  const localThreads = sharing ? capacity.threads : 1;
  let frame: "wanted" | "in use" | "unwanted" =
    localThreads < capacity.threads ? "wanted" : "unwanted";
  /** The first is the way in use. */
  let ways = [...runtime.workers];
  let workers: WorkerHandle[] = [];
  let working: number;
  let leader: Leader = { name: "starting" };
  let assignment: Assignment | undefined;
  let jobs = 0;

  function terminateAll() {
    for (const worker of workers) {
      worker.onmessage = worker.onerror = null;
      worker.terminate();
    }
    workers = [];
    leader = { name: "starting" };
  }

  function dropAssignment() {
    clearInterval(assignment?.watchdog);
    assignment = undefined;
  }

  /** Tells the leader what the group is to do now, unless it cannot listen yet. */
  function instruct() {
    if (leader.name !== "starting") leader.obey(assignment?.order ?? { type: "rest" });
  }

  function onLeaderReady(isReusable: boolean, obey: (order: LeaderOrder) => void) {
    leader = { name: isReusable ? "reusable" : "single-use", obey };
    onLeader?.(isReusable);
    instruct();
  }

  function receive(report: WorkerReport) {
    if (report.type === "ready" || report.id !== assignment?.order.id) return;
    assignment.secondsLeft = SILENCE_LIMIT;
    if (report.type === "progress") {
      if (report.engine === "argon2-browser")
        assignment.secondsLeft = SILENCE_LIMIT_WITHOUT_PROGRESS;
      assignment.fraction = report.fraction;
    } else if (report.type === "done" && report.engine === "simd") {
      report.threads ??= Math.min(working, assignment.order.job.threads);
    }
    if (report.type === "fault" && frame === "in use") onLeaderLost();
    else assignment.onReport(report);
  }

  /** The frame can be replaced, and so can a leader that has no job. */
  function onLeaderLost() {
    if (frame === "in use") {
      frame = "unwanted";
      runtime.frame?.close();
    } else if (assignment && leader.name !== "starting") {
      assignment.onReport({ type: "fault", fault: "out-of-memory", detail: "A worker stopped." });
      return;
    }
    startInNextWay();
  }

  function startWorkers(start: () => WorkerHandle) {
    while (workers.length < working) workers.push(start());
    const [first, ...others] = workers as [WorkerHandle, ...WorkerHandle[]];
    const helpers = others.map((helper) => {
      const { port1, port2 } = new MessageChannel();
      send(helper, { type: "help", leader: port1 }, [port1]);
      helper.onerror = () => working--;
      return port2;
    });
    first.onerror = onLeaderLost;
    first.onmessage = ({ data }: MessageEvent<WorkerReport>) => {
      if (data.type !== "ready") receive(data);
      // A frame that lacks the kernel or its memory is no faster than this page.
      else if (frame === "in use" && !data.reusable) onLeaderLost();
      else onLeaderReady(data.reusable, (order) => send(first, order));
    };
    send(first, { type: "lead", helpers, capacity }, helpers);
  }

  /** This thread keeps no memory between jobs: only a garbage collection could take it back. */
  function startHere() {
    const obeyHere = createLeader([], receive);
    const terminate = () => obeyHere({ type: "rest" });
    workers = [{ terminate, postMessage: () => undefined, onmessage: null, onerror: null }];
    function obey(order: LeaderOrder) {
      if (order.type === "rest" || !order.job.early) obeyHere(order);
      else receive({ type: "fault", id: order.id, fault: "failed", detail: "No worker started." });
    }
    onLeaderReady(false, obey);
  }

  function startAnew() {
    terminateAll();
    if (assignment) Object.assign(assignment, { fraction: 0, secondsLeft: SILENCE_LIMIT });
    const [way] = ways;
    working = way ? localThreads : 1;
    if (!way) {
      startHere();
      return;
    }
    try {
      startWorkers(way);
    } catch {
      startInNextWay();
    }
  }

  function startInNextWay() {
    ways.shift();
    startAnew();
  }

  function askForFrame() {
    if (frame !== "wanted") return;
    runtime.frame?.open((startLeader) => {
      if (frame !== "wanted" || (assignment?.fraction ?? 0) > RESTART_LIMIT) return;
      frame = "in use";
      ways = [startLeader, ...runtime.workers];
      startAnew();
    });
  }

  askForFrame();
  if (workers.length === 0) startAnew();

  return {
    capacity,
    run(job, onReport) {
      const given: Assignment = (assignment = {
        order: { type: "run", id: jobs++, job },
        onReport,
        fraction: 0,
        secondsLeft: SILENCE_LIMIT,
        // Ticks, not the time of day: a laptop that slept has not lost its workers.
        watchdog: setInterval(() => {
          if (--given.secondsLeft < 0) onLeaderLost();
        }, 1000),
      });
      instruct();
    },
    rest() {
      if (!assignment) return;
      dropAssignment();
      // The frame may have become ready when the job was too far on to move.
      askForFrame();
      if (leader.name === "single-use") startAnew();
      else instruct();
    },
    end() {
      frame = "unwanted";
      dropAssignment();
      terminateAll();
    },
  };
}
