import type { Browser } from "puppeteer-core";
import { type BrowserName, type BrowserOptions, openBrowser } from "../../scripts/browser.ts";
import { launchWebKit, type WebKitOptions } from "./webkit/launch.ts";

export type { BrowserName, BrowserOptions };
export type EngineName = BrowserName | "webkit";

/** Where the page script is tested: in all three, or in those that the variable BROWSERS lists. */
export const ENGINES = (process.env.BROWSERS ?? "chromium,firefox,webkit").split(
  ",",
) as EngineName[];

/** Those of them that take the extension. */
export const BROWSERS = ENGINES.filter((name) => name !== "webkit");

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

/** What a WebDriver BiDi event says of a tab or a frame. */
interface ContextEvent {
  context: string;
  parent?: string | null;
}

/** Puppeteer's link to Firefox, which its types do not show. */
interface FirefoxConnection {
  send: (method: string, params: object) => Promise<{ result: unknown }>;
  on: (event: string, listener: (info: ContextEvent) => void) => unknown;
  emit: (event: string, info: ContextEvent) => unknown;
}

export const connectionOf = (browser: Browser) =>
  (browser as unknown as { connection: FirefoxConnection }).connection;

/**
 * Firefox calls a navigation aborted if it cuts off a frame that the old page has just begun to
 * load, though the new page arrives. `goto` waits for that page by itself, so the error is dropped.
 */
function ignoreAbortedFrames(connection: FirefoxConnection): void {
  const send = connection.send.bind(connection);
  connection.send = (method, ...rest) =>
    send(method, ...rest).catch((error: unknown) => {
      if (/browsingContext\.navigate.*NS_BINDING_ABORTED/.test(String(error)))
        return { result: {} };
      throw error;
    });
}

/**
 * Puppeteer takes a navigation for finished only when the old page's frames are gone, which Firefox
 * does not always report. So each frame is reported here, as soon as its page has been replaced.
 */
function reportLeftFrames(connection: FirefoxConnection): void {
  const frames = new Map<string, ContextEvent>();
  connection.on("browsingContext.contextCreated", (info) => frames.set(info.context, info));
  connection.on("browsingContext.contextDestroyed", ({ context }) => frames.delete(context));
  connection.on("browsingContext.navigationCommitted", ({ context }) => {
    for (const frame of frames.values()) {
      if (frame.parent === context) connection.emit("browsingContext.contextDestroyed", frame);
    }
  });
}

/** Starts a headless browser in which host names such as `a.test` lead to loopback. */
export async function launch(
  name: EngineName,
  options: BrowserOptions & WebKitOptions = {},
): Promise<Browser> {
  if (name === "webkit") return launchWebKit(options);
  const browser = await openBrowser(name, {
    ...options,
    args: [...ARGS[name], ...(options.args ?? [])],
    prefs: {
      "network.dns.forceResolve": LOOPBACK,
      "dom.security.https_first": false,
      ...options.prefs,
    },
  });
  if (name === "firefox") {
    ignoreAbortedFrames(connectionOf(browser));
    reportLeftFrames(connectionOf(browser));
  }
  return browser;
}
