// What a run refuses, and what it says when it fails.

import { type Argon2Params, ClipahaError, invalidInput } from "../scheme/index.ts";
import { INPUT_BYTES } from "./layout.ts";
import type { FaultCode } from "./messages.ts";
import type { RunOptions } from "./types.ts";

/** The fixed fields that RFC 9106 hashes with the password and the salt. */
const HEADER_BYTES = 40;
const MAX_MEMORY_KIB = 2047 * 1024;

const within = (value: number, min: number, max: number) =>
  Number.isInteger(value) && value >= min && value <= max;

/** Throws `invalid-input`. The kernel trusts its numbers, and would answer bad ones with a wrong hash. */
export function checkRun(
  params: Argon2Params,
  { threads = 1, gpu = false, signal, onProgress }: RunOptions,
): void {
  if (!within(threads, 1, Infinity))
    throw invalidInput("threads", "must be a whole number from 1 up");
  if (typeof gpu !== "boolean") throw invalidInput("gpu", "must be true or false");
  if (signal && typeof signal.aborted !== "boolean")
    throw invalidInput("signal", "must be an AbortSignal");
  if (onProgress && typeof onProgress !== "function")
    throw invalidInput("onProgress", "must be a function");
  const { password, salt, passes, memoryKiB, lanes } = params;
  const valid =
    within(lanes, 1, 1024) &&
    within(passes, 1, 1024) &&
    within(memoryKiB, 8 * lanes, MAX_MEMORY_KIB) &&
    within(salt.length, 8, INPUT_BYTES - HEADER_BYTES - password.length);
  if (!valid) throw invalidInput("parameters", "are out of range");
}

export function runError(
  code: FaultCode | "aborted",
  { memoryKiB }: Argon2Params,
  cause: unknown,
): ClipahaError {
  const messages = {
    "out-of-memory": `Hashing the password needs ${Math.ceil(memoryKiB / 1024)} MiB of free memory. Close other tabs or programs and try again.`,
    unsupported:
      "WebAssembly with SIMD is missing or blocked here, and the fallback script did not load.",
    aborted: "Hashing was cancelled.",
    failed: "Hashing the password failed. Try again.",
  };
  return new ClipahaError(code, messages[code], { cause });
}
