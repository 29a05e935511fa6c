// Shows the built pages with a scripted background, to reach any state at once.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/shell.js";
import { Popup } from "./popup.ts";
import { serve } from "./serve.ts";

const messages = JSON.parse(
  readFileSync(join(ROOT, "extension/_locales/en/messages.json"), "utf8"),
);

/** Runs in the page, before its own script. */
function installBrowser(messages, replies, stopClock) {
  const listeners = [];
  globalThis.stage = {
    replies,
    sent: [],
    closed: false,
    timers: [],
    notify: (notice) => listeners.forEach((listener) => listener(notice, {})),
  };
  if (stopClock) {
    globalThis.setTimeout = (callback) => globalThis.stage.timers.push(callback);
  }
  globalThis.close = () => (globalThis.stage.closed = true);
  globalThis.browser = globalThis.chrome = {
    runtime: {
      id: "stage",
      onMessage: { addListener: (listener) => listeners.push(listener) },
      async sendMessage(request) {
        globalThis.stage.sent.push(request);
        const reply = globalThis.stage.replies[request.type];
        return reply === "never" ? new Promise(() => {}) : (reply ?? { ok: true, value: null });
      },
    },
    i18n: {
      getMessage: (key, values) =>
        messages[key].message.replace(/\$(\d)/g, (_, n) => values[n - 1]),
    },
    permissions: {
      contains: async () => "host-status" in globalThis.stage.replies,
      async request(asked) {
        globalThis.stage.sent.push({ type: "permissions", ...asked });
        return false;
      },
    },
    commands: { getAll: async () => [{ name: "autofill", shortcut: "Alt+Shift+L" }] },
  };
}

/** Works a page in a tab by keyboard, as `Popup` does the popup. */
export function byKeyboard(page) {
  return new Popup({
    evaluate: (expression) => page.evaluate(expression),
    async press(keys) {
      for (const key of keys) {
        await (/^[A-Z]\w+$/.test(key) ? page.keyboard.press(key) : page.keyboard.type(key));
      }
    },
  });
}

export async function openStage(browser) {
  const folder = join(ROOT, "dist/chrome");
  const site = await serve(
    {
      "/ui/icons/icon.svg": {
        body: readFileSync(join(folder, "ui/icons/icon.svg")),
        headers: { "Content-Type": "image/svg+xml" },
      },
    },
    { folder },
  );
  const page = await browser.newPage();
  const ui = byKeyboard(page);
  let script;

  return {
    page,
    ui,
    async show({ page: name, replies, press = [], shows, stopClock = false }) {
      if (script) await page.removeScriptToEvaluateOnNewDocument(script.identifier);
      script = await page.evaluateOnNewDocument(installBrowser, messages, replies, stopClock);
      await page.setViewport({
        width: name === "popup" ? 360 : 900,
        height: name === "popup" ? 600 : 760,
      });
      await page.goto(site.url(`/ui/${name}.html`));
      for (const label of press) await ui.click(label);
      if (shows) await ui.waitForText(shows);
    },
    /** After `stopClock`, lets the time of every timer so far go by. */
    runClock: () =>
      page.evaluate(() => globalThis.stage.timers.splice(0).forEach((timer) => timer())),
    /** Changes the background's replies, and tells the page. */
    change: ({ replies }) =>
      page.evaluate((replies) => {
        Object.assign(globalThis.stage.replies, replies);
        globalThis.stage.notify({ type: "vault-changed" });
      }, replies),
    sent: (type) =>
      page.evaluate((type) => globalThis.stage.sent.filter((each) => each.type === type), type),
    close: () => site.close(),
  };
}
