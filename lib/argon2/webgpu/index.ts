// The entry point of dist/clipaha-webgpu.js. The GPU fills the memory; BLAKE2b, and with it the
// password, stays on this thread. Every doubt is a rejection, upon which the caller uses the CPU.
/// <reference types="@webgpu/types" />

import { blake2b } from "@noble/hashes/blake2.js";
import { bytesToHex, concatBytes } from "@noble/hashes/utils.js";
import { type Argon2Params, HASH_BYTES } from "../../scheme/index.ts";
import { initialHashInput, littleEndian, measure, pacer, SLICES } from "../kernel.ts";
import { BLOCK } from "../layout.ts";
import type { EngineModule } from "../types.ts";
import { shaderSource } from "./shader.ts";

/** The first reaches a second pass and up to 16 buffers, the second a second block of addresses. */
const KNOWN_ANSWERS = [
  {
    passes: 2,
    lanes: 16,
    memoryKiB: 512,
    tag: "3397251d4f96de334d7713a5303357b71d5b0c09107df24f2e4fefbd87bbea9f",
  },
  {
    passes: 1,
    lanes: 1,
    memoryKiB: 520,
    tag: "2c6faccb64a8601bb44f879c15709208278f44a0b3a47008fc98ed4f4db613fd",
  },
];

const ERROR_KINDS = ["validation", "out-of-memory", "internal"] as const;

interface FillPipeline {
  device: GPUDevice;
  pipeline: GPUComputePipeline;
  bufferCount: number;
}

/** RFC 9106, section 3.2, steps 3 and 4: one of a lane's first two blocks, by H' of section 3.3. */
function firstBlock(seed: Uint8Array, lane: number, column: number): Uint8Array<ArrayBuffer> {
  const block = new Uint8Array(BLOCK);
  let digest = concatBytes(littleEndian(BLOCK), seed, littleEndian(column, lane));
  // Each digest overwrites the second half of the one before.
  for (let at = 0; at < BLOCK - 32; at += 32) block.set((digest = blake2b(digest)), at);
  return block;
}

/** Steps 7 and 8: the tag, from the last block of each lane. */
function tagOf(lastBlocks: Uint32Array): Uint8Array {
  const sum = new Uint32Array(BLOCK / 4);
  lastBlocks.forEach((word, i) => (sum[i % sum.length] = (sum[i % sum.length] ?? 0) ^ word));
  return blake2b(littleEndian(HASH_BYTES, ...sum), { dkLen: HASH_BYTES });
}

/** WebGPU throws no error for a refused buffer or command: it goes on, and would give a wrong hash. */
async function checked<T>(device: GPUDevice, work: () => T): Promise<T> {
  for (const kind of ERROR_KINDS) device.pushErrorScope(kind);
  const [result, ...errors] = await Promise.all([
    work(),
    ...ERROR_KINDS.map(() => device.popErrorScope()),
  ]);
  const error = errors.find(Boolean);
  if (error) throw new Error(error.message);
  return result;
}

function submit(device: GPUDevice, record: (encoder: GPUCommandEncoder) => void): Promise<void> {
  const encoder = device.createCommandEncoder();
  record(encoder);
  device.queue.submit([encoder.finish()]);
  return device.queue.onSubmittedWorkDone();
}

