// The entry of every npm command: installs and builds what is out of date, then runs
// scripts/COMMAND.ts. So each command works on a fresh clone.
import { PATH, run, StepFailed, whenChanged } from "./shell.js";

const [command] = process.argv.splice(2, 1);
process.env.PATH = PATH;

try {
  whenChanged("node_modules/.installed", ["package-lock.json"], () => {
    console.log("Installing the Node packages. The first run takes a few minutes.");
    run("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--loglevel=error"]);
  });
  const { register } = await import("tsx/esm/api");
  register();
  await import("./build.ts");
  await import(`./${command}.ts`);
} catch (error) {
  // By name, because tsx loads its own copy of shell.js.
  if (!(error instanceof Error) || error.constructor.name !== StepFailed.name) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
