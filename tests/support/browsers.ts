import type { Browser } from "puppeteer-core";
import { type BrowserName, type BrowserOptions, openBrowser } from "../../scripts/browser.ts";

export type { BrowserName, BrowserOptions };

export const BROWSERS = (process.env.BROWSERS ?? "chromium,firefox").split(",") as BrowserName[];

/** The browser resolves every name but localhost to this machine, so no test reaches another. */
const LOOPBACK = "127.0.0.1";

const ARGS = {
  chromium: [
    `--host-resolver-rules=MAP * ${LOOPBACK}, EXCLUDE localhost, EXCLUDE ::1`,
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
  ],
  firefox: ["--remote-allow-system-access"],
};

/** Starts a headless browser in which host names such as `a.test` lead to loopback. */
export function launch(name: BrowserName, options: BrowserOptions = {}): Promise<Browser> {
  return openBrowser(name, {
    ...options,
    args: [...ARGS[name], ...(options.args ?? [])],
    prefs: {
      "network.dns.forceResolve": LOOPBACK,
      "dom.security.https_first": false,
      ...options.prefs,
    },
  });
}
