// What a cache hit costs, and whether a page can tell it from a miss by the clock. A hit computes
// its verifier and a miss the verifier and the hash, so a hit cannot cost less than a ninth of a miss.
import { randomInt } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import type { Page } from "puppeteer-core";
import type { Level } from "../lib/scheme/index.ts";
import { type BrowserName, BROWSERS } from "../tests/support/browsers.ts";
import { acceptLogin } from "../tests/support/cache.ts";
import { copyOfExtension, type Extension, launchExtension } from "../tests/support/extension.ts";
import { loginForm } from "../tests/support/plain-site.ts";
import { serve } from "../tests/support/serve.ts";
import { cpuClock } from "./support/browser-cpu.ts";
import { median, printTable, QUICK, verdict } from "./support/report.ts";

const CPU_ROUNDS = QUICK ? 2 : 11;
/** With this many, chance alone gives about 55%, and passes 60% in one run of sixty. */
const TIMED_PAIRS = QUICK ? 4 : 120;
const CONTROL_PAIRS = QUICK ? 5 : 40;
/** Workers end and memory is freed after the submission, which must not count towards the next. */
const AFTERMATH = 300;
/** Quicker logins than this would pass the content script's limit on messages. */
const SHORTEST_LOGIN = 400;
/** Fewer misses than close the cache to an origin. */
const PAIRS_PER_ORIGIN = 50;

