// The reference implementation of Argon2, compiled for this processor. The source distribution of
// argon2-cffi-bindings carries its C code; the wheel of that package uses no more than SSE2.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { bytesToHex } from "@noble/hashes/utils.js";
import type { Argon2Params } from "../../lib/scheme/index.ts";
import { findProgram } from "../../scripts/programs.ts";
import { PYTHON, ROOT, run, StepFailed } from "../../scripts/shell.js";
import type { Timing } from "./protocol.ts";

const PROCESSOR = (cpus()[0]?.model ?? "").replace(/\W+/g, "-");
const FOLDER = join(ROOT, "node_modules/.cache/native-argon2", PROCESSOR);

/** Fetches and compiles the code, unless that has been done on this kind of processor. */
export function buildNative(): void {
  if (existsSync(FOLDER)) return;
  const compiler = findProgram("gcc");
  if (!compiler) throw new StepFailed("The native baseline needs gcc.");
  const name = "argon2-cffi-bindings";
  const options = ["--quiet", "--no-deps", "--no-cache-dir", "--constraint", "constraints.txt"];
  run(PYTHON, ["-m", "pip", "install", ...options, "--no-binary", name, "--target", FOLDER, name], {
    // The flags of the reference code's own Makefile.
    env: { CC: compiler, CFLAGS: "-O3 -march=native" },
  });
}

export function runNative(params: Argon2Params, threads: number): Timing {
  const { password, salt, passes, memoryKiB, lanes } = params;
  const args = [bytesToHex(password), bytesToHex(salt), passes, memoryKiB, lanes, threads];
  const output = execFileSync(PYTHON, [join(ROOT, "bench/argon2/native.py"), ...args.map(String)], {
    encoding: "utf8",
    env: { ...process.env, PYTHONPATH: FOLDER },
  });
  return JSON.parse(output) as Timing;
}
