// The pool: runs one hash at a time, and decides how long its workers and their memory live.

import { type Argon2Params, LANES } from "../scheme/index.ts";
import { checkRun, runError } from "./errors.ts";
import type { GpuFirst } from "./gpu-first.ts";
import { measure } from "./kernel.ts";
import { GROUP, MAX_THREADS } from "./layout.ts";
import type { Capacity, FaultCode, JobReport, StartJob } from "./messages.ts";
import type { Argon2, Argon2Runtime, RunOptions, RunResult } from "./types.ts";
import { startWorkerGroup, type WorkerGroup } from "./worker-group.ts";

export type { Argon2, EngineName, Argon2Runtime, RunOptions, RunResult } from "./types.ts";

/**
 * A holder is a caller of `warm` that has not let go. Workers that are too few, or whose memory is
 * too small, are replaced on the way to `warm` or `running`.
 *
 * | from       | on                                   | to      |
 * | ---------- | ------------------------------------ | ------- |
 * | cold, warm | a new holder                         | warm    |
 * | cold, warm | a run's turn                         | running |
 * | warm       | the last holder letting go           | cold    |
 * | running    | an end or a cancel, with a holder    | warm    |
 * | running    | an end or a cancel, without a holder | cold    |
 * | running    | a fault                              | cold    |
 */
type State = { name: "cold" } | { name: "warm" | "running"; group: WorkerGroup };

/** Turns a job's reports into calls of `onProgress`, and then a result or an error. */
function reportHandler(
  params: Argon2Params,
  { onProgress }: RunOptions,
  resolve: (result: RunResult) => void,
  reject: (error: Error) => void,
): (report: JobReport) => void {
  let shown = -1;
  return (report) => {
    try {
      if (report.type === "progress") {
        // A job that moves to other workers starts again, and its progress must not.
        if (report.fraction > shown && report.fraction < 1) onProgress?.((shown = report.fraction));
      } else if (report.type === "done") {
        onProgress?.(1);
        const { tag, engine, threads = 1 } = report;
        resolve({ tag, engine, threads });
      } else {
        reject(runError(report.fault, params, report.detail));
      }
    } catch (error) {
      reject(runError("failed", params, error));
    }
  };
}

/**
 * Returns an Argon2id that runs on the runtime's workers. Starts nothing until it is used. Without
 * `gpuFirst`, the option `gpu` has no effect.
 */
export function createArgon2(runtime: Argon2Runtime, gpuFirst?: GpuFirst): Argon2 {
  let queue: Promise<unknown> = Promise.resolve();
  let state: State = { name: "cold" };
  const holders = new Set<{ memoryKiB: number }>();
  /** If not, each early hash would fetch a worker anew, and so show the server each key. */
  let keepsWorkers = true;

  function threadsFor(lanes: number, wanted = runtime.cores ?? navigator.hardwareConcurrency) {
    return Math.min(wanted || 1, Math.ceil(lanes / GROUP), MAX_THREADS);
  }

  const isRisky = (memoryKiB: number) => runtime.risk?.isSafe(memoryKiB) === false;

  function becomeCold(fault?: FaultCode) {
    if (state.name === "cold") return;
    state.group.end();
    runtime.risk?.released(fault === "out-of-memory");
    state = { name: "cold" };
  }

  function become(name: "warm" | "running", need: Capacity): WorkerGroup {
    const fits = ({ threads, blocks }: Capacity) =>
      threads >= need.threads && blocks >= need.blocks;
    if (state.name !== "cold" && !fits(state.group.capacity)) becomeCold();
    state = { name, group: state.name === "cold" ? startGroup(need) : state.group };
    return state.group;
  }

  function startGroup(capacity: Capacity): WorkerGroup {
    runtime.risk?.taken(capacity.blocks);
    return startWorkerGroup(runtime, capacity, (isReusable) => (keepsWorkers = isReusable));
  }

  function becomeIdle() {
    const blocks = Math.max(...[...holders].map(({ memoryKiB }) => memoryKiB));
    if (holders.size === 0) becomeCold();
    else become("warm", { threads: threadsFor(LANES), blocks }).rest();
  }

  const onWorkers: StartJob = (job, onReport) => {
    const [, blocks] = measure(job.params);
    become("running", { threads: job.threads, blocks }).run(job, (report) => {
      if (report.type === "fault") becomeCold(report.fault);
      onReport(report);
    });
    return () => {
      if (state.name === "running") becomeIdle();
    };
  };

  return {
    async run(params, options = {}) {
      checkRun(params, options);
      const { signal, early } = options;
      if (early && isRisky(params.memoryKiB)) throw runError("out-of-memory", params, undefined);
      if (early && !keepsWorkers) throw runError("failed", params, "No worker can be kept.");
      const fallbacks = {
        "argon2-browser": runtime.locate("clipaha-argon2-browser.js"),
        noble: runtime.locate("clipaha-noble.js"),
      };
      let stop: (() => void) | undefined;
      let abort!: () => void;
      const aborted = new Promise<never>((_, reject) => {
        abort = () => {
          // At once, so that a holder who comes after the cancel gets none of this run's memory.
          stop?.();
          reject(runError("aborted", params, signal?.reason));
        };
      });
      if (signal?.aborted) abort();
      signal?.addEventListener("abort", abort);

      // The next call waits for this one's turn as well, in case this one is cancelled before it.
      const turn = queue;
      let leave!: () => void;
      const left = new Promise<void>((resolve) => (leave = resolve));
      queue = turn.then(() => left);

      try {
        await Promise.race([aborted, turn]);
        const job = {
          params,
          threads: threadsFor(params.lanes, options.threads),
          early,
          fallbacks,
        };
        const start = options.gpu && gpuFirst ? gpuFirst(runtime, onWorkers) : onWorkers;
        const result = new Promise<RunResult>((resolve, reject) => {
          stop = start(job, reportHandler(params, options, resolve, reject));
        });
        return await Promise.race([aborted, result]);
      } finally {
        stop?.();
        signal?.removeEventListener("abort", abort);
        leave();
      }
    },

    warm(memoryKiB) {
      if (isRisky(memoryKiB)) return () => undefined;
      const holder = { memoryKiB };
      holders.add(holder);
      if (state.name !== "running") becomeIdle();
      return () => {
        holders.delete(holder);
        if (state.name === "warm" && holders.size === 0) becomeCold();
      };
    },
  };
}
