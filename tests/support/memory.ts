// A program's resident memory, with that of the processes it started, as Linux reports it.

import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";

export const CAN_MEASURE_MEMORY = existsSync("/proc/self/clear_refs");

/** A process or thread may end between being listed and being read. */
function unlessGone<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}

/** A process, and all that it has started. */
export function family(pid: number): number[] {
  const children = unlessGone(() => readdirSync(`/proc/${pid}/task`))
    .flatMap((task) =>
      unlessGone(() => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" ")),
    )
    .filter(Boolean);
  return [pid, ...children.map(Number).flatMap(family)];
}

/** A process's program and arguments. */
export function commandOf(pid: number): string[] {
  return unlessGone(() => readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0"));
}

function mebibytes(pid: number, field: "VmRSS" | "VmHWM" | "RssAnon" | "VmData"): number {
  const lines = unlessGone(() => readFileSync(`/proc/${pid}/status`, "utf8").split("\n"));
  return Number(/\d+/.exec(lines.find((line) => line.startsWith(field)) ?? "")?.[0] ?? 0) / 1024;
}

/** The MiB that a process and all that it has started hold now. */
export function totalMemory(root: number): number {
  return family(root).reduce((sum, pid) => sum + mebibytes(pid, "RssAnon"), 0);
}

export interface MemoryWatch {
  /** How many MiB more than at the start the process that has grown most holds now. */
  now(): number;
  /** The same, at its highest. */
  peak(): number;
  /** The id of the process that `now` describes. */
  largest(): number | undefined;
}

/** Starts to watch the processes that `root` has now. The kernel keeps the peak, so nothing polls. */
export function watchMemory(root: number): MemoryWatch {
  const start = family(root).flatMap((pid) =>
    unlessGone(() => {
      writeFileSync(`/proc/${pid}/clear_refs`, "5");
      return [{ pid, size: mebibytes(pid, "VmRSS") }];
    }),
  );
  const growth = (field: "VmRSS" | "VmHWM") =>
    start.length > 0
      ? Math.max(...start.map(({ pid, size }) => mebibytes(pid, field) - size))
      : NaN;
  function largest() {
    const grown = start.map(({ pid, size }) => ({ pid, by: mebibytes(pid, "VmRSS") - size }));
    return grown.sort((a, b) => b.by - a.by)[0]?.pid;
  }
  return { now: () => growth("VmRSS"), peak: () => growth("VmHWM"), largest };
}

/**
 * Makes the system refuse each process that `root` has now any memory beyond `room` MiB more than it
 * has. Returns a function that lifts the caps.
 */
export function capMemory(root: number, room: number): () => void {
  const processes = family(root);
  // Only the soft limit, which needs no privilege to raise again.
  const limit = (pid: number, bytes: number | "unlimited") =>
    spawnSync("prlimit", [`--pid=${pid}`, `--data=${bytes}:`]);
  for (const pid of processes) limit(pid, Math.ceil(mebibytes(pid, "VmData") + room) * 2 ** 20);
  return () => processes.forEach((pid) => limit(pid, "unlimited"));
}
