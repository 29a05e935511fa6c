// The engine for WebAssembly without SIMD.

import load from "argon2-browser/dist/argon2-bundled.min.js";
import { HASH_BYTES } from "../../scheme/index.ts";
import type { EngineModule } from "../types.ts";

const ARGON2ID = 2;
const ARGON2_MEMORY_ALLOCATION_ERROR = -22;

export const argon2id: EngineModule["argon2id"] = async ({
  password,
  salt,
  passes,
  memoryKiB,
  lanes,
}) => {
  try {
    const { hash } = await load().hash({
      pass: password,
      salt,
      time: passes,
      mem: memoryKiB,
      parallelism: lanes,
      hashLen: HASH_BYTES,
      type: ARGON2ID,
    });
    return hash;
  } catch (error) {
    if (error instanceof Error) throw error;
    // The library's own faults are plain objects.
    const { code, message } = error as { code?: number; message?: string };
    throw new (code === ARGON2_MEMORY_ALLOCATION_ERROR ? RangeError : Error)(message, {
      cause: error,
    });
  }
};
