import browser from "webextension-polyfill";
import type { Argon2 } from "../../../lib/argon2/index.ts";
import { createHasher } from "../../../lib/hash.ts";
import { createHost, HOST_NAME } from "../../host/index.ts";
import { ENGINE_PORT } from "../../messages/index.ts";
import { createVault, type DeriveKey, openDisk } from "../../vault/index.ts";
import { Background } from "../background.ts";
import type { Clock, HashEngine } from "../platform.ts";
import { browserApi } from "./browser-api.ts";

const clock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  after(milliseconds, callback) {
    const timer = setTimeout(callback, milliseconds);
    return () => clearTimeout(timer);
  },
};

function random(): number {
  const [word = 0] = crypto.getRandomValues(new Uint32Array(1));
  return word / 2 ** 32;
}

/** Call it synchronously at start-up: only listeners added then can wake the background. */
export function startBackground(
  argon2: Argon2,
  traits: Pick<HashEngine, "allCores" | "ready">,
): Background {
  const { runtime, storage } = browser;
  const derive: DeriveKey = async (params, signal) => (await argon2.run(params, { signal })).tag;
  const host = createHost({
    connect: () => runtime.connectNative(HOST_NAME),
    lastError: () => runtime.lastError?.message,
  });
  const background = new Background({
    browser: browserApi,
    session: storage.session,
    clock,
    random,
    engine: { ...createHasher(argon2), ...traits, argon2: derive },
    vault: createVault({
      session: storage.session,
      disk: openDisk(),
      now: () => clock.now(),
      // Unlocking skips the hash queue: a queued hash may be waiting for the vault, and would
      // deadlock.
      argon2: derive,
    }),
    host,
  });

  runtime.onMessage.addListener((message: unknown, sender: browser.Runtime.MessageSender) =>
    background.onMessage(message, sender),
  );
  runtime.onConnect.addListener((port) => {
    if (port.name !== ENGINE_PORT) background.onPort(port);
  });
  runtime.onInstalled.addListener(({ reason }) => {
    if (reason === "install") void browser.tabs.create({ url: "ui/welcome.html" });
  });
  // Firefox for Android has no keyboard shortcuts.
  (browser.commands as typeof browser.commands | undefined)?.onCommand.addListener((_, tab) => {
    if (tab?.id !== undefined) void background.onShortcut(tab.id);
  });
  browser.tabs.onRemoved.addListener((tabId) => void background.onTabClosed(tabId));
  browser.alarms.onAlarm.addListener(() => void background.onAlarm());
  browser.permissions.onRemoved.addListener(() => host.close());
  return background;
}
