// A browser whose vault is filled with accounts, for the vault's and autofill's benchmarks.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "puppeteer-core";
import type { Level } from "../../lib/scheme/index.ts";
import type { BrowserName } from "../../tests/support/browsers.ts";
import { copyOfExtension, launchExtension } from "../../tests/support/extension.ts";
import { loginForm } from "../../tests/support/plain-site.ts";
import { until } from "../../tests/support/processes.ts";
import { serve } from "../../tests/support/serve.ts";
import { exportOf } from "../../tests/support/vault-format.ts";
import { PASSPHRASE, sampleAccount } from "../../tests/support/vault.ts";

export const USERNAME = "saved-user";

/** Times on the one clock that all the browser's processes share. */
type Mark = "opened" | "ready" | "key";

/** Added to the popup: tells when it began to load, first showed an account, and got a key. */
const PROBE = `
  const channel = new BroadcastChannel("probe");
  const opened = Date.now() - performance.now();
  new MutationObserver((_, observer) => {
    if (!document.querySelector(".choice")) return;
    observer.disconnect();
    channel.postMessage({ opened, ready: Date.now() });
  }).observe(document, { childList: true, subtree: true });
  addEventListener("keydown", () => channel.postMessage({ key: Date.now() }), true);`;

export type Rig = Awaited<ReturnType<typeof startRig>>;

/** The site has a form at `level` on `/`, and on `/script` with the page script. */
export async function startRig(name: BrowserName, level: Level) {
  const folder = copyOfExtension(name);
  writeFileSync(join(folder, "ui/probe.js"), PROBE);
  appendFileSync(join(folder, "ui/popup.html"), `<script src="probe.js"></script>`);
  // The first-run page stays open to send requests, and would list the vault again at each change.
  writeFileSync(join(folder, "ui/welcome.js"), "");
  const extension = await launchExtension(name, { extension: folder });
  await extension.page.evaluate(`window.marks = {};
    window.probe = new BroadcastChannel("probe");
    probe.onmessage = ({ data }) => Object.assign(marks, data); 0`);

  const form = loginForm("localhost", "/login", level);
  const site = await serve({
    "/": form,
    "/script": `${form}<script src="/clipaha.js" defer></script>`,
    "/no-form": "<!doctype html><title>No form</title>",
    "/login": { status: 204 },
  });
  const origin = new URL(site.url()).origin;
  const account = sampleAccount(0, { origin, id: "localhost", username: USERNAME, level });
  const page: Page = await extension.browser.newPage();

  return {
    extension,
    site,
    page,
    account,

    /** Leaves the vault with `count` accounts, of which one is for the site. */
    async fill(count: number): Promise<void> {
      const others = Array.from({ length: count - 1 }, (_, n) => sampleAccount(n + 1));
      const file = await exportOf([...others, account]);
      await extension.ask({ type: "reset" });
      await extension.ask({ type: "import", file, passphrase: PASSPHRASE });
    },

    async load(path = "/"): Promise<void> {
      await page.goto(site.url(path));
      await extension.state(page);
    },

    /** Waits for the popup's next mark of this kind. */
    mark: (mark: Mark) =>
      until(async () => {
        const take = `{ const time = marks.${mark}; delete marks.${mark}; time }`;
        return (await extension.page.evaluate(take)) as number | undefined;
      }),

    close: () => Promise.all([extension.browser.close(), site.close()]),
  };
}
