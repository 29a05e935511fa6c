// The wait as a visitor meets it: from the Enter key to the request's arrival at the server.
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "puppeteer-core";
import { PAUSE_MS } from "../lib/form/early.ts";
import { BROWSERS, launch } from "../tests/support/browsers.ts";
import { launchExtension } from "../tests/support/extension.ts";
import { loginForm } from "../tests/support/plain-site.ts";
import { FRAME_ROUTES, ISOLATED, serve } from "../tests/support/serve.ts";
import { median, printTable, QUICK, verdict } from "./support/report.ts";

const RUNS = QUICK ? 1 : 5;
const TARGET_MS = 50;
const TARGET_RATIO = 1.1;
/** One frame at 60 Hz: a key that is drawn within it looks the same. */
const FRAME_MS = 17;
/** A brisk typist, who starts no early hash, and a slow one, each of whose keys cancels one. */
const KEY_MS = { brisk: 60, slow: 400 };

let arrived: (time: number) => void = () => undefined;
const html = `${loginForm("localhost")}<script src="/clipaha.js"></script>`;
const site = await serve({
  ...FRAME_ROUTES,
  "/ordinary": html,
  "/isolated": { body: html, headers: ISOLATED },
  "/login": () => {
    arrived(Date.now());
    return { status: 204 };
  },
});

const WATCH_KEYS = `window.lags = [];
  addEventListener("keydown", ({ key, timeStamp }) => {
    if (key === "Enter") window.enterAt = Date.now() - (performance.now() - timeStamp);
    else requestAnimationFrame(() => lags.push(performance.now() - timeStamp));
  }, true)`;

interface Visit {
  path: string;
  early?: boolean;
  keyMs?: number;
  /** From the last key to Enter. */
  pauseMs?: number;
}

let logins = 0;

/** Resolves to the wait after Enter, and the longest that a key of the password took to be drawn. */
async function signIn(
  page: Page,
  { path, early = true, keyMs = KEY_MS.brisk, pauseMs = 0 }: Visit,
) {
  await page.goto(site.url(path));
  await page.evaluate(`Clipaha.attach(document.forms[0], { early: ${String(early)} })`);
  await page.type("#user", "ann", { delay: KEY_MS.brisk });
  await page.evaluate(WATCH_KEYS);
  // Each password is new, so that the extension's cache never answers.
  await page.type("#pass", `word${logins++}`, { delay: keyMs });
  await sleep(Math.max(pauseMs - keyMs, 0));
  const arrival = new Promise<number>((resolve) => (arrived = resolve));
  await page.keyboard.press("Enter");
  const wait = (await arrival) - ((await page.evaluate("enterAt")) as number);
  return { wait, lag: (await page.evaluate("Math.max(...lags)")) as number };
}

const rows: Record<"pause" | "extension" | "typing", (string | number)[][]> = {
  pause: [],
  extension: [],
  typing: [],
};
for (const name of BROWSERS) {
  const browsers = [await launch(name), (await launchExtension(name)).browser];
  try {
    const [alone, both] = (await Promise.all(browsers.map((each) => each.newPage()))) as [
      Page,
      Page,
    ];
    const figures = new Map<string, number[]>();
    const note = (key: string, value: number) =>
      figures.set(key, [...(figures.get(key) ?? []), value]);
    const figure = (key: string) => Math.round(median(figures.get(key) ?? []));
    const contenders = Object.entries({ "page script": alone, "with the extension": both });

    for (let run = 0; run < RUNS; run++) {
      for (const [who, page] of run % 2 ? contenders.toReversed() : contenders) {
        note(`${who} isolated`, (await signIn(page, { path: "/isolated", early: false })).wait);
        const { wait } = await signIn(page, { path: "/ordinary", early: false });
        note(`${who} ordinary`, wait);
        note(`${who} paused`, (await signIn(page, { path: "/ordinary", pauseMs: wait })).wait);
        // A pause is known to be one only after PAUSE_MS, so the hash ends that much later.
        const longer = { path: "/ordinary", pauseMs: wait + PAUSE_MS };
        note(`${who} longer`, (await signIn(page, longer)).wait);
      }
      for (const early of [false, true]) {
        const visit = { path: "/ordinary", early, keyMs: KEY_MS.slow };
        note(`lag ${String(early)}`, (await signIn(alone, visit)).lag);
      }
    }

    for (const [who] of contenders) {
      const waits = [figure(`${who} paused`), figure(`${who} longer`)];
      const judged = waits.flatMap((wait) => [wait, verdict(wait < TARGET_MS)]);
      rows.pause.push([name, who, figure(`${who} ordinary`), ...judged]);
    }
    for (const kind of ["ordinary", "isolated"]) {
      const [without = NaN, withIt = NaN] = contenders.map(([who]) => figure(`${who} ${kind}`));
      const ratio = withIt / without;
      rows.extension.push([
        name,
        kind,
        without,
        withIt,
        ratio.toFixed(2),
        verdict(ratio <= TARGET_RATIO),
      ]);
    }
    const [off, on] = [figure("lag false"), figure("lag true")];
    rows.typing.push([name, off, on, verdict(on <= off + FRAME_MS)]);
  } finally {
    await Promise.all(browsers.map((browser) => browser.close()));
  }
}
await site.close();

printTable(
  `From Enter to the request on an ordinary page, at low, in milliseconds (median of ${RUNS})`,
  [
    "browser",
    "hashed by",
    "no early hash",
    "after a pause that long",
    `under ${TARGET_MS}`,
    `after ${PAUSE_MS} ms more`,
    `under ${TARGET_MS}`,
  ],
  rows.pause,
);
printTable(
  "The same wait with no early hash, without and with the extension",
  ["browser", "page", "page script", "with the extension", "ratio", `within ${TARGET_RATIO}`],
  rows.extension,
);
printTable(
  "A slow typist's slowest key, from its press to the next frame, in milliseconds",
  ["browser", "no early hash", "early hashes", "within a frame of that"],
  rows.typing,
);
