import type { KeyInput, Page } from "puppeteer-core";
import type { Toolbar } from "./popup.ts";

const ALT = 1;
const SHIFT = 8;

/** In Chromium the popup is a page like any other. */
export function chromiumToolbar(page: Page): Toolbar {
  const browser = page.browser();
  const find = () => browser.targets().find((target) => target.url().endsWith("/ui/popup.html"));

  async function popup(): Promise<Page> {
    const target = find();
    if (!target) throw new Error("The popup is not open");
    return target.asPage();
  }

  return {
    async clickButton() {
      const extensions = [...(await browser.extensions()).values()];
      const clipaha = extensions.find(({ name }) => name.startsWith("Clipaha"));
      if (!clipaha) throw new Error("The extension is not installed");
      await page.triggerExtensionAction(clipaha);
    },

    async pressShortcut() {
      const session = await page.createCDPSession();
      // Only an event with a native key code goes on from the page to the browser's shortcuts.
      const key = { key: "L", code: "KeyL", windowsVirtualKeyCode: 76, nativeVirtualKeyCode: 46 };
      for (const type of ["rawKeyDown", "keyUp"] as const) {
        await session.send("Input.dispatchKeyEvent", { type, modifiers: ALT | SHIFT, ...key });
      }
      await session.detach();
    },

    isPopupOpen: () => Promise.resolve(find() !== undefined),

    evaluate: async (expression) => (await popup()).evaluate(expression),

    async press(keys) {
      const { keyboard } = await popup();
      try {
        for (const key of keys) {
          await (/^[A-Z]\w+$/.test(key) ? keyboard.press(key as KeyInput) : keyboard.type(key));
        }
      } catch (error) {
        // A key may close the popup before the browser confirms it.
        if (!/closed/i.test(String(error))) throw error;
      }
    },

    async setTheme(value) {
      await (await popup()).emulateMediaFeatures([{ name: "prefers-color-scheme", value }]);
    },

    screenshot: async () => (await popup()).screenshot({ encoding: "base64" }),
  };
}
