// Our kernel beside the other Argon2id libraries and native code, in each browser.
//
//   --quick            one round at `low`
//   --levels low,high  only these levels
//   --rounds N         this many rounds at each level
//   --chart FILE       also write the chart, as SVG

import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { isLevel, type Level, LEVEL_NAMES } from "../lib/scheme/index.ts";
import { BROWSERS } from "../tests/support/browsers.ts";
import { vectors } from "../tests/support/vectors.ts";
import { drawChart } from "./argon2/chart.ts";
import {
  type Arena,
  native,
  NATIVE,
  openArena,
  paramsOf,
  type Sample,
  serveContenders,
} from "./argon2/contenders.ts";
import { PEERS, SODIUM_SALT_BYTES, type Task } from "./argon2/protocol.ts";
import { best, bestPeer, type Heat, printTargets, printTimes } from "./argon2/results.ts";
import { printTable, QUICK } from "./support/report.ts";

const ROUNDS: Record<Level, number> = { low: 5, medium: 2, high: 3, ultra: 1 };
const TARGET_LEVELS: Level[] = ["low", "high"];
const TITLES = { chromium: "Chromium", firefox: "Firefox" };

const flags = parseArgs({
  strict: false,
  options: { levels: { type: "string" }, rounds: { type: "string" }, chart: { type: "string" } },
}).values as { levels?: string; rounds?: string; chart?: string };

const levels = flags.levels?.split(",") ?? (QUICK ? ["low"] : LEVEL_NAMES);
if (!levels.every(isLevel)) throw new Error(`--levels takes some of ${LEVEL_NAMES.join()}`);
if (!(Number(flags.rounds ?? 1) >= 1)) throw new Error("--rounds takes a number from 1 up");

function vectorAt(wanted: Level): { task: Task; hash: string } {
  const vector = vectors.hashes.find(({ level }) => level === wanted);
  if (!vector) throw new Error(`No vector at ${wanted}`);
  const { id, username, password, hash } = vector;
  return { task: { id, username, password, level: wanted }, hash };
}

const isPeer = (name: string) => PEERS.some((peer) => peer === name);

/** A peer that no target can depend on runs once, or the run would take half an hour. */
function staysIn(heat: Heat, name: string): boolean {
  if (!isPeer(name)) return true;
  return best(heat, name) < (name === "argon2-browser" ? Infinity : 1.25 * bestPeer(heat));
}

/** Runs the contenders in turn, round after round, so that a slow minute costs them all alike. */
async function race(level: Level, arenas: Map<string, Arena>): Promise<Heat[]> {
  const { task, hash } = vectorAt(level);
  const params = paramsOf(task);
  const oneLaneHash = native({
    ...params,
    lanes: 1,
    salt: params.salt.slice(0, SODIUM_SALT_BYTES),
  }).hash;
  const heats = [...arenas].map(([browser, { contenders }]) => ({
    browser,
    level,
    contenders,
    samples: new Map<string, Sample[]>([...contenders.keys(), NATIVE].map((name) => [name, []])),
  }));

  function record(heat: Heat, name: string, sample: Sample) {
    if (sample.hash !== (name === "libsodium.js" ? oneLaneHash : hash)) {
      throw new Error(`${name} gave a wrong hash at ${level} in ${heat.browser}`);
    }
    heat.samples.get(name)?.push(sample);
  }

  for (let round = 0; round < Number(flags.rounds ?? (QUICK ? 1 : ROUNDS[level])); round++) {
    const reference = native(params);
    for (const heat of heats) {
      record(heat, NATIVE, reference);
      for (const [name, run] of heat.contenders) {
        if (round > 0 && !staysIn(heat, name)) continue;
        // A peer that fails or is wrong is shown as failed. Ours stops the run.
        await run(task)
          .then((sample) => record(heat, name, sample))
          .catch((error: unknown) => {
            if (!isPeer(name)) throw error;
            console.warn(
              `${name} failed at ${level} in ${heat.browser}: ${String(error).split("\n")[0] ?? ""}`,
            );
          });
      }
    }
  }
  return heats;
}

const site = await serveContenders();
const arenas = new Map<string, Arena>();
try {
  for (const name of BROWSERS) {
    const arena = await openArena(name, site);
    arenas.set(`${TITLES[name]} ${arena.version}`, arena);
  }
  // First, so that the browsers have finished starting when the race begins.
  const limits = [];
  for (const [browser, arena] of arenas) {
    const { inCache, inMemory, firstTouch } = await arena.limits(vectorAt("low").task);
    limits.push([browser, ...[inCache, inMemory, firstTouch].map(Math.round)]);
  }
  const heats = [];
  for (const level of levels) heats.push(...(await race(level, arenas)));

  const judged = heats.filter(({ level }) => TARGET_LEVELS.includes(level));
  printTimes(heats);
  if (judged.length > 0) printTargets(judged);
  printTable(
    "The kernel's limits, in nanoseconds for a block of 1 KiB on one thread",
    ["browser", "in cache", "in memory already touched (`low`)", "first touch"],
    limits,
  );
  if (flags.chart) writeFileSync(flags.chart, drawChart(judged.length > 0 ? judged : heats));
} finally {
  for (const arena of arenas.values()) await arena.close();
  await site.close();
}
