import { readFileSync } from "node:fs";

/** The milliseconds of CPU that a process and its descendants have used, in all their threads. */
export function cpuTime(pid: string): number {
  const [user, system] =
    readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ").slice(11) ?? [];
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
  const MS_PER_TICK = 10;
  const own = (Number(user) + Number(system)) * MS_PER_TICK;
  return children.reduce((sum, child) => sum + cpuTime(child), own);
}
