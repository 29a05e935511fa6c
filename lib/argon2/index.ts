// The pool: runs one hash at a time, each on a group of workers that ends with it.

import type { Argon2Params } from "../scheme/index.ts";
import { checkRun, runError } from "./errors.ts";
import type { GpuFirst } from "./gpu-first.ts";
import { GROUP, MAX_THREADS } from "./layout.ts";
import type { Argon2Job } from "./messages.ts";
import type { Argon2, Argon2Runtime, RunOptions, RunResult } from "./types.ts";
import { startWorkerGroup, type WorkerGroup } from "./worker-group.ts";

export type { Argon2, EngineName, Argon2Runtime, RunOptions, RunResult } from "./types.ts";

function runOn(group: WorkerGroup, job: Argon2Job, { onProgress }: RunOptions): Promise<RunResult> {
  let shown = -1;
  return new Promise((resolve, reject) => {
    group.run(job, (report) => {
      try {
        if (report.type === "progress") {
          // A job that moves to other workers starts again, and its progress must not.
          if (report.fraction > shown && report.fraction < 1)
            onProgress?.((shown = report.fraction));
        } else if (report.type === "done") {
          onProgress?.(1);
          const { tag, engine, threads = 1 } = report;
          resolve({ tag, engine, threads });
        } else if (report.type === "fault") {
          reject(runError(report.fault, job.params, report.detail));
        }
      } catch (error) {
        reject(runError("failed", job.params, error));
      }
    });
  });
}

/**
 * Returns an Argon2id that runs on the runtime's workers. Starts nothing until it is used. Without
 * `gpuFirst`, the option `gpu` has no effect.
 */
export function createArgon2(runtime: Argon2Runtime, gpuFirst?: GpuFirst): Argon2 {
  let queue: Promise<unknown> = Promise.resolve();
  let unfinished = 0;
  /** The workers that `warm` started, until a run takes them or their last holder lets go. */
  let spare:
    { group: WorkerGroup; threads: number; memoryKiB: number; holders: number } | undefined;

  function threadCount(
    wanted = runtime.cores ?? navigator.hardwareConcurrency,
    groups = MAX_THREADS,
  ) {
    return Math.min(wanted || 1, groups, MAX_THREADS);
  }

  function dropSpare() {
    spare?.group.end();
    spare = undefined;
  }

  function takeWorkers({ memoryKiB, lanes }: Argon2Params, options: RunOptions): WorkerGroup {
    const threads = threadCount(options.threads, Math.ceil(lanes / GROUP));
    if (spare?.threads !== threads || spare.memoryKiB < memoryKiB) dropSpare();
    const group = spare?.group ?? startWorkerGroup(runtime, threads);
    spare = undefined;
    return group;
  }

  return {
    async run(params, options = {}) {
      checkRun(params, options);
      const { signal, early } = options;
      const fallbacks = {
        "argon2-browser": runtime.locate("clipaha-argon2-browser.js"),
        noble: runtime.locate("clipaha-noble.js"),
      };
      let abort!: () => void;
      const aborted = new Promise<never>((_, reject) => {
        abort = () => reject(runError("aborted", params, signal?.reason));
      });
      if (signal?.aborted) abort();
      signal?.addEventListener("abort", abort);

      // The next call waits for this one's turn as well, in case this one is cancelled before it.
      const turn = queue;
      let leave!: () => void;
      const left = new Promise<void>((resolve) => (leave = resolve));
      queue = turn.then(() => left);

      let group: WorkerGroup | undefined;
      unfinished++;
      try {
        await Promise.race([aborted, turn]);
        const startWorkers = () => takeWorkers(params, options);
        group = options.gpu && gpuFirst ? gpuFirst(runtime, startWorkers) : startWorkers();
        return await Promise.race([aborted, runOn(group, { params, fallbacks, early }, options)]);
      } finally {
        group?.end();
        signal?.removeEventListener("abort", abort);
        unfinished--;
        leave();
      }
    },

    warm(memoryKiB) {
      // A hash is using the memory that warming would ask for a second time.
      if (unfinished > 0) return () => undefined;
      if (spare && spare.memoryKiB < memoryKiB) dropSpare();
      const threads = threadCount();
      const held = (spare ??= {
        group: startWorkerGroup(runtime, threads, memoryKiB),
        threads,
        memoryKiB,
        holders: 0,
      });
      let holding = true;
      held.holders++;
      return () => {
        if (holding && --held.holders === 0 && spare === held) dropSpare();
        holding = false;
      };
    },
  };
}
