// Takes each guard out of a copy of the repository, and sees its test fail there.
import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { searchPath } from "../../scripts/programs.ts";
import { PYTHON, ROOT } from "../../scripts/shell.js";
import { scratch } from "../support/processes.ts";
import { describeWith } from "../support/programs.ts";
import { GUARDS } from "./guards.js";

const COPIED = ["extension", "lib", "native-host", "scripts", "server-demo", "tests"];
const JEST = ["--experimental-vm-modules", "node_modules/jest/bin/jest.js", "--runInBand"];
// The guards are the same for every manager and database, so the quickest to start will do.
const PYTEST = ["-m", "pytest", "-x", "-k", "not (keepassxc or bitwarden or postgresql)"];

let copy;

beforeAll(() => {
  copy = scratch();
  for (const entry of readdirSync(ROOT, { withFileTypes: true })) {
    const [from, to] = [join(ROOT, entry.name), join(copy, entry.name)];
    if (entry.isFile() || COPIED.includes(entry.name)) cpSync(from, to, { recursive: true });
    else symlinkSync(from, to);
  }
});

function run(program, args, more = {}) {
  const env = {
    ...process.env,
    PATH: searchPath(),
    BROWSERS: "chromium",
    PYTHONPATH: ["server-demo", "native-host"].map((name) => join(copy, name)).join(delimiter),
    ...more,
  };
  return spawnSync(program, args, { cwd: copy, env, encoding: "utf8", timeout: 300_000 });
}

let edits = 0;

/** Python tells that a file has changed only by its size and the second in which it was written. */
function rewrite(path, text) {
  writeFileSync(path, text);
  utimesSync(path, ++edits, edits);
}

const patternOf = (title) =>
  title
    .split(/ … |%\w|\$[#\w]+/)
    .map((part) => part.replace(/[^\w\s]/g, "\\$&"))
    .join(".*");

/** Runs the tests of one file that have these titles. A file that does not load is `broken`. */
function outcomeOf(file, titles, env) {
  if (file.endsWith(".py")) {
    const { stdout } = run(PYTHON, [...PYTEST, ...titles.map((title) => `${file}::${title}`)]);
    return /\d+ (failed|passed)/.exec(stdout)?.[1] ?? `broken: ${stdout}`;
  }
  const pattern = titles.map(patternOf).join("|");
  const { stdout, stderr } = run(process.execPath, [...JEST, "--json", file, "-t", pattern], env);
  const { numFailedTests, numPassedTests } = JSON.parse(stdout);
  if (numFailedTests > 0) return "failed";
  return numPassedTests > 0 ? "passed" : `broken: ${stderr}`;
}

const NEEDS = { browser: ["chromium"], device: ["micropython"] };

for (const file of new Set(GUARDS.map(({ test }) => test[0]))) {
  const guards = GUARDS.filter(({ test }) => test[0] === file);

  describeWith(NEEDS[file.split("/")[1]] ?? [], file, () => {
    test("passes with every guard in place", () => {
      const titles = guards.map(({ test }) => test[1]);
      expect(outcomeOf(file, titles)).toBe("passed");
    });

    test.each(guards)("fails without the guard of $claim in $file", (guard) => {
      const path = join(copy, guard.file);
      const source = readFileSync(path, "utf8");
      let mutated = source;
      for (const [text, rest] of Object.entries(guard.remove)) {
        expect(source.split(text)).toHaveLength(2);
        mutated = mutated.replace(text, () => rest);
      }
      rewrite(path, mutated);
      try {
        expect(outcomeOf(file, [guard.test[1]], { PATIENCE_MS: "8000" })).toBe("failed");
      } finally {
        rewrite(path, source);
      }
    });
  });
}
