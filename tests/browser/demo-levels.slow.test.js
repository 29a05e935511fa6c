import { launch } from "../support/browsers.ts";
import { startDemo } from "../support/demo.ts";
import { until } from "../support/processes.ts";
import { describeEngines } from "../support/programs.ts";

describeEngines("the page that times the levels", (name) => {
  let browser, demo;
  beforeAll(async () => void ([browser, demo] = await Promise.all([launch(name), startDemo()])));
  afterAll(() => Promise.all([browser?.close(), demo?.stop()]));

  test("draws what it has timed, can be stopped, and then advises", async () => {
    const page = await browser.newPage();
    const text = (selector) => page.$eval(selector, (element) => element.textContent);
    const buttons = () =>
      page.$$eval("main button", (all) => all.filter((b) => b.offsetWidth > 0).map((b) => b.id));

    await page.goto(demo.url("/levels"));
    expect(await buttons()).toEqual(["start"]);
    await page.click("#start");
    await until(async () => /^\d+\.\d s$/.test(await text("[data-level=low] .figure")));
    await page.click("#stop");
    await until(async () => (await buttons()).includes("start"));

    expect(await text("tbody")).toContain("stopped");
    const level = await page.$eval(".fits", (row) => row.dataset.level);
    expect(await text("#advice")).toContain(level);
    expect(await page.$eval(".fits .bar", (bar) => bar.offsetWidth)).toBeGreaterThan(0);
  });
});
