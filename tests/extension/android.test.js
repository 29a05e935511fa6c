import { jest } from "@jest/globals";
import { memoryStore } from "../support/vault.ts";

test("the background starts in Firefox for Android, which has no `commands`", async () => {
  const heard = [];
  const events = (...names) =>
    Object.fromEntries(names.map((name) => [name, { addListener: () => heard.push(name) }]));
  const browser = {
    runtime: events("onMessage", "onConnect", "onInstalled"),
    storage: { session: memoryStore() },
    tabs: events("onRemoved"),
    alarms: events("onAlarm"),
    permissions: events("onRemoved"),
  };
  jest.unstable_mockModule("webextension-polyfill", () => ({ default: browser }));
  globalThis.location = { origin: "moz-extension://clipaha" };
  await import("../../extension/background/firefox.ts");
  expect(heard).toEqual(expect.arrayContaining(["onMessage", "onConnect", "onAlarm"]));
});
