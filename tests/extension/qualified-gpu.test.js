import { beforeEach, expect, test } from "@jest/globals";
import { withQualifiedGpu } from "../../extension/background/engine/qualified-gpu.ts";

const PARAMS = { password: Uint8Array.of(1), passes: 3, lanes: 256, memoryKiB: 2016 * 1024 };
const CPU = { engine: "simd", tag: Uint8Array.of(7), milliseconds: 1000 };
const GPU = { ...CPU, engine: "webgpu", milliseconds: 500 };

let gpu, adapter, session, runs, held, argon2;

/** Starts the background anew, on the same session. While `held`, a trial ends only by its signal. */
function restart() {
  let time = 0;
  const run = (params, options) =>
    new Promise((resolve, reject) => {
      runs.push({ params, ...options });
      options.signal?.addEventListener("abort", reject);
      if (held && params !== PARAMS) return;
      const result = options.gpu ? gpu : CPU;
      time += result.milliseconds;
      resolve(result);
    });
  argon2 = withQualifiedGpu(
    { run, warm: () => () => {} },
    session,
    () => time,
    async () => adapter,
  );
}

/** Resolves to the engine of one hash, once any trial after it has got as far as it can. */
async function hash(options = { gpu: true }) {
  const { engine } = await argon2.run(PARAMS, options);
  await new Promise(setImmediate);
  return engine;
}
const trials = () => runs.filter(({ params }) => params !== PARAMS);

beforeEach(() => {
  const items = {};
  session = { get: async () => items, set: async (more) => void Object.assign(items, more) };
  [gpu, adapter, runs, held] = [GPU, "a GPU", [], false];
  restart();
});

test("the GPU is used once it has matched the CPU on a whole low hash in half the time", async () => {
  expect(await hash()).toBe("simd");
  const low = { passes: 6, lanes: 256, memoryKiB: 192 * 1024, password: new Uint8Array() };
  expect(trials()).toMatchObject([{ params: low, gpu: true }, { params: low }]);
  restart();
  expect([await hash(), trials().length]).toEqual(["webgpu", 2]);
});

test("a hash that does not ask for the GPU never gets it, and starts no trial", async () => {
  expect([await hash({}), trials()]).toEqual(["simd", []]);
  await hash();
  expect(await hash({})).toBe("simd");
});

test.each([
  ["gives another hash", { tag: Uint8Array.of(8) }],
  ["takes over half the time", { milliseconds: 501 }],
  ["left the trial to the CPU", { engine: "simd" }],
])("a GPU that %s is neither used nor tried again", async (_, change) => {
  gpu = { ...GPU, ...change };
  await hash();
  gpu = GPU;
  expect([await hash(), trials().length]).toEqual(["simd", 2]);
});

test("without a GPU there is no trial", async () => {
  adapter = undefined;
  expect([await hash(), trials()]).toEqual(["simd", []]);
});

test("another adapter must qualify for itself", async () => {
  await hash();
  adapter = "another GPU";
  expect([await hash(), await hash()]).toEqual(["simd", "webgpu"]);
});

test("a GPU that has failed must qualify again", async () => {
  await hash();
  gpu = CPU;
  await hash();
  gpu = GPU;
  expect([await hash(), await hash()]).toEqual(["simd", "webgpu"]);
});

test.each([
  ["a hash", () => hash({})],
  ["warming", () => argon2.warm(1024)],
])("a trial gives way to %s, and is repeated later", async (_, interrupt) => {
  held = true;
  await hash();
  await interrupt();
  expect(trials().map(({ signal }) => signal.aborted)).toEqual([true]);
  held = false;
  expect([await hash(), await hash()]).toEqual(["simd", "webgpu"]);
});

test("a store that fails costs only the GPU", async () => {
  session.set = () => Promise.reject(new Error("full"));
  expect([await hash(), await hash()]).toEqual(["simd", "simd"]);
  session.get = session.set;
  expect(await hash()).toBe("simd");
});
