// Drives the WebAssembly kernel of assembly/ on one thread, alone or as one of several.

import { type Argon2Params, HASH_BYTES } from "../scheme/index.ts";
import { BASE64, MEMORY_FLAGS_AT } from "./kernel.generated.js";
import { BLOCK, COUNTERS, GROUP, INPUT, LANE_BLOCKS } from "./layout.ts";

interface KernelExports {
  configure(thread: number, passes: number, lanes: number, laneLength: number): void;
  seed(length: number): void;
  fill(step: number, group: number): void;
  finish(): number;
}

/** All that a thread needs to join in. It holds no password. */
export interface SharedWork {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  passes: number;
  lanes: number;
  laneLength: number;
}

const WASM_PAGE = 65536;
const HAS_MAXIMUM = 1;
const IS_SHARED = 2;
const CLAIMED = 0;
const DONE = 1;
export const SLICES = 4;
const VERSION = 0x13;
const ARGON2ID = 2;
const TURN_MILLISECONDS = 10;

/** Returns the numbers as words of 32 bits, low byte first. */
export const littleEndian = (...numbers: number[]) =>
  Uint8Array.from(numbers.flatMap((n) => [n, n >> 8, n >> 16, n >> 24]));

/** Rejects where WebAssembly is missing or forbidden, or lacks SIMD. */
export async function compile(shared: boolean): Promise<WebAssembly.Module> {
  const binary = Uint8Array.from(atob(BASE64), (character) => character.charCodeAt(0));
  binary[MEMORY_FLAGS_AT] = HAS_MAXIMUM | (shared ? IS_SHARED : 0);
  return WebAssembly.compile(binary);
}

/** Returns memory for `blocks` blocks. Throws a RangeError if it cannot be had. */
export function allocate(blocks: number, shared: boolean): WebAssembly.Memory {
  const pages = Math.ceil((LANE_BLOCKS + blocks * BLOCK) / WASM_PAGE);
  return new WebAssembly.Memory({ initial: pages, maximum: pages, shared });
}

/** The length of a lane (RFC 9106, section 3.2), and the blocks that whole groups of them take. */
export function measure({ memoryKiB, lanes }: Argon2Params): [laneLength: number, blocks: number] {
  const laneLength = Math.floor(memoryKiB / (SLICES * lanes)) * SLICES;
  return [laneLength, Math.ceil(lanes / GROUP) * GROUP * laneLength];
}

/** RFC 9106, section 3.2, step 1. There is no secret key and no associated data. */
export function initialHashInput({ password, salt, lanes, memoryKiB, passes }: Argon2Params) {
  const head = littleEndian(
    lanes,
    HASH_BYTES,
    memoryKiB,
    passes,
    VERSION,
    ARGON2ID,
    password.length,
  );
  return new Uint8Array([
    ...head,
    ...password,
    ...littleEndian(salt.length),
    ...salt,
    ...littleEndian(0, 0),
  ]);
}

/**
 * Returns a function to await between pieces of work. Now and then it lets the event loop turn: a
 * page stays responsive, and a worker can be ended at once. A timer would be throttled.
 */
export function pacer(): () => Promise<unknown> {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < TURN_MILLISECONDS) return;
    const { port1, port2 } = new MessageChannel();
    await new Promise((resolve) => {
      port1.onmessage = resolve;
      port2.postMessage(0);
    });
    port1.close();
    since = performance.now();
  };
}

async function instantiate(work: SharedWork, thread: number): Promise<KernelExports> {
  const { exports } = await WebAssembly.instantiate(work.module, { env: { memory: work.memory } });
  const kernel = exports as unknown as KernelExports;
  kernel.configure(thread, work.passes, work.lanes, work.laneLength);
  return kernel;
}

/**
 * Takes tasks until all are done. A task is one slice of one group of lanes, and may start once
 * every task of the earlier slices has ended. Threads claim tasks as they become free, so a slow or
 * late thread holds nobody up.
 */
async function share(
  work: SharedWork,
  kernel: KernelExports,
  onProgress?: (fraction: number) => void,
) {
  const counters = new Int32Array(work.memory.buffer, COUNTERS, 2);
  const groups = Math.ceil(work.lanes / GROUP);
  const tasks = work.passes * SLICES * groups;
  const pace = pacer();
  for (;;) {
    await pace();
    const task = Math.min(Atomics.add(counters, CLAIMED, 1), tasks);
    const group = task % groups;
    for (let done; (done = Atomics.load(counters, DONE)) < task - group; await pace()) {
      Atomics.wait(counters, DONE, done, TURN_MILLISECONDS);
    }
    if (task === tasks) return;
    kernel.fill((task - group) / groups, group);
    if ((Atomics.add(counters, DONE, 1) + 1) % groups === 0) Atomics.notify(counters, DONE);
    onProgress?.(task / tasks);
  }
}

export async function help(work: SharedWork, thread: number): Promise<void> {
  await share(work, await instantiate(work, thread));
}

/**
 * Computes the tag. Each of `helpers` resolves when its thread has started, and that thread is then
 * sent the arguments of `help`. Not before: a message that nobody ever reads keeps the memory alive.
 */
export async function lead(
  work: SharedWork,
  params: Argon2Params,
  helpers: Promise<MessagePort>[],
  onProgress?: (fraction: number) => void,
): Promise<Uint8Array> {
  const kernel = await instantiate(work, 0);
  const bytes = new Uint8Array(work.memory.buffer);
  const input = initialHashInput(params);
  bytes.set(input, INPUT);
  kernel.seed(input.length);
  input.fill(0);

  helpers.forEach((started, i) => {
    // A worker may be denied the sharing that its page was allowed. It then does every task itself.
    started.then((port) => port.postMessage([work, i + 1])).catch(() => undefined);
  });
  await share(work, kernel, onProgress);
  const tag = kernel.finish();
  return bytes.slice(tag, tag + HASH_BYTES);
}
