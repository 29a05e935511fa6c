// The built library in Node, on real workers.

import { setTimeout as sleep } from "node:timers/promises";
import { expect, jest, test } from "@jest/globals";
import { createArgon2 } from "../../lib/argon2/index.ts";
import { createHasher } from "../../lib/hash.ts";
import { ROOT } from "../../scripts/shell.js";
import { built, inputOf, nodePlatform, SAMPLE, WITHOUT } from "../support/engines.js";
import { output } from "../support/packages.ts";
import { vectors } from "../support/vectors.ts";

const hasherOn = (platform) => createHasher(createArgon2(platform));
const INPUT = inputOf(SAMPLE);

/** Runs a program that imports the library, and returns what it printed once it has ended by itself. */
async function program(body, ...flags) {
  const source = `import { hash, ClipahaError } from "${built("lib/node.js")}"; ${body}`;
  return JSON.parse(
    await output(ROOT, process.execPath, ...flags, "--input-type=module", "-e", source),
  );
}

test.each(vectors.hashes)("the kernel gives vector $# ($level, $text)", async (vector) => {
  expect(await hasherOn(nodePlatform()).hash(inputOf(vector))).toEqual({
    hash: vector.hash,
    engine: "simd",
    threads: 2,
  });
});

test.each([
  ["argon2-browser", WITHOUT.simd],
  ["noble", WITHOUT.webAssembly],
])(
  "%s gives the same hash",
  async (engine, prelude) => {
    expect(await hasherOn(nodePlatform(prelude)).hash(INPUT)).toEqual({
      hash: SAMPLE.hash,
      engine,
      threads: 1,
    });
  },
  600_000,
);

test("a fallback that does not load is named as the cause", async () => {
  const platform = { ...nodePlatform(WITHOUT.simd), locate: () => built("missing.js") };
  await expect(hasherOn(platform).hash(INPUT)).rejects.toMatchObject({
    code: "unsupported",
    message: expect.stringContaining("fallback"),
  });
});

test("progress rises to 1, on eight threads too", async () => {
  const seen = [];
  const result = await hasherOn(nodePlatform()).hash({
    ...INPUT,
    threads: 8,
    onProgress: (fraction) => seen.push(fraction),
  });
  expect(result).toMatchObject({ hash: SAMPLE.hash, threads: 8 });
  expect(seen).toEqual([...new Set(seen)].sort((a, b) => a - b));
  expect([seen[0], seen.at(-1), seen.length > 5]).toEqual([0, 1, true]);
});

// The pauses only vary where the job meets the warming; the hash must be right wherever that is.
test.each([0, 150, 300])("a hash that comes %i ms into the warming is right", async (pause) => {
  const hasher = hasherOn(nodePlatform());
  const letGo = hasher.warm("low");
  await sleep(pause);
  expect((await hasher.hash(INPUT)).hash).toBe(SAMPLE.hash);
  letGo();
});

/** Cancels a hash of another password once `at` of it is done. */
async function cancel(hasher, at, level = "low") {
  const controller = new AbortController();
  const onProgress = (fraction) => fraction >= at && controller.abort();
  const options = { ...INPUT, password: "half", level, signal: controller.signal, onProgress };
  await expect(hasher.hash(options)).rejects.toMatchObject({ code: "aborted" });
}

test("kept workers give every vector that fits their memory, each after a cancelled hash", async () => {
  const platform = nodePlatform();
  const start = jest.fn(platform.workers[0]);
  const hasher = hasherOn({ ...platform, workers: [start] });
  const letGo = hasher.warm("medium");
  try {
    const fitting = vectors.hashes.filter(({ level }) => ["low", "medium"].includes(level));
    for (const [i, vector] of fitting.entries()) {
      await cancel(hasher, (0.4 * i) / fitting.length, i % 2 ? "low" : "medium");
      expect((await hasher.hash(inputOf(vector))).hash).toBe(vector.hash);
    }
    expect(start).toHaveBeenCalledTimes(2);
  } finally {
    letGo();
  }
}, 180_000);

test("a worker in argon2-browser is ended by a cancel, though the memory is held", async () => {
  const platform = nodePlatform(WITHOUT.simd);
  const start = jest.fn(platform.workers[0]);
  const hasher = hasherOn({ ...platform, workers: [start], cores: 1 });
  const letGo = hasher.warm("low");
  const terminate = jest.spyOn(start.mock.results[0].value, "terminate");
  await cancel(hasher, 0);
  expect([terminate.mock.calls.length, start.mock.calls.length]).toEqual([1, 2]);
  letGo();
});

test("a worker that is ended halfway gives an error that names the memory", async () => {
  const platform = nodePlatform();
  const [start] = platform.workers;
  let leader;
  platform.workers = [() => (leader = start())];
  const onProgress = (fraction) => fraction > 0.1 && leader.terminate();
  await expect(
    hasherOn(platform).hash({ ...INPUT, level: "high", threads: 1, onProgress }),
  ).rejects.toMatchObject({ code: "out-of-memory", message: expect.stringContaining("1024 MiB") });
});

test("so does memory that cannot be had", async () => {
  const failure = await program(
    `await hash(${JSON.stringify(INPUT)}).catch((error) =>
      console.log(JSON.stringify([error instanceof ClipahaError, error.code, error.message])))`,
    "--wasm-max-mem-pages=1000",
  );
  expect(failure).toEqual([true, "out-of-memory", expect.stringContaining("192 MiB")]);
});

test("simultaneous calls, one of them cancelled, leave nothing that keeps a program alive", async () => {
  const outcomes = await program(`
    const input = ${JSON.stringify(INPUT)}, controller = new AbortController();
    const onProgress = (fraction) => fraction > 0 && controller.abort();
    console.log(JSON.stringify(await Promise.all([
      hash({ ...input, level: "ultra", signal: controller.signal, onProgress }).catch((error) => error.code),
      hash(input),
    ])))`);
  expect(outcomes).toEqual(["aborted", SAMPLE.hash]);
});
