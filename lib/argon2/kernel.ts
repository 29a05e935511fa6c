// Drives the WebAssembly kernel of assembly/ on one thread, alone or as one of several.

import { concatBytes } from "@noble/hashes/utils.js";
import { type Argon2Params, HASH_BYTES } from "../scheme/index.ts";
import { BASE64, MEMORY_FLAGS_AT } from "./kernel.generated.js";
import {
  BLOCK,
  COUNTERS,
  GROUP,
  INPUT,
  LANE_BLOCKS,
  SCRATCH,
  SCRATCH_BYTES,
  SEED,
} from "./layout.ts";

interface KernelExports {
  configure(thread: number, passes: number, lanes: number, laneLength: number): void;
  seed(length: number): void;
  fill(step: number, group: number): void;
  finish(): number;
}

/** What all threads work in. It serves one job after another. */
export interface Workspace {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
}

interface Shape {
  passes: number;
  lanes: number;
  laneLength: number;
}

/** All that a thread with the workspace needs to join in a job. It holds no password. */
export interface Plan extends Shape {
  /** The number of the job's first task. */
  first: number;
}

const EMPTY_MODULE = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const WASM_PAGE = 65536;
const SPARE_BYTES = 32 * 2 ** 20;
const HAS_MAXIMUM = 1;
const IS_SHARED = 2;
const CLAIMED = 0;
const DONE = 1;
export const SLICES = 4;
const VERSION = 0x13;
const ARGON2ID = 2;
const SEED_BYTES = 64;
const TURN_MILLISECONDS = 5;

/** Returns the numbers as words of 32 bits, low byte first. */
export const littleEndian = (...numbers: number[]) =>
  Uint8Array.from(numbers.flatMap((n) => [n, n >> 8, n >> 16, n >> 24]));

/** Rejects where WebAssembly is missing or forbidden. WebKit compiles what a CSP forbids it to run. */
export async function requireWebAssembly(): Promise<void> {
  await WebAssembly.instantiate(new Uint8Array(EMPTY_MODULE));
}

/** Rejects where WebAssembly is missing or forbidden, or lacks SIMD. */
export async function compile(shared: boolean): Promise<WebAssembly.Module> {
  await requireWebAssembly();
  const binary = Uint8Array.from(atob(BASE64), (character) => character.charCodeAt(0));
  binary[MEMORY_FLAGS_AT] = HAS_MAXIMUM | (shared ? IS_SHARED : 0);
  return WebAssembly.compile(binary);
}

/**
 * Returns memory for `blocks` blocks. Throws a RangeError if it cannot be had with room to spare:
 * an engine can refuse this request, but ends the tab when it cannot meet a small one of its own.
 */
export function allocate(blocks: number, shared: boolean): WebAssembly.Memory {
  const pages = Math.ceil((LANE_BLOCKS + blocks * BLOCK) / WASM_PAGE);
  const room: ArrayBuffer & { transfer?(length: number): unknown } = new ArrayBuffer(SPARE_BYTES);
  try {
    return new WebAssembly.Memory({ initial: pages, maximum: pages, shared });
  } finally {
    // This frees it now. An older browser waits for a garbage collection.
    room.transfer?.(0);
  }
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
  return concatBytes(head, password, littleEndian(salt.length), salt, littleEndian(0, 0));
}

/**
 * Returns a function to await between pieces of work. Now and then it lets the event loop turn: a
 * page stays responsive, and a worker hears of a cancellation. A timer would be throttled.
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

async function instantiate({ module, memory }: Workspace): Promise<KernelExports> {
  const { exports } = await WebAssembly.instantiate(module, { env: { memory } });
  return exports as unknown as KernelExports;
}

/**
 * One job's view of the two counters. A task is one slice of one group of lanes, and may start once
 * every task of the earlier slices is done.
 *
 * The counters are never reset: each job owns the numbers that follow the last job's. A thread
 * writes to the memory only for a task that it has claimed, and a job ends only when every claimed
 * task is done. So a thread that comes late finds its job's numbers gone, and touches nothing.
 */
