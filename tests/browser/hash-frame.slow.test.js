/* global Clipaha */

import { expect, test } from "@jest/globals";
import { launch } from "../support/browsers.ts";
import { inputOf } from "../support/engines.js";
import { until } from "../support/processes.ts";
import { describeBrowsers } from "../support/programs.ts";
import { FRAME_ROUTES, serve } from "../support/serve.ts";
import { vectors } from "../support/vectors.ts";

const PAGE = `<form data-clipaha="example.com"></form>
  <script>
    Object.defineProperty(navigator, "hardwareConcurrency", { value: 2 });
    self.Worker = class { constructor() { self.startedInPage = true } };
    onmessage = () => (self.greeted = true);
  </script>
  <script src="/clipaha.js"></script>`;

describeBrowsers("the frame", (name) => {
  (name === "chromium" ? test : test.skip)(
    "gives every vector",
    async () => {
      const [browser, site] = await Promise.all([
        launch(name),
        serve({ ...FRAME_ROUTES, "/": PAGE }),
      ]);
      try {
        const page = await browser.newPage();
        await page.goto(site.url());
        await until(() => page.evaluate("self.greeted"));
        for (const vector of vectors.hashes) {
          const hash = await page.evaluate((input) => Clipaha.hash(input), inputOf(vector));
          expect([hash, await page.evaluate("self.startedInPage")]).toEqual([
            vector.hash,
            undefined,
          ]);
        }
      } finally {
        await Promise.all([browser.close(), site.close()]);
      }
    },
    600_000,
  );
});
