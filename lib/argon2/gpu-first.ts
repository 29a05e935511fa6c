import { importEngine } from "./leader.ts";
import type { StartJob } from "./messages.ts";
import type { Argon2Runtime } from "./types.ts";

export type GpuFirst = typeof gpuFirst;

/**
 * Runs a job on the WebGPU engine, and by `onWorkers` if that fails in any way. The engine is
 * driven from this thread: in a worker that is ended, it could not clear its buffers.
 */
export function gpuFirst(runtime: Argon2Runtime, onWorkers: StartJob): StartJob {
  const engine = "webgpu";
  return (job, onReport) => {
    let stopWorkers: (() => void) | undefined;
    let ended = false;
    function onProgress(fraction: number) {
      if (ended) throw new Error();
      onReport({ type: "progress", engine, fraction });
    }
    importEngine(runtime.locate("clipaha-webgpu.js"))
      .then(({ argon2id }) => argon2id(job.params, onProgress))
      .then(
        (tag) => !ended && onReport({ type: "done", engine, tag }),
        () => !ended && (stopWorkers = onWorkers(job, onReport)),
      );
    return () => {
      ended = true;
      stopWorkers?.();
    };
  };
}
