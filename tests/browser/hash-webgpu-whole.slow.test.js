/* global Clipaha */

import { expect, test } from "@jest/globals";
import { inputOf, SAMPLE } from "../support/engines.js";
import { until } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";
import { startGpuPage } from "../support/webgpu.js";

describeBrowsers("the WebGPU engine on the software adapter", (name) => {
  (name === "chromium" ? test : test.skip)(
    "gives a vector at `low`, which is larger than WebGPU's default binding",
    async () => {
      const { page, site, open, close } = await startGpuPage(name);
      try {
        await open(128 * 1024);
        // With no fallback to be had, only the GPU can give the hash.
        site.routes["/clipaha-noble.js"] = { status: 404 };
        await page.evaluate((input) => {
          self.Worker = self.WebAssembly = undefined;
          Clipaha.hash({ ...input, gpu: true })
            .catch(String)
            .then((outcome) => (self.outcome = outcome));
        }, inputOf(SAMPLE));
        expect(await until(() => page.evaluate("self.outcome"), 1_100_000)).toBe(SAMPLE.hash);
      } finally {
        await close();
      }
    },
    1_200_000,
  );
});
