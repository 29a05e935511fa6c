import type { Browser } from "puppeteer-core";
import type { BrowserName } from "../../tests/support/browsers.ts";
import { inFirefoxWindow } from "../../tests/support/toolbar-firefox.ts";

/** Returns a reader of the milliseconds of processor time that all the browser's processes have used. */
export async function cpuClock(
  name: BrowserName,
  browser: Browser,
): Promise<() => Promise<number>> {
  if (name === "firefox") {
    const body = `const main = await ChromeUtils.requestProcInfo();
      return [main, ...main.children].reduce((sum, { cpuTime }) => sum + cpuTime, 0);`;
    return async () => ((await inFirefoxWindow(browser, body)) as number) / 1e6;
  }
  const session = await browser.target().createCDPSession();
  return async () => {
    const { processInfo } = await session.send("SystemInfo.getProcessInfo");
    return 1000 * processInfo.reduce((sum, each) => sum + each.cpuTime, 0);
  };
}
