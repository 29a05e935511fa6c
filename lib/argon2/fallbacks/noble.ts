// The engine for places without WebAssembly.

import { argon2idAsync } from "@noble/hashes/argon2.js";
import { HASH_BYTES } from "../../scheme/index.ts";
import type { EngineModule } from "../types.ts";

export const argon2id: EngineModule["argon2id"] = (
  { password, salt, passes, memoryKiB, lanes },
  onProgress,
) =>
  argon2idAsync(password, salt, {
    t: passes,
    m: memoryKiB,
    p: lanes,
    dkLen: HASH_BYTES,
    maxmem: memoryKiB * 1024,
    onProgress,
  });
