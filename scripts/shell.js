// Plain JavaScript with no dependency, because it runs before anything is installed.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
const VENV_BIN = join(ROOT, ".venv", process.platform === "win32" ? "Scripts" : "bin");
export const PYTHON = join(VENV_BIN, "python");

/** The user's PATH behind the programs that the build installs inside the checkout. */
export const PATH = [
  VENV_BIN,
  join(ROOT, ".tools/bin"),
  join(ROOT, "node_modules/.bin"),
  process.env.PATH,
].join(delimiter);

/** A failure whose message is all that the user needs to see. */
export class StepFailed extends Error {}

/**
 * Runs a program to its end, in the checkout unless told otherwise. Throws if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {{ cwd?: string, env?: Record<string, string> }} options
 */
export function run(program, args, { cwd = ROOT, env = {} } = {}) {
  const { status, error } = spawnSync(program, args, {
    cwd,
    env: { ...process.env, PATH, ...env },
    stdio: "inherit",
    // On Windows, npm and the programs that it installs are batch files.
    shell: process.platform === "win32" && program !== PYTHON,
  });
  if (status !== 0) {
    throw new StepFailed(`${[program, ...args].join(" ")} failed. ${error?.message ?? ""}`);
  }
}

/**
 * Does `work` unless it was last done for these same files.
 * @param {string} stamp Where to remember that, inside the folder that `work` fills.
 * @param {string[]} inputs
 * @param {() => void} work
 */
export function whenChanged(stamp, inputs, work) {
  const digest = createHash("sha256");
  for (const input of inputs) digest.update(input).update(readFileSync(join(ROOT, input)));
  const fingerprint = digest.digest("hex");
  const path = join(ROOT, stamp);
  if (existsSync(path) && readFileSync(path, "utf8") === fingerprint) return;
  work();
  writeFileSync(path, fingerprint);
}
