// npm run fuzz [-- RUNS]: the fuzz tests, on new random inputs and many more of them.
import { installPrograms } from "./programs.ts";
import { run, StepFailed } from "./shell.js";

const [runs = "10000"] = process.argv.slice(2);
if (!/^[1-9]\d*$/.test(runs)) throw new StepFailed("The number of runs must be a whole number.");
for (const line of installPrograms(["micropython"])) console.warn(line);

const env = { FUZZ_RUNS: runs };
run("npm", ["run", "-s", "jest", "--", "--testTimeout=86400000", "fuzz"], { env });
run("pytest", ["-q", "-k", "fuzz"], { env });
