// Starts WebKitGTK's own small browser on a virtual display, behind the part of Puppeteer's `Browser` that we use.
import type { Browser } from "puppeteer-core";
import type { BrowserOptions } from "../../../scripts/browser.ts";
import { findProgram } from "../../../scripts/programs.ts";
import { commandOf, family } from "../memory.ts";
import { freePort, scratch, start, until } from "../processes.ts";
import { startLoopbackProxy } from "./loopback-proxy.ts";
import { pageOf } from "./page.ts";
import { openSession } from "./session.ts";

/** All three are on unless turned off, as in Safari. Lockdown Mode has neither of the last two. */
export interface WebKitOptions {
  /** Safari gives it to isolated pages only. Here every page has it, or none. */
  sharedMemory?: boolean;
  webAssembly?: boolean;
  jit?: boolean;
}

function environment({ sharedMemory = true, webAssembly = true, jit = true }: WebKitOptions) {
  const home = scratch();
  return {
    ...(sharedMemory && { JSC_useSharedArrayBuffer: "1" }),
    ...(!webAssembly && { JSC_useWasm: "0" }),
    ...(!jit && { JSC_useJIT: "0" }),
    // The sandbox does not start as root.
    ...(process.getuid?.() === 0 && { WEBKIT_DISABLE_SANDBOX_THIS_IS_DANGEROUS: "1" }),
    WEBKIT_DISABLE_COMPOSITING_MODE: "1",
    GDK_BACKEND: "x11",
    NO_AT_BRIDGE: "1",
    XDG_CACHE_HOME: home,
    XDG_CONFIG_HOME: home,
    XDG_DATA_HOME: home,
  };
}

/** Ends a command when this process ends, even if that is killed. */
const TIED = ["--pdeathsig", "TERM"];

/** A reset, which follows when the last client leaves, would drop one that is connecting. */
const XVFB = "Xvfb -displayfd 1 -screen 0 1280x1024x24 -nolisten tcp -noreset".split(" ");

/** The ids of the processes in which WebKit runs pages and their workers. */
export const webProcesses = (browser: Browser) =>
  family(browser.process()?.pid ?? NaN).filter((pid) =>
    commandOf(pid)[0]?.endsWith("WebKitWebProcess"),
  );

export async function launchWebKit(options: BrowserOptions & WebKitOptions): Promise<Browser> {
  const path = findProgram("webkit");
  if (!path) throw new Error("webkit is not installed");
  if (options.extension) throw new Error("There is no extension for WebKit");
  const running: { stop(): unknown }[] = [];
  async function close(): Promise<void> {
    for (const part of running.splice(0).reverse()) await part.stop();
  }

  try {
    const proxy = await startLoopbackProxy();
    running.push(proxy);
    const display = await start("setpriv", [...TIED, ...XVFB], { ready: /^(\d+)\n/m });
    running.push(display);

    const port = await freePort();
    const command = [...TIED, path, `--port=${port}`];
    const env = { ...environment(options), DISPLAY: `:${display.match[1]}`, ...options.env };
    const driver = await start("setpriv", command, { ready: /^/, env });
    running.push(driver);
    const url = `http://127.0.0.1:${port}`;
    await until(() => fetch(`${url}/status`).catch(() => false));

    const session = await openSession(url, {
      acceptInsecureCerts: options.acceptInsecureCerts ?? false,
      // Or each command would wait for a form's answer, which a test may be holding back.
      pageLoadStrategy: "none",
      "webkitgtk:browserOptions": {
        args: ["--automation", `--proxy=socks5://127.0.0.1:${proxy.port}`],
      },
      timeouts: { script: 300_000 },
    });
    const first = await session.send<string>("GET /window");
    const browser = {
      close,
      process: () => driver.child,
      version: () => Promise.resolve(`WebKitGTK/${session.version}`),
      async newPage() {
        // A new tab would stay hidden, even when the driver turns to it.
        const kind = { type: "window" };
        const { handle } = await session.send<{ handle: string }>("POST /window/new", kind, first);
        return pageOf(session, handle);
      },
    };
    return browser as unknown as Browser;
  } catch (error) {
    await close();
    throw error;
  }
}
