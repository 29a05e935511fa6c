// What the benchmark, its page and the page's worker pass to each other.

import type { Level } from "../../lib/scheme/index.ts";

export const PEERS = [
  "@phi-ag/argon2",
  "hash-wasm",
  "argon2id",
  "libsodium.js",
  "argon2-browser",
] as const;
export type Peer = (typeof PEERS)[number];

export interface Task {
  id: string;
  username: string;
  password: string;
  level: Level;
}

export interface Timing {
  hash: string;
  seconds: number;
  /** The longest time in which the page's main thread did not run a 5 ms timer. */
  pauseMs?: number;
}

/** Nanoseconds for each block of 1 KiB. */
export interface Limits {
  inCache: number;
  inMemory: number;
  firstTouch: number;
}

/** libsodium takes one lane and a salt of 16 bytes, and nothing else. */
export const SODIUM_SALT_BYTES = 16;
