// Hashes in one page whose helper workers start late or never, to see whether memory comes back.
/* global Clipaha */

import { readFileSync } from "node:fs";
import { expect } from "@jest/globals";
import { built, inputOf, SAMPLE } from "./engines.js";
import { watchMemory } from "./memory.ts";
import { until } from "./processes.ts";
import { ISOLATED, serve } from "./serve.ts";

/**
 * Runs in the page. Of three helpers one never starts, one is released when the hash is under way,
 * and one as the hash ends. Three hashes in four are cancelled when their memory is in use.
 */
async function hashWithLateHelper(input, turn) {
  const controller = new AbortController();
  const last = turn % 4 === 0 ? 1 : 0.2;
  let releaseAt = [Infinity, 0.05, last][turn % 3];
  function onProgress(fraction) {
    if (fraction >= releaseAt) {
      releaseAt = Infinity;
      void fetch("/release");
    }
    if (fraction >= last && last < 1) controller.abort();
  }
  const options = { ...input, threads: 2, signal: controller.signal, onProgress };
  return Clipaha.hash(options).catch((error) => error.code);
}

/** Expects the browser to hold, after `count` hashes, at most 64 MiB more than after the first. */
export async function expectMemoryBack(browser, count) {
  const script = readFileSync(new URL(built("clipaha.js")), "utf8");
  let release;
  const site = await serve(
    {
      "/": `<script>
        let started = 0;
        self.Worker = class extends Worker {
          constructor(url) { super(started++ % 2 ? "/late.js?" + started : url) }
        };
        </script><script src="/clipaha.js"></script>`,
      "/late.js": () => new Promise((resolve) => (release = () => resolve(script))),
      "/release": () => (release?.(), ""),
    },
    { headers: { ...ISOLATED, Connection: "close" } },
  );
  const page = await browser.newPage();
  try {
    await page.goto(site.url());
    const memory = watchMemory(browser.process().pid);
    let afterFirst;
    for (let turn = 0; turn < count; turn++) {
      const outcome = await page.evaluate(hashWithLateHelper, inputOf(SAMPLE), turn);
      expect(outcome).toBe(turn % 4 === 0 ? SAMPLE.hash : "aborted");
      release?.();
      if (turn > 0) continue;
      await until(() => memory.now() < 96, 20_000);
      afterFirst = memory.now();
    }
    expect(memory.peak()).toBeGreaterThan(128);
    await until(() => memory.now() < afterFirst + 64, 20_000);
  } finally {
    await Promise.all([page.close(), site.close()]);
  }
}
