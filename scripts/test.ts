// npm test: every linter, type checker and test suite.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { installPrograms, searchPath } from "./programs.ts";
import { ROOT, StepFailed } from "./shell.js";

/** Taken in this order by two runners, so the longest come first. */
const STEPS = {
  "browser tests": "npm run -s jest -- tests/browser",
  Prettier: "prettier --check --log-level warn .",
  TypeScript: "tsc",
  ESLint: "eslint --max-warnings 0 .",
  "web-ext lint": "web-ext lint --source-dir dist/firefox",
  ruff: "ruff check . && ruff format --check .",
  mypy: "mypy && mypy --config-file server-demo/esp8266/mypy.ini",
  "Python imports": "lint-imports --no-cache",
  "unit tests": "npm run -s jest -- tests/lib tests/extension",
  "package tests": "npm run -s jest -- tests/packages",
  "Python tests": "pytest -q",
};

const skipped = installPrograms();
const temporary = mkdtempSync(join(tmpdir(), "clipaha-"));
// When the tests run as root, PostgreSQL runs as another user and must reach its folder in here.
chmodSync(temporary, 0o711);
const env = { ...process.env, PATH: searchPath(), TMPDIR: temporary, NO_UPDATE_NOTIFIER: "1" };

/** Prints a step's output in one piece when it ends, and returns whether it passed. */
async function passes(name: string, command: string): Promise<boolean> {
  const began = Date.now();
  const child = spawn(command, { cwd: ROOT, env, shell: true, stdio: ["ignore", "pipe", "pipe"] });
  const output: Buffer[] = [];
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk: Buffer) => output.push(chunk));
  }
  await once(child, "close");
  const passed = child.exitCode === 0;
  const seconds = Math.round((Date.now() - began) / 1000);
  console.log(`\n== ${name}: ${passed ? "passed" : "FAILED"} in ${seconds} s (${command})`);
  process.stdout.write(Buffer.concat(output));
  return passed;
}

const queue = Object.entries(STEPS).values();
const failed: string[] = [];
async function runner(): Promise<void> {
  for (const [name, command] of queue) if (!(await passes(name, command))) failed.push(name);
}

console.log(`Running ${Object.keys(STEPS).join(", ")}. Each reports when it ends.`);
await Promise.all([runner(), runner()]);
rmSync(temporary, { recursive: true, force: true, maxRetries: 5 });

for (const line of skipped) console.warn(line);
if (failed.length > 0) throw new StepFailed(`Failed: ${failed.join(", ")}.`);
