// What the extension costs a page that has not opted in, while that page builds a large DOM.
import type { Page } from "puppeteer-core";
import { BROWSERS, launch } from "../tests/support/browsers.ts";
import { launchExtension } from "../tests/support/extension.ts";
import { until } from "../tests/support/processes.ts";
import { ISOLATED, serve } from "../tests/support/serve.ts";
import { median, printTable, QUICK, verdict } from "./support/report.ts";

const NODES = 20_000;
const ROUNDS = QUICK ? 3 : 100;
const TARGET = 1.05;

// Each batch ends in a microtask checkpoint, which is where an observer of the DOM would run.
// Nothing is laid out: that would take most of the time, and hide any cost of ours.
const BUILD = `(async () => {
  document.body.hidden = true;
  document.body.replaceChildren();
  await new Promise((resolve) => setTimeout(resolve, 30));
  const started = performance.now();
  for (let added = 0; added < ${NODES}; ) {
    const row = document.body.appendChild(document.createElement("div"));
    for (added++; added % 100; added++) {
      row.appendChild(document.createElement(added % 50 ? "span" : "input")).textContent = "x";
    }
    await null;
  }
  return performance.now() - started;
})()`;

const site = await serve({
  // An isolated page has a finer clock.
  "/": { body: "<!doctype html><title>Plain</title><body>", headers: ISOLATED },
  "/form": `<form data-clipaha="localhost"><input type="password" autocomplete="current-password"
    data-clipaha-name="hash" autofocus></form>`,
});

/** Shows that the extension really runs in this browser, so that it is what is being measured. */
async function requireExtension(page: Page): Promise<void> {
  await page.goto(site.url("/form"));
  await page.click("input");
  await until(() => page.$("clipaha-button"));
}

const rows: string[][] = [];
for (const name of BROWSERS) {
  const browsers = [await launch(name), (await launchExtension(name)).browser];
  try {
    const contenders = await Promise.all(
      browsers.map(async (browser) => ({ page: await browser.newPage(), times: [] as number[] })),
    );
    for (const [index, { page }] of contenders.entries()) {
      if (index > 0) await requireExtension(page);
      await page.goto(site.url("/"));
    }
    for (let round = 0; round < ROUNDS; round++) {
      for (const { page, times } of round % 2 ? contenders.toReversed() : contenders) {
        times.push((await page.evaluate(BUILD)) as number);
      }
    }
    const [without = NaN, withIt = NaN] = contenders.map(({ times }) => median(times));
    const ratio = withIt / without;
    rows.push([
      name,
      without.toFixed(1),
      withIt.toFixed(1),
      ratio.toFixed(3),
      verdict(ratio < TARGET),
    ]);
  } finally {
    await Promise.all(browsers.map((browser) => browser.close()));
  }
}
await site.close();

printTable(
  `Adding ${NODES.toLocaleString("en")} elements to a page that has not opted in (median of ${ROUNDS})`,
  ["browser", "without the extension, ms", "with it, ms", "ratio", `under ${TARGET}`],
  rows,
);
