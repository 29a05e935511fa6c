// How the popup and a save fare as the vault grows, in real browsers.
import { setTimeout as sleep } from "node:timers/promises";
import { BROWSERS } from "../tests/support/browsers.ts";
import { waitForPopup } from "../tests/support/popup.ts";
import { PASSPHRASE } from "../tests/support/vault.ts";
import { median, printTable, QUICK, verdict } from "./support/report.ts";
import { type Rig, startRig } from "./support/vault-rig.ts";

const [SMALL, LARGE] = [1000, 10_000];
const RUNS = QUICK ? 1 : 5;
/** Lets the work of the step before end, as it would between a user's actions. */
const PAUSE = 150;

/** From the start of the popup's load until it lists an account. */
async function popupReady(rig: Rig): Promise<number> {
  await sleep(PAUSE);
  // The driver leaves the popup alone until it is ready, or its polling would be timed too.
  await rig.extension.page.evaluate("void chrome.action.openPopup()");
  await sleep(2 * PAUSE);
  const milliseconds = (await rig.mark("ready")) - (await rig.mark("opened"));
  await (await waitForPopup(rig.page)).close();
  return milliseconds;
}

async function popupReadyFromStop(rig: Rig): Promise<number> {
  await rig.extension.stopBackground();
  return popupReady(rig);
}

/** On a page with no form, the popup lists and searches every account. */
async function popupReadyWithoutForm(rig: Rig): Promise<number> {
  await rig.page.goto(rig.site.url("/no-form"));
  const milliseconds = await popupReady(rig);
  await rig.load();
  return milliseconds;
}

let logins = 0;

/** From the answer "Save" until the background reports the account as stored. */
async function save({ extension, page }: Rig): Promise<number> {
  const username = `new-user-${logins++}`;
  await page.evaluate(`{
    const [username, password] = document.forms[0].elements;
    [username.value, password.value] = ["${username}", "secret"];
    document.forms[0].requestSubmit();
  }`);
  const state = await extension.state(page, ({ lastLogin }) => lastLogin?.username === username);
  const request = { type: "answer-save", tabId: state.tabId, key: state.lastLogin?.key };
  await sleep(PAUSE);
  return (await extension.page.evaluate(`(async () => {
    const start = performance.now();
    const { ok } = await chrome.runtime.sendMessage(${JSON.stringify({ ...request, answer: "save" })});
    if (!ok) throw new Error("The save failed.");
    return performance.now() - start;
  })()`)) as number;
}

const MEASURES = [
  { what: "popup ready", measure: popupReady, target: 100, lasting: true },
  { what: "popup ready, no form", measure: popupReadyWithoutForm, target: 100, lasting: true },
  {
    what: "popup ready, background killed",
    measure: popupReadyFromStop,
    target: 150,
    lasting: true,
  },
  { what: "save", measure: save, target: 50, lasting: true },
  { what: "save, no passphrase", measure: save, target: 50, lasting: false },
];

/** Returns the median of each of `MEASURES`, in their order. */
async function measureAll(rig: Rig, accounts: number): Promise<number[]> {
  const medians: number[] = [];
  await rig.fill(accounts);
  await rig.load();
  for (const lasting of [false, true]) {
    if (lasting) await rig.extension.ask({ type: "set-passphrase", passphrase: PASSPHRASE });
    for (const [index, entry] of MEASURES.entries()) {
      if (entry.lasting !== lasting) continue;
      // Not counted: the browser is still freeing the memory of the last Argon2 run.
      if (!QUICK && entry.measure === popupReady) await popupReady(rig);
      const times = [];
      for (let run = 0; run < RUNS; run++) times.push(await entry.measure(rig));
      medians[index] = median(times);
    }
  }
  return medians;
}

const rows = [];
for (const name of BROWSERS) {
  const rig = await startRig(name, "low");
  try {
    const [smalls, larges] = [await measureAll(rig, SMALL), await measureAll(rig, LARGE)];
    for (const [index, { what, target }] of MEASURES.entries()) {
      const [small = NaN, large = NaN] = [smalls[index], larges[index]];
      rows.push([
        ...[name, what, small.toFixed(0), `under ${target}: ${verdict(small < target)}`],
        ...[
          large.toFixed(0),
          `${(large / small).toFixed(1)}×`,
          verdict(large / small <= LARGE / SMALL),
        ],
      ]);
    }
  } finally {
    await rig.close();
  }
}

printTable(
  `Vault, in milliseconds (median of ${RUNS})`,
  ["browser", "what", "1,000 accounts", "target", "10,000 accounts", "ratio", "at most linear"],
  rows,
);
