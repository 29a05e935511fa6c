// What a kept memory holds between jobs. The test plays the helper, and so is sent the memory.

import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, expect, test } from "@jest/globals";
import { argon2id } from "@noble/hashes/argon2.js";
import { openKernelMemory } from "../../lib/argon2/kernel-memory.ts";
import { compile, helperIn } from "../../lib/argon2/kernel.ts";
import { BLOCK, COUNTERS, LANE_BLOCKS, SEED } from "../../lib/argon2/layout.ts";

const PARAMS = {
  password: Uint8Array.of(1, 2, 3),
  salt: new Uint8Array(8),
  passes: 2,
  lanes: 32,
  memoryKiB: 2048,
};
const TAG = argon2id(PARAMS.password, PARAMS.salt, { t: 2, m: 2048, p: 32 });
const NEVER = new AbortController().signal;

let kept, orders, bytes;

beforeEach(async () => {
  orders = [];
  const helper = Promise.resolve({ postMessage: (order) => orders.push(order) });
  kept = openKernelMemory(await compile(true), PARAMS.memoryKiB, [helper]);
  await helper;
  bytes = new Uint8Array(orders[0].workspace.memory.buffer);
});

const finish = (onProgress = () => {}) => kept.hash(PARAMS, 2, onProgress, NEVER);

async function cancel() {
  const controller = new AbortController();
  const onProgress = (fraction) => fraction >= 0.4 && controller.abort();
  await expect(kept.hash(PARAMS, 2, onProgress, controller.signal)).rejects.toThrow("Cancelled");
}

const isZero = (from, to) => bytes.subarray(from, to).every((byte) => byte === 0);

function blocksInUse() {
  let count = 0;
  for (let at = LANE_BLOCKS; at < bytes.length; at += BLOCK) if (!isZero(at, at + BLOCK)) count++;
  return count;
}

test.each([
  ["finished", finish],
  ["cancelled", cancel],
])("a %s job leaves no seed, and tidying leaves nothing", async (_, job) => {
  await job();
  expect(isZero(SEED, LANE_BLOCKS)).toBe(true);
  expect(blocksInUse()).toBeGreaterThan(PARAMS.memoryKiB / 2);
  expect(blocksInUse()).toBeLessThanOrEqual(PARAMS.memoryKiB - 2 * PARAMS.lanes);
  await kept.tidy(NEVER);
  expect(blocksInUse()).toBe(0);
  expect(await finish()).toEqual(TAG);
});

test("tidying that is interrupted writes no more, and the next does it all", async () => {
  await cancel();
  const controller = new AbortController();
  const tidying = kept.tidy(controller.signal);
  await sleep(20);
  controller.abort();
  const before = Buffer.from(bytes);
  await tidying;
  expect([before.equals(bytes), blocksInUse() > 0]).toEqual([true, true]);
  await kept.tidy(NEVER);
  expect(blocksInUse()).toBe(0);
});

test("a helper that comes after its job touches nothing, even in the midst of the next", async () => {
  const help = helperIn(orders[0].workspace, 1);
  await cancel();
  const before = Buffer.from(bytes);
  help(orders[1].plan);
  await sleep(20);
  expect(before.equals(bytes)).toBe(true);
  expect(await finish(() => help(orders[1].plan))).toEqual(TAG);
});

test("the counters may wrap around", async () => {
  new Int32Array(bytes.buffer, COUNTERS, 2).fill(2 ** 31 - 3);
  expect(await finish()).toEqual(TAG);
});
