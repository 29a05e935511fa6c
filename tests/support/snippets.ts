import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/shell.js";

/** Returns the one block of JavaScript in a page of docs/ that holds `containing`. */
export function snippet(page: string, containing: string): string {
  const text = readFileSync(join(ROOT, "docs", page), "utf8");
  const blocks = [...text.matchAll(/^```js\n(.*?)^```/gms)].map(([, code = ""]) => code);
  const [found, ...others] = blocks.filter((code) => code.includes(containing));
  if (!found || others.length > 0) throw new Error(`${page} needs one block with ${containing}.`);
  return found;
}
