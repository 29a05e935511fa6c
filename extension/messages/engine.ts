// Between Chrome's service worker and its offscreen document. Chrome's messages are JSON, so bytes
// travel as numbers.
import type { Argon2 } from "../../lib/argon2/index.ts";
import type { Argon2Params, ErrorCode } from "../../lib/scheme/index.ts";

export const ENGINE_PORT = "engine";

type Plain<Value> = { [Key in keyof Value]: Value[Key] extends Uint8Array ? number[] : Value[Key] };

export type EngineCommand =
  | { type: "run"; job: number; params: Plain<Argon2Params> }
  | { type: "warm"; job: number; memoryKiB: number }
  /** Cancels a run, or ends a warming. */
  | { type: "stop"; job: number };

export type EngineReply =
  | { job: number; result: Plain<Awaited<ReturnType<Argon2["run"]>>> }
  | { job: number; error: { code: ErrorCode; message: string } };
