// The system programs that tests and benchmarks need, and how to get each.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, symlinkSync, mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import which from "which";
import { PATH, ROOT, run, StepFailed } from "./shell.js";

interface Program {
  /** What is skipped without it. */
  suites: string;
  /** Its commands, where they differ from its name. */
  commands?: string[];
  /** Arguments with which a command must succeed, to count. */
  probe?: string[];
  /** Debian's packages. */
  apt?: string[];
  /** A command that installs it under .tools/NAME, without root. */
  local?: [string, ...string[]];
  /** Where `local` puts it. */
  installed?: string;
}

function fromCondaForge(name: string, version: string, suites: string, from = name): Program {
  const flags = ["-qy", "-p", `./.tools/${name}`, "-c", "conda-forge", `${from}=${version}`];
  return { suites, local: ["micromamba", "create", ...flags], installed: `bin/${name}` };
}

const PROGRAMS = {
  chromium: {
    suites: "every browser suite in Chromium",
    commands: ["chromium", "chromium-browser", "google-chrome"],
    apt: ["chromium", "fonts-dejavu-core"],
  },
  firefox: {
    suites: "every browser suite in Firefox",
    commands: ["firefox-esr", "firefox"],
    apt: ["firefox-esr"],
  },
  webkit: {
    suites: "the page script in WebKit",
    commands: ["WebKitWebDriver"],
    apt: ["webkit2gtk-driver", "fonts-dejavu-core"],
  },
  Xvfb: { suites: "WebKit, KeePassXC and real key presses", apt: ["xvfb", "xauth"] },
  xdotool: { suites: "KeePassXC and real key presses", apt: ["xdotool"] },
  openbox: { suites: "the popup under a window manager", apt: ["openbox"] },
  pinentry: {
    suites: "the popup under a window manager",
    commands: ["pinentry-gtk-2"],
    apt: ["pinentry-gtk2"],
  },
  keepassxc: { suites: "the host with KeePassXC", apt: ["keepassxc"] },
  pass: { suites: "the host with pass", apt: ["pass", "git"] },
  gpg: { suites: "the host with pass", apt: ["gnupg"] },
  openssl: { suites: "the host with Bitwarden, and the demo over TLS", apt: ["openssl"] },
  postgres: { suites: "the demo on PostgreSQL", apt: ["postgresql"] },
  "redis-server": { suites: "the demo on PostgreSQL", apt: ["redis-server"] },
  nginx: { suites: "the demo and the gate behind nginx", apt: ["nginx-light"] },
  gcc: {
    suites: "the Argon2 benchmark",
    apt: ["gcc", "libc6-dev", "make", "python3-dev"],
  },
  bw: {
    suites: "the host with Bitwarden",
    local: ["npm", "install", "--prefix=.tools/bw", "--loglevel=error", "@bitwarden/cli@2026.9.0"],
    installed: "node_modules/.bin/bw",
  },
  // Debian's is too old to run what mpy-cross compiles.
  micropython: fromCondaForge("micropython", "1.29", "the ESP8266 port"),
  caddy: fromCondaForge("caddy", "2.11", "the gate behind Caddy"),
  traefik: fromCondaForge("traefik", "3.7", "the gate behind Traefik"),
  "python3.12": {
    ...fromCondaForge("python3.12", "3.12", "Django 6", "python"),
    commands: ["python3.12", "python3.13", "python3.14"],
    // pyenv keeps a command on the PATH for each version, even those that it will not run.
    probe: ["-c", "import venv, ensurepip"],
  },
} satisfies Record<string, Program>;

export type ProgramName = keyof typeof PROGRAMS;

/** PATH, and then the folders in which Debian hides nginx and PostgreSQL's server. */
export function searchPath(): string {
  const base = "/usr/lib/postgresql";
  const versions = existsSync(base) ? readdirSync(base) : [];
  return [PATH, "/usr/sbin", ...versions.map((version) => join(base, version, "bin"))].join(
    delimiter,
  );
}

/** The program's path, or undefined. A variable such as CLIPAHA_CHROMIUM overrides the search. */
export function findProgram(name: ProgramName): string | undefined {
  const { commands = [name], probe }: Program = PROGRAMS[name];
  const paths = commands.map((command) =>
    which.sync(command, { path: searchPath(), nothrow: true }),
  );
  const works = (path: string) => !probe || spawnSync(path, probe).status === 0;
  return (
    process.env[`CLIPAHA_${name.toUpperCase()}`] ??
    paths.filter((path) => path !== null).find(works)
  );
}

function missing(names: ProgramName[]): [ProgramName, Program][] {
  return names.filter((name) => !findProgram(name)).map((name) => [name, PROGRAMS[name]]);
}

function installLocally(name: ProgramName, { local, installed }: Program): void {
  if (!local || !installed || !which.sync(local[0], { nothrow: true })) return;
  console.log(`Installing ${name} under .tools/`);
  run(local[0], local.slice(1));
  mkdirSync(join(ROOT, ".tools/bin"), { recursive: true });
  symlinkSync(join("..", name, installed), join(ROOT, ".tools/bin", name));
}

/**
 * Installs what can be installed unasked: Debian's packages when run as root there, and the rest
 * inside the checkout. Returns a line of advice for each program still missing; throws instead
 * when CI is set.
 */
export function installPrograms(names = Object.keys(PROGRAMS) as ProgramName[]): string[] {
  const packages = missing(names).flatMap(([, { apt = [] }]) => apt);
  if (packages.length > 0 && process.getuid?.() === 0 && existsSync("/etc/debian_version")) {
    const env = { DEBIAN_FRONTEND: "noninteractive" };
    run("apt-get", ["update", "-qq"]);
    run("apt-get", ["install", "-qq", "--no-install-recommends", ...packages], { env });
  }
  for (const [name, program] of missing(names)) installLocally(name, program);

  const advice = missing(names).map(([name, { suites, apt = [], local }]) => {
    const how = local
      ? `install ${local[0]} and run this command again`
      : `sudo apt-get install ${apt.join(" ")}`;
    return `Skipped for want of ${name}: ${suites}. To get it: ${how}`;
  });
  if (advice.length > 0 && process.env.CI) throw new StepFailed(advice.join("\n"));
  return advice;
}
