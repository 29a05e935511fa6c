import { describe } from "@jest/globals";
import { findProgram, type ProgramName } from "../../scripts/programs.ts";
import { BROWSERS, type BrowserName, type EngineName, ENGINES } from "./browsers.ts";

/** A `describe` that is skipped when a system program is missing, except in CI. */
export function describeWith(programs: ProgramName[], title: string, body: () => void): void {
  const runs = Boolean(process.env.CI) || programs.every(findProgram);
  (runs ? describe : describe.skip)(title, body);
}

/** Declares `body` once for each browser that takes the extension. */
export function describeBrowsers(title: string, body: (name: BrowserName) => void): void {
  for (const name of BROWSERS) describeWith([name], `${title} in ${name}`, () => body(name));
}

/** The same, and once for WebKit: for suites that need only the page script. */
export function describeEngines(title: string, body: (name: EngineName) => void): void {
  for (const name of ENGINES) {
    describeWith(name === "webkit" ? [name, "Xvfb"] : [name], `${title} in ${name}`, () =>
      body(name),
    );
  }
}
