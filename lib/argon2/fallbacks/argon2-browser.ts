// The engine for WebAssembly without SIMD.

import { equalBytes } from "@noble/curves/utils.js";
import load from "argon2-browser/dist/argon2-bundled.min.js";
import { type Argon2Params, HASH_BYTES } from "../../scheme/index.ts";
import type { EngineModule } from "../types.ts";

const ARGON2ID = 2;
const ARGON2_MEMORY_ALLOCATION_ERROR = -22;
const MAX_RUNS = 4;

/** One run of the library, whose result may be wrong in WebKit. */
export async function runOnce(params: Argon2Params, library = load()): Promise<Uint8Array> {
  try {
    const { hash } = await library.hash({
      pass: params.password,
      salt: params.salt,
      time: params.passes,
      mem: params.memoryKiB,
      parallelism: params.lanes,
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
}

/**
 * WebKit can corrupt a run of this library at the moment when its optimizing compiler replaces the
 * running code. Each such result is a different one, so a result counts once two runs have given it.
 */
export const argon2id: EngineModule["argon2id"] = async (params, onProgress) => {
  const library = load();
  const tags: Uint8Array[] = [];
  while (tags.length < MAX_RUNS) {
    const tag = await runOnce(params, library);
    if (tags.some((earlier) => equalBytes(earlier, tag))) return tag;
    tags.push(tag);
    onProgress(1 - 2 ** -tags.length);
  }
  throw new Error("No two runs gave the same hash.");
};
