// npm run example -- NAME: installs the built package in examples/NAME, and starts that.
import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { ROOT, run, StepFailed, whenChanged } from "./shell.js";

/** The extras of the Python package that an example needs. */
const EXTRAS: Record<string, string> = {
  allauth: "[allauth]",
  django: "[django]",
  flask: "[flask]",
};

const names = readdirSync(join(ROOT, "examples"), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map((entry) => entry.name);
const [name = ""] = process.argv.slice(2);
if (!names.includes(name)) throw new StepFailed(`Choose from: ${names.join(", ")}.`);

const folder = join("examples", name);
const cwd = join(ROOT, folder);
const packages = join(cwd, ".data/packages");
rmSync(packages, { recursive: true, force: true });
run("tsx", ["scripts/package.ts", packages]);

/** A package is only ever named by its path: a registry's `clipaha` would be a stranger's. */
function packageFile(pattern: RegExp): string {
  return join(packages, readdirSync(packages).find((file) => pattern.test(file)) ?? "");
}

function installWithNpm(): [string, string[]] {
  cpSync(packageFile(/\.tgz$/), join(cwd, "clipaha.tgz"));
  const inputs = ["clipaha.tgz", "package.json"].map((file) => join(folder, file));
  whenChanged(join(folder, "node_modules/.installed"), inputs, () => {
    const flags = ["--no-save", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
    run("npm", ["install", ...flags, "./clipaha.tgz"], { cwd });
  });
  return ["npm", ["start", "--silent"]];
}

function installWithPip(): [string, string[]] {
  const wheel = packageFile(/^clipaha-.*\.whl$/);
  const python = join(cwd, ".venv", process.platform === "win32" ? "Scripts" : "bin", "python");
  whenChanged(join(folder, ".venv/.installed"), [relative(ROOT, wheel), "constraints.txt"], () => {
    run("python", ["-m", "venv", "--clear", ".venv"], { cwd });
    const wanted = [wheel + (EXTRAS[name] ?? "")];
    if (existsSync(join(cwd, "requirements.txt"))) wanted.push("-r", join(cwd, "requirements.txt"));
    run(python, ["-m", "pip", "install", "--quiet", "-c", "constraints.txt", ...wanted]);
  });
  return [python, ["start.py"]];
}

const [program, args] = existsSync(join(cwd, "package.json")) ? installWithNpm() : installWithPip();
console.log(`Starting ${folder} at http://localhost:${process.env.PORT ?? 8000}/`);
run(program, args, { cwd });
