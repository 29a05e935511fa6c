// Times each level in turn, draws the times as bars, and says which level fits.
import { advise } from "./levels-advice.js";

/** @import { Level } from "../../../lib/scheme/index.ts" */
/** @import { Timing } from "./levels-advice.js" */

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} root
 */
function find(selector, type, root = document) {
  const element = root.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`The page lacks ${selector}`);
  return element;
}

/** @type {typeof import("../../../lib/index.ts")} */
const { hash } = Reflect.get(window, "Clipaha");
const start = find("#start", HTMLButtonElement);
const stop = find("#stop", HTMLButtonElement);
const patience = find("#patience", HTMLSelectElement);
const phones = find("#phones", HTMLInputElement);
const advice = find("#advice", HTMLElement);

/** @type {{ level: Level, row: HTMLElement, figure: HTMLElement, seconds?: number }[]} */
const levels = [...find("tbody", HTMLTableSectionElement).rows].map((row) => ({
  level: /** @type {Level} */ (row.dataset.level),
  row,
  figure: find(".figure", HTMLElement, row),
}));

/** Why the last run ended early, or "". */
let failure = "";

function draw() {
  /** @type {Timing[]} */
  const timings = levels.flatMap(({ level, seconds }) => (seconds ? [{ level, seconds }] : []));
  const [first, ...rest] = timings;
  const wishes = { patience: Number(patience.value), phones: phones.checked };
  const chosen = first && !start.hidden ? advise([first, ...rest], wishes) : undefined;
  const longest = Math.max(...timings.map(({ seconds }) => seconds));
  for (const { level, row, seconds } of levels) {
    row.style.setProperty("--share", String(seconds ? seconds / longest : 0));
    row.classList.toggle("fits", level === chosen?.level);
  }
  if (!start.hidden) advice.textContent = [failure, chosen?.sentence].filter(Boolean).join(" ");
}

/** @param {AbortSignal} signal */
async function timeLevels(signal) {
  for (const entry of levels) {
    const { level, figure } = entry;
    const began = performance.now();
    try {
      /** @param {number} fraction */
      const onProgress = (fraction) => (figure.textContent = `${Math.round(fraction * 100)}%`);
      await hash({
        id: "timing",
        username: "timing",
        password: "timing",
        level,
        signal,
        onProgress,
      });
    } catch (error) {
      // A device that cannot finish this level cannot finish the next.
      figure.textContent = signal.aborted ? "stopped" : "failed";
      if (!signal.aborted)
        failure = `The ${level} level failed. ${/** @type {Error} */ (error).message}`;
      return;
    }
    entry.seconds = (performance.now() - began) / 1000;
    figure.textContent = `${entry.seconds.toFixed(1)} s`;
    draw();
  }
}

/** @param {HTMLButtonElement} shown */
function showButton(shown) {
  for (const button of [start, stop]) button.hidden = button !== shown;
  shown.focus();
  draw();
}

start.addEventListener("click", async () => {
  const run = new AbortController();
  stop.onclick = () => run.abort();
  for (const entry of levels) {
    entry.seconds = undefined;
    entry.figure.textContent = "not timed";
  }
  failure = "";
  advice.textContent = "Timing…";
  showButton(stop);
  await timeLevels(run.signal);
  showButton(start);
});
patience.addEventListener("change", draw);
phones.addEventListener("change", draw);
