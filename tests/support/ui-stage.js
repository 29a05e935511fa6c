// Shows the built pages with a scripted background, to reach any state at once.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/shell.js";
import { Popup } from "./popup.ts";
import { serve } from "./serve.ts";

const messagesIn = (language) =>
  JSON.parse(readFileSync(join(ROOT, "extension/_locales", language, "messages.json"), "utf8"));

/** Runs in the page, before its own script. `lacks` names the parts of the API to leave out. */
function installBrowser({ messages, replies, stopClock, manifest, lacks, pinned }) {
  const listeners = [];
  const jobs = {};
  const stage = (globalThis.stage = {
    replies,
    sent: [],
    closed: false,
    timers: [],
    late: [],
    notify: (notice) => listeners.forEach((listener) => listener(notice, {})),
  });
  if (stopClock) globalThis.setTimeout = (callback) => stage.timers.push(callback);
  globalThis.close = () => (stage.closed = true);

  /** Like the background, keeps a manager's question in the popup's state. */
  function keepQuestion(question, { entry }) {
    const state = replies["popup-state"].value;
    const about = { ...state.managerQuestion, origin: state.form?.target.origin };
    state.managerQuestion = question && { ...about, ...(entry && { entry }), ...question };
    stage.notify({ type: "tab-changed" });
  }

  /** A reply is looked up under "TYPE MANAGER" first. "never" is answered only by `cancel-job`. */
  async function sendMessage(request) {
    const { type, manager, job } = request;
    // Through JSON, as in a browser. Puppeteer also loses an object that occurs twice in Firefox.
    stage.sent.push(JSON.parse(JSON.stringify(request)));
    const reply = replies[`${type} ${manager}`] ?? replies[type] ?? { ok: true, value: null };
    if (reply === "never") return new Promise((resolve) => (jobs[job] = resolve));
    if (reply.late) await new Promise((resolve) => stage.late.push(resolve));
    if (type === "cancel-job") jobs[job](replies.job ?? { ok: false, error: { code: "aborted" } });
    if (reply.ok && ["manager-sign-in", "answer-manager", "cancel"].includes(type)) {
      keepQuestion(reply.value, request);
    }
    if (type !== "manager-entries" || !reply.value) return structuredClone(reply);
    const own = (list) => list.filter((each) => each.manager === manager);
    const { entries, managers, problem } = reply.value;
    return { ok: true, value: { entries: own(entries), managers: own(managers), problem } };
  }

  const record = (type) => async (asked) => stage.sent.push({ ...asked, type }) && false;
  globalThis.browser = globalThis.chrome = {
    runtime: {
      id: "stage",
      onMessage: { addListener: (listener) => listeners.push(listener) },
      sendMessage,
      getManifest: () => manifest,
      getURL: (path) => `/${path}`,
    },
    i18n: {
      getMessage: (key, values) =>
        messages[key].message.replace(/\$(\d)/g, (_, n) => values[n - 1]),
    },
    permissions: { contains: async () => "host-status" in replies, request: record("permissions") },
    action: { getUserSettings: async () => ({ isOnToolbar: pinned }) },
    tabs: { create: record("tab") },
    windows: { create: record("window") },
    commands: { getAll: async () => [{ name: "autofill", shortcut: "Alt+Shift+L" }] },
  };
  for (const name of lacks) delete globalThis.browser[name];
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
    async show({ page: name, press = [], shows, language = "en", build = "chrome", ...rest }) {
      if (script) await page.removeScriptToEvaluateOnNewDocument(script.identifier);
      const manifest = JSON.parse(readFileSync(join(ROOT, "dist", build, "manifest.json"), "utf8"));
      const messages = messagesIn(language);
      const setup = { messages, manifest, lacks: [], pinned: true, ...rest };
      script = await page.evaluateOnNewDocument(installBrowser, setup);
      await page.setViewport({
        width: name === "popup" ? 360 : 900,
        height: name === "popup" ? 600 : 760,
      });
      await page.goto(site.url(`/ui/${name}.html`));
      for (const step of press) {
        await (Array.isArray(step) ? ui.fill(...step) : ui.click(step));
      }
      if (shows) await ui.waitForText(shows);
    },
    /** After `stopClock`, lets the time of every timer so far go by. */
    runClock: () =>
      page.evaluate(() => globalThis.stage.timers.splice(0).forEach((timer) => timer())),
    /** Sends the replies that are marked `late`. */
    answerLate: () =>
      page.evaluate(() => globalThis.stage.late.splice(0).forEach((answer) => answer())),
    /** Changes the background's replies, and tells the page unless `silently`. */
    change: ({ replies, silently }) =>
      page.evaluate(
        (replies, silently) => {
          Object.assign(globalThis.stage.replies, replies);
          if (!silently) globalThis.stage.notify({ type: "vault-changed" });
        },
        replies,
        silently,
      ),
    sent: (type) =>
      page.evaluate((type) => globalThis.stage.sent.filter((each) => each.type === type), type),
    close: () => site.close(),
  };
}
