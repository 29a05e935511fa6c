// A browser with the built extension, and a way to talk to its background as its own pages do.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser, Page } from "puppeteer-core";
import type { Outcome, PopupState, ReplyTo, UiRequest } from "../../extension/messages/index.ts";
import { ROOT } from "../../scripts/shell.js";
import { type BrowserName, type BrowserOptions, launch } from "./browsers.ts";
import { scratch, until } from "./processes.ts";
import { inFirefoxWindow } from "./toolbar-firefox.ts";

export const CHROME_ID = "eegbnlnafkhphbemehfpodbbnfodmcpa";
export const GECKO_ID = "extension@clipaha.org";
/** Firefox would draw this afresh for each profile. */
const FIREFOX_UUID = "c11ba4a0-0000-4000-8000-000000000000";
/** An expression for the extension, in Firefox's own window. */
const IN_FIREFOX = `WebExtensionPolicy.getByID("${GECKO_ID}").extension`;

export interface ExtensionOptions extends BrowserOptions {
  /** The folder of another build, such as one that a benchmark has altered. */
  build?: string;
  /** Grants the optional permission, whose dialog no test can answer. */
  nativeMessaging?: boolean;
  /** Lets the extension run in private windows, which a user allows by hand. */
  privateWindows?: boolean;
}

export interface Extension {
  browser: Browser;
  /** The first-run page, which stays open for `send`. Its scripts have the extension's API. */
  page: Page;
  url(path: string): string;
  /** Needs `privateWindows`. */
  openPrivateWindow(address: string): Promise<Page>;
  /** Opens one of the extension's pages, such as `ui/options.html`, in a new tab. */
  open(path: string): Promise<Page>;
  /** Sends what the popup or the options page would. */
  send<Request extends UiRequest>(request: Request): Promise<Outcome<ReplyTo<Request["type"]>>>;
  /** Like `send`, but resolves with the value and throws a failure. */
  ask<Request extends UiRequest>(request: Request): Promise<ReplyTo<Request["type"]>>;
  /** Brings the page to the front. */
  tabId(page: Page): Promise<number>;
  /** Waits until the popup's state for the page satisfies `wanted`: by default, until it has a form. */
  state(page: Page, wanted?: (state: PopupState) => unknown): Promise<PopupState>;
  badge(page: Page): Promise<string>;
  /** Waits until the page has reported a login or submitted one, and saves it as an account. */
  saveLogin(page: Page): Promise<void>;
  /** Stops the background as the browser does when it is idle. The next event starts it again. */
  stopBackground(): Promise<void>;
  /** Asking neither starts it nor puts its stop off. */
  isBackgroundRunning(): Promise<boolean>;
}

const builtFor = (name: BrowserName) => join(ROOT, "dist", name === "chromium" ? "chrome" : name);

/** A copy of the built extension, for a test or a benchmark to alter. */
export function copyOfExtension(name: BrowserName, build = builtFor(name)): string {
  const folder = scratch();
  cpSync(build, folder, { recursive: true });
  return folder;
}

function withNativeMessaging(name: BrowserName, build?: string): string {
  const folder = copyOfExtension(name, build);
  const file = join(folder, "manifest.json");
  const manifest = JSON.parse(readFileSync(file, "utf8")) as {
    permissions: string[];
    browser_specific_settings?: { gecko: { data_collection_permissions: object } };
  };
  const permissions = [...manifest.permissions, "nativeMessaging"];
  const gecko = manifest.browser_specific_settings?.gecko;
  const required = ["authenticationInfo", "browsingActivity"];
  if (gecko) gecko.data_collection_permissions = { required };
  writeFileSync(file, JSON.stringify({ ...manifest, permissions, optional_permissions: [] }));
  return folder;
}

async function installForPrivateWindows(name: BrowserName, browser: Browser): Promise<void> {
  const path = builtFor(name);
  if (name === "chromium") {
    const session = await browser.target().createCDPSession();
    await session.send("Extensions.loadUnpacked", { path, enableInIncognito: true });
    return;
  }
  // Allowed afterwards, the extension would be reloaded and its first-run page cut off.
  await inFirefoxWindow(
    browser,
    `const { ExtensionPermissions } =
       ChromeUtils.importESModule("resource://gre/modules/ExtensionPermissions.sys.mjs");
     const permissions = ["internal:privateBrowsingAllowed"];
     await ExtensionPermissions.add("${GECKO_ID}", { permissions, origins: [] });`,
  );
  await browser.installExtension(path);
}

