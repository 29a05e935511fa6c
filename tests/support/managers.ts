// The real KeePassXC, pass and Bitwarden behind the installed host, by way of the rigs in tests/host.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { searchPath } from "../../scripts/programs.ts";
import { PYTHON, ROOT } from "../../scripts/shell.js";
import type { BrowserName } from "./browsers.ts";
import { type Extension, launchExtension } from "./extension.ts";
import { until } from "./processes.ts";

export const MANAGER_PROGRAMS = ["keepassxc", "Xvfb", "xdotool", "pass", "gpg"] as const;
export const RIGGED = ["keepassxc", "pass"] as const;

export type RiggedManager = (typeof RIGGED)[number] | "bitwarden";
/** `desktop` is a display with a window manager, for a browser that is not headless. */
type RigName = RiggedManager | "desktop";
/** What a user types into the popup to unlock Bitwarden, which needs the program `bw`. */
export const BITWARDEN_PASSWORD = "master pässword";

export interface Managers {
  home: string;
  /** Calls a method of a rig, such as `add`, `record` or `lock`. One at a time. */
  call(rig: RigName, method: string, ...args: string[]): Promise<string | null>;
  /** Each username and password that the manager holds for the origin, sorted. */
  passwords(manager: RiggedManager, origin: string): Promise<[string, string][]>;
  /** Waits until one is left. A spent entry is out of KeePassXC's listing before it is deleted. */
  solePassword(manager: RiggedManager, origin: string): Promise<[string, string]>;
  /** Turns the other managers off in the host. */
  useOnly(manager: RiggedManager): Promise<unknown>;
  /** Starts a browser in the home, with the extension allowed to use the host. */
  launch(name: BrowserName, build?: string): Promise<Extension>;
  stop(): Promise<void>;
}

/** Each manager starts with `others` entries for other sites. */
export async function startManagers(
  others = 0,
  names: readonly RigName[] = RIGGED,
): Promise<Managers> {
  const script = join(ROOT, "tests/host/rig_driver.py");
  const driver = spawn(PYTHON, [script, String(others), ...names], {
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

  function call<Value>(...request: string[]): Promise<Value> {
    driver.stdin.write(`${JSON.stringify(request)}\n`);
    return answer();
  }

  const env = await answer<{ HOME: string }>();
  const passwords: Managers["passwords"] = (manager, origin) => call(manager, "passwords", origin);

  return {
    home: env.HOME,
    call,
    passwords,
    solePassword: (manager, origin) =>
      until(async () => {
        const [first, second] = await passwords(manager, origin);
        return second ? undefined : first;
      }, 120_000),
    useOnly: (manager) => call("home", "install", `--manager=${manager}`),
    launch(name, build) {
      // Chromium looks for the manifest in its profile, and Firefox in the home.
      const profile = name === "chromium" ? join(env.HOME, name) : undefined;
      const headless = !names.includes("desktop");
      return launchExtension(name, { build, nativeMessaging: true, env, profile, headless });
    },
    async stop() {
      driver.stdin.end();
      await exited;
    },
  };
}
