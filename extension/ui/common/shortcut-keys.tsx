import browser from "webextension-polyfill";
import { useLoaded } from "./use-loaded.ts";
import { t } from "./wording.tsx";

async function autofillKeys(): Promise<string> {
  // Firefox for Android has no shortcuts.
  const commands = "commands" in browser ? await browser.commands.getAll() : [];
  const keys = commands.find(({ name }) => name === "autofill")?.shortcut ?? "";
  return keys === "" ? t("noShortcut") : keys;
}

/** Shows the shortcut's actual keys: the user may change them, or another extension take them. */
export function ShortcutKeys() {
  return <kbd>{useLoaded(autofillKeys, [])}</kbd>;
}
