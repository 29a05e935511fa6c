import { ClipahaError } from "../../lib/scheme/index.ts";
import { HostError, type Problem } from "../host/index.ts";
import type { Failure, FailureCode } from "../messages/index.ts";
import { VaultError } from "../vault/index.ts";

/** Thrown for a request that is not allowed, most often by the rules in decision.ts. */
export class Refused extends Error {
  readonly code: FailureCode;

  constructor(code: FailureCode) {
    super(code);
    this.code = code;
  }
}

export function aborted(): ClipahaError {
  return new ClipahaError("aborted", "Hashing was cancelled.");
}

/** A manager's warning is shown like its failures. Call this once the rest is done. */
export function throwWarning(warning: Problem | null): void {
  if (warning) throw new HostError(warning.code, warning.message);
}

/** Settles as `work` does, or rejects with `aborted` as soon as `signal` fires. */
export function untilAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    if (signal.aborted) reject(aborted());
    signal.addEventListener("abort", () => reject(aborted()));
    work.then(resolve, reject);
  });
}

/** Turns an error into a code for the interface. Nothing of an unexpected error is passed on. */
export function failureOf(error: unknown): Failure {
  if (error instanceof ClipahaError) return { code: error.code, field: error.field };
  if (error instanceof HostError) return { code: `host-${error.code}`, detail: error.message };
  if (error instanceof Refused || error instanceof VaultError) return { code: error.code };
  return { code: "failed" };
}

/** An error of hashing, in a form that a message can carry. */
export function hashFailure(error: unknown): Pick<ClipahaError, "code" | "message" | "field"> {
  if (!(error instanceof ClipahaError)) {
    return { code: "failed", message: "The Clipaha extension could not compute the hash." };
  }
  return { code: error.code, message: error.message, field: error.field };
}
