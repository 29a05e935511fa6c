// Django 6 needs a newer Python than the project does, so its tests have an environment of their own.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "./programs.ts";
import { ROOT, run, whenChanged } from "./shell.js";

const DJANGO = "Django==6.1.4";
const FOLDER = ".venv/django6";
const LIBRARIES = "tests/server/django-requirements.txt";
const INPUTS = ["scripts/django6.ts", "constraints.txt", "server-demo/pyproject.toml", LIBRARIES];

export const DJANGO_6_PYTEST = `${FOLDER}/bin/pytest`;

/** Returns false if there is no Python to install it with. */
export function installDjango6(): boolean {
  const python = findProgram("python3.12");
  if (!python) return false;
  whenChanged(`${FOLDER}/.installed`, INPUTS, () => {
    console.log("Installing Django 6");
    run(python, ["-m", "venv", "--clear", FOLDER]);
    const constraints = join(ROOT, FOLDER, "constraints.txt");
    const pins = readFileSync(join(ROOT, "constraints.txt"), "utf8");
    writeFileSync(constraints, pins.replace(/^Django==.*/m, DJANGO));
    const wanted = ["-e", "./server-demo[demo,allauth]", "aiosmtpd", "hypothesis", "pytest"];
    const flags = ["--quiet", "--no-compile", "-c", constraints, "-r", LIBRARIES];
    run(join(ROOT, FOLDER, "bin/pip"), ["install", ...flags, ...wanted]);
  });
  return true;
}
