// WebDriver BiDi cannot address a popup, so this goes through the browser's own window, which
// --remote-allow-system-access opens to scripts.
import type { Browser, Page } from "puppeteer-core";
import { connectionOf } from "./browsers.ts";
import type { Toolbar } from "./popup.ts";

interface Evaluated {
  result?: { value?: string };
  exceptionDetails?: { text: string };
}

const POPUP = `[...document.querySelectorAll("browser.webextension-popup-browser")]
  .find((each) => each.closest("panel")?.state === "open")`;

const quote = JSON.stringify;

/** Statements that press `chord` in the window named `target`, as the system's keyboard would. */
const pressChord = (target: string, chord: KeyboardEventInit[]) => `{
  const input = Cc["@mozilla.org/text-input-processor;1"].createInstance(Ci.nsITextInputProcessor);
  input.beginInputTransactionForTests(${target});
  const events = ${quote(chord)}.map((init) => new ${target}.KeyboardEvent("", init));
  for (const event of events) input.keydown(event);
  for (const event of events.reverse()) input.keyup(event);
}`;

/** Runs the body of an async function in the browser's window. */
export async function inFirefoxWindow(browser: Browser, body: string): Promise<unknown> {
  const connection = connectionOf(browser);
  const tree = await connection.send("browsingContext.getTree", { "moz:scope": "chrome" });
  const { contexts } = tree.result as { contexts: { context: string }[] };
  const reply = await connection.send("script.evaluate", {
    expression: `(async () => {
        const window = Services.wm.getMostRecentWindow("navigator:browser");
        const { document } = window;
        ${body}
      })().then(JSON.stringify)`,
    target: { context: contexts[0]?.context },
    awaitPromise: true,
  });
  const { result, exceptionDetails } = reply.result as Evaluated;
  if (exceptionDetails) throw new Error(exceptionDetails.text);
  return result?.value === undefined ? undefined : JSON.parse(result.value);
}

export function firefoxToolbar(page: Page): Toolbar {
  const inWindow = (body: string) => inFirefoxWindow(page.browser(), body);

  /** Runs the body of an async function in the popup's process. Undefined if the popup closes. */
  function inPopup(body: string): Promise<unknown> {
    const name = quote(crypto.randomUUID());
    const script = `(async () => { ${body} })().then(
      (value) => sendAsyncMessage(${name}, { json: JSON.stringify(value) }),
      (error) => sendAsyncMessage(${name}, { error: String(error) }))`;
    // A frame script is read as Latin-1.
    const ascii = script.replace(
      /[^\n -~]/g,
      (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
    return inWindow(`
      const popup = ${POPUP};
      const { json, error } = await new Promise((resolve) => {
        popup.closest("panel").addEventListener("popuphidden", () => resolve({}), { once: true });
        popup.messageManager.addMessageListener(${name}, ({ data }) => resolve(data));
        popup.messageManager.loadFrameScript(${quote(`data:,${encodeURIComponent(ascii)}`)}, false);
      });
      if (error) throw new Error(error);
      return json && JSON.parse(json);`);
  }

  return {
    async clickButton() {
      await inWindow(`
        const { ExtensionParent } =
          ChromeUtils.importESModule("resource://gre/modules/ExtensionParent.sys.mjs");
        const { extension } =
          WebExtensionPolicy.getActiveExtensions().find(({ name }) => name.startsWith("Clipaha"));
        ExtensionParent.apiManager.global.browserActionFor(extension).triggerAction(window);`);
    },

    async pressShortcut() {
      const l = { key: "L", code: "KeyL", keyCode: 76 };
      await inWindow(pressChord("window", [{ key: "Alt" }, { key: "Shift" }, l]));
    },

    isPopupOpen: async () => (await inWindow(`return Boolean(${POPUP})`)) === true,

    evaluate: (expression) =>
      inPopup(`
        const sandbox = Cu.Sandbox(content, { sandboxPrototype: content, wantXrays: false });
        sandbox.value = Cu.evalInSandbox(${quote(expression)}, sandbox);
        const json = await Cu.evalInSandbox("Promise.resolve(value).then(JSON.stringify)", sandbox);
        return json && JSON.parse(json);`),

    async press(keys) {
      const chords = keys.map((key) => [key === " " ? { key, keyCode: 32 } : { key }]);
      await inPopup(chords.map((chord) => pressChord("content", chord)).join(""));
    },

    async setTheme(theme) {
      await inWindow(`${POPUP}.browsingContext.prefersColorSchemeOverride = ${quote(theme)}`);
    },

    screenshot: async () =>
      (await inWindow(`
        const image = await ${POPUP}.browsingContext.currentWindowGlobal.drawSnapshot(null, 1, "white");
        const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
        canvas.getContext("2d").drawImage(image, 0, 0);
        return canvas.toDataURL().split(",")[1];`)) as string,
  };
}
