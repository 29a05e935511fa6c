// What a pool and its workers say to each other. Both ends come from one build, and no other code
// can reach a dedicated worker.
//
// The first worker leads: it owns the memory, and passes it to the helpers through ports. The
// caller's thread never holds it, so ending the workers frees it at once, with no wait for a
// garbage collection.

import type { Argon2Params } from "../scheme/index.ts";
import type { Engine } from "./types.ts";

export interface Job {
  params: Argon2Params;
  /** The URLs of the fallback engines. */
  fallbacks: Record<Exclude<Engine, "simd">, string>;
}

export type Order =
  | { type: "help"; leader: MessagePort }
  | { type: "lead"; helpers: MessagePort[]; warmKiB?: number }
  | { type: "run"; job: Job };

export type Fault = "out-of-memory" | "unsupported" | "failed";

export type Report =
  | { type: "ready" }
  | { type: "progress"; engine: Engine; fraction: number }
  | { type: "done"; engine: Engine; tag: Uint8Array }
  | { type: "fault"; fault: Fault; detail: string };