/** Puppeteer does not follow Firefox's navigation to an extension's page, so each is asked. */
function findPage(browser: Browser, url: string, except: Page[] = []): Promise<Page> {
  const loaded = `location.href === ${JSON.stringify(url)} && document.readyState === "complete"`;
  return until(async () => {
    for (const page of await browser.pages()) {
      if (!except.includes(page) && (await page.evaluate(loaded).catch(() => false))) return page;
    }
    return undefined;
  });
}

export async function launchExtension(
  name: BrowserName,
  { build, nativeMessaging, privateWindows, ...options }: ExtensionOptions = {},
): Promise<Extension> {
  const browser = await launch(name, {
    extension: nativeMessaging ? withNativeMessaging(name, build) : (build ?? !privateWindows),
    ...options,
    prefs: {
      "extensions.webextensions.uuids": JSON.stringify({ [GECKO_ID]: FIREFOX_UUID }),
      ...options.prefs,
    },
  });
  if (privateWindows) await installForPrivateWindows(name, browser);
  const origin =
    name === "chromium" ? `chrome-extension://${CHROME_ID}` : `moz-extension://${FIREFOX_UUID}`;
  const url = (path: string) => `${origin}/${path}`;
  // Waiting for it also keeps it from taking the focus in the middle of a test.
  const page = await findPage(browser, url("ui/welcome.html")).catch(async (error: unknown) => {
    await browser.close();
    throw error;
  });

  /** Calls the extension's API. Through JSON, as Firefox's objects do not serialise otherwise. */
  async function call<Result>(path: string, argument: unknown): Promise<Result> {
    const expression = `chrome.${path}(${JSON.stringify(argument)}).then(JSON.stringify)`;
    return JSON.parse((await page.evaluate(expression)) as string) as Result;
  }

  const extension: Extension = {
    browser,
    page,
    url,

    async openPrivateWindow(address) {
      const before = await browser.pages();
      await call("windows.create", { url: address, incognito: true });
      return findPage(browser, address, before);
    },

    async open(path) {
      const before = await browser.pages();
      await call("tabs.create", { url: url(path) });
      return findPage(browser, url(path), before);
    },

    send: (request) => call("runtime.sendMessage", request),

    async ask(request) {
      const outcome = await extension.send(request);
      if (!outcome.ok) throw new Error(`${request.type}: ${JSON.stringify(outcome.error)}`);
      return outcome.value;
    },

    async tabId(target) {
      await target.bringToFront();
      const query = { active: true, lastFocusedWindow: true };
      return (await until(async () => (await call<{ id: number }[]>("tabs.query", query))[0])).id;
    },

    async state(target, wanted = ({ form }) => form) {
      const tabId = await extension.tabId(target);
      return until(async () => {
        const state = await extension.ask({ type: "popup-state", tabId });
        return Boolean(wanted(state)) && state;
      });
    },

    badge: async (target) => call("action.getBadgeText", { tabId: await extension.tabId(target) }),

    async saveLogin(target) {
      const { tabId, lastLogin } = await extension.state(target, (state) => state.lastLogin);
      await extension.ask({
        type: "answer-save",
        tabId,
        key: lastLogin?.key ?? "",
        answer: "save",
      });
    },

    stopBackground: () => (name === "chromium" ? stopServiceWorker(page) : stopEventPage(browser)),

    async isBackgroundRunning() {
      if (name === "firefox") {
        return (
          (await inFirefoxWindow(browser, `return ${IN_FIREFOX}.backgroundState`)) === "running"
        );
      }
      const found = await call<unknown[]>("runtime.getContexts", { contextTypes: ["BACKGROUND"] });
      return found.length > 0;
    },
  };
  return extension;
}

async function stopServiceWorker(page: Page): Promise<void> {
  const session = await page.createCDPSession();
  await session.send("ServiceWorker.enable");
  await session.send("ServiceWorker.stopAllWorkers");
  await session.detach();
}

async function stopEventPage(browser: Browser): Promise<void> {
  await inFirefoxWindow(
    browser,
    `await ${IN_FIREFOX}
      .terminateBackground({ ignoreDevToolsAttached: true, disableResetIdleForTest: true });`,
  );
}
