import { afterAll, expect, test } from "@jest/globals";
import { bytesToHex } from "@noble/hashes/utils.js";
import fc from "fast-check";
import { createArgon2 } from "../../lib/argon2/index.ts";
import { built, nodePlatform } from "../support/engines.js";

const reference = await import("../../dist/clipaha-argon2-browser.js");

// A new worker would come too late to share so small a job, so the same eight serve every time.
const workers = Array.from({ length: 8 }, nodePlatform().workers[0]);
const stops = workers.map((worker) => worker.terminate);
const idle = [...workers];
for (const worker of workers) worker.terminate = () => idle.push(worker);
const argon2 = createArgon2({ workers: [() => idle.shift()], locate: built });

afterAll(() => stops.forEach((stop) => stop()));

const bytes = (minLength) => fc.uint8Array({ minLength, maxLength: 300, size: "max" });

async function expectSameTag(params, threads) {
  const result = await argon2.run(params, { threads });
  expect(result.engine).toBe("simd");
  expect(result.threads).toBe(Math.min(threads, Math.ceil(params.lanes / 4)));
  expect(bytesToHex(result.tag)).toBe(bytesToHex(await reference.argon2id(params)));
}

test("the kernel equals argon2-browser on small parameters and 1 to 8 threads", async () => {
  const shape = fc.record({
    password: bytes(0),
    salt: bytes(8),
    passes: fc.integer({ min: 1, max: 4 }),
    lanes: fc.integer({ min: 1, max: 70 }),
    extraKiB: fc.integer({ min: 0, max: 4000 }),
  });
  await fc.assert(
    fc.asyncProperty(shape, fc.integer({ min: 1, max: 8 }), ({ extraKiB, ...params }, threads) =>
      expectSameTag({ ...params, memoryKiB: 8 * params.lanes + extraKiB }, threads),
    ),
    // A run costs far more than one of a parser.
    { numRuns: Math.max(100, Math.floor((fc.readConfigureGlobal().numRuns ?? 0) / 20)) },
  );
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
