// npm run bench [-- NAME... --quick]: runs the benchmarks in bench/, one after another.
import { existsSync, readdirSync, readFileSync } from "node:fs";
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

/** A virtual machine's processor has a vague name, but Linux also gives its family and model. */
function processor(): string {
  const facts = existsSync("/proc/cpuinfo") ? readFileSync("/proc/cpuinfo", "utf8") : "";
  const [, family, model] = /^cpu family\s*: (\d+)\nmodel\s*: (\d+)/m.exec(facts) ?? [];
  const name = cpus()[0]?.model ?? "Unknown processor";
  return family && model ? `${name} (family ${family}, model ${model})` : name;
}

for (const line of installPrograms()) console.warn(line);
console.log(
  `${processor()}, ${availableParallelism()} cores,`,
  `${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.versions.node}`,
);
for (const name of args.length > 0 ? args : benchmarks.keys()) {
  const file = benchmarks.get(name);
  if (!file) throw new StepFailed(`Choose from: ${[...benchmarks.keys()].join(", ")}.`);
  console.log(`\n## ${name}`);
  run(file.endsWith(".py") ? PYTHON : "tsx", [file, ...flags], { env: { PATH: searchPath() } });
}
