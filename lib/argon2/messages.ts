// What a pool and its workers say to each other. Both ends come from one build, and no other code
// can reach a dedicated worker.
//
// The first worker leads: it owns the memory, and passes it to the helpers through ports. The
// caller's thread never holds it, so ending the workers frees it at once, with no wait for a
// garbage collection.

import type { Argon2Params } from "../scheme/index.ts";
import type { Plan, Workspace } from "./kernel.ts";
import type { EngineName } from "./types.ts";

/**
 * A page and its frame exchange these messages too, and a cache may hold the two from different
 * releases. Raise the number when a message changes: the page then does without the frame.
 */
export const FRAME_GREETING = "clipaha-frame 2";

export interface Argon2Job {
  params: Argon2Params;
  threads: number;
  early?: boolean;
  /** The URLs of the fallback engines. */
  fallbacks: Record<"argon2-browser" | "noble", string>;
}

/** The largest job that a group of workers can take. */
export interface Capacity {
  threads: number;
  blocks: number;
}

/** Each of these cancels the one before it. */
export type LeaderOrder = { type: "run"; id: number; job: Argon2Job } | { type: "rest" };

export type WorkerOrder =
  | { type: "help"; leader: MessagePort }
  | { type: "lead"; helpers: MessagePort[]; capacity: Capacity }
  | LeaderOrder;

/** From the leader to a helper: the memory once, and then a plan for each job. */
export type HelperOrder =
  { type: "join"; workspace: Workspace; thread: number } | { type: "work"; plan: Plan };

export type FaultCode = "out-of-memory" | "unsupported" | "failed";

export type JobReport =
  | { type: "progress"; engine: EngineName; fraction: number }
  | { type: "done"; engine: EngineName; tag: Uint8Array; threads?: number }
  | { type: "fault"; fault: FaultCode; detail: string };

/**
 * A leader is `reusable` if it has the kernel and its memory. Any other is ended after one job: a
 * fallback engine cannot always be interrupted, and nobody can erase what it leaves behind. A
 * report names its job by `id`, since it may cross the order that cancels that job.
 */
export type WorkerReport = { type: "ready"; reusable: boolean } | (JobReport & { id: number });

/**
 * Runs a job, whose last report is `done` or `fault`. Returns a function to call after that report,
 * or before it to cancel.
 */
export type StartJob = (job: Argon2Job, onReport: (report: JobReport) => void) => () => void;
