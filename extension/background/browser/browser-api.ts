// The browser's tabs, toolbar and alarms, behind the small interface that the background uses.
import browser from "webextension-polyfill";
import type { FrameCommand, Scan } from "../../messages/index.ts";
import { createNotices } from "./notices.ts";
import type { Badge, BrowserApi } from "../platform.ts";

/** Both browsers stop a background that has called nothing for 30 seconds. */
const HEARTBEAT = 20_000;
/** A frame that is stuck, or shows an `alert`, must not hang the popup. */
const ANSWER_LIMIT = 10_000;
/** How long to wait for the next page. A form that is sent by script never loads one. */
const NEXT_PAGE_LIMIT = 10_000;
const POPUP = "ui/popup.html";

const BADGES: Record<Badge, { text: string; color: string; title: string }> = {
  form: { text: "#", color: "#1a6b5a", title: "badgeForm" },
  question: { text: "?", color: "#1d5fbf", title: "badgeQuestion" },
  rejected: { text: "!", color: "#b3261e", title: "badgeRejected" },
};

/** For calls that fail only because a tab or window has closed meanwhile. */
function attempt(call: Promise<unknown>): void {
  call.catch(() => undefined);
}

function sendToTab(tabId: number, message: FrameCommand | Scan, address: object): Promise<unknown> {
  return new Promise((resolve) => {
    browser.tabs.sendMessage(tabId, message, address).then(resolve, () => resolve(null));
    setTimeout(resolve, ANSWER_LIMIT, null);
  });
}

async function showBadge(tabId: number, badge: Badge | null): Promise<void> {
  const { action, i18n } = browser;
  const { text, color, title } = BADGES[badge ?? "form"];
  await Promise.all([
    action.setBadgeText({ tabId, text: badge ? text : "" }),
    action.setBadgeBackgroundColor({ tabId, color }),
    action.setTitle({ tabId, title: i18n.getMessage(badge ? title : "extensionName") }),
  ]);
}

async function openPopup(tabId: number, asked: boolean): Promise<void> {
  const { active, windowId } = await browser.tabs.get(tabId);
  const url = browser.runtime.getURL(POPUP);
  const contexts = await browser.runtime.getContexts({});
  // The toolbar's popup closes when it loses the focus, so an open one is in front of the user.
  if (!active || contexts.some(({ contextType }) => contextType === "POPUP")) return;
  // A popup in a window of its own serves the one tab that its address names.
  const ownWindow = contexts.find(
    ({ documentUrl }) =>
      documentUrl?.startsWith(url) && new URL(documentUrl).searchParams.get("tab") === `${tabId}`,
  );
  if (ownWindow) {
    if (asked) await browser.windows.update(ownWindow.windowId, { focused: true });
    return;
  }
  try {
    await browser.action.openPopup({ windowId });
  } catch (error) {
    // Chrome's words when the user turns to something else before the popup has loaded.
    if (String(error).includes("Failed to open popup")) return;
    // Before version 149, Firefox opens the popup only from within a click or a key press.
    const standIn = { url: `${url}?tab=${tabId}`, type: "popup", width: 400, height: 600 } as const;
    if (asked) await browser.windows.create(standIn);
  }
}

function nextPage(tabId: number): Promise<void> {
  return new Promise((resolve) => {
    // A permanent listener would wake the background for every page that any tab loads.
    const end = () => {
      browser.tabs.onUpdated.removeListener(onUpdated);
      resolve();
    };
    const onUpdated = (updated: number, { status }: { status?: string }) => {
      if (updated === tabId && status === "complete") end();
    };
    browser.tabs.onUpdated.addListener(onUpdated);
    setTimeout(end, NEXT_PAGE_LIMIT);
  });
}

/** Mozilla counts what goes to the native host as collected data, which needs its own consent. */
async function hasHostPermissions(): Promise<boolean> {
  const { permissions = [], data_collection: granted } = await browser.permissions.getAll();
  const { gecko } = browser.runtime.getManifest().browser_specific_settings ?? {};
  const needed = gecko?.data_collection_permissions?.optional ?? [];
  const mayCollect = !granted || needed.every((kind) => granted.includes(kind));
  return permissions.includes("nativeMessaging") && mayCollect;
}

export const browserApi: BrowserApi = {
  ...createNotices((notice) => browser.runtime.sendMessage(notice)),
  extensionOrigin: location.origin,

  async tab(tabId) {
    const [tab] = await (tabId === undefined
      ? browser.tabs.query({ active: true, lastFocusedWindow: true })
      : Promise.all([browser.tabs.get(tabId)]));
    if (tab?.id === undefined) throw new Error("There is no such tab.");
    return { tabId: tab.id, url: tab.url, private: tab.incognito };
  },

  nextPage,

  ask({ tabId, frameId, documentId }, command) {
    // A fill is addressed by document id, so that the browser itself keeps the hash from the
    // frame's next document. Other commands are addressed to the frame, because a message to a
    // document in the back/forward cache is never answered.
    const exact = command.type === "fill" && documentId;
    return sendToTab(tabId, command, exact ? { documentId } : { frameId });
  },
  scan: (tabId) => sendToTab(tabId, { type: "scan" }, {}),

  setBadge: (tabId, badge) => attempt(showBadge(tabId, badge)),
  openPopup: (tabId, { asked }) => attempt(openPopup(tabId, asked)),
  setAlarm: (name, when) => void browser.alarms.create(name, { when }),

  stayAwake(work) {
    const heartbeat = setInterval(() => void browser.runtime.getPlatformInfo(), HEARTBEAT);
    return work.finally(() => clearInterval(heartbeat));
  },

  async hostAccess() {
    if (!(await hasHostPermissions())) return "denied";
    return "connectNative" in browser.runtime ? "granted" : "after-restart";
  },
};
