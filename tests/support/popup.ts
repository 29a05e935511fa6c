// Drives the real toolbar popup and the real shortcut, by keyboard, in both browsers.
import type { Page } from "puppeteer-core";
import { until } from "./processes.ts";
import { chromiumToolbar } from "./toolbar-chromium.ts";
import { firefoxToolbar } from "./toolbar-firefox.ts";

/** What differs between the browsers. */
export interface Toolbar {
  clickButton(): Promise<void>;
  pressShortcut(): Promise<void>;
  isPopupOpen(): Promise<boolean>;
  /** Evaluates an expression in the popup, awaits it and returns it through JSON. */
  evaluate(expression: string): Promise<unknown>;
  /** Presses each key in the popup: a character, or a name such as `Enter`. */
  press(keys: string[]): Promise<void>;
  setTheme(theme: "light" | "dark"): Promise<void>;
  /** A PNG of the popup, in base64. */
  screenshot(): Promise<string>;
}

/** How long a click on the toolbar button may take to show the popup, on a busy machine. */
const CLICK_LIMIT = 15_000;

const toolbarOf = (page: Page): Toolbar =>
  "cdpSupported" in page.browser() ? firefoxToolbar(page) : chromiumToolbar(page);

/** An expression that focuses the usable control whose text or label starts with `label`. */
const focusControl = (label: string) => `(() => {
  const scope = document.querySelector("dialog[open]") ?? document;
  const control = [...scope.querySelectorAll("button, input, select, summary")].find(
    (each) => each.checkVisibility() && !each.disabled &&
      (each.ariaLabel ?? (each.labels?.[0] ?? each).innerText).trim().startsWith(${JSON.stringify(label)}));
  control?.focus();
  control?.select?.();
  return Boolean(control) && document.activeElement === control && !document.body.dataset.guarded;
})()`;

/** Controls are named as a user reads them: by the start of their text or label. */
export class Popup {
  readonly toolbar: Toolbar;

  constructor(toolbar: Toolbar) {
    this.toolbar = toolbar;
  }

  async text(): Promise<string> {
    return (await this.toolbar.evaluate("document.body.innerText")) as string;
  }

  /** Waits until the expression is truthy in the popup. */
  waitFor(expression: string, what = expression): Promise<void> {
    return this.#until(() => this.toolbar.evaluate(`Boolean(${expression})`), what);
  }

  waitForText(text: string): Promise<void> {
    return this.#until(async () => (await this.text()).includes(text), `the text "${text}"`);
  }

  /** Waits for the control, and for the popup to accept input, and focuses it. */
  focus(label: string): Promise<void> {
    return this.waitFor(focusControl(label), `a control named "${label}"`);
  }

  /** Presses a button, such as an account's, which is named by its username. */
  async click(label: string): Promise<void> {
    await this.focus(label);
    await this.press(" ");
  }

  /** Types over what the field holds. */
  async fill(label: string, text: string): Promise<void> {
    await this.focus(label);
    await this.press(...Array.from(text));
  }

  press(...keys: string[]): Promise<void> {
    return this.toolbar.press(keys);
  }

  /** Waits for the popup to close by itself, as it does after a sign-in. */
  closed(): Promise<void> {
    return this.#until(async () => !(await this.toolbar.isPopupOpen()), "the popup to close");
  }

  async close(): Promise<void> {
    // It may be closing already.
    await this.toolbar.evaluate("void setTimeout(() => window.close())").catch(() => undefined);
    await this.closed();
  }

  async #until(condition: () => Promise<unknown>, what: string): Promise<void> {
    try {
      // A popup that is still loading makes `condition` reject.
      await until(() => condition().catch(() => false));
    } catch (cause) {
      const shown = await this.text().catch(() => "nothing");
      throw new Error(`Waited in vain for ${what}. The popup shows:\n${shown}`, { cause });
    }
  }
}

export function isPopupOpen(page: Page): Promise<boolean> {
  return toolbarOf(page).isPopupOpen();
}

/** Waits for a popup that the extension opens, until it shows its first state. */
export async function waitForPopup(page: Page): Promise<Popup> {
  const popup = new Popup(toolbarOf(page));
  await popup.waitFor(`document.querySelector("main:not(:empty)")`, "the popup to open");
  return popup;
}

/** Clicks the toolbar button with `page` in front. A popup that is open is closed first. */
export async function openPopup(page: Page): Promise<Popup> {
  const toolbar = toolbarOf(page);
  if (await toolbar.isPopupOpen()) await new Popup(toolbar).close();
  await page.bringToFront();
  // A click that meets a popup which the extension is just opening shuts it, so it takes another.
  await until(async () => {
    await toolbar.clickButton();
    return until(() => toolbar.isPopupOpen(), CLICK_LIMIT).catch(() => false);
  });
  return waitForPopup(page);
}

/** Presses Alt+Shift+L with `page` in front, so that the browser itself fires the command. */
export async function pressShortcut(page: Page): Promise<void> {
  await page.bringToFront();
  await toolbarOf(page).pressShortcut();
}
