import { describe } from "@jest/globals";
import { findProgram, type ProgramName } from "../../scripts/programs.ts";
import { BROWSERS, type BrowserName } from "./browsers.ts";

/** A `describe` that is skipped when a system program is missing, except in CI. */
export function describeWith(programs: ProgramName[], title: string, body: () => void): void {
  const runs = Boolean(process.env.CI) || programs.every(findProgram);
  (runs ? describe : describe.skip)(title, body);
}

/** Declares `body` once for each browser, or for those that BROWSERS lists. */
export function describeBrowsers(title: string, body: (name: BrowserName) => void): void {
  for (const name of BROWSERS) describeWith([name], `${title} in ${name}`, () => body(name));
}
