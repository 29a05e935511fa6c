import { readdirSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { ROOT } from "./shell.js";

/** The files below a folder of the checkout, relative to it, in one order on every system. */
export function filesUnder(folder: string): string[] {
  return readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => statSync(join(ROOT, folder, name)).isFile())
    .map((name) => name.replaceAll(sep, "/"))
    .sort();
}
