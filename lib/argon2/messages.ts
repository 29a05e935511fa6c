// What a pool and its workers say to each other. Both ends come from one build, and no other code
// can reach a dedicated worker.
//
// The first worker leads: it owns the memory, and passes it to the helpers through ports. The
// caller's thread never holds it, so ending the workers frees it at once, with no wait for a
// garbage collection.

import type { Argon2Params } from "../scheme/index.ts";
import type { EngineName } from "./types.ts";

/**
 * A page and its frame exchange these messages too, and a cache may hold the two from different
 * releases. Raise the number when a message changes: the page then does without the frame.
 */
export const FRAME_GREETING = "clipaha-frame 1";

export interface Argon2Job {
  params: Argon2Params;
  early?: boolean;
  /** The URLs of the fallback engines. */
  fallbacks: Record<"argon2-browser" | "noble", string>;
}

export type WorkerOrder =
  | { type: "help"; leader: MessagePort }
  | { type: "lead"; helpers: MessagePort[]; threads: number; warmKiB?: number }
  | { type: "run"; job: Argon2Job };

export type FaultCode = "out-of-memory" | "unsupported" | "failed";

export type WorkerReport =
  | { type: "ready" }
  | { type: "progress"; engine: EngineName; fraction: number }
  | { type: "done"; engine: EngineName; tag: Uint8Array; threads?: number }
  | { type: "fault"; fault: FaultCode; detail: string };
