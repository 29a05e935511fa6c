import type { ManagerStatus } from "../../host/index.ts";

/** Product names, the same in every language. */
export const MANAGER_NAMES = {
  keepassxc: "KeePassXC",
  pass: "pass",
  bitwarden: "Bitwarden",
};

/** Whether the manager only waits for its user to unlock it or to connect it, which is no fault. */
export function isClosed({ problem }: Pick<ManagerStatus, "problem">): boolean {
  return problem?.code === "locked" || problem?.code === "not-connected";
}
