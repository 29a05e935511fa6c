// Watches the extension's engine from outside, with no help from the extension.
import type { Extension } from "./extension.ts";

/** The window that starts the workers: Chrome's offscreen document, or Firefox's event page. */
const ENGINE = `chrome.extension.getViews().find((view) => !view.location.pathname.startsWith("/ui/"))`;

/**
 * Returns a function that tells how many MiB each run of Argon2id has asked for since. It rejects if
 * the engine's window was replaced meanwhile, which would lose the list.
 */
export async function watchEngine({ page }: Extension): Promise<() => Promise<number[]>> {
  await page.evaluate(`{
    const view = ${ENGINE};
    const postMessage = (view.unwatchedPostMessage ??= view.Worker.prototype.postMessage);
    view.runs = [];
    view.Worker.prototype.postMessage = function (order, transfer) {
      if (order.type === "run") view.runs.push(order.job.params.memoryKiB / 1024);
      return postMessage.call(this, order, transfer);
    };
  }`);
  return async () =>
    JSON.parse((await page.evaluate(`JSON.stringify([...${ENGINE}.runs])`)) as string) as number[];
}
