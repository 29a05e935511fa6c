import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { searchPath } from "../../scripts/programs.ts";
import { ROOT } from "../../scripts/shell.js";

export interface Running {
  child: ChildProcess;
  /** What `ready` matched. */
  match: RegExpExecArray;
  /** Both of its streams, so far. */
  output(): string;
  /** Ends it and every process that it started. */
  stop(): Promise<void>;
}

/** tests/threat-model shortens it for the runs that are meant to fail. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 60_000);

/** Polls until `probe` returns something truthy, and returns that. */
export async function until<T>(
  probe: () => T | Promise<T>,
  timeout = PATIENCE_MS,
): Promise<Exclude<NonNullable<T>, false>> {
  for (let waited = 0, began = Date.now(); waited < timeout; waited = Date.now() - began) {
    const value = await probe();
    if (value) return value as Exclude<NonNullable<T>, false>;
    // Asking a browser costs it work, which on two cores delays the very thing that is awaited.
    await sleep(Math.min(25 + waited / 4, 300));
  }
  throw new Error(`Timed out waiting for ${probe.toString()}`);
}

/** A new empty folder. `npm test` removes it with the rest of the run's temporary files. */
export function scratch(): string {
  return mkdtempSync(join(tmpdir(), "clipaha-"));
}

/** Starts a program and waits until its output matches `ready`. */
export async function start(
  program: string,
  args: string[],
  { ready, env, cwd = ROOT }: { ready: RegExp; env?: Record<string, string>; cwd?: string },
): Promise<Running> {
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, PATH: searchPath(), ...env },
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (chunk: string) => (output += chunk));
  }
  await once(child, "spawn");
  const alive = () => child.exitCode === null && child.signalCode === null;

  async function stop(): Promise<void> {
    if (!alive() || child.pid === undefined) return;
    process.kill(-child.pid);
    await once(child, "exit");
  }

  try {
    const match = await until(() => {
      const found = ready.exec(output);
      if (!found && !alive()) throw new Error("It exited.");
      return found;
    }, 120_000);
    return { child, match, output: () => output, stop };
  } catch (cause) {
    await stop();
    throw new Error(`${program} did not become ready:\n${output}`, { cause });
  }
}

/** For a program that cannot let the system choose its port. */
export async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
