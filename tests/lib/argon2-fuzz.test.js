import { afterAll, expect, jest, test } from "@jest/globals";
import { bytesToHex } from "@noble/hashes/utils.js";
import fc from "fast-check";
import { createArgon2 } from "../../lib/argon2/index.ts";
import { GROUP } from "../../lib/argon2/layout.ts";
import { nodePlatform } from "../support/engines.js";

const reference = await import("../../dist/clipaha-argon2-browser.js");

// A new worker would come too late to share so small a job, so the same eight serve every time,
// in the same memory.
const platform = nodePlatform();
const start = jest.fn(platform.workers[0]);
const argon2 = createArgon2({ ...platform, workers: [start], cores: 8 });
const letGo = argon2.warm(32 * 1024);

afterAll(letGo);

const bytes = (minLength) => fc.uint8Array({ minLength, maxLength: 300, size: "max" });

async function expectSameTag(params, threads) {
  const result = await argon2.run(params, { threads });
  expect(result.engine).toBe("simd");
  expect(result.threads).toBe(Math.min(threads, Math.ceil(params.lanes / GROUP)));
  expect(bytesToHex(result.tag)).toBe(bytesToHex(await reference.runOnce(params)));
}

const someParams = fc
  .record({
    password: bytes(0),
    salt: bytes(8),
    passes: fc.integer({ min: 1, max: 4 }),
    lanes: fc.integer({ min: 1, max: 18 * GROUP }),
    extraKiB: fc.integer({ min: 0, max: 4000 }),
  })
  .map(({ extraKiB, ...params }) => ({ ...params, memoryKiB: 8 * params.lanes + extraKiB }));
const someThreads = fc.integer({ min: 1, max: 8 });
// A run costs far more than one of a parser.
const RUNS = { numRuns: Math.max(100, Math.floor((fc.readConfigureGlobal().numRuns ?? 0) / 20)) };

test("the kernel equals argon2-browser on small parameters and 1 to 8 threads", async () => {
  await fc.assert(fc.asyncProperty(someParams, someThreads, expectSameTag), RUNS);
}, 3_600_000);

test("and after other jobs were cancelled at any point, on the same workers", async () => {
  /** The job is long, so that the cancel finds its threads at work. */
  async function cancel([params, threads, at]) {
    const controller = new AbortController();
    const onProgress = (fraction) => fraction >= at && controller.abort();
    const options = { threads, onProgress, signal: controller.signal };
    await expect(argon2.run({ ...params, passes: 30 }, options)).rejects.toMatchObject({
      code: "aborted",
    });
  }
  const point = fc.integer({ min: 0, max: 10 }).map((percent) => percent / 100);
  const cancels = fc.array(fc.tuple(someParams, someThreads, point), {
    minLength: 1,
    maxLength: 3,
  });
  const property = fc.asyncProperty(cancels, someParams, someThreads, async (jobs, ...last) => {
    for (const job of jobs) await cancel(job);
    await expectSameTag(...last);
  });
  await fc.assert(property, RUNS);
  expect(start).toHaveBeenCalledTimes(8);
}, 3_600_000);

const SMALL = {
  password: Uint8Array.of(1),
  salt: new Uint8Array(8),
  passes: 2,
  lanes: 1,
  memoryKiB: 8,
};

// H0's input is 48 bytes longer than the password here.
test.each([79, 80, 81, 207, 208, 209, 61_392])(
  "and with a password of %i bytes, at the end of a BLAKE2b block",
  (length) => expectSameTag({ ...SMALL, password: new Uint8Array(length).map((_, i) => i) }, 1),
);

test.each([127, 128, 129, 256, 257])(
  "and with segments of %i blocks, around a new block of addresses",
  (segment) => expectSameTag({ ...SMALL, lanes: 5, memoryKiB: 5 * 4 * segment }, 2),
);
