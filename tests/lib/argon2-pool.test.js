// The pool's decisions, with stand-in workers that say only what a test makes them say.

import { afterEach, beforeEach, describe, expect, jest, test } from "@jest/globals";
import { bytesToHex } from "@noble/hashes/utils.js";
import { argon2id } from "@noble/hashes/argon2.js";
import { createArgon2 } from "../../lib/argon2/index.ts";
import { GROUP } from "../../lib/argon2/layout.ts";
import { createHasher } from "../../lib/hash.ts";

const PARAMS = {
  password: Uint8Array.of(1),
  salt: new Uint8Array(8),
  passes: 1,
  lanes: 256,
  memoryKiB: 196_608,
};
const TAG = new Uint8Array(32).fill(7);

let workers, argon2;

function startWorker() {
  const worker = {
    orders: [],
    alive: true,
    postMessage: (order) => worker.orders.push(order),
    terminate: () => (worker.alive = false),
    /** Speaks of its newest job, unless `data` names another. */
    say(data) {
      const id = worker.orders.findLast(({ type }) => type === "run")?.id;
      worker.onmessage?.({ data: { id, reusable: true, ...data } });
    },
    hasJob: () => worker.orders.some(({ type }) => type === "run"),
    toldTo: () => worker.orders.map(({ type }) => type).join(),
  };
  workers.push(worker);
  return worker;
}

const pool = (options) =>
  createArgon2({ workers: [startWorker], locate: String, cores: 1, ...options });
const settle = () => jest.advanceTimersByTimeAsync(0);
const alive = () => workers.filter((worker) => worker.alive).length;

/** Starts a run that has reached its newest worker. Its outcome is a result or an error. */
async function begin(options, params = PARAMS) {
  const outcome = argon2.run(params, options).catch((error) => error);
  await settle();
  const leader = workers.findLast(({ orders }) => orders[0].type === "lead");
  if (leader.orders.length === 1) leader.say({ type: "ready" });
  return { outcome, leader, finish: () => leader.say({ type: "done", engine: "simd", tag: TAG }) };
}

beforeEach(() => {
  jest.useFakeTimers({ doNotFake: ["performance", "nextTick", "queueMicrotask"] });
  workers = [];
  argon2 = pool();
});
afterEach(() => void jest.useRealTimers());

describe("bad input starts no worker", () => {
  const input = { id: "example.com", username: "ann", password: "secret" };
  test.each([
    ["level", { level: "extreme" }],
    ["id", { id: undefined }],
    ["username", { username: " " }],
    ["password", { password: "x".repeat(4097) }],
    ["signal", { signal: new AbortController() }],
    ["gpu", { gpu: "no" }],
    ["onProgress", { onProgress: "yes" }],
    ...[0, -1, 1.5, NaN, "2"].map((threads) => ["threads", { threads }]),
  ])("%s, case %#", async (field, change) => {
    await expect(createHasher(argon2).hash({ ...input, ...change })).rejects.toMatchObject({
      code: "invalid-input",
      field,
    });
    expect(workers).toEqual([]);
  });

  test.each([undefined, null, "secret"])("%s in place of the options", async (options) => {
    await expect(createHasher(argon2).hash(options)).rejects.toMatchObject({ field: "id" });
  });

  test.each([
    { passes: 0 },
    { lanes: 0 },
    { memoryKiB: 2047 },
    { memoryKiB: 2 ** 21 },
    { memoryKiB: NaN },
    { salt: new Uint8Array(7) },
    { password: new Uint8Array(61_393) },
  ])("parameters %#", async (change) => {
    await expect(argon2.run({ ...PARAMS, ...change })).rejects.toMatchObject({
      code: "invalid-input",
    });
    expect(workers).toEqual([]);
  });
});

test.each([
  [{ cores: 6 }, {}, 6],
  [{ cores: 6 }, { threads: 3 }, 3],
  [{ cores: 200 }, {}, 256 / GROUP],
])(
  "%j with %j uses %i workers, gives only one the password, and ends them all",
  async (platform, options, count) => {
    argon2 = pool(platform);
    const { outcome, leader, finish } = await begin(options);
    const told = workers.filter(({ orders }) => JSON.stringify(orders).includes('"password"'));
    expect(told).toEqual([leader]);
    finish();
    expect(await outcome).toEqual({ tag: TAG, engine: "simd", threads: count });
    expect([workers.length, alive(), jest.getTimerCount()]).toEqual([count, 0, 0]);
  },
);

