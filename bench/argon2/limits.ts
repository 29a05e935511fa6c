// The three costs that add up to a hash on one thread: arithmetic, cache misses and page faults.

import { allocate, compile, lead, measure } from "../../lib/argon2/kernel.ts";
import type { Argon2Params } from "../../lib/scheme/index.ts";
import type { Limits } from "./protocol.ts";

const TRIES = 3;

export async function measureLimits(params: Argon2Params): Promise<Limits> {
  const module = await compile(false);

  function touch(blocks: number): [WebAssembly.Memory, number] {
    const memory = allocate(blocks, false);
    const bytes = new Uint8Array(memory.buffer);
    const start = performance.now();
    for (let at = 0; at < bytes.length; at += 4096) bytes[at] = 0;
    return [memory, ((performance.now() - start) * 1e6) / blocks];
  }

  async function best(shape: Argon2Params) {
    const [laneLength, blocks] = measure(shape);
    const result = { hash: Infinity, touch: Infinity };
    for (let i = 0; i < TRIES; i++) {
      const [memory, touchTime] = touch(blocks);
      const start = performance.now();
      await lead(
        { module, memory, laneLength, passes: shape.passes, lanes: shape.lanes },
        shape,
        [],
      );
      result.hash = Math.min(
        result.hash,
        ((performance.now() - start) * 1e6) / (blocks * shape.passes),
      );
      result.touch = Math.min(result.touch, touchTime);
    }
    return result;
  }

  const small = await best({ ...params, lanes: 4, memoryKiB: 384, passes: 500 });
  const large = await best(params);
  return { inCache: small.hash, inMemory: large.hash, firstTouch: large.touch };
}
