// Our kernel beside the other Argon2id libraries and native code, in each browser.
//
// It takes every level but `ultra`, and leaves out runs that no target depends on.
//
//   --quick            one round at `low`
//   --all              every contender in every round, at every level
//   --levels low,high  only these levels
//   --rounds N         this many rounds at each level
//   --chart FILE       also write the chart, as SVG

import { writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { isLevel, LANES, type Level, LEVEL_NAMES } from "../lib/scheme/index.ts";
import { ENGINES } from "../tests/support/browsers.ts";
import { vectors } from "../tests/support/vectors.ts";
import { drawChart } from "./argon2/chart.ts";
import {
  type Arena,
  NATIVE_ALL_THREADS,
  NATIVE_ONE_THREAD,
  openArena,
  ORDINARY,
  paramsOf,
  type Sample,
  serveContenders,
  WARM,
  WARM_ORDINARY,
} from "./argon2/contenders.ts";
import { buildNative, runNative } from "./argon2/native.ts";
import { PEERS, SODIUM_SALT_BYTES, type Task } from "./argon2/protocol.ts";
import {
  fastestPeer,
  type Heat,
  medianSeconds,
  printTargets,
  printTimes,
} from "./argon2/results.ts";
import { median, printTable, QUICK } from "./support/report.ts";

const USUAL_LEVELS: Level[] = ["low", "medium", "high"];
const TITLES = { chromium: "Chromium", firefox: "Firefox", webkit: "WebKit" };

const flags = parseArgs({
  strict: false,
  options: {
    all: { type: "boolean" },
    levels: { type: "string" },
    rounds: { type: "string" },
    chart: { type: "string" },
  },
}).values as { all?: boolean; levels?: string; rounds?: string; chart?: string };

const levels =
  flags.levels?.split(",") ?? (QUICK ? ["low"] : flags.all ? LEVEL_NAMES : USUAL_LEVELS);
if (!levels.every(isLevel)) throw new Error(`--levels takes some of ${LEVEL_NAMES.join()}`);
const rounds = Number(flags.rounds ?? (QUICK ? 1 : 7));
if (!(rounds >= 1)) throw new Error("--rounds takes a number from 1 up");

function vectorAt(wanted: Level): { task: Task; hash: string } {
  const vector = vectors.hashes.find(({ level }) => level === wanted);
  if (!vector) throw new Error(`No vector at ${wanted}`);
  const { id, username, password, hash } = vector;
  return { task: { id, username, password, level: wanted }, hash };
}

const isPeer = (name: string) => PEERS.some((peer) => peer === name);

/** Says whether a contender runs in this round. `lower` is the browser's heat at the first level. */
function takesPart(name: string, round: number, heat: Heat, lower?: Heat): boolean {
  // Unlike Safari, this WebKit shares memory on every page, so it has no ordinary one to time.
  const isOrdinary = name === ORDINARY || name === WARM_ORDINARY;
  if (isOrdinary && heat.browser.startsWith(TITLES.webkit)) return false;
  if (flags.all) return true;
  // Only Chromium isolates the frame, and so has a pair to compare.
  if (name === WARM || name === WARM_ORDINARY)
    return !lower && heat.browser.startsWith(TITLES.chromium);
  if (name === "argon2-browser" && !lower) return true;
  if (!isPeer(name) || (!lower && round < 2)) return true;
  const evidence = lower ?? heat;
  return medianSeconds(evidence, name) < 1.15 * medianSeconds(evidence, fastestPeer(evidence));
}

/** Every try of native code. Its best number of lanes depends on the processor and the level. */
const nativeTimes: { level: Level; threads: number; lanes: number; seconds: number[] }[] = [];

/** Runs the contenders in turn, round after round, so that a slow minute costs them all alike. */
async function race(level: Level, arenas: Map<string, Arena>, earlier: Heat[]): Promise<Heat[]> {
  const { task, hash } = vectorAt(level);
  const params = paramsOf(task);
  const salt = params.salt.slice(0, SODIUM_SALT_BYTES);
  let oneLaneHash: string | undefined;
  const natives = Object.entries({
    [NATIVE_ONE_THREAD]: 1,
    [NATIVE_ALL_THREADS]: availableParallelism(),
  }).map(([name, threads]) => ({
    name,
    tries: [threads, LANES].map((lanes) => ({ level, threads, lanes, seconds: [] as number[] })),
  }));
  nativeTimes.push(...natives.flatMap(({ tries }) => tries));
  const heats = [...arenas].map(([browser, { contenders }]) => {
    const names = [...contenders.keys(), ...natives.map(({ name }) => name)];
    const samples = new Map<string, Sample[]>(names.map((name) => [name, []]));
    return { browser, level, contenders, samples };
  });

  /** Only 256 lanes give the vector's hash. One lane, with the short salt, gives libsodium's. */
  function timeNative({ threads, lanes, seconds }: (typeof nativeTimes)[number]) {
    const timing = runNative(lanes === LANES ? params : { ...params, lanes, salt }, threads);
    if (lanes === LANES && timing.hash !== hash) throw new Error("Native code gave a wrong hash");
    if (lanes === 1) oneLaneHash = timing.hash;
    seconds.push(timing.seconds);
  }

  function record(heat: Heat, name: string, sample: Sample) {
    if (sample.hash !== (name === "libsodium.js" ? oneLaneHash : hash)) {
      throw new Error(`${name} gave a wrong hash at ${level} in ${heat.browser}`);
    }
    heat.samples.get(name)?.push(sample);
  }

  for (let round = 0; round < rounds; round++) {
    for (const { tries } of natives) tries.forEach(timeNative);
    for (const heat of heats) {
      const lower = earlier.find(({ browser }) => browser === heat.browser);
      for (const [name, run] of heat.contenders) {
        if (!takesPart(name, round, heat, lower)) continue;
        // A peer that fails or is wrong is named, and has no time. Ours stops the run.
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
  for (const { name, tries } of natives) {
    const faster = tries.reduce((a, b) => (median(b.seconds) < median(a.seconds) ? b : a));
    for (const heat of heats) {
      for (const seconds of faster.seconds) record(heat, name, { hash, seconds });
    }
  }
  return heats;
}

buildNative();
const site = await serveContenders();
const arenas = new Map<string, Arena>();
try {
  for (const name of ENGINES) {
    const arena = await openArena(name, site);
    arenas.set(`${TITLES[name]} ${arena.version}`, arena);
  }
  // First, so that the browsers have finished starting when the race begins.
  const limits = [];
  for (const [browser, arena] of arenas) {
    const { inCache, inMemory, firstTouch } = await arena.limits(vectorAt("low").task);
    limits.push([browser, ...[inCache, inMemory, firstTouch].map(Math.round)]);
  }
  const heats: Heat[] = [];
  for (const level of levels) heats.push(...(await race(level, arenas, heats)));

  printTimes(heats);
  printTargets(heats);
  printTable(
    "Native code, by its number of lanes",
    ["level", "threads", "lanes", "median, s"],
    nativeTimes.map(({ level, threads, lanes, seconds }) => [
      `\`${level}\``,
      threads,
      lanes,
      median(seconds).toFixed(2),
    ]),
  );
  printTable(
    "The kernel's limits, in nanoseconds for a block of 1 KiB on one thread, at the best of three",
    ["browser", "in cache", "in memory already touched (`low`)", "first touch"],
    limits,
  );
  if (flags.chart) writeFileSync(flags.chart, drawChart(heats));
} finally {
  for (const arena of arenas.values()) await arena.close();
  await site.close();
}
