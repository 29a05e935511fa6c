// npm start [-- --no-browser --port N --data DIR]: serves the demo and opens a browser on it.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { type Browser, TargetType } from "puppeteer-core";
import { openBrowser } from "./browser.ts";
import { findProgram } from "./programs.ts";
import { PYTHON, ROOT } from "./shell.js";

const NO_BROWSER = "--no-browser";
const args = process.argv.slice(2);
const hasDisplay =
  process.platform !== "linux" || Boolean(process.env.DISPLAY ?? process.env.WAYLAND_DISPLAY);

async function browse(url: string): Promise<Browser> {
  const name = (["chromium", "firefox"] as const).find(findProgram);
  if (!name) throw new Error("neither Chromium nor Firefox was found");
  const browser = await openBrowser(name, { extension: true, pinned: true, headless: false });
  const [page = await browser.newPage()] = await browser.pages();
  await page.goto(url);
  // The extension's first-run page opens in front.
  await browser.waitForTarget(
    (target) => target.type() === TargetType.PAGE && target.url() !== url,
  );
  await page.bringToFront();
  return browser;
}

// Every other argument is the demo's own, and overrides the default before it.
const demo = spawn(
  PYTHON,
  [
    "-m",
    "clipaha_demo",
    "--data",
    join(ROOT, ".data/demo"),
    ...args.filter((arg) => arg !== NO_BROWSER),
  ],
  // npm has moved to the checkout, but a relative --data is meant from where the user typed it.
  { cwd: process.env.INIT_CWD, stdio: ["inherit", "pipe", "inherit"] },
);

let opening: Promise<Browser | undefined> | undefined;
createInterface(demo.stdout).on("line", (line) => {
  console.log(line);
  const url = /http:\/\/localhost:\d+\//.exec(line)?.[0];
  if (!url || !hasDisplay || args.includes(NO_BROWSER)) return;
  opening ??= browse(url).catch((error: unknown) => {
    console.warn(`Open ${url} yourself; no browser could be started. ${String(error)}`);
    return undefined;
  });
});

for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => demo.kill());
demo.on("exit", (status) => {
  process.exitCode = status ?? 0;
  void opening?.then((browser) => browser?.close());
});
