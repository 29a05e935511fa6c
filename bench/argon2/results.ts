// The samples of one run, and the tables made from them.

import { type Level, LEVELS } from "../../lib/scheme/index.ts";
import { median, printTable, verdict } from "../support/report.ts";
import {
  ALL_THREADS,
  NATIVE_ALL_THREADS,
  NATIVE_ONE_THREAD,
  ONE_THREAD,
  ORDINARY,
  type Sample,
  WARM,
  WARM_ORDINARY,
} from "./contenders.ts";
import { PEERS } from "./protocol.ts";

/** What one browser did at one level: each contender's samples, none if it failed or did not run. */
export interface Heat {
  browser: string;
  level: Level;
  samples: Map<string, Sample[]>;
}

const values = (heat: Heat, name: string, key: "seconds" | "peakMiB" | "pauseMs") =>
  (heat.samples.get(name) ?? []).map((sample) => sample[key] ?? NaN);

/** A contender's median time. Infinite if it has none, so that it sorts last. */
export const medianSeconds = (heat: Heat, name: string) =>
  median(values(heat, name, "seconds")) || Infinity;

export const fastestPeer = (heat: Heat) =>
  PEERS.reduce((a, b) => (medianSeconds(heat, b) < medianSeconds(heat, a) ? b : a));

/** How many times as long `slow` takes as `fast`, by their medians in the rounds that both ran. */
function ratio(heat: Heat, slow: string, fast: string): number {
  const [a, b] = [values(heat, slow, "seconds"), values(heat, fast, "seconds")];
  return median(a.slice(0, b.length)) / median(b.slice(0, a.length));
}

const show = (value: number, digits: number) =>
  Number.isFinite(value) ? value.toFixed(digits) : "n/a";

export function printTimes(heats: Heat[]): void {
  const browsers = [...new Set(heats.map(({ browser }) => browser))];
  const rows = [...new Set(heats.map(({ level }) => level))].flatMap((level) => {
    const own = heats.filter((heat) => heat.level === level);
    return [...(own[0]?.samples.keys() ?? [])].map((name) => [
      `\`${level}\``,
      name,
      ...own.flatMap((heat) => {
        const seconds = values(heat, name, "seconds");
        if (seconds.length === 0) return ["n/a", "", ""];
        return [
          `${show(median(seconds), 2)} (${seconds.length})`,
          `${show(Math.min(...seconds), 2)} to ${show(Math.max(...seconds), 2)}`,
          show(Math.max(...values(heat, name, "peakMiB")), 0),
        ];
      }),
    ]);
  });
  const columns = browsers.flatMap((browser) => [
    `${browser}: median, s (rounds)`,
    "range",
    "peak MiB",
  ]);
  printTable("Time for one hash", ["level", "contender", ...columns], rows);
}

const worst = (heat: Heat, key: "peakMiB" | "pauseMs") =>
  Math.max(...[ONE_THREAD, ALL_THREADS, WARM].flatMap((name) => values(heat, name, key)));

const TARGETS: [
  what: string,
  target: string,
  measure: (heat: Heat) => number,
  met?: (value: number) => boolean,
][] = [
  [
    "one thread against the fastest peer",
    "1.8 times as fast",
    (heat) => ratio(heat, fastestPeer(heat), ONE_THREAD),
    (times) => times >= 1.8,
  ],
  [
    "all threads against the fastest peer",
    "3.3 times",
    (heat) => ratio(heat, fastestPeer(heat), ALL_THREADS),
    (times) => times >= 3.3,
  ],
  [
    "an ordinary page against the fastest peer",
    "none",
    (heat) => ratio(heat, fastestPeer(heat), ORDINARY),
  ],
  [
    "all threads against argon2-browser",
    "7 times",
    (heat) => ratio(heat, "argon2-browser", ALL_THREADS),
    (times) => times >= 7,
  ],
  [
    "one thread against native on one thread",
    "at least 1",
    (heat) => ratio(heat, NATIVE_ONE_THREAD, ONE_THREAD),
    (times) => times >= 1,
  ],
  [
    "all threads against native on all threads",
    "at least 1",
    (heat) => ratio(heat, NATIVE_ALL_THREADS, ALL_THREADS),
    (times) => times >= 1,
  ],
  [
    "wait on an ordinary page over that on an isolated one",
    "at most 1.15, in Chromium",
    (heat) => ratio(heat, WARM_ORDINARY, WARM),
    (times) => times <= 1.15,
  ],
  [
    "peak memory over the level's own, MiB",
    "at most 32",
    (heat) => worst(heat, "peakMiB") - LEVELS[heat.level].memoryKiB / 1024,
    (extra) => extra <= 32,
  ],
  [
    "longest pause of the main thread, ms",
    "under 50",
    (heat) => worst(heat, "pauseMs"),
    (pause) => pause < 50,
  ],
];

export function printTargets(heats: Heat[]): void {
  printTable(
    "Targets",
    ["", "target", ...heats.map(({ browser, level }) => `${browser}, \`${level}\``)],
    TARGETS.map(([what, target, measure, met]) => [
      what,
      target,
      ...heats
        .map(measure)
        .map((value) =>
          Number.isFinite(value)
            ? `${show(value, value < 10 ? 2 : 0)} ${met ? verdict(met(value)) : ""}`
            : "n/a",
        ),
    ]),
  );
}
