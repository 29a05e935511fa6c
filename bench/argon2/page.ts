// The benchmark's page. Every clock starts before a worker exists and stops when the page has the hash.

import type { HashOptions } from "../../lib/hash.ts";
import type { Limits, Peer, Task, Timing } from "./protocol.ts";

declare const Clipaha: { hash(options: HashOptions): Promise<string> };

async function time(work: () => Promise<string>): Promise<Timing> {
  const start = performance.now();
  let [last, pauseMs] = [start, 0];
  function tick() {
    const now = performance.now();
    [last, pauseMs] = [now, Math.max(pauseMs, now - last)];
  }
  const timer = setInterval(tick, 5);
  const hash = await work().finally(() => {
    clearInterval(timer);
  });
  tick();
  return { hash, seconds: (last - start) / 1000, pauseMs };
}

function ask<T>(message: { peer?: Peer; task: Task }): Promise<T> {
  const worker = new Worker("/worker.js", { type: "module" });
  worker.postMessage(message);
  return new Promise<T>((resolve, reject) => {
    worker.onerror = () => {
      reject(new Error("The worker failed."));
    };
    worker.onmessage = ({ data }: MessageEvent<{ value: T; error?: string }>) => {
      if (data.error) reject(new Error(data.error));
      else resolve(data.value);
    };
  }).finally(() => {
    worker.terminate();
  });
}

const bench = {
  hash: (task: Task, threads: number) => time(() => Clipaha.hash({ ...task, threads })),
  peer: (task: Task, peer: Peer) => time(() => ask({ peer, task })),
  limits: (task: Task) => ask<Limits>({ task }),
};

export type Bench = typeof bench;
Object.assign(self, { bench });
