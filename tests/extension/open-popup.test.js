import { jest } from "@jest/globals";
import { setImmediate as settle } from "node:timers/promises";

const EXTENSION = "chrome-extension://clipaha";
let contexts, calls;

const browser = {
  runtime: { getURL: (path) => `${EXTENSION}/${path}`, getContexts: async () => contexts },
  tabs: { get: async () => ({ active: true, windowId: 5 }) },
  action: { openPopup: async () => calls.push("open") },
  windows: {
    update: async (windowId) => calls.push(`focus ${windowId}`),
    create: async ({ url }) => calls.push(url),
  },
};
jest.unstable_mockModule("webextension-polyfill", () => ({ default: browser }));
globalThis.location = { origin: EXTENSION };
const { browserApi } = await import("../../extension/background/browser/browser-api.ts");

test.each([
  ["POPUP", "popup.html", true, []],
  ["TAB", "popup.html", true, ["open"]],
  ["TAB", "popup.html?tab=12&passkey", true, ["open"]],
  ["TAB", "options.html?tab=1", true, ["open"]],
  ["TAB", "popup.html?tab=1&passkey", true, ["focus 9"]],
  ["TAB", "popup.html?tab=1", false, []],
])("beside a %s at %s, tab 1's popup (asked: %s) does %j", async (type, page, asked, expected) => {
  calls = [];
  contexts = [
    { contextType: "BACKGROUND" },
    { contextType: type, documentUrl: `${EXTENSION}/ui/${page}`, windowId: 9 },
  ];
  browserApi.openPopup(1, { asked });
  await settle();
  expect(calls).toEqual(expected);
});

test.each([
  ["openPopup requires a user gesture", true, [`${EXTENSION}/ui/popup.html?tab=1`]],
  ["openPopup requires a user gesture", false, []],
  ["Failed to open popup.", true, []],
])("after the error %j (asked: %s), the windows made are %j", async (message, asked, expected) => {
  [calls, contexts] = [[], []];
  jest.spyOn(browser.action, "openPopup").mockRejectedValueOnce(new Error(message));
  browserApi.openPopup(1, { asked });
  await settle();
  expect(calls).toEqual(expected);
});
