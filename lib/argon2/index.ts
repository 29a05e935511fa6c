import { type Argon2Params, ClipahaError, invalidInput } from "../scheme/index.ts";
import { type Crew, startCrew } from "./crew.ts";
import { GROUP, INPUT_BYTES, MAX_THREADS } from "./layout.ts";
import type { Fault } from "./messages.ts";
import type { Argon2, Platform, RunOptions, RunResult } from "./types.ts";

export type { Argon2, Engine, Platform, RunOptions, RunResult } from "./types.ts";

/** The fixed fields that RFC 9106 hashes with the password and the salt. */
const HEADER_BYTES = 40;
const MAX_MEMORY_KIB = 2047 * 1024;

const within = (value: number, min: number, max: number) =>
  Number.isInteger(value) && value >= min && value <= max;

/** The kernel trusts its numbers, and would answer bad ones with a wrong hash. */
function check(
  { password, salt, passes, memoryKiB, lanes }: Argon2Params,
  { threads }: RunOptions,
) {
  if (threads !== undefined && !within(threads, 1, Infinity)) {
    throw invalidInput("threads", "must be a whole number from 1 up");
  }
  const valid =
    within(lanes, 1, 1024) &&
    within(passes, 1, 1024) &&
    within(memoryKiB, 8 * lanes, MAX_MEMORY_KIB) &&
    within(salt.length, 8, INPUT_BYTES - HEADER_BYTES - password.length);
  if (!valid) throw invalidInput("parameters", "are out of range");
}

/** Shared memory can be made in most places, but only posting it shows that it can be shared. */
function canShareMemory(): boolean {
  const { port1 } = new MessageChannel();
  try {
    port1.postMessage(new WebAssembly.Memory({ initial: 0, maximum: 0, shared: true }));
    return true;
  } catch {
    return false;
  } finally {
    port1.close();
  }
}

function explain(fault: Fault, memoryKiB: number): string {
  return {
    "out-of-memory": `Hashing the password needs ${Math.ceil(memoryKiB / 1024)} MiB of free memory. Close other tabs or programs and try again.`,
    unsupported:
      "WebAssembly with SIMD is missing or blocked here, and the fallback script did not load.",
    failed: "Hashing the password failed. Try again.",
  }[fault];
}

/** Returns an Argon2id that runs on the platform's workers. Starts nothing until it is used. */
export function createArgon2(platform: Platform): Argon2 {
  let sharing: boolean | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  let unfinished = 0;
  let spare: { crew: Crew; threads: number; memoryKiB: number; holders: number } | undefined;

  function threadCount(
    wanted = platform.cores ?? navigator.hardwareConcurrency,
    groups = MAX_THREADS,
  ) {
    return (sharing ??= canShareMemory()) ? Math.min(wanted || 1, groups, MAX_THREADS) : 1;
  }

  function dropSpare() {
    spare?.crew.end();
    spare = undefined;
  }

  function takeCrew(threads: number, memoryKiB: number): Crew {
    if (spare?.threads !== threads || spare.memoryKiB < memoryKiB) dropSpare();
    const crew = spare?.crew ?? startCrew(platform, threads);
    spare = undefined;
    return crew;
  }

  return {
    async run(params, options = {}) {
      check(params, options);
      const { signal, onProgress } = options;
      const turn = queue;
      let crew: Crew | undefined;
      let abort!: () => void;

      const result = new Promise<RunResult>((resolve, reject) => {
        const fail = (fault: Fault, cause: unknown) => {
          reject(new ClipahaError(fault, explain(fault, params.memoryKiB), { cause }));
        };
        abort = () => {
          reject(new ClipahaError("aborted", "Hashing was cancelled.", { cause: signal?.reason }));
        };
        const start = () => {
          if (signal?.aborted) return;
          const fallbacks = {
            "argon2-browser": platform.locate("clipaha-argon2-browser.js"),
            noble: platform.locate("clipaha-noble.js"),
          };
          const threads = threadCount(options.threads, Math.ceil(params.lanes / GROUP));
          const own = (crew = takeCrew(threads, params.memoryKiB));
          own.run({ params, fallbacks }, (report) => {
            try {
              if (report.type === "fault") fail(report.fault, report.detail);
              if (report.type === "progress" && report.fraction < 1) onProgress?.(report.fraction);
              if (report.type === "done") {
                onProgress?.(1);
                const { tag, engine } = report;
                resolve({ tag, engine, threads: engine === "simd" ? own.size() : 1 });
              }
            } catch (error) {
              fail("failed", error);
            }
          });
        };
        if (signal?.aborted) abort();
        signal?.addEventListener("abort", abort);
        turn.then(start).catch((error: unknown) => {
          fail("failed", error);
        });
      });

      unfinished++;
      const finished = result.finally(() => {
        unfinished--;
        crew?.end();
        signal?.removeEventListener("abort", abort);
      });
      queue = Promise.allSettled([turn, finished]).then(() => undefined);
      return finished;
    },

    warm(memoryKiB) {
      // A hash is using the memory that warming would ask for a second time.
      if (unfinished > 0) return () => undefined;
      if (spare && spare.memoryKiB < memoryKiB) dropSpare();
      const threads = threadCount();
      const held = (spare ??= {
        crew: startCrew(platform, threads, memoryKiB),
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
