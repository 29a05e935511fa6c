// From the user's key press to the form's submission, at `ultra`, with 1,000 accounts in the vault.
import { setTimeout as sleep } from "node:timers/promises";
import { BROWSERS } from "../tests/support/browsers.ts";
import { openPopup, pressShortcut } from "../tests/support/popup.ts";
import { until } from "../tests/support/processes.ts";
import { PASSPHRASE } from "../tests/support/vault.ts";
import { median, printTable, QUICK, verdict } from "./support/report.ts";
import { type Rig, startRig, USERNAME } from "./support/vault-rig.ts";

const TARGET = 100;
const RUNS = QUICK ? 1 : 7;
/** Lets the page finish loading, as it would before a user's key press. */
const PAUSE = 200;
/** Longer than a browser lets a quiet background run. */
const LONG_PAUSE = 36_000;

/** Returns a time from just before the press, so the test driver's own delay counts against us. */
async function byShortcut({ page }: Rig): Promise<number> {
  await sleep(PAUSE);
  const pressedAt = Date.now();
  await pressShortcut(page);
  return pressedAt;
}

async function byShortcutAfterAWhile(rig: Rig): Promise<number> {
  await sleep(LONG_PAUSE);
  return byShortcut(rig);
}

/** The worst case. A browser does this by itself only while no sign-in form is in view. */
async function byShortcutFromStop(rig: Rig): Promise<number> {
  await rig.extension.stopBackground();
  return byShortcut(rig);
}

async function byPopup(rig: Rig): Promise<number> {
  const popup = await openPopup(rig.page);
  await popup.focus(USERNAME);
  await popup.press("Enter");
  await popup.closed();
  return rig.mark("key");
}

const WAYS = [
  { key: "Alt+Shift+L", owner: "content script", path: "/", press: byShortcut },
  { key: "Alt+Shift+L", owner: "page script", path: "/script", press: byShortcut },
  { key: "Enter in the popup", owner: "content script", path: "/", press: byPopup },
  {
    key: "Alt+Shift+L, after 36 idle seconds",
    owner: "content script",
    path: "/",
    press: byShortcutAfterAWhile,
    runs: Math.min(RUNS, 3),
  },
  {
    key: "Alt+Shift+L, background killed",
    owner: "content script",
    path: "/",
    press: byShortcutFromStop,
  },
];

async function timeOnce(rig: Rig, { path, press }: (typeof WAYS)[number]): Promise<number> {
  const { page, site, account } = rig;
  await rig.load(path);
  await page.evaluate(`addEventListener("submit", () => (window.submittedAt = Date.now()))`);
  site.requests.length = 0;
  const pressedAt = await press(rig);
  const { body } = await until(() => site.requests.find(({ method }) => method === "POST"));
  if (!body.includes(account.hash)) throw new Error("The form was sent without the saved hash.");
  return ((await page.evaluate("window.submittedAt")) as number) - pressedAt;
}

const rows = [];
for (const name of BROWSERS) {
  const rig = await startRig(name, "ultra");
  try {
    await rig.fill(1000);
    await rig.extension.ask({ type: "set-passphrase", passphrase: PASSPHRASE });
    for (const way of WAYS) {
      const times = [];
      while (times.length < (way.runs ?? RUNS)) times.push(await timeOnce(rig, way));
      const middle = median(times);
      const figures = [times.length, middle, Math.max(...times)];
      rows.push([name, way.key, way.owner, ...figures, verdict(middle < TARGET)]);
    }
  } finally {
    await rig.close();
  }
}

printTable(
  "Autofill at ultra, key press to submit, in milliseconds",
  ["browser", "key", "form handled by", "runs", "median", "slowest", `under ${TARGET}`],
  rows,
);
