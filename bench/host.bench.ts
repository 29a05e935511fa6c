// Signing in from real managers that hold 5,000 entries, through real browsers and the installed host.
import type { Page } from "puppeteer-core";
import type { Target, UiRequest } from "../extension/messages/index.ts";
import { BROWSERS } from "../tests/support/browsers.ts";
import { PASSWORD, startDemo } from "../tests/support/demo.ts";
import type { Extension } from "../tests/support/extension.ts";
import { RIGGED, startManagers } from "../tests/support/managers.ts";
import { until } from "../tests/support/processes.ts";
import { median, printTable, QUICK, verdict } from "./support/report.ts";

const ENTRIES = QUICK ? 50 : 5000;
const RUNS = QUICK ? 1 : 7;
const SUBMIT_TARGET_MS = 150;
const LIST_TARGET_MS = 200;

const [demo, managers] = await Promise.all([startDemo(), startManagers(ENTRIES)]);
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
async function measure(extension: Extension, manager: (typeof RIGGED)[number], username: string) {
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

const submits = [];
const listings = [];
try {
  for (const name of BROWSERS) {
    const extension = await managers.launch(name);
    try {
      for (const manager of RIGGED) {
        const { cold, warm, first, later } = await measure(
          extension,
          manager,
          `${manager}@${name}.test`,
        );
        const ratio = `${(first / later).toFixed(0)}x`;
        submits.push([name, manager, first, later, ratio, verdict(later < SUBMIT_TARGET_MS)]);
        listings.push([
          ...[name, manager],
          ...[warm, verdict(warm < LIST_TARGET_MS), cold, verdict(cold < LIST_TARGET_MS)],
        ]);
      }
    } finally {
      await extension.browser.close();
    }
  }
} finally {
  await Promise.all([demo.stop(), managers.stop()]);
}

const setting = `${ENTRIES} entries, median of ${RUNS}, ms`;
printTable(
  `From choosing a manager's entry to submit (level low, ${setting})`,
  ["browser", "manager", "first use", "stored hash", "ratio", `under ${SUBMIT_TARGET_MS}`],
  submits,
);
const under = `under ${LIST_TARGET_MS}`;
printTable(
  `Listing a site's entries (${setting})`,
  ["browser", "manager", "host running", under, "host starting", under],
  listings,
);