async function computeTag(
  { device, pipeline, bufferCount }: FillPipeline,
  params: Argon2Params,
  onProgress: (fraction: number) => void,
): Promise<Uint8Array> {
  const { lanes, passes } = params;
  const [laneLength] = measure(params);
  const laneBytes = laneLength * BLOCK;
  const { COPY_DST, COPY_SRC, MAP_READ, STORAGE, UNIFORM } = GPUBufferUsage;
  const create = (size: number, usage: number) =>
    device.createBuffer({ size, usage: usage | COPY_DST });
  const { slice, memory, lastBlocks } = await checked(device, () => ({
    slice: create(16, UNIFORM),
    memory: Array.from({ length: bufferCount }, () =>
      create(Math.ceil(lanes / bufferCount) * laneBytes, STORAGE | COPY_SRC),
    ),
    lastBlocks: create(lanes * BLOCK, MAP_READ),
  }));
  const blockAt = (lane: number, column: number) =>
    [
      memory[lane % bufferCount] as GPUBuffer,
      Math.floor(lane / bufferCount) * laneBytes + column * BLOCK,
    ] as const;

  async function startLanes() {
    const seed = blake2b(initialHashInput(params));
    const pace = pacer();
    const blocks: Uint8Array<ArrayBuffer>[] = [];
    for (let lane = 0; lane < lanes; lane++) {
      blocks.push(firstBlock(seed, lane, 0), firstBlock(seed, lane, 1));
      await pace();
    }
    await checked(device, () =>
      blocks.forEach((block, i) => device.queue.writeBuffer(...blockAt(i >> 1, i & 1), block)),
    );
  }

  /** A slice is one dispatch: lanes must wait for each other, and a driver ends long commands. */
  async function fillSlice(step: number) {
    device.queue.writeBuffer(slice, 0, littleEndian(step, passes, lanes, laneLength));
    const entries = [slice, ...memory].map((buffer, binding) => ({
      binding,
      resource: { buffer },
    }));
    const layout = pipeline.getBindGroupLayout(0);
    await submit(device, (encoder) => {
      const compute = encoder.beginComputePass();
      compute.setPipeline(pipeline);
      compute.setBindGroup(0, device.createBindGroup({ layout, entries }));
      compute.dispatchWorkgroups(lanes);
      compute.end();
    });
    onProgress((step + 1) / (passes * SLICES));
  }

  function copyLastBlocks(encoder: GPUCommandEncoder) {
    for (let lane = 0; lane < lanes; lane++) {
      encoder.copyBufferToBuffer(...blockAt(lane, laneLength - 1), lastBlocks, lane * BLOCK, BLOCK);
    }
  }

  try {
    onProgress(0);
    await startLanes();
    // A pass is queued whole, so that the GPU does not idle, and no more, so that it can be stopped.
    for (let first = 0; first < passes * SLICES; first += SLICES) {
      await checked(device, () =>
        Promise.all(Array.from({ length: SLICES }, (_, i) => fillSlice(first + i))),
      );
    }
    await checked(device, () => submit(device, copyLastBlocks));
    // This is what rejects when the device was lost at any time before.
    await lastBlocks.mapAsync(GPUMapMode.READ);
    return tagOf(new Uint32Array(lastBlocks.getMappedRange()));
  } finally {
    // A driver need not erase what it takes back, and any block is a shortcut to testing guesses.
    const used = [...memory, lastBlocks];
    lastBlocks.unmap();
    await submit(device, (encoder) => used.forEach((buffer) => encoder.clearBuffer(buffer)));
  }
}

/** Rejects unless this very device and shader have first given the known answers. */
export const argon2id: EngineModule["argon2id"] = async (params, onProgress) => {
  const adapter =
    "gpu" in navigator &&
    (await navigator.gpu.requestAdapter({ powerPreference: "high-performance" }));
  if (!adapter) throw new Error("There is no GPU.");
  const { maxBufferSize, maxStorageBufferBindingSize, maxStorageBuffersPerShaderStage } =
    adapter.limits;
  const device = await adapter.requestDevice({
    requiredLimits: { maxBufferSize, maxStorageBufferBindingSize, maxStorageBuffersPerShaderStage },
  });
  try {
    const [laneLength] = measure(params);
    const largest = Math.min(maxBufferSize, maxStorageBufferBindingSize);
    const bufferCount = Math.ceil(params.lanes / Math.floor(largest / (laneLength * BLOCK)));
    if (bufferCount > maxStorageBuffersPerShaderStage) throw new Error("The level is too large.");

    const module = device.createShaderModule({ code: shaderSource(bufferCount) });
    const pipeline = await device.createComputePipelineAsync({
      layout: "auto",
      compute: { module },
    });
    const fill = { device, pipeline, bufferCount };
    for (const { tag, ...shape } of KNOWN_ANSWERS) {
      const known = { ...shape, password: new Uint8Array(), salt: new Uint8Array(8) };
      const answer = await computeTag(fill, known, () => onProgress(0));
      if (bytesToHex(answer) !== tag) throw new Error("The GPU gave a wrong answer.");
    }
    return await computeTag(fill, params, onProgress);
  } finally {
    device.destroy();
  }
};
