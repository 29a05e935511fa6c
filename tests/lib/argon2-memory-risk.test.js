// When typing may take a level's memory. The pool's workers are stand-ins that a test answers for.

import { beforeEach, expect, test } from "@jest/globals";
import { createArgon2 } from "../../lib/argon2/index.ts";
import { tabMemoryRisk } from "../../lib/argon2/memory-risk.ts";
import { LEVEL_NAMES, LEVELS } from "../../lib/scheme/index.ts";

let stored, workers;

beforeEach(() => {
  stored = new Map();
  workers = [];
});

/** A page that has just loaded in the tab. */
function load(changes) {
  const tab = Object.assign(new EventTarget(), {
    navigator: {},
    sessionStorage: {
      getItem: (key) => stored.get(key) ?? null,
      setItem: (key, value) => stored.set(key, value),
      removeItem: (key) => stored.delete(key),
    },
    ...changes,
  });
  const risk = tabMemoryRisk(tab);
  const start = () => (workers.unshift({ postMessage() {}, terminate() {} }), workers[0]);
  const argon2 = createArgon2({ workers: [start], locate: String, cores: 1, risk });
  return {
    tab,
    safeLevels: () => LEVEL_NAMES.filter((level) => risk.isSafe(LEVELS[level].memoryKiB)),
    warm: (level) => argon2.warm(LEVELS[level].memoryKiB),
    /** Resolves to the error's code, if there is one, once the worker has given `report`. */
    async run(level, report, options) {
      const params = { password: new Uint8Array(), salt: new Uint8Array(8), lanes: 256 };
      const outcome = argon2.run({ ...params, ...LEVELS[level] }, options).catch((error) => error);
      await new Promise(setImmediate);
      workers[0]?.onmessage?.({ data: { id: 0, ...report } });
      return (await outcome).code;
    },
  };
}

const DONE = { type: "done", engine: "simd", tag: new Uint8Array(32) };

test.each([
  [0.5, []],
  [1, ["low"]],
  [2, ["low", "medium"]],
  [4, ["low", "medium", "high"]],
  [8, LEVEL_NAMES],
  [undefined, LEVEL_NAMES],
])("a device with %s GiB allows %j", (deviceMemory, levels) => {
  expect(load({ navigator: { deviceMemory } }).safeLevels()).toEqual(levels);
});

test("where it is not safe, only a hash that somebody waits for starts a worker", async () => {
  const page = load({ navigator: { deviceMemory: 1 } });
  page.warm("medium");
  expect([await page.run("medium", DONE, { early: true }), workers]).toEqual(["out-of-memory", []]);
  expect([await page.run("medium", DONE), workers.length]).toEqual([undefined, 1]);
});

test("a tab that ended with memory in use allows only less, until such a hash succeeds", async () => {
  const first = load();
  first.warm("medium");
  expect(first.safeLevels()).toEqual(LEVEL_NAMES);
  const second = load();
  expect(second.safeLevels()).toEqual(["low"]);
  await second.run("medium", DONE);
  expect(second.safeLevels()).toEqual(LEVEL_NAMES);
});

test("so does one that was refused the memory", async () => {
  const page = load();
  await page.run("high", { type: "fault", fault: "out-of-memory" }, { early: true });
  expect(page.safeLevels()).toEqual(["low", "medium"]);
});

test("neither a smaller hash nor a reload forgets what was too much", async () => {
  load().warm("high");
  const page = load();
  await page.run("low", DONE);
  page.warm("low");
  expect(page.safeLevels()).toEqual(["low", "medium"]);
  page.tab.dispatchEvent(new Event("pagehide"));
  expect(load().safeLevels()).toEqual(["low", "medium"]);
});

test("once a worker has proved to be single-use, typing starts no other", async () => {
  const page = load();
  page.warm("low");
  workers[0].onmessage({ data: { type: "ready", reusable: false } });
  expect([await page.run("low", DONE, { early: true }), workers.length]).toEqual(["failed", 1]);
  expect(await page.run("low", DONE)).toBeUndefined();
});

test("a page that lets go or is left leaves no note", () => {
  const page = load();
  page.warm("medium")();
  expect(stored.size).toBe(0);
  page.warm("medium");
  page.tab.dispatchEvent(new Event("pagehide"));
  expect(stored.size).toBe(0);
});

test("without storage, everything is allowed and works", async () => {
  const page = load({ sessionStorage: null });
  expect(await page.run("low", DONE, { early: true })).toBeUndefined();
  expect(page.safeLevels()).toEqual(LEVEL_NAMES);
});
