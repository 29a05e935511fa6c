// Runs a copy of an example outside the checkout, on the built package. Its other dependencies are
// the checkout's own copies; tests/packages/examples.slow.test.js installs those too.
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { PYTHON, ROOT } from "../../scripts/shell.js";
import { fileIn, installedPackage, output } from "./packages.ts";
import { freePort, type Running, scratch, start, until } from "./processes.ts";

export interface RunningExample extends Running {
  port: number;
}

const PATHS = { register: "/register", login: "/login", password: "/password" };

/** The examples that are whole sites, with the paths of their forms. */
export const SITE_EXAMPLES = {
  express: PATHS,
  worker: PATHS,
  flask: PATHS,
  django: {
    register: "/accounts/register/",
    login: "/accounts/login/",
    password: "/accounts/password_change/",
  },
};

let library: Promise<string> | undefined;
let pythonPackage: Promise<string> | undefined;

async function installWheel(): Promise<string> {
  const folder = scratch();
  const build = ["-m", "hatchling", "build", "--target=wheel", "--directory", folder];
  await output(join(ROOT, "server-demo"), PYTHON, ...build);
  const install = ["-m", "pip", "install", "--no-index", "--no-deps", "--no-compile", "--target=."];
  await output(folder, PYTHON, ...install, fileIn(folder, /\.whl$/));
  return folder;
}

export function dependenciesOf(name: string): Record<string, string> {
  const text = readFileSync(join(ROOT, "examples", name, "package.json"), "utf8");
  return (JSON.parse(text) as { dependencies: Record<string, string> }).dependencies;
}

/** Resolves to the copy's folder. Where the example says `medium`, the copy says `low`. */
export async function copyExample(name: string): Promise<string> {
  const examples = scratch();
  cpSync(join(ROOT, "examples"), examples, {
    recursive: true,
    filter: (path) => !/^(node_modules|tsconfig\.json|\..*)$/.test(basename(path)),
  });
  const folder = join(examples, name);
  for (const file of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    if (!/\.(py|ts)$/.test(file)) continue;
    const source = readFileSync(join(folder, file), "utf8");
    writeFileSync(join(folder, file), source.replaceAll('"medium"', '"low"'));
  }
  if (!existsSync(join(folder, "package.json"))) return folder;

  const project = await (library ??= installedPackage());
  for (const dependency of Object.keys(dependenciesOf(name))) {
    const path = join("node_modules", dependency);
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    if (dependency !== "clipaha") symlinkSync(join(ROOT, path), join(folder, path));
    else cpSync(join(project, path), join(folder, path), { recursive: true });
  }
  return folder;
}

/** Starts a program that serves on $PORT, and waits for its first answer. */
export async function startOnPort(
  cwd: string,
  [program, ...args]: [string, ...string[]],
  env: Record<string, string> = {},
): Promise<RunningExample> {
  const port = await freePort();
  const running = await start(program, args, { ready: /^/, cwd, env: { ...env, PORT: `${port}` } });
  try {
    await until(() => {
      if (running.child.exitCode !== null) throw new Error("It exited.");
      return fetch(`http://127.0.0.1:${port}/`).then(
        (response) => response.text().then(() => true),
        () => false,
      );
    }, 500_000);
  } catch (cause) {
    await running.stop();
    throw new Error(`${program} did not answer:\n${running.output()}`, { cause });
  }
  return { ...running, port };
}

/** Starts a copy that `copyExample` has made. */
export async function startExample(folder: string): Promise<RunningExample> {
  if (existsSync(join(folder, "package.json"))) return startOnPort(folder, ["npm", "start"]);
  const PYTHONPATH = await (pythonPackage ??= installWheel());
  return startOnPort(folder, [PYTHON, "start.py"], { PYTHONPATH });
}

/** Runs the module at the path `main` on workerd, which bundles it. */
export function startWorker(main: string): Promise<RunningExample> {
  const folder = scratch();
  const config = { main, compatibility_date: "2026-11-01" };
  writeFileSync(join(folder, "wrangler.json"), JSON.stringify(config));
  const serve = "exec workerd serve --socket-addr=http=127.0.0.1:$PORT wrangler.json";
  return startOnPort(folder, ["sh", "-c", serve]);
}

/** Registers Ann and signs her in with no browser. Resolves to the name that the site then shows. */
export async function registerAndSignIn(
  name: keyof typeof SITE_EXAMPLES,
  { port }: RunningExample,
): Promise<string | undefined> {
  const origin = `http://127.0.0.1:${port}`;
  const cookies = new Map<string, string>();

  async function request(path: string, body?: URLSearchParams): Promise<string> {
    const headers = { origin, cookie: [...cookies.values()].join("; ") };
    const method = body ? "POST" : "GET";
    const response = await fetch(origin + path, { method, body, headers, redirect: "manual" });
    for (const line of response.headers.getSetCookie()) {
      cookies.set(line.replace(/=.*/, ""), line.replace(/;.*/, ""));
    }
    return response.text();
  }

  for (const path of [SITE_EXAMPLES[name].register, SITE_EXAMPLES[name].login]) {
    cookies.clear();
    const page = await request(path);
    const body = new URLSearchParams({ username: "Ann" });
    for (const [input] of page.matchAll(/<input[^>]*>/g)) {
      const attribute = (key: string) => new RegExp(`\\s${key}="(.*?)"`).exec(input)?.[1] ?? "";
      if (attribute("type") === "hidden") body.set(attribute("name"), attribute("value"));
      if (attribute("data-clipaha-name")) body.set(attribute("data-clipaha-name"), "cd".repeat(32));
    }
    await request(path, body);
  }
  return /id="signed-in">(.*?)</.exec(await request("/"))?.[1];
}
