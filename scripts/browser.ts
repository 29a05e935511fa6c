// Starts a real browser with a throw-away profile, for `npm start`, tests and benchmarks.
import { join } from "node:path";
import puppeteer, { type Browser, type LaunchOptions } from "puppeteer-core";
import { findProgram } from "./programs.ts";
import { ROOT } from "./shell.js";

export type BrowserName = "chromium" | "firefox";

export interface BrowserOptions {
  /** True for the built extension, or the folder of another. */
  extension?: boolean | string;
  /** Shows the extension's icon in Chromium's toolbar. Firefox does that by itself. */
  pinned?: boolean;
  /** A folder that outlives the browser, to start it again on the same data. */
  profile?: string;
  headless?: boolean;
  /** Added to the browser's environment. */
  env?: Record<string, string>;
  args?: string[];
  /** For a test's own certificate. */
  acceptInsecureCerts?: boolean;
  /** Firefox only. */
  prefs?: Record<string, unknown>;
}

function particulars(name: BrowserName, { args = [], prefs }: BrowserOptions): LaunchOptions {
  if (name === "firefox") return { browser: "firefox", args, extraPrefsFirefox: prefs };
  // Chromium refuses to start as root with its sandbox on.
  const asRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  return { pipe: true, enableExtensions: true, args: [...asRoot, ...args] };
}

/** Does what the switch "Pin to toolbar" on Chromium's page of extensions does. */
async function pin(browser: Browser, extensionId: string): Promise<void> {
  const page = await browser.newPage();
  await page.goto("chrome://extensions");
  const change = JSON.stringify({ extensionId, pinnedToToolbar: true });
  await page.evaluate(`chrome.developerPrivate.updateExtensionConfiguration(${change})`);
  await page.close();
}

export async function openBrowser(name: BrowserName, options: BrowserOptions): Promise<Browser> {
  const { extension, pinned, profile, headless = true, env, acceptInsecureCerts } = options;
  const executablePath = findProgram(name);
  if (!executablePath) throw new Error(`${name} is not installed`);
  const browser = await puppeteer.launch({
    executablePath,
    headless,
    acceptInsecureCerts,
    userDataDir: profile,
    env: { ...process.env, ...env },
    timeout: 120_000,
    ...(headless ? {} : { defaultViewport: null }),
    ...particulars(name, options),
  });
  if (extension) {
    const built = join(ROOT, "dist", name === "chromium" ? "chrome" : "firefox");
    try {
      const id = await browser.installExtension(extension === true ? built : extension);
      if (pinned && name === "chromium") await pin(browser, id);
    } catch (error) {
      await browser.close();
      throw error;
    }
  }
  return browser;
}
