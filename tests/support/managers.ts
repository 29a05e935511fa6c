// The real KeePassXC and the real pass behind the installed host, by way of the rigs in tests/host.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { searchPath } from "../../scripts/programs.ts";
import { PYTHON, ROOT } from "../../scripts/shell.js";
import type { BrowserName } from "./browsers.ts";
import { type Extension, launchExtension } from "./extension.ts";

export const MANAGER_PROGRAMS = ["keepassxc", "Xvfb", "xdotool", "pass", "gpg"] as const;
export const RIGGED = ["keepassxc", "pass"] as const;

export interface Managers {
  home: string;
  /** Calls a method of the manager's rig, such as `add`, `record` or `lock`. One at a time. */
  call(manager: (typeof RIGGED)[number], method: string, ...args: string[]): Promise<string | null>;
  /** Turns the other manager off in the host. */
  useOnly(manager: (typeof RIGGED)[number]): Promise<unknown>;
  /** Starts a browser in the home, with the extension allowed to use the host. */
  launch(name: BrowserName, build?: string): Promise<Extension>;
  stop(): Promise<void>;
}

/** Each manager starts with `others` entries for other sites. */
export async function startManagers(others = 0): Promise<Managers> {
  const driver = spawn(PYTHON, [join(ROOT, "tests/host/rig_driver.py"), String(others)], {
    env: { ...process.env, PATH: searchPath() },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = once(driver, "exit");
  const lines = createInterface(driver.stdout)[Symbol.asyncIterator]();

  async function answer<Value>(): Promise<Value> {
    const line = await lines.next();
    if (line.done) throw new Error("The managers' driver has exited.");
    return JSON.parse(line.value) as Value;
  }

  function call(...request: string[]): Promise<string | null> {
    driver.stdin.write(`${JSON.stringify(request)}\n`);
    return answer();
  }

  const env = await answer<{ HOME: string }>();
  return {
    home: env.HOME,
    call,
    useOnly: (manager) => call("home", "install", `--manager=${manager}`),
    launch(name, build) {
      // Chromium looks for the manifest in its profile, and Firefox in the home.
      const profile = name === "chromium" ? join(env.HOME, name) : undefined;
      return launchExtension(name, { build, nativeMessaging: true, env, profile });
    },
    async stop() {
      driver.stdin.end();
      await exited;
    },
  };
}
