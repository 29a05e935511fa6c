import { parseArgs } from "node:util";

/** True for a smoke run, whose figures mean little. */
export const QUICK = parseArgs({ strict: false }).values.quick === true;

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

export function verdict(met: boolean): string {
  return met ? "met" : "**missed**";
}

/** Prints a Markdown table under a heading. */
export function printTable(title: string, header: string[], rows: (string | number)[][]): void {
  const lines = [header, header.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`);
  console.log(`\n### ${title}\n\n${lines.join("\n")}`);
}