describe("the queue", () => {
  test("runs one call at a time, and goes on after a failure", async () => {
    const first = await begin();
    await begin();
    expect(workers).toHaveLength(1);
    first.leader.say({ type: "fault", fault: "failed" });
    await settle();
    expect([(await first.outcome).code, workers.length, alive()]).toEqual(["failed", 2, 1]);
  });

  test("a waiting call is cancelled at once, and lets nobody jump ahead", async () => {
    const controller = new AbortController();
    const first = await begin();
    const second = await begin({ signal: controller.signal });
    await begin();
    controller.abort();
    expect((await second.outcome).code).toBe("aborted");
    await settle();
    expect(workers).toHaveLength(1);
    first.finish();
    await settle();
    expect(workers).toHaveLength(2);
  });

  test("a signal that has already fired starts nothing", async () => {
    await expect(argon2.run(PARAMS, { signal: AbortSignal.abort() })).rejects.toMatchObject({
      code: "aborted",
    });
    await settle();
    expect(workers).toEqual([]);
  });

  test("a progress callback that throws fails the call and ends its worker", async () => {
    const cause = new Error("mine");
    const { outcome, leader } = await begin({
      onProgress() {
        throw cause;
      },
    });
    leader.say({ type: "progress", engine: "simd", fraction: 0 });
    expect(await outcome).toMatchObject({ code: "failed", cause });
    expect(alive()).toBe(0);
  });
});

describe("a worker that falls silent", () => {
  test("is given up after 30 seconds, with the memory needed in the message", async () => {
    const { outcome, leader } = await begin();
    await jest.advanceTimersByTimeAsync(29_000);
    leader.say({ type: "progress", engine: "simd", fraction: 0.5 });
    await jest.advanceTimersByTimeAsync(29_000);
    expect(alive()).toBe(1);
    await jest.advanceTimersByTimeAsync(2000);
    expect(await outcome).toMatchObject({
      code: "out-of-memory",
      message: expect.stringContaining("192 MiB"),
    });
  });

  test("is waited for when its engine reports no progress", async () => {
    const { leader } = await begin();
    leader.say({ type: "progress", engine: "argon2-browser", fraction: 0 });
    await jest.advanceTimersByTimeAsync(600_000);
    expect(alive()).toBe(1);
  });

  test("is replaced in the next way if it never started", async () => {
    argon2 = pool({ workers: [startWorker, startWorker] });
    void argon2.run(PARAMS);
    await jest.advanceTimersByTimeAsync(31_000);
    expect(workers.map((worker) => [worker.alive, worker.hasJob()])).toEqual([
      [false, false],
      [true, false],
    ]);
  });
});

test("with no worker to be had, the caller's thread hashes", async () => {
  argon2 = pool({ workers: [() => JSON.parse("")], cores: 4 });
  const { tag, ...how } = await argon2.run({ ...PARAMS, memoryKiB: 2048 });
  expect(how).toEqual({ engine: "simd", threads: 1 });
  expect(bytesToHex(tag)).toBe(
    bytesToHex(argon2id(PARAMS.password, PARAMS.salt, { t: 1, m: 2048, p: 256 })),
  );
});

test("but not an early hash, which would disturb the typing", async () => {
  argon2 = pool({ workers: [] });
  await expect(argon2.run(PARAMS, { early: true })).rejects.toMatchObject({ code: "failed" });
});

/** A pool on a thread that cannot share memory. */
async function poolWith(frame) {
  let isolated;
  await jest.isolateModulesAsync(
    async () => (isolated = await import("../../lib/argon2/index.ts")),
  );
  jest.spyOn(MessagePort.prototype, "postMessage").mockImplementationOnce(() => JSON.parse(""));
  return isolated.createArgon2({ workers: [startWorker], locate: String, cores: 4, frame });
}

test("a frame that falls silent is closed, and the page's own worker takes over", async () => {
  const frame = { open: (onReady) => onReady(startWorker), close: jest.fn() };
  argon2 = await poolWith(frame);
  const { outcome, leader } = await begin();
  expect([workers.length, leader.orders[0].capacity.threads]).toEqual([1, 4]);
  await jest.advanceTimersByTimeAsync(31_000);
  expect([frame.close.mock.calls.length, leader.alive]).toEqual([1, false]);
  workers[1].say({ type: "ready" });
  expect(workers[1].hasJob()).toBe(true);
  workers[1].say({ type: "done", engine: "simd", tag: TAG });
  expect(await outcome).toEqual({ tag: TAG, engine: "simd", threads: 1 });
});

