import type { Manager } from "../../host/index.ts";

/** Product names, the same in every language. */
export const MANAGER_NAMES: Record<Manager, string> = {
  keepassxc: "KeePassXC",
  pass: "pass",
  bitwarden: "Bitwarden",
};
