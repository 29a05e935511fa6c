// Signing in from real managers, small and large, through real browsers and the installed host.
import type { Page } from "puppeteer-core";
import type { Target, UiRequest } from "../extension/messages/index.ts";
import { BROWSERS } from "../tests/support/browsers.ts";
import { PASSWORD, startDemo } from "../tests/support/demo.ts";
import type { Extension } from "../tests/support/extension.ts";
import { type Managers, RIGGED, startManagers } from "../tests/support/managers.ts";
import { until } from "../tests/support/processes.ts";
import { median, printTable, QUICK, verdict } from "./support/report.ts";

const SIZES = QUICK ? [100] : [100, 5000];
const RUNS = QUICK ? 1 : 5;
const SUBMIT_TARGET_MS = 150;
const LIST_TARGET_MS = 150;

const demo = await startDemo();
const origin = new URL(demo.url()).origin;

/** Sends what the popup would. Returns the clock at sending and at the answer, from in the browser. */
async function timed(extension: Extension, request: UiRequest): Promise<[number, number]> {
  const times = await extension.page.evaluate(`(async () => {
    const sent = Date.now();
    const outcome = await chrome.runtime.sendMessage(${JSON.stringify(request)});
    if (!outcome.ok) throw new Error(JSON.stringify(outcome.error));
    return JSON.stringify([sent, Date.now()]);
  })()`);
  return JSON.parse(times as string) as [number, number];
}

async function visit(extension: Extension, page: Page): Promise<Target> {
  await extension.browser.deleteCookie(...(await extension.browser.cookies()));
  await page.goto(demo.url("/login"));
  await page.evaluate(`document.querySelector("form[data-clipaha]")
    .addEventListener("submit", () => (sessionStorage.submitted = Date.now()))`);
  return until(async () => (await extension.state(page)).form?.target);
}

async function repeat(measure: () => Promise<number>): Promise<number> {
  const times = [];
  for (let run = 0; run < RUNS; run++) times.push(await measure());
  return median(times);
}

/** Milliseconds: a listing that starts the host, a later one, a first use and a later one. */
async function measure(extension: Extension, managers: Managers, manager: (typeof RIGGED)[number]) {
  const username = `${crypto.randomUUID()}@example.com`;
  const page = await extension.browser.newPage();
  await demo.register(username, PASSWORD);
  const entry = { manager, key: await managers.call(manager, "add", origin, username, PASSWORD) };
  await managers.useOnly(manager);
  const target = await visit(extension, page);
  await extension.ask({ type: "pair", target });

  async function list(): Promise<number> {
    const [sent, answered] = await timed(extension, { type: "manager-entries", target });
    return answered - sent;
  }

  async function signIn(confirmed: boolean): Promise<number> {
    const target = await visit(extension, page);
    const request = { type: "manager-sign-in", target, entry, confirmed } as UiRequest;
    const [[chosen]] = await Promise.all([timed(extension, request), page.waitForNavigation()]);
    return Number(await page.evaluate("sessionStorage.submitted")) - chosen;
  }

  // Locking ends the host.
  const cold = await repeat(() => extension.ask({ type: "lock" }).then(list));
  const warm = await repeat(list);
  const first = await signIn(true);
  await until(() => managers.call(manager, "record", entry.key ?? ""));
  const later = await repeat(() => signIn(false));
  await page.close();
  return { cold, warm, first, later };
}

const submits: (string | number)[][] = [];
const listings: (string | number)[][] = [];

async function measureAll(entries: number): Promise<void> {
  const managers = await startManagers(entries);
  try {
    for (const name of BROWSERS) {
      const extension = await managers.launch(name);
      try {
        for (const manager of RIGGED) {
          const { cold, warm, first, later } = await measure(extension, managers, manager);
          const row = [name, manager, entries];
          const ratio = `${(first / later).toFixed(0)}x`;
          submits.push([...row, first, later, ratio, verdict(later < SUBMIT_TARGET_MS)]);
          listings.push([
            ...row,
            ...[warm, cold].flatMap((ms) => [ms, verdict(ms < LIST_TARGET_MS)]),
          ]);
        }
      } finally {
        await extension.browser.close();
      }
    }
  } finally {
    await managers.stop();
  }
}

try {
  for (const entries of SIZES) await measureAll(entries);
} finally {
  await demo.stop();
}

const columns = ["browser", "manager", "entries"];
printTable(
  `From choosing a manager's entry to submit (level low, median of ${RUNS}, ms)`,
  [...columns, "first use", "stored hash", "ratio", `under ${SUBMIT_TARGET_MS}`],
  submits,
);
const under = `under ${LIST_TARGET_MS}`;
printTable(
  `Listing a site's entries (median of ${RUNS}, ms)`,
  [...columns, "host running", under, "host starting", under],
  listings,
);
