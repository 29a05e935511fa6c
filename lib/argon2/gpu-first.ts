import { importEngine } from "./leader.ts";
import type { Argon2Runtime } from "./types.ts";
import type { WorkerGroup } from "./worker-group.ts";

export type GpuFirst = typeof gpuFirst;

/**
 * Runs the job on the WebGPU engine, and on `startWorkers()` if that fails in any way. The
 * engine is driven from this thread: in a worker that is ended, it could not clear its buffers.
 */
export function gpuFirst(runtime: Argon2Runtime, startWorkers: () => WorkerGroup): WorkerGroup {
  const engine = "webgpu";
  let workers: WorkerGroup | undefined;
  let ended = false;
  return {
    run(job, onReport) {
      function onProgress(fraction: number) {
        if (ended) throw new Error();
        onReport({ type: "progress", engine, fraction });
      }
      importEngine(runtime.locate("clipaha-webgpu.js"))
        .then(({ argon2id }) => argon2id(job.params, onProgress))
        .then(
          (tag) => !ended && onReport({ type: "done", engine, tag }),
          () => !ended && (workers = startWorkers()).run(job, onReport),
        );
    },
    end() {
      ended = true;
      workers?.end();
    },
  };
}
