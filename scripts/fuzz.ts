// npm run fuzz [-- RUNS]: the fuzz tests, on new random inputs and many more of them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { installPrograms } from "./programs.ts";
import { ROOT, StepFailed } from "./shell.js";

/** Three parts of about the same length, which run side by side. */
const COMMANDS = [
  "npm run -s jest -- --testTimeout=86400000 fuzz",
  'pytest -q -k "fuzz and test_server_fuzz"',
  'pytest -q -k "fuzz and not test_server_fuzz"',
];

const [runs = "10000"] = process.argv.slice(2);
if (!/^[1-9]\d*$/.test(runs)) throw new StepFailed("The number of runs must be a whole number.");
for (const line of installPrograms(["micropython"])) console.warn(line);

const env = { ...process.env, FUZZ_RUNS: runs };
const failed: string[] = [];
await Promise.all(
  COMMANDS.map(async (command) => {
    const child = spawn(command, { cwd: ROOT, env, shell: true, stdio: "inherit" });
    await once(child, "close");
    if (child.exitCode !== 0) failed.push(command);
  }),
);
if (failed.length > 0) throw new StepFailed(`Failed: ${failed.join("; ")}.`);
