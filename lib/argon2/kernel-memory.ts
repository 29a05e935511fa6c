// A memory in which the kernel runs job after job, and its care between them.

import type { Argon2Params } from "../scheme/index.ts";
import { allocate, lead, measure, pacer, type Plan } from "./kernel.ts";
import { LANE_BLOCKS } from "./layout.ts";
import type { HelperOrder } from "./messages.ts";

/** Call neither function until the last call of either has settled. Both stop soon after `signal`. */
export interface KernelMemory {
  hash(
    params: Argon2Params,
    threads: number,
    onProgress: (fraction: number) => void,
    signal: AbortSignal,
  ): Promise<Uint8Array>;
  /** Pays the next job's fixed costs in advance, and erases all that the last one left. */
  tidy(signal: AbortSignal): Promise<void>;
}

const SYSTEM_PAGE = 4096;
const MEBIBYTE = 2 ** 20;
/** Longer than a gap between two keys: the next key's job overwrites the blocks at no cost. */
const ERASE_AFTER_MS = 500;

/** A hash of nothing, long enough to make an engine call in its optimizing compiler. */
const WARM_UP = {
  password: new Uint8Array(),
  salt: new Uint8Array(),
  passes: 16,
  lanes: 32,
  memoryKiB: 1024,
};

/**
 * Throws a RangeError if the memory cannot be had. Each of `ports` resolves when a helper's thread
 * has started, and that thread is then sent the memory. Not before: a message that nobody ever
 * reads keeps the memory alive.
 */
export function openKernelMemory(
  module: WebAssembly.Module,
  blocks: number,
  ports: Promise<MessagePort>[],
): KernelMemory {
  const workspace = { module, memory: allocate(blocks, ports.length > 0) };
  const words = new Float64Array(workspace.memory.buffer, LANE_BLOCKS);
  let contents: "never used" | "secret" | "harmless" = "never used";

  const helpers = ports.map((started, i) => {
    // A worker may be denied the sharing that its page was allowed. It then does every task itself.
    const send = (order: HelperOrder) =>
      void started.then((port) => port.postMessage(order)).catch(() => undefined);
    send({ type: "join", workspace, thread: i + 1 });
    return (plan: Plan) => send({ type: "work", plan });
  });

  function workFor(params: Argon2Params) {
    const [laneLength] = measure(params);
    return { ...workspace, laneLength, passes: params.passes, lanes: params.lanes };
  }

  /** Resolves to whether it came to the end. */
  async function eachMebibyte(signal: AbortSignal, visit: (piece: Float64Array) => void) {
    const pace = pacer();
    const length = MEBIBYTE / words.BYTES_PER_ELEMENT;
    for (let at = 0; at < words.length; at += length) {
      await pace();
      if (signal.aborted) return false;
      visit(words.subarray(at, at + length));
    }
    return true;
  }

  function touchPages(piece: Float64Array) {
    for (let at = 0; at < piece.length; at += SYSTEM_PAGE / piece.BYTES_PER_ELEMENT) piece[at] = 0;
  }

  return {
    hash(params, threads, onProgress, signal) {
      contents = "secret";
      return lead(workFor(params), params, helpers.slice(0, threads - 1), onProgress, signal);
    },

    async tidy(signal) {
      if (contents === "never used" && blocks >= WARM_UP.memoryKiB) {
        await lead(workFor(WARM_UP), WARM_UP, [], undefined, signal);
      }
      if (!(await eachMebibyte(signal, touchPages)) || contents !== "secret") return;

      // Every block must go, after a finished job too. Each pass XORs onto the one before, so the
      // last can be undone back to the first, against which a guess costs next to nothing.
      await new Promise((resolve) => {
        setTimeout(resolve, ERASE_AFTER_MS);
        signal.addEventListener("abort", resolve);
      });
      if (await eachMebibyte(signal, (piece) => piece.fill(0))) contents = "harmless";
    },
  };
}
