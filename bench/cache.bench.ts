// What a cache hit costs, and whether a page can tell it from a miss by the clock.
import { randomInt } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser, Page } from "puppeteer-core";
import type { Level } from "../lib/scheme/index.ts";
import { type BrowserName, BROWSERS } from "../tests/support/browsers.ts";
import { copyOfExtension, launchExtension } from "../tests/support/extension.ts";
import { serve } from "../tests/support/serve.ts";
import { inFirefoxWindow } from "../tests/support/toolbar-firefox.ts";
import { median, printTable, QUICK, verdict } from "./support/report.ts";

const CPU_PAIRS = QUICK ? 2 : 6;
const TIMED_PAIRS = QUICK ? 10 : 200;
const CONTROL_PAIRS = QUICK ? 5 : 40;
/** Fewer misses than close the cache to an origin. */
const PAIRS_PER_ORIGIN = 50;

/** `submit` resolves with the time until the hash is there, as the page measures it. */
const loginPage = (level: string) => `<!doctype html><title>Sign in</title>
  <form method="post" action="/login" data-clipaha="bench.test" data-clipaha-level="${level}">
    <input name="username" autocomplete="username">
    <input type="password" autocomplete="current-password" data-clipaha-name="hash">
    <button>Sign in</button>
  </form>
  <script>
    const [form] = document.forms;
    const [username, password] = form.elements;
    const submit = () => new Promise((resolve, reject) => {
      const start = performance.now();
      form.addEventListener("clipaha:error", ({ detail }) => reject(new Error(detail)));
      form.addEventListener("submit", (event) => {
        event.preventDefault();
        setTimeout(resolve, 0, performance.now() - start);
      }, { once: true });
      form.requestSubmit();
    });
  </script>`;

const site = await serve({ "/": ({ url }) => loginPage(url.searchParams.get("level") ?? "") });
let serial = 0;

/** Opens a new origin and caches one login there. Its misses each have a username of their own. */
async function newOrigin(page: Page, level: Level) {
  await page.goto(site.url(`/?level=${level}`, `site-${serial++}.test`));
  async function logIn(username: string): Promise<number> {
    await page.evaluate(`username.value = "${username}"; password.value = ""; password.focus()`);
    // A real key press, since that is what warms the engine.
    await page.keyboard.type("p");
    return (await page.evaluate("submit()")) as number;
  }
  await logIn("cached");
  return { hit: () => logIn("cached"), miss: () => logIn(`user-${serial++}`) };
}

/** Milliseconds of processor time that all of the browser's processes have used. */
async function cpuTime(name: BrowserName, browser: Browser): Promise<number> {
  if (name === "firefox") {
    const body = `const main = await ChromeUtils.requestProcInfo();
      return [main, ...main.children].reduce((sum, { cpuTime }) => sum + cpuTime, 0);`;
    return ((await inFirefoxWindow(browser, body)) as number) / 1e6;
  }
  const session = await browser.target().createCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  await session.detach();
  return 1000 * processInfo.reduce((sum, each) => sum + each.cpuTime, 0);
}

async function cpuRow(name: BrowserName, page: Page, level: Level): Promise<string[]> {
  const origin = await newOrigin(page, level);
  const used = { hit: [] as number[], miss: [] as number[] };
  for (let pair = 0; pair < CPU_PAIRS; pair++) {
    for (const kind of ["miss", "hit"] as const) {
      const before = await cpuTime(name, page.browser());
      await origin[kind]();
      used[kind].push((await cpuTime(name, page.browser())) - before);
    }
  }
  const [hit, miss] = [median(used.hit), median(used.miss)];
  const share = `${((100 * hit) / miss).toFixed(1)}%`;
  return [name, level, hit.toFixed(0), miss.toFixed(0), share, verdict(hit < 0.05 * miss)];
}

/** The share of logins that the best threshold on time, either way round, names rightly. */
function bestAccuracy(hits: number[], misses: number[]): number {
  const below = (times: number[], limit: number) =>
    times.filter((time) => time <= limit).length / times.length;
  const gaps = [...hits, ...misses].map((limit) => below(hits, limit) - below(misses, limit));
  return 0.5 + Math.max(...gaps.map(Math.abs)) / 2;
}

async function timingRow(label: string, page: Page, pairs: number, padded: boolean) {
  const times = { hit: [] as number[], miss: [] as number[] };
  while (times.hit.length < pairs) {
    const origin = await newOrigin(page, "low");
    const end = Math.min(pairs, times.hit.length + PAIRS_PER_ORIGIN);
    while (times.hit.length < end) {
      const order = randomInt(2) ? (["hit", "miss"] as const) : (["miss", "hit"] as const);
      for (const kind of order) times[kind].push(await origin[kind]());
    }
  }
  const accuracy = bestAccuracy(times.hit, times.miss);
  const medians = [median(times.hit), median(times.miss)].map((time) => time.toFixed(0));
  const control = accuracy > 0.6 ? "fails, as it should" : "**passes: the test is blind**";
  const outcome = padded ? verdict(accuracy <= 0.6) : control;
  return [label, `${pairs} + ${pairs}`, ...medians, `${(100 * accuracy).toFixed(1)}%`, outcome];
}

/** A copy of the extension whose hits do not wait. The real one has no switch for that. */
function unpadded(name: BrowserName): string {
  const folder = copyOfExtension(name);
  const file = join(folder, "background.js");
  const parts = readFileSync(file, "utf8").split(
    "await pace.ofHit(input.level, entry.milliseconds)",
  );
  if (parts.length !== 2) throw new Error("The padding is no longer where the control removes it.");
  writeFileSync(file, parts.join("0"));
  return folder;
}

async function withPage(
  name: BrowserName,
  folder: string | true,
  use: (page: Page) => Promise<unknown>,
) {
  const { browser } = await launchExtension(name, { extension: folder });
  try {
    await use(await browser.newPage());
  } finally {
    await browser.close();
  }
}

const cpuRows: string[][] = [];
const timingRows: string[][] = [];
const levels: Level[] = QUICK ? ["low"] : ["low", "medium"];

for (const [index, name] of BROWSERS.entries()) {
  await withPage(name, true, async (page) => {
    // There is time for the long run in one browser only.
    if (index === 0) timingRows.push(await timingRow(name, page, TIMED_PAIRS, true));
    for (const level of levels) cpuRows.push(await cpuRow(name, page, level));
  });
  if (index > 0) continue;
  await withPage(name, unpadded(name), async (page) => {
    timingRows.push(await timingRow(`${name}, padding removed`, page, CONTROL_PAIRS, false));
  });
}
await site.close();

printTable(
  "Cache: processor time of the whole browser, from typing to submit",
  ["browser", "level", "hit, ms", "miss, ms", "share", "under 5%"],
  cpuRows,
);
printTable(
  "Cache: telling a hit from a miss by elapsed time, at `low`",
  [
    "browser",
    "hits + misses",
    "median hit, ms",
    "median miss, ms",
    "best threshold",
    "at most 60%",
  ],
  timingRows,
);
