import type { Argon2Params } from "../scheme/index.ts";

export type EngineName = "simd" | "argon2-browser" | "noble" | "webgpu";

export interface RunOptions {
  /** The most threads to use, from 1 up. The default is one for each core. */
  threads?: number;
  /**
   * Tries the GPU first. Never set it for a new password: a wrong hash at a login costs a retry, but
   * one that is stored locks its owner out.
   */
  gpu?: boolean;
  /**
   * For a hash that nobody waits for yet: it fails where no worker can be kept from one hash to
   * the next, or where its memory might end the tab.
   */
  early?: boolean;
  /** Cancels the hash, waiting or running. */
  signal?: AbortSignal;
  /** Called with the share of the work that is done, rising to 1. */
  onProgress?: (fraction: number) => void;
}

export interface RunResult {
  tag: Uint8Array;
  engine: EngineName;
  threads: number;
}

export interface Argon2 {
  /**
   * Resolves to the 32-byte Argon2id tag. Calls run one at a time, in order. Rejects with a
   * ClipahaError.
   */
  run(params: Argon2Params, options?: RunOptions): Promise<RunResult>;
  /**
   * Readies workers and memory, and keeps them from one `run` to the next, finished or cancelled.
   * Returns a function that lets go. They end when every holder has let go and nothing runs.
   */
  warm(memoryKiB: number): () => void;
}

/** The part of a browser's `Worker` that we use. */
export interface WorkerHandle {
  postMessage(message: unknown, transfer: Transferable[]): void;
  terminate(): void;
  onmessage: ((event: MessageEvent) => void) | null;
  onerror: ((event: ErrorEvent) => void) | null;
}

export interface IsolatedFrame {
  /**
   * Loads the frame, if this page needs it and has not tried. `onReady` is called when the frame can
   * take work, which may be at once or never, and replaces any earlier callback.
   */
  open(onReady?: (startLeader: () => WorkerHandle) => void): void;
  /** Removes the frame. The next `open` loads it again. */
  close(): void;
}

/** Says whether memory may be spent on a hash that nobody has asked for yet. */
export interface MemoryRisk {
  isSafe(memoryKiB: number): boolean;
  /** Workers have started with this much memory. */
  taken(memoryKiB: number): void;
  /** Those workers have ended, and the page has lived to see it. */
  released(wasTooMuch: boolean): void;
}

export type EngineFile = "clipaha-argon2-browser.js" | "clipaha-noble.js" | "clipaha-webgpu.js";

export interface Argon2Runtime {
  /** Ways to start a worker that calls `serve`, best first. If none works, the caller's thread hashes. */
  workers: (() => WorkerHandle)[];
  /** The absolute URL of an engine that is loaded on demand. */
  locate(file: EngineFile): string;
  /** Hashes on every core where this thread cannot share memory. */
  frame?: IsolatedFrame;
  /** Without it, any amount counts as safe. */
  risk?: MemoryRisk;
  /** The default is `navigator.hardwareConcurrency`. */
  cores?: number;
}

/** What an engine's file exports. A fallback rejects with a RangeError when memory runs out. */
export interface EngineModule {
  argon2id: (params: Argon2Params, onProgress: (fraction: number) => void) => Promise<Uint8Array>;
}
