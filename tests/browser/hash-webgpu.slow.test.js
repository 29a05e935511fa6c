// dist/clipaha-webgpu.js with small parameters. Only Chromium has an adapter without a GPU.
/* global argon2, Clipaha, gpu, intercept */

import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { argon2id } from "@noble/hashes/argon2.js";
import { inputOf, SAMPLE } from "../support/engines.js";
import { until } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";
import { startGpuPage } from "../support/webgpu.js";

const PASSWORD = "correct horse battery staple";
const SALT = "a grain of salt";
const SMALL = { passes: 2, lanes: 8, memoryKiB: 512 };
/** The known answers take three passes of four slices. */
const KNOWN_DISPATCHES = 12;

const tagOf = ({ passes, lanes, memoryKiB }) => [
  ...argon2id(Buffer.from(PASSWORD), Buffer.from(SALT), { t: passes, p: lanes, m: memoryKiB }),
];

describeBrowsers("the WebGPU engine", (name) => {
  let page, site, open, close;

  beforeAll(async () => void ({ page, site, open, close } = await startGpuPage(name)));
  afterAll(() => close?.());

  /** `stop` is "abort" or "throw", for the progress callback to do after the first slice. */
  const run = (shape, stop) =>
    page.evaluate(
      async (shape, texts, stop) => {
        const [password, salt] = texts.map((text) => new TextEncoder().encode(text));
        const controller = new AbortController();
        const fractions = [];
        function onProgress(fraction) {
          fractions.push(fraction);
          if (fraction > 0 && stop === "abort") controller.abort();
          if (fraction > 0 && stop === "throw") throw new Error();
        }
        const options = { gpu: true, signal: controller.signal, onProgress };
        const {
          tag = [],
          engine,
          code,
        } = await argon2.run({ ...shape, password, salt }, options).catch((error) => error);
        const rises = fractions.every((fraction, i) => i === 0 || fraction > fractions[i - 1]);
        return code ?? { tag: [...tag], engine, progress: rises && fractions.at(-1) };
      },
      shape,
      [PASSWORD, SALT],
      stop,
    );
  const resultOn = (engine, shape = SMALL) => ({ tag: tagOf(shape), engine, progress: 1 });
  const loads = () => site.requests.filter(({ url }) => url.pathname.includes("webgpu")).length;

  test("is loaded only when asked for, and leaves the hash to the CPU without a GPU", async () => {
    await open();
    await page.evaluate(() => delete Navigator.prototype.gpu);
    const hash = (input) => page.evaluate((options) => Clipaha.hash(options), input);
    expect([await hash(inputOf(SAMPLE)), loads()]).toEqual([SAMPLE.hash, 0]);
    expect([await hash({ ...inputOf(SAMPLE), gpu: true }), loads()]).toEqual([SAMPLE.hash, 1]);
  });

  test("leaves the hash to the CPU when it is not served", async () => {
    site.routes["/clipaha-webgpu.js"] = { status: 404 };
    await open();
    const result = await run(SMALL);
    delete site.routes["/clipaha-webgpu.js"];
    expect(result).toEqual(resultOn("simd"));
  });

  (name === "chromium" ? describe : describe.skip)("on the software adapter", () => {
    test.each([
      ["the least memory", { passes: 1, lanes: 1, memoryKiB: 8 }],
      ["memory that is rounded down", { passes: 3, lanes: 7, memoryKiB: 1000 }],
      ["three blocks of addresses", { passes: 1, lanes: 2, memoryKiB: 2 * 4 * 257 }],
      ["the levels' 256 lanes", { passes: 2, lanes: 256, memoryKiB: 2048 }],
    ])("equals noble with %s", async (_, shape) => {
      await open();
      expect(await run(shape)).toEqual(resultOn("webgpu", shape));
    });

    test("splits a memory that is larger than one binding", async () => {
      const shape = { passes: 1, lanes: 10, memoryKiB: 1400 };
      await open(600);
      expect(await run(shape)).toEqual(resultOn("webgpu", shape));
    });

    test("leaves to the CPU a memory that is larger than all bindings", async () => {
      const shape = { passes: 1, lanes: 256, memoryKiB: 2048 };
      await open(8);
      expect(await run(shape)).toEqual(resultOn("simd", shape));
    });

    test("gives a GPU that fails the known answer nothing of the real hash", async () => {
      await open();
      await page.evaluate(() =>
        intercept(GPUDevice, "createShaderModule", (_, create, { code }) =>
          create({ code: code.replace("b ^ c, 24", "b ^ c, 23") }),
        ),
      );
      expect(await run(SMALL)).toEqual(resultOn("simd"));
      expect(await page.evaluate(() => gpu.dispatches)).toBeLessThanOrEqual(KNOWN_DISPATCHES);
    });

    /** Each strikes after the known answer, where only the engine's checks can notice it. */
    const FAULTS = {
      "the device is lost": (after) =>
        intercept(GPUComputePassEncoder, "end", (_, end) => {
          end();
          if (gpu.dispatches === after + 6) gpu.devices[0].destroy();
        }),
      "a buffer is refused": (after) =>
        intercept(GPUDevice, "createBuffer", (_, create, { size, usage }) => {
          const refused = gpu.dispatches === after && usage & GPUBufferUsage.STORAGE;
          return create({ size: refused ? 2 ** 40 : size, usage });
        }),
      "one command is refused": (after) =>
        intercept(GPUComputePassEncoder, "dispatchWorkgroups", (_, dispatch, count) =>
          dispatch(gpu.dispatches === after + 6 ? 2 ** 31 : count),
        ),
    };
    test.each(Object.keys(FAULTS))("the CPU takes over when %s", async (fault) => {
      await open();
      await page.evaluate(FAULTS[fault], KNOWN_DISPATCHES);
      expect(await run(SMALL)).toEqual(resultOn("simd"));
      expect(await page.evaluate(() => gpu.dispatches)).toBeGreaterThanOrEqual(KNOWN_DISPATCHES);
    });

    /** Reads every buffer that held blocks when the engine is about to let go of its device. */
    function readBuffersAtTheEnd() {
      const { COPY_DST, MAP_READ, STORAGE, UNIFORM } = GPUBufferUsage;
      async function isZero(device, buffer) {
        let readable = buffer;
        if (buffer.usage & STORAGE) {
          readable = device.createBuffer({ size: buffer.size, usage: COPY_DST | MAP_READ });
          const encoder = device.createCommandEncoder();
          encoder.copyBufferToBuffer(buffer, readable);
          device.queue.submit([encoder.finish()]);
        }
        await readable.mapAsync(GPUMapMode.READ);
        return !new Uint32Array(readable.getMappedRange()).some(Boolean);
      }
      intercept(GPUDevice, "destroy", async (device, destroy) => {
        const buffers = gpu.buffers.filter(({ usage }) => !(usage & UNIFORM));
        gpu.cleared = await Promise.all(buffers.map((buffer) => isZero(device, buffer)));
        destroy();
      });
    }

    test.each([
      ["ends", undefined, resultOn("webgpu"), 8],
      ["is cancelled", "abort", "aborted", 4],
      ["fails in its progress callback", "throw", "failed", 4],
    ])("never sends the password, and clears its buffers when a hash %s", async (...row) => {
      const [, stop, result, dispatches] = row;
      await open();
      await page.evaluate(readBuffersAtTheEnd);
      expect(await run(SMALL, stop)).toEqual(result);
      expect(await until(() => page.evaluate(() => gpu.cleared))).toEqual(Array(6).fill(true));
      const seen = await page.evaluate(() => [gpu.dispatches, gpu.written.join("")]);
      expect(seen[0]).toBe(KNOWN_DISPATCHES + dispatches);
      expect(seen[1]).not.toContain(PASSWORD.slice(0, 7));
    });
  });
});
