import { bytesToHex } from "@noble/hashes/utils.js";
import type { Argon2, RunOptions } from "./argon2/types.ts";
import {
  argon2Params,
  canonicalInput,
  type HashInput,
  type Level,
  LEVELS,
} from "./scheme/index.ts";

export type HashOptions = HashInput & Omit<RunOptions, "early">;

export interface HashResult {
  /** 64 lower-case hex digits. */
  hash: string;
  engine: string;
  threads: number;
}

export interface Hasher {
  /** Rejects with a ClipahaError. Bad input is refused before any worker starts. */
  hash(options: HashInput & RunOptions): Promise<HashResult>;
  /** Keeps workers and memory ready for hashes at `level`. Returns a function that lets them go. */
  warm(level: Level): () => void;
}

/** Returns the scheme's hash, computed by `argon2`. */
export function createHasher(argon2: Argon2): Hasher {
  return {
    async hash(options) {
      // The copy turns `null` into input that is refused by name.
      const params = argon2Params(canonicalInput({ ...options }));
      const { tag, engine, threads } = await argon2.run(params, options);
      return { hash: bytesToHex(tag), engine, threads };
    },
    warm: (level) => argon2.warm(LEVELS[level].memoryKiB),
  };
}
