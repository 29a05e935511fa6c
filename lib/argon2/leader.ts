// The leading worker's part: choose the best engine that runs here, and run one job on it.

import { allocate, compile, lead, measure, pacer } from "./kernel.ts";
import { BLOCK, LANE_BLOCKS } from "./layout.ts";
import type { Argon2Job, WorkerReport } from "./messages.ts";
import type { EngineName, EngineModule } from "./types.ts";

const SYSTEM_PAGE = 4096;
const EMPTY_MODULE = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];

/** A hash of nothing, long enough to make an engine call in its optimizing compiler. */
const WARM_UP = {
  password: new Uint8Array(),
  salt: new Uint8Array(),
  passes: 16,
  lanes: 32,
  memoryKiB: 1024,
};

export const importEngine = (url: string) =>
  import(/* webpackIgnore: true */ /* @vite-ignore */ url) as Promise<EngineModule>;

type LoadedEngine = [EngineName, EngineModule["argon2id"]];

/** Goes on to noble if argon2-browser is not served. */
async function loadFallback(urls: Argon2Job["fallbacks"]): Promise<LoadedEngine> {
  try {
    await WebAssembly.compile(new Uint8Array(EMPTY_MODULE));
    return ["argon2-browser", (await importEngine(urls["argon2-browser"])).argon2id];
  } catch {
    return ["noble", (await importEngine(urls.noble)).argon2id];
  }
}

/**
 * Returns a function that runs one job and reports how it goes; it never rejects unless `report`
 * throws. With `warmKiB`, the time until then is spent on the fixed costs of a job of that size.
 */
export function createLeader(
  ports: MessagePort[],
  report: (report: WorkerReport) => void,
  warmKiB?: number,
): (job: Argon2Job) => Promise<void> {
  const helpers = ports.map(
    (port) => new Promise<MessagePort>((resolve) => (port.onmessage = () => resolve(port))),
  );
  const shared = ports.length > 0;
  const compiled = compile(shared).catch(() => undefined);
  let spare: WebAssembly.Memory | undefined;
  let started = false;
  const isIdle = () => !started;

  async function warm(blocks: number) {
    const module = await compiled;
    if (!module || !isIdle()) return;
    const bytes = new Uint8Array((spare = allocate(blocks, shared)).buffer);
    const [laneLength, warmUpBlocks] = measure(WARM_UP);
    const memory = allocate(warmUpBlocks, shared);
    await lead(
      { module, memory, laneLength, passes: WARM_UP.passes, lanes: WARM_UP.lanes },
      WARM_UP,
      [],
    );
    const pace = pacer();
    // Once the job has the memory, a write here would spoil the hash.
    for (let at = LANE_BLOCKS; at < bytes.length && isIdle(); at += SYSTEM_PAGE) {
      bytes[at] = 0;
      if (at % 2 ** 20 === 0) await pace();
    }
  }
  // If warming fails, the job meets the same fault and reports it.
  if (warmKiB) warm(warmKiB).catch(() => undefined);

  function onKernel(module: WebAssembly.Module): EngineModule["argon2id"] {
    return (params, onProgress) => {
      const [laneLength, blocks] = measure(params);
      const fits = spare && spare.buffer.byteLength >= LANE_BLOCKS + blocks * BLOCK;
      const memory = fits && spare ? spare : allocate(blocks, shared);
      const { passes, lanes } = params;
      return lead({ module, memory, passes, lanes, laneLength }, params, helpers, onProgress);
    };
  }

  return async ({ params, fallbacks }) => {
    started = true;
    const module = await compiled;
    let chosen: LoadedEngine | undefined;
    try {
      chosen = module ? ["simd", onKernel(module)] : await loadFallback(fallbacks);
      const [engine, argon2id] = chosen;
      let reported = -1;
      const onProgress = (fraction: number) => {
        if (fraction - reported >= 0.01)
          report({ type: "progress", engine, fraction: (reported = fraction) });
      };
      onProgress(0);
      report({ type: "done", engine, tag: await argon2id(params, onProgress) });
    } catch (error) {
      // Firefox has more than one type of error for it.
      const detail = String(error);
      const fault = /RangeError|out of memory/.test(detail) ? "out-of-memory" : "failed";
      report({ type: "fault", fault: chosen ? fault : "unsupported", detail });
    }
  };
}