describe("warming", () => {
  test("lasts until its last holder lets go", () => {
    const [first, second] = [argon2.warm(1024), argon2.warm(1024)];
    first();
    first();
    expect([workers.length, alive()]).toEqual([1, 1]);
    second();
    expect(alive()).toBe(0);
  });

  test("hands its worker to the next run, which letting go does not disturb", async () => {
    const letGo = argon2.warm(PARAMS.memoryKiB);
    const { outcome, finish } = await begin();
    letGo();
    expect([workers.length, alive()]).toEqual([1, 1]);
    finish();
    expect([(await outcome).tag, alive()]).toEqual([TAG, 0]);
  });

  test("keeps the worker across finished, cancelled and smaller runs", async () => {
    const letGo = argon2.warm(PARAMS.memoryKiB);
    workers[0].say({ type: "ready" });
    (await begin()).finish();
    const controller = new AbortController();
    await begin({ signal: controller.signal });
    controller.abort();
    (await begin({}, { ...PARAMS, memoryKiB: 2048 })).finish();
    await settle();
    expect(workers.map((worker) => worker.toldTo())).toEqual([
      "lead,rest,run,rest,run,rest,run,rest",
    ]);
    expect([alive(), jest.getTimerCount()]).toEqual([1, 0]);
    letGo();
    expect(alive()).toBe(0);
  });

  test.each([
    { type: "done", engine: "simd", tag: new Uint8Array(32) },
    { type: "fault", fault: "failed" },
  ])("does not take a cancelled run's late $type for the next run's", async (late) => {
    argon2.warm(PARAMS.memoryKiB);
    const controller = new AbortController();
    const { leader } = await begin({ signal: controller.signal });
    const { id } = leader.orders.at(-1);
    controller.abort();
    const { outcome, finish } = await begin();
    leader.say({ ...late, id });
    finish();
    expect((await outcome).tag).toBe(TAG);
  });

  test("ends a worker that is not reusable with its run, and readies another", async () => {
    argon2.warm(PARAMS.memoryKiB);
    workers[0].say({ type: "ready", reusable: false });
    const controller = new AbortController();
    await begin({ signal: controller.signal });
    controller.abort();
    expect(workers.map((worker) => worker.alive)).toEqual([false, true]);
  });

  test("gives the memory back after a fault, and asks for none until the next run", async () => {
    argon2.warm(PARAMS.memoryKiB);
    const { outcome, leader } = await begin();
    leader.onerror();
    expect([(await outcome).code, workers.length, alive()]).toEqual(["out-of-memory", 1, 0]);
    (await begin()).finish();
    await settle();
    expect([workers.length, alive()]).toEqual([2, 1]);
  });

  test("that begins after a cancel gets none of that run's memory", async () => {
    const controller = new AbortController();
    await begin({ signal: controller.signal });
    controller.abort();
    argon2.warm(PARAMS.memoryKiB);
    await settle();
    expect(workers.map((worker) => worker.alive)).toEqual([false, true]);
  });

  test("moves to a frame that came too late for a run, once that run is over", async () => {
    let offer;
    const frame = { open: (onReady) => (offer = () => onReady(startWorker)) };
    argon2 = await poolWith(frame);
    argon2.warm(PARAMS.memoryKiB);
    const { outcome, leader, finish } = await begin();
    leader.say({ type: "progress", engine: "simd", fraction: 0.5 });
    offer();
    expect(workers).toHaveLength(1);
    frame.open = (onReady) => onReady(startWorker);
    finish();
    await outcome;
    expect(workers.map((worker) => worker.alive)).toEqual([false, true]);
  });

  test("gives way to a run that needs more memory", async () => {
    argon2.warm(1024);
    await begin();
    expect(workers.map((worker) => worker.alive)).toEqual([false, true]);
  });

  test.each([
    ["keeps its worker", 1024, [true]],
    ["waits for its end to ask for more memory", 2 * PARAMS.memoryKiB, [false, true]],
  ])("that begins during a run %s", async (_, memoryKiB, afterwards) => {
    const { outcome, finish } = await begin();
    argon2.warm(memoryKiB);
    expect(workers.map((worker) => worker.toldTo())).toEqual(["lead,run"]);
    finish();
    await outcome;
    expect(workers.map((worker) => worker.alive)).toEqual(afterwards);
  });

  test("replaces a worker that died while it waited", async () => {
    argon2 = pool({ workers: [startWorker, startWorker] });
    argon2.warm(PARAMS.memoryKiB);
    workers[0].say({ type: "ready" });
    workers[0].onerror();
    await begin();
    expect(workers.map((worker) => worker.hasJob())).toEqual([false, true]);
  });
});
