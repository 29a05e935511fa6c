// Starts the browsers, and gives each contender a function that hashes once from a fresh page.

import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import { argon2Params, canonicalInput, LEVELS } from "../../lib/scheme/index.ts";
import { ROOT } from "../../scripts/shell.js";
import { type EngineName, launch } from "../../tests/support/browsers.ts";
import { watchMemory } from "../../tests/support/memory.ts";
import { until } from "../../tests/support/processes.ts";
import {
  FRAME_ROUTES,
  ISOLATED,
  type Routes,
  serve,
  type Site,
} from "../../tests/support/serve.ts";
import type { Bench } from "./page.ts";
import { type Limits, PEERS, type Task, type Timing } from "./protocol.ts";

export const ONE_THREAD = "Clipaha, one thread";
export const ALL_THREADS = "Clipaha, all threads";
export const ORDINARY = "Clipaha, ordinary page";
export const WARM = "Clipaha, all threads, warm";
export const WARM_ORDINARY = "Clipaha, ordinary page, warm";
export const NATIVE_ONE_THREAD = "native, one thread";
export const NATIVE_ALL_THREADS = "native, all threads";

/** Overrides what the benchmark's server sends with every response. */
const NOT_ISOLATED = {
  "Cross-Origin-Opener-Policy": "unsafe-none",
  "Cross-Origin-Embedder-Policy": "unsafe-none",
};

export interface Sample extends Timing {
  peakMiB?: number;
}

export interface Arena {
  version: string;
  contenders: Map<string, (task: Task) => Promise<Sample>>;
  limits(task: Task): Promise<Limits>;
  close(): Promise<void>;
}

// With no username in the form, typing readies the workers but starts no hash.
const pageFor = ({ id, level }: Task) => `<!doctype html>
<form method="post" data-clipaha="${id}" data-clipaha-level="${level}">
  <input name="username" autocomplete="username">
  <input type="password" autocomplete="current-password" data-clipaha-name="hash">
</form>
<script src="/clipaha.js"></script>
<script type="module" src="/page.js"></script>`;

export const paramsOf = (task: Task) => argon2Params(canonicalInput(task));

export async function serveContenders(): Promise<Site> {
  const { outputFiles } = await build({
    entryPoints: ["page", "worker"].map((name) => join(ROOT, `bench/argon2/${name}.ts`)),
    outdir: "/",
    bundle: true,
    splitting: true,
    format: "esm",
    external: ["node:*"],
    write: false,
  });
  const installed = (file: string) => ({ body: readFileSync(join(ROOT, "node_modules", file)) });
  const routes: Routes = {
    ...FRAME_ROUTES,
    "/phi-ag.wasm": installed("@phi-ag/argon2/dist/argon2.wasm"),
    "/argon2id.wasm": installed("argon2id/dist/simd.wasm"),
  };
  for (const { path, text } of outputFiles) routes[`/${basename(path)}`] = text;
  return serve(routes, { headers: ISOLATED });
}

export async function openArena(name: EngineName, site: Site): Promise<Arena> {
  const browser = await launch(name);
  const page = await browser.newPage();

  const call = <K extends keyof Bench>(method: K, ...args: Parameters<Bench[K]>) =>
    page.evaluate(`bench.${method}(...${JSON.stringify(args)})`) as ReturnType<Bench[K]>;

  const onFreshPage =
    <T>(work: (task: Task) => Promise<T>, headers?: typeof ISOLATED) =>
    async (task: Task) => {
      site.routes["/"] = { body: pageFor(task), headers };
      await page.goto(site.url());
      const memory = watchMemory(browser.process()?.pid ?? NaN);
      const result = await work(task);
      // The next contender must not share the processor with the freeing of this one's memory.
      await until(() => !(memory.now() > 96), 3000).catch(() => undefined);
      return { ...result, peakMiB: memory.peak() };
    };

  const hashOnAllThreads = (task: Task) => call("hash", task, availableParallelism());

  /** Types, and lingers for 1 s at `low` up to 4.5 s at `ultra`, as a typist would. */
  async function typeAndHash(task: Task) {
    await page.type("[type=password]", "x");
    await sleep(600 + LEVELS[task.level].memoryKiB / 512);
    return hashOnAllThreads(task);
  }

  return {
    version: (await browser.version()).replace(/^.*\/(\d\.\d+|\d+).*/, "$1"),
    contenders: new Map<string, (task: Task) => Promise<Sample>>([
      [ONE_THREAD, onFreshPage((task) => call("hash", task, 1))],
      [ALL_THREADS, onFreshPage(hashOnAllThreads)],
      [ORDINARY, onFreshPage(hashOnAllThreads, NOT_ISOLATED)],
      [WARM, onFreshPage(typeAndHash)],
      [WARM_ORDINARY, onFreshPage(typeAndHash, NOT_ISOLATED)],
      ...PEERS.map((peer) => [peer, onFreshPage((task) => call("peer", task, peer))] as const),
    ]),
    limits: onFreshPage((task) => call("limits", task)),
    close: () => browser.close(),
  };
}
