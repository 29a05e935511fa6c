// Watches the extension's engine from outside, with no help from the extension.
import type { Extension } from "./extension.ts";

/** The window that starts the workers: Chrome's offscreen document, or Firefox's event page. */
const ENGINE = `chrome.extension.getViews().find((view) => !view.location.pathname.startsWith("/ui/"))`;

/**
 * Returns a function that tells how many workers the engine has been started or given work since.
 * It rejects if the engine's window was replaced meanwhile, which would lose the count.
 */
export async function watchEngine({ page }: Extension): Promise<() => Promise<number>> {
  await page.evaluate(`{
    const view = ${ENGINE};
    const { postMessage } = view.Worker.prototype;
    view.workerMessages = 0;
    view.Worker.prototype.postMessage = function (...args) {
      view.workerMessages++;
      return postMessage.apply(this, args);
    };
  }`);
  return async () => (await page.evaluate(`${ENGINE}.workerMessages.valueOf()`)) as number;
}
