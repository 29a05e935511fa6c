import type { Settings } from "./settings.ts";

const MINUTE = 60 * 1000;

/** When a vault last used at `activeAt` locks, or null if idle time never locks it. */
export function locksAt(activeAt: number, { autoLockMinutes }: Settings): number | null {
  return autoLockMinutes ? activeAt + autoLockMinutes * MINUTE : null;
}

/** A clock set back by more than a correction locks too, or it would put the deadline off. */
export function isOverdue(activeAt: number, settings: Settings, now: number): boolean {
  const deadline = locksAt(activeAt, settings);
  return deadline !== null && (now >= deadline || now < activeAt - MINUTE);
}
