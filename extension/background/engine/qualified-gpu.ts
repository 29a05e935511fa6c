// Lets a hash use the GPU only after that GPU has matched the CPU on a whole `low` hash, in at most
// half of the CPU's time.
import { bytesToHex } from "@noble/hashes/utils.js";
import type { Argon2 } from "../../../lib/argon2/index.ts";
import { requestGpuAdapter } from "../../../lib/argon2/webgpu/adapter.ts";
import { LANES, LEVELS } from "../../../lib/scheme/index.ts";
import type { Store } from "../../vault/index.ts";

const TRIAL = { password: new Uint8Array(), salt: new Uint8Array(8), lanes: LANES, ...LEVELS.low };
const KEY = "gpu";

interface GpuVerdict {
  adapter: string;
  qualified: boolean;
}

/** Resolves to all that the browser says of its GPU, or to undefined if it has none in hardware. */
export async function describeGpu(): Promise<string | undefined> {
  const info = (await requestGpuAdapter())?.info;
  if (!info || info.isFallbackAdapter) return undefined;
  return JSON.stringify([info.vendor, info.architecture, info.device, info.description]);
}

/**
 * Returns `argon2`, but with the option `gpu` honoured only on an adapter that has qualified. The
 * trial follows the first such hash on an adapter, and gives way to any other work.
 *
 * Browsers do not name the driver's version. So a verdict lasts only as long as `session`, until
 * the browser closes, and is withdrawn when the GPU fails, as it does when its driver is replaced.
 */
export function withQualifiedGpu(
  argon2: Argon2,
  session: Store,
  now: () => number,
  describe = describeGpu,
): Argon2 {
  let trial: AbortController | undefined;
  let unfinished = 0;

  /** A failed write is ignored: without a stored verdict, the trial simply runs again. */
  const record = (verdict: GpuVerdict | null) =>
    session.set({ [KEY]: verdict }).catch(() => undefined);

  async function lookUp(): Promise<Partial<GpuVerdict>> {
    const adapter = await describe();
    const verdict = (await session.get(KEY))[KEY] as GpuVerdict | null | undefined;
    return verdict && verdict.adapter === adapter ? verdict : { adapter };
  }

  async function runTrial(adapter: string) {
    const { signal } = (trial = new AbortController());
    const start = now();
    const onGpu = await argon2.run(TRIAL, { gpu: true, signal });
    const middle = now();
    const onCpu = await argon2.run(TRIAL, { signal });
    const isFaster = 2 * (middle - start) <= now() - middle;
    const isEqual = bytesToHex(onGpu.tag) === bytesToHex(onCpu.tag);
    const qualified = onGpu.engine === "webgpu" && isEqual && isFaster;
    await record({ adapter, qualified });
  }

  return {
    async run(params, options = {}) {
      trial?.abort();
      unfinished++;
      try {
        const { adapter, qualified }: Partial<GpuVerdict> = options.gpu
          ? await lookUp().catch(() => ({}))
          : {};
        const result = await argon2.run(params, { ...options, gpu: qualified === true });
        if (qualified && result.engine !== "webgpu") await record(null);
        // A trial that waited behind another hash would count the wait as the GPU's time.
        if (adapter && qualified === undefined && unfinished === 1) {
          runTrial(adapter).catch(() => undefined);
        }
        return result;
      } finally {
        unfinished--;
      }
    },

    warm(memoryKiB) {
      trial?.abort();
      return argon2.warm(memoryKiB);
    },
  };
}
