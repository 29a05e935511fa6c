// Builds dist/, and .venv/ with both Python distributions.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { filesUnder } from "./files.ts";
import { PYTHON, ROOT, run, StepFailed, whenChanged } from "./shell.js";

const PYTHON_INPUTS = [
  "requirements.txt",
  "tests/server/django-requirements.txt",
  "constraints.txt",
  "server-demo/pyproject.toml",
  "native-host/pyproject.toml",
];

function findPython(): string {
  const isRecent = ["-c", "import sys; sys.exit(sys.version_info < (3, 11))"];
  const found = ["python3", "python", "python3.13", "python3.12", "python3.11"].find(
    (name) => spawnSync(name, isRecent).status === 0,
  );
  if (!found) throw new StepFailed("Clipaha needs Python 3.11 or later on the PATH.");
  return found;
}

const sources = ["lib", "extension", "scripts/bundle"]
  .flatMap((folder) => filesUnder(folder).map((name) => join(folder, name)))
  .filter((path) => !path.includes(".generated."));
whenChanged("dist/.built", ["package-lock.json", "manifest.json", ...sources], () => {
  console.log("Building the library and the extension");
  rmSync(join(ROOT, "dist"), { recursive: true, force: true });
  run("rollup", ["--config", "--silent"]);
  run("tsc", ["--project", "tsconfig.types.json"]);
  run("node", ["scripts/licenses.js"]);
  for (const name of readdirSync(join(ROOT, "dist")).filter((name) => name.startsWith("clipaha"))) {
    cpSync(join(ROOT, "dist", name), join(ROOT, "server-demo/clipaha/static", name));
  }
});

function pipInstall(...wanted: string[]): void {
  run(PYTHON, ["-m", "pip", "install", "--quiet", "-c", "constraints.txt", ...wanted]);
}

whenChanged(".venv/.installed", PYTHON_INPUTS, () => {
  console.log("Installing the Python packages");
  if (!existsSync(join(ROOT, ".venv/.installed")))
    run(findPython(), ["-m", "venv", "--clear", ".venv"]);
  pipInstall("-r", "requirements.txt");
});

// The extra `yescrypt` compiles as it installs. Without it, only that format's tests are skipped.
const canCompile = ["gcc", "make"].every((program) => which.sync(program, { nothrow: true }));
if (process.platform === "linux" && canCompile) {
  whenChanged(".venv/.yescrypt", ["constraints.txt"], () => {
    pipInstall("pyescrypt");
  });
}
