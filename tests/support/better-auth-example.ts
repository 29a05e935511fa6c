// examples/better-auth, as it is and as it was before Clipaha.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type RunningExample, startOnPort } from "./examples.ts";

export const RUNTIMES = ["node", "workerd"];

/** Under Jest's NODE_ENV, better-auth would skip its check of a request's origin. */
export const startOn = (RUNTIME: string, folder: string): Promise<RunningExample> =>
  startOnPort(folder, ["npm", "start"], { RUNTIME, NODE_ENV: "development" });

/** Takes Clipaha out of a copy. Returns how many lines that changed, and how to put them back. */
export function withoutClipaha(folder: string): { lines: number; restore: () => void } {
  const paths = ["auth.ts", "page.ts", "index.html"].map((name) => join(folder, name));
  const files = new Map(paths.map((path) => [path, readFileSync(path, "utf8")]));
  const ours = /^(?!\/\/).*clipaha.*\n/gim;
  for (const [path, text] of files) {
    writeFileSync(path, text.replace(/ data-clipaha-name="\w+"/, "").replace(ours, ""));
  }
  return {
    lines: [...[...files.values()].join("").matchAll(ours)].length,
    restore: () => files.forEach((text, path) => writeFileSync(path, text)),
  };
}
