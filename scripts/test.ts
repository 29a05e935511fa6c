// npm test [-- --quick | --all]: every linter, type checker and test suite.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DJANGO_6_PYTEST, installDjango6 } from "./django6.ts";
import { filesUnder } from "./files.ts";
import { installPrograms, searchPath } from "./programs.ts";
import { ROOT, StepFailed } from "./shell.js";

interface Step {
  command: string;
  env?: Record<string, string>;
  /** For suites that drive real programs: the flag that runs only what has just failed. */
  again?: string;
}

/** More than the cores that we count on, because browser tests spend much of their time waiting. */
const RUNNERS = 3;
const ALL = process.argv.includes("--all");
const QUICK = process.argv.includes("--quick");

/** Without --all, Firefox repeats only the suites that follow a password from end to end. */
const FIREFOX_SUITES = ["extension-login", "extension-manifest", "ui-password-life"];

/** Likewise WebKit, which takes no extension, runs only what is particular to it and the demo. */
const WEBKIT_SUITES = ["webkit", "demo.test"];

/** How a file's name and a Python test's marker say that only --all runs it. */
const SLOW_FILE = ".slow.test.js";
const SLOW_MARKER = "pytest.mark.slow";

function jest(paths: string, env: Record<string, string> = {}): Step {
  const selection = ALL ? "" : ` --testPathIgnorePatterns=${SLOW_FILE}`;
  // A setup that fails halfway can leave a server running, for which Jest would wait for ever.
  const command = `npm run -s jest -- ${paths} --forceExit${selection}`;
  return { command, env, again: "--onlyFailures" };
}

const inBrowser = (browser: string, suites: string[]) =>
  jest(suites.map((name) => `tests/browser/${name}`).join(" "), { BROWSERS: browser });

function pytest(paths: string, program = "pytest"): Step {
  const selection = ALL ? "" : ` -m "not slow"`;
  // Steps run side by side, so each remembers its failures in its own temporary folder.
  const command = `${program} -q -o cache_dir=$TMPDIR/cache ${paths}${selection}`;
  return { command, again: "--last-failed" };
}

/** Jest fails a file in which it finds no test, so WebKit gets only the files that have one for it. */
function suitesOfEveryEngine(): string[] {
  return filesUnder("tests/browser").filter((name) =>
    /describeEngines|ENGINES/.test(readFileSync(join(ROOT, "tests/browser", name), "utf8")),
  );
}

function leftToAll(): string[] {
  const suites = filesUnder("tests").filter((path) => /(\.test\.js|\.py)$/.test(path));
  return suites.flatMap((path) => {
    if (path.endsWith(SLOW_FILE)) return [path];
    const text = readFileSync(join(ROOT, "tests", path), "utf8");
    if (text.includes(SLOW_MARKER)) return [`${path}: what it marks as slow`];
    const isOneOf = (names: string[]) => names.some((name) => path.startsWith(`browser/${name}`));
    const browsers = [
      /describe(Browsers|Engines)/.test(text) && !isOneOf(FIREFOX_SUITES) && "Firefox",
      text.includes("describeEngines") && !isOneOf(WEBKIT_SUITES) && "WebKit",
    ].filter(Boolean);
    return browsers.length > 0 ? [`${path}: in ${browsers.join(" and ")}`] : [];
  });
}

const CHECKS: Record<string, Step> = {
  TypeScript: { command: "tsc && vue-tsc -p examples" },
  mypy: { command: "mypy && mypy --config-file server-demo/esp8266/mypy.ini" },
  Prettier: { command: "prettier --check --log-level warn ." },
  ruff: { command: "ruff check . && ruff format --check ." },
  "Python imports": { command: "lint-imports --no-cache" },
};

/** The rules of each part, and one login from end to end. */
const QUICK_STEPS: Record<string, Step> = {
  "unit tests": jest("tests/extension tests/lib/s tests/threat-model"),
  "one login": inBrowser("chromium", ["demo.test"]),
  "Python's Site": pytest("tests/server/test_site.py tests/server/test_login.py"),
  ...CHECKS,
};

/** Every browser suite, as two steps that can run side by side. */
function inHalves(browser: string): Record<string, Step> {
  const env = { BROWSERS: browser.toLowerCase() };
  return {
    [`${browser}, first half`]: jest(`"tests/browser/[a-f]"`, env),
    [`${browser}, second half`]: jest(`"tests/browser/[^a-f]"`, env),
  };
}

/** Taken in this order, so the longest come first. */
const FULL_STEPS: Record<string, Step> = {
  ...inHalves("Chromium"),
  ...(ALL && inHalves("Firefox")),
  ...(ALL && { mutations: jest("tests/threat-model/mutations") }),
  "Python servers": pytest("tests --ignore=tests/host --ignore=tests/device"),
  ...(!ALL && { Firefox: inBrowser("firefox", FIREFOX_SUITES) }),
  WebKit: inBrowser("webkit", ALL ? suitesOfEveryEngine() : WEBKIT_SUITES),
  packages: jest("tests/packages", ALL ? {} : { BROWSERS: "chromium" }),
  "native host": pytest("tests/host"),
  device: pytest("tests/device"),
  "unit tests": jest(`tests/lib tests/extension "tests/threat-model/(?!mutations)"`),
  ESLint: { command: "eslint --max-warnings 0 ." },
  "web-ext lint": { command: "web-ext lint --source-dir dist/firefox" },
  ...CHECKS,
};

const STEPS = QUICK ? QUICK_STEPS : FULL_STEPS;

const skipped = installPrograms();
if (!QUICK && installDjango6()) {
  const suites = ALL ? "*" : "[hp]*";
  STEPS["Django 6"] = pytest(`tests/server/test_django_${suites}.py`, DJANGO_6_PYTEST);
}
const temporary = mkdtempSync(join(tmpdir(), "clipaha-"));
// When the tests run as root, PostgreSQL runs as another user and must reach its folder in here.
chmodSync(temporary, 0o711);

/** Prints the command's output in one piece when it ends, and returns whether it passed. */
async function passes(name: string, command: string, env: NodeJS.ProcessEnv): Promise<boolean> {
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

const queue = Object.entries(STEPS).entries();
const failed: string[] = [];
const unsteady: string[] = [];

async function runner(): Promise<void> {
  for (const [index, [name, { command, env: own, again }]] of queue) {
    // Jest remembers its failures under TMPDIR, so each step has its own.
    const TMPDIR = join(temporary, String(index));
    mkdirSync(TMPDIR);
    const env = { ...process.env, PATH: searchPath(), TMPDIR, NO_UPDATE_NOTIFIER: "1", ...own };
    if (await passes(name, command, env)) continue;
    // A release must pass at the first try.
    const mended = !ALL && again && (await passes(`${name}, again`, `${command} ${again}`, env));
    (mended ? unsteady : failed).push(name);
  }
}

console.log(`Running: ${Object.keys(STEPS).join("; ")}. Each reports when it ends.`);
await Promise.all(Array.from({ length: RUNNERS }, runner));
rmSync(temporary, { recursive: true, force: true, maxRetries: 5 });

if (QUICK) console.log("\nThat was the quick set. Run `npm test` before a commit.");
else if (!ALL) console.log(["\nLeft to `npm test -- --all`:", ...leftToAll()].join("\n  "));
for (const line of skipped) console.warn(line);
if (unsteady.length > 0) console.warn(`Passed only at the second try: ${unsteady.join("; ")}.`);
if (failed.length > 0) throw new StepFailed(`Failed: ${failed.join("; ")}.`);
