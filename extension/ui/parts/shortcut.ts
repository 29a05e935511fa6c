import browser from "webextension-polyfill";
import { h } from "./dom.ts";
import { t } from "./text.ts";

/** The keys that the browser really gave to autofill: the user or another extension may differ. */
export function shortcut(): HTMLElement {
  const element = h("kbd");
  void browser.commands.getAll().then((commands) => {
    const keys = commands.find(({ name }) => name === "autofill")?.shortcut ?? "";
    element.textContent = keys === "" ? t("noShortcut") : keys;
  });
  return element;
}