function tasksOf(memory: WebAssembly.Memory, { first, passes, lanes }: Plan) {
  const counters = new Int32Array(memory.buffer, COUNTERS, 2);
  const groups = Math.ceil(lanes / GROUP);
  const count = passes * SLICES * groups;
  const sinceFirst = (counter: number) => (counter - first) >>> 0;
  const pace = pacer();

  async function untilDone(tasks: number) {
    for (let done; sinceFirst((done = Atomics.load(counters, DONE))) < tasks; await pace()) {
      Atomics.wait(counters, DONE, done, TURN_MILLISECONDS);
    }
  }

  function claim(): number | undefined {
    for (let next; sinceFirst((next = Atomics.load(counters, CLAIMED))) < count;) {
      if (Atomics.compareExchange(counters, CLAIMED, next, next + 1) === next)
        return sinceFirst(next);
    }
    return undefined;
  }

  return {
    /** Threads claim tasks as they become free, so a slow or late one holds nobody up. */
    async work(kernel: KernelExports, onProgress?: (share: number) => void, signal?: AbortSignal) {
      for (let task; !signal?.aborted && (task = claim()) !== undefined; await pace()) {
        const group = task % groups;
        await untilDone(task - group);
        kernel.fill((task - group) / groups, group);
        Atomics.add(counters, DONE, 1);
        Atomics.notify(counters, DONE);
        onProgress?.(task / count);
      }
    },
    /** Withdraws the tasks that nobody has claimed, and waits for the others. */
    close: async () => {
      await untilDone(sinceFirst(Atomics.exchange(counters, CLAIMED, first + count)));
      Atomics.store(counters, DONE, first + count);
    },
  };
}

/** Returns a function that does a share of each job that it is given, as thread number `thread`. */
export function helperIn(workspace: Workspace, thread: number): (plan: Plan) => void {
  let free = instantiate(workspace);
  return (plan) => {
    free = free.then(async (kernel) => {
      kernel.configure(thread, plan.passes, plan.lanes, plan.laneLength);
      await tasksOf(workspace.memory, plan).work(kernel);
      return kernel;
    });
  };
}

/**
 * Erases what a guess at the password is checked against most cheaply: H0, the threads' scratch
 * spaces, where the tag is too, and the first two blocks of each lane. The other blocks take long
 * to erase, and are left to whoever keeps the memory.
 */
function eraseSeeds(bytes: Uint8Array, { lanes, laneLength }: Shape, threads: number) {
  const erase = (at: number, length: number) => bytes.fill(0, at, at + length);
  erase(SEED, SEED_BYTES);
  erase(SCRATCH, threads * SCRATCH_BYTES);
  for (let lane = 0; lane < lanes; lane += GROUP) {
    erase(LANE_BLOCKS + lane * laneLength * BLOCK, 2 * GROUP * BLOCK);
  }
}

/**
 * Computes the tag. Each of `helpers` passes the plan to another thread, numbered from 1. Rejects
 * if `signal` fires. Either way, no thread is at work in the memory once it has settled.
 */
export async function lead(
  work: Workspace & Shape,
  params: Argon2Params,
  helpers: ((plan: Plan) => void)[],
  onProgress?: (fraction: number) => void,
  signal?: AbortSignal,
): Promise<Uint8Array> {
  const { memory, passes, lanes, laneLength } = work;
  const kernel = await instantiate(work);
  kernel.configure(0, passes, lanes, laneLength);
  const bytes = new Uint8Array(memory.buffer);
  const input = initialHashInput(params);
  bytes.set(input, INPUT);
  kernel.seed(input.length);
  input.fill(0);

  const first = Atomics.load(new Int32Array(memory.buffer, COUNTERS), CLAIMED);
  const plan = { first, passes, lanes, laneLength };
  const tasks = tasksOf(memory, plan);
  try {
    for (const invite of helpers) invite(plan);
    await tasks.work(kernel, onProgress, signal).finally(tasks.close);
    if (signal?.aborted) throw new Error("Cancelled.");
    const tag = kernel.finish();
    return bytes.slice(tag, tag + HASH_BYTES);
  } finally {
    eraseSeeds(bytes, plan, helpers.length + 1);
  }
}
