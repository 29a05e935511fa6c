// A form in a browser that has too little memory for its level, as on a small phone.

import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, describe, expect, test } from "@jest/globals";
import { launch } from "../support/browsers.ts";
import { SAMPLE } from "../support/engines.js";
import { CAN_MEASURE_MEMORY, capMemory, watchMemory } from "../support/memory.ts";
import { until } from "../support/processes.ts";
import { describeEngines } from "../support/programs.ts";
import { FRAME_ROUTES, ISOLATED, serve } from "../support/serve.ts";

const NEEDED_MIB = 192;
const PAGE = `<!doctype html><meta charset="utf-8">
  <form method="post" action="/login" data-clipaha="${SAMPLE.id}" data-clipaha-level="low">
    <input name="username" autocomplete="username" value="${SAMPLE.username}">
    <input type="password" autocomplete="current-password" data-clipaha-name="hash">
    <button>Sign in</button>
  </form>
  <script>
    self.workersStarted = 0;
    self.Worker = class extends Worker { constructor(url) { super(url); workersStarted++ } };
  </script>
  <script src="/clipaha.js"></script>`;

describeEngines("with too little memory", (name) => {
  let browser, page, site;

  async function open(kind) {
    const headers = kind === "isolated" ? ISOLATED : {};
    // WebKit otherwise maps gigabytes as it starts, and a later cap refuses it nothing.
    const options = { env: { GIGACAGE_ENABLED: "0" }, sharedMemory: kind === "isolated" };
    [browser, site] = await Promise.all([
      launch(name, options),
      serve({ ...FRAME_ROUTES, "/": PAGE, "/login": "Signed in" }, { headers }),
    ]);
    page = await browser.newPage();
    await page.goto(site.url());
    // The frame's process must exist before it can be capped.
    await sleep(1000);
  }
  afterEach(() => Promise.all([browser?.close(), site?.close()]));

  const posts = () => site.requests.filter(({ method }) => method === "POST");
  const alertText = () => page.evaluate(() => document.querySelector("[role=alert]")?.textContent);

  /** Types long enough for warming and early hashes, and leaves the sample's password in the input. */
  async function type() {
    await page.type("[type=password]", "a long password", { delay: 60 });
    await page.$eval("[type=password]", (input, text) => (input.value = text), SAMPLE.password);
  }

  async function expectSignIn() {
    await page.keyboard.press("Enter");
    const { body } = await until(() => posts()[0], 60_000);
    expect(new URLSearchParams(String(body)).get("hash")).toBe(SAMPLE.hash);
  }

  (CAN_MEASURE_MEMORY ? describe : describe.skip)("a form", () => {
    test.each([
      ["isolated", NEEDED_MIB - 64],
      ["ordinary", NEEDED_MIB - 64],
      // Enough for the hash, but not for the browser's own needs beside it.
      ["isolated", NEEDED_MIB + 8],
    ])("on an %s page with %i MiB says so, and works once there is more", async (kind, room) => {
      await open(kind);
      const lift = capMemory(browser.process().pid, room);
      await type();
      expect(await alertText()).toBeUndefined();
      await page.keyboard.press("Enter");
      expect(await until(alertText)).toContain(`needs ${NEEDED_MIB} MiB`);
      expect(posts()).toEqual([]);
      lift();
      await expectSignIn();
    });

    // The drivers of the other two do not outlive a tab's process.
    (name === "chromium" ? test : test.skip)(
      "whose tab was ended during typing takes no memory until it is submitted",
      async () => {
        await open("isolated");
        const first = watchMemory(browser.process().pid);
        await page.type("[type=password]", "x");
        await until(() => first.now() > NEEDED_MIB / 2);
        const crashed = new Promise((resolve) => page.once("error", resolve));
        process.kill(first.largest(), "SIGKILL");
        await crashed;

        await page.goto(site.url());
        await type();
        expect(await page.evaluate("workersStarted")).toBe(0);
        await expectSignIn();

        await page.goto(site.url());
        await type();
        expect(await page.evaluate("workersStarted")).toBeGreaterThan(0);
      },
    );
  });
});