/** `submit` resolves with the time until the hash is there, as the page measures it. */
const BELOW_THE_FORM = `
  <input type="password" id="outside">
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

const site = await serve({
  "/": ({ url }) =>
    loginForm("bench.test", "/login", url.searchParams.get("level") ?? "") + BELOW_THE_FORM,
});
let serial = 0;

interface Rig {
  extension: Extension;
  page: Page;
}

const percent = (share: number) => `${(100 * share).toFixed(1)}%`;

/** Opens a new origin and caches one login there. Its misses each have a username of their own. */
async function newOrigin({ extension, page }: Rig, level: Level) {
  await page.goto(site.url(`/?level=${level}`, `site-${serial++}.test`));
  async function logIn(username: string): Promise<number> {
    await page.evaluate(`username.value = password.value = ""; password.focus()`);
    // A real key press warms the engine. The name comes last, or the hash could start early, and an
    // early hash never asks the cache.
    await page.keyboard.type("p");
    return (await page.evaluate(`username.value = "${username}"; submit()`)) as number;
  }
  await logIn("cached");
  await acceptLogin(extension, page);
  // The first login had warm memory, and a hit needs a cold run to imitate.
  await logIn(`user-${serial++}`);
  return { hit: () => logIn("cached"), miss: () => logIn(`user-${serial++}`) };
}

/** What a login costs the browser with no Clipaha in it: the key press, the caret, being measured. */
async function typeOutsideTheForm(page: Page, thenWait: number): Promise<number> {
  await page.evaluate(`outside.value = ""; outside.focus()`);
  await page.keyboard.type("p");
  return sleep(thenWait, thenWait);
}

async function cpuRow(name: BrowserName, rig: Rig, level: Level): Promise<string[]> {
  const { page } = rig;
  const origin = await newOrigin(rig, level);
  const clock = await cpuClock(name, page.browser());
  async function cost(work: () => Promise<number>) {
    const before = await clock();
    const waited = await work();
    await sleep(AFTERMATH);
    return { waited, used: (await clock()) - before };
  }
  const rounds: Record<"miss" | "hit" | "control", number>[] = [];
  while (rounds.length < CPU_ROUNDS) {
    const [miss, hit] = [await cost(origin.miss), await cost(origin.hit)];
    const control = await cost(() => typeOutsideTheForm(page, hit.waited));
    rounds.push({ miss: miss.used, hit: hit.used, control: control.used });
  }
  const middle = (kind: keyof (typeof rounds)[number]) => median(rounds.map((each) => each[kind]));
  const [control, hit, miss] = [middle("control"), middle("hit"), middle("miss")];
  const net = (hit - control) / (miss - control);
  const times = [control, hit, miss].map((time) => time.toFixed(0));
  return [name, level, ...times, percent(hit / miss), percent(net)];
}

/** The share of logins that the best threshold on time, either way round, names rightly. */
function bestAccuracy(hits: number[], misses: number[]): number {
  const below = (times: number[], limit: number) =>
    times.filter((time) => time <= limit).length / times.length;
  const gaps = [...hits, ...misses].map((limit) => below(hits, limit) - below(misses, limit));
  return 0.5 + Math.max(...gaps.map(Math.abs)) / 2;
}

async function timingRow(label: string, rig: Rig, pairs: number, padded: boolean) {
  const times = { hit: [] as number[], miss: [] as number[] };
  while (times.hit.length < pairs) {
    const origin = await newOrigin(rig, "low");
    const end = Math.min(pairs, times.hit.length + PAIRS_PER_ORIGIN);
    while (times.hit.length < end) {
      const order = randomInt(2) ? (["hit", "miss"] as const) : (["miss", "hit"] as const);
      for (const kind of order) {
        const [time] = await Promise.all([origin[kind](), sleep(SHORTEST_LOGIN)]);
        times[kind].push(time);
      }
    }
  }
  const accuracy = bestAccuracy(times.hit, times.miss);
  const medians = [median(times.hit), median(times.miss)].map((time) => time.toFixed(0));
  const seen = accuracy > 0.6 ? "fails, as it should" : "**passes: the test is blind**";
  const outcome = padded ? verdict(accuracy <= 0.6) : seen;
  return [label, `${pairs} + ${pairs}`, ...medians, percent(accuracy), outcome];
}

/** Runs `work` while another thread spins for each core, as a build or a video call would. */
async function underLoad<Result>(work: () => Promise<Result>): Promise<Result> {
  const spin = () => new Worker("for (;;);", { eval: true });
  const spinning = Array.from({ length: availableParallelism() }, spin);
  return work().finally(() => Promise.all(spinning.map((worker) => worker.terminate())));
}

/** A copy of the extension whose hits do not wait. The real one has no switch for that. */
function unpadded(name: BrowserName): string {
  const folder = copyOfExtension(name);
  const file = join(folder, "background.js");
  const parts = readFileSync(file, "utf8").split(
    "await this.#timings.ofHit(input.level, entry.milliseconds)",
  );
  if (parts.length !== 2) throw new Error("The padding is no longer where the control removes it.");
  writeFileSync(file, parts.join("0"));
  return folder;
}

async function withRig(
  name: BrowserName,
  build: string | undefined,
  use: (rig: Rig) => Promise<unknown>,
) {
  const extension = await launchExtension(name, { build });
  try {
    await use({ extension, page: await extension.browser.newPage() });
  } finally {
    await extension.browser.close();
  }
}

const cpuRows: string[][] = [];
const timingRows: string[][] = [];
const levels: Level[] = QUICK ? ["low"] : ["low", "medium"];

for (const [index, name] of BROWSERS.entries()) {
  await withRig(name, undefined, async (rig) => {
    timingRows.push(await timingRow(`${name}, idle`, rig, TIMED_PAIRS, true));
    for (const level of levels) cpuRows.push(await cpuRow(name, rig, level));
    const label = `${name}, under load`;
    timingRows.push(await underLoad(() => timingRow(label, rig, TIMED_PAIRS, true)));
  });
  if (index > 0) continue;
  await withRig(name, unpadded(name), async (rig) => {
    timingRows.push(await timingRow(`${name}, padding removed`, rig, CONTROL_PAIRS, false));
  });
}
await site.close();

printTable(
  "Cache: processor time of the whole browser, from typing to submit",
  ["browser", "level", "control, ms", "hit, ms", "miss, ms", "share", "above control"],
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
