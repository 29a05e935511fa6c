// npm run bench [-- NAME... --quick]: runs the benchmarks in bench/, one after another.
import { readdirSync } from "node:fs";
import { availableParallelism, cpus, totalmem } from "node:os";
import { join } from "node:path";
import { installPrograms, searchPath } from "./programs.ts";
import { PYTHON, ROOT, run, StepFailed } from "./shell.js";

const benchmarks = new Map(
  readdirSync(join(ROOT, "bench")).flatMap((file) => {
    const name = /^(.+)(\.bench\.ts|_bench\.py)$/.exec(file)?.[1];
    return name ? [[name, join("bench", file)] as const] : [];
  }),
);

const args = process.argv.slice(2);
const firstFlag = args.findIndex((arg) => arg.startsWith("-"));
const flags = firstFlag < 0 ? [] : args.splice(firstFlag);

for (const line of installPrograms()) console.warn(line);
console.log(
  `${cpus()[0]?.model ?? "Unknown processor"}, ${availableParallelism()} cores,`,
  `${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.versions.node}`,
);
for (const name of args.length > 0 ? args : benchmarks.keys()) {
  const file = benchmarks.get(name);
  if (!file) throw new StepFailed(`Choose from: ${[...benchmarks.keys()].join(", ")}.`);
  console.log(`\n## ${name}`);
  run(file.endsWith(".py") ? PYTHON : "tsx", [file, ...flags], { env: { PATH: searchPath() } });
}
