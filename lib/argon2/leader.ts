// The leading worker's part: choose the best engine that runs here, and run jobs on it.

import { compile, measure, requireWebAssembly } from "./kernel.ts";
import type { Argon2Job, JobReport, LeaderOrder, WorkerReport } from "./messages.ts";
import type { EngineName, EngineModule } from "./types.ts";
import { type KernelMemory, openKernelMemory } from "./kernel-memory.ts";

export const importEngine = (url: string) =>
  import(/* webpackIgnore: true */ /* @vite-ignore */ url) as Promise<EngineModule>;

type LoadedEngine = [EngineName, EngineModule["argon2id"]];

/** Goes on to noble if argon2-browser is not served. */
async function loadFallback(urls: Argon2Job["fallbacks"]): Promise<LoadedEngine> {
  try {
    await requireWebAssembly();
    return ["argon2-browser", (await importEngine(urls["argon2-browser"])).argon2id];
  } catch {
    return ["noble", (await importEngine(urls.noble)).argon2id];
  }
}

/**
 * Returns a function that takes orders. With `blocks`, memory of that size is kept for all jobs, if
 * it can be had. Without it, each job asks for its own.
 */
export function createLeader(
  ports: MessagePort[],
  report: (report: WorkerReport) => void,
  blocks?: number,
): (order: LeaderOrder) => void {
  const helpers = ports.map(
    (port) => new Promise<MessagePort>((resolve) => (port.onmessage = () => resolve(port))),
  );
  let module: WebAssembly.Module | undefined;
  let kept: KernelMemory | undefined;

  async function prepare() {
    try {
      module = await compile(helpers.length > 0);
      if (blocks) kept = openKernelMemory(module, blocks, helpers);
    } catch {
      // The job takes a fallback, or needs less memory, or meets the same fault and reports it.
    }
    report({ type: "ready", reusable: kept !== undefined });
  }

  async function chooseEngine(job: Argon2Job, signal: AbortSignal): Promise<LoadedEngine> {
    const kernel = module;
    if (!kernel) return loadFallback(job.fallbacks);
    return [
      "simd",
      (params, onProgress) => {
        const memory = kept ?? openKernelMemory(kernel, measure(params)[1], helpers);
        return memory.hash(params, job.threads, onProgress, signal);
      },
    ];
  }

  async function run(job: Argon2Job, tell: (report: JobReport) => void, signal: AbortSignal) {
    let chosen: LoadedEngine | undefined;
    try {
      const [engine, argon2id] = (chosen = await chooseEngine(job, signal));
      let [reported, reportedAt] = [-1, 0];
      const onProgress = (fraction: number) => {
        // This is the only way to stop noble.
        if (signal.aborted) throw new Error("Cancelled.");
        // With no JIT, a hundredth of the work can take so long that silence would pass for death.
        if (fraction - reported < 0.01 && performance.now() - reportedAt < 1000) return;
        [reported, reportedAt] = [fraction, performance.now()];
        tell({ type: "progress", engine, fraction });
      };
      onProgress(0);
      tell({ type: "done", engine, tag: await argon2id(job.params, onProgress) });
    } catch (error) {
      if (signal.aborted) return;
      // Firefox has more than one type of error for it.
      const detail = String(error);
      const fault = /RangeError|out of memory/.test(detail) ? "out-of-memory" : "failed";
      tell({ type: "fault", fault: chosen ? fault : "unsupported", detail });
    }
  }

  // An order starts only when the one before it has let go of the memory.
  let free = prepare();
  let current: AbortController | undefined;
  return (order) => {
    current?.abort();
    const { signal } = (current = new AbortController());
    free = free.then(async () => {
      if (order.type === "rest") return kept?.tidy(signal).catch(() => undefined);
      await run(order.job, (news) => report({ ...news, id: order.id }), signal);
      // A worker that lives on is to keep no copy of the password.
      if (kept) order.job.params.password.fill(0);
    });
  };
}
