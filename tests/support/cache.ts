// The extension's cache, in a real browser.
import type { Page } from "puppeteer-core";
import type { Extension } from "./extension.ts";
import { until } from "./processes.ts";

export async function cacheEntries(extension: Extension): Promise<number | undefined> {
  return (await extension.ask({ type: "options-state" })).listing?.cacheEntries;
}

/** Has a page that stayed in place report its login as accepted, and waits until that is cached. */
export async function acceptLogin(extension: Extension, page: Page): Promise<void> {
  const before = await cacheEntries(extension);
  // Saved first, or the save question would open the popup over the page.
  await extension.saveLogin(page);
  await page.evaluate(
    `document.head.insertAdjacentHTML("beforeend", '<meta name="clipaha-result" content="accepted">')`,
  );
  await until(async () => (await cacheEntries(extension)) !== before);
}
