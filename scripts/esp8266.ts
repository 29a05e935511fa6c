import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { isatty } from "node:tty";
import { PYTHON, ROOT } from "./shell.js";

/** Hands the command line to a Python module of server-demo/esp8266, and ends as that does. */
export async function runTool(module: string): Promise<void> {
  const child = spawn(PYTHON, ["-P", "-m", module, ...process.argv.slice(2)], {
    // npm moves to the checkout, but the user's relative paths start where the user is.
    cwd: process.env.INIT_CWD,
    env: { ...process.env, PYTHONPATH: join(ROOT, "server-demo/esp8266") },
    stdio: "inherit",
  });
  process.on("SIGTERM", () => child.kill());
  // A terminal's Ctrl-C reaches the child too, which needs a moment to restart the board.
  process.on("SIGINT", () => isatty(0) || child.kill());
  await once(child, "exit");
  process.exitCode = child.exitCode ?? (child.killed ? 0 : 1);
}
