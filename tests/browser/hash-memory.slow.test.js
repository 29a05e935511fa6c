import { test } from "@jest/globals";
import { launch } from "../support/browsers.ts";
import { expectMemoryBack } from "../support/late-workers.js";
import { CAN_MEASURE_MEMORY } from "../support/memory.ts";
import { describeBrowsers } from "../support/programs.ts";

describeBrowsers("memory", (name) => {
  (CAN_MEASURE_MEMORY ? test : test.skip)(
    "fifty hashes with late workers and cancellations end within 64 MiB of the first",
    async () => {
      const browser = await launch(name);
      await expectMemoryBack(browser, 50).finally(() => browser.close());
    },
    600_000,
  );
});
