import { canonicalUsername } from "../../../lib/scheme/index.ts";
import type { Parts } from "../parts.ts";
import { popupState } from "./popup-state.ts";
import { shortcutChoice } from "../decision.ts";

/** Resolves with false if there is no account to sign in with unasked. */
async function signInAtOnce(parts: Parts, tabId: number): Promise<boolean> {
  const { form } = await popupState(parts, tabId);
  if (!form) return false;
  const typed = form.username && canonicalUsername(form.username, form.target.text);
  const username = shortcutChoice(form, typed);
  if (username === null) return false;
  await parts.signIn.withAccount(form.target, username);
  return true;
}

/** Signs in with the one account that fits. In any other case the popup tells the user why not. */
export async function runShortcut(parts: Parts, tabId: number): Promise<void> {
  const done = await signInAtOnce(parts, tabId).catch(() => false);
  if (!done) parts.shell.openPopup(tabId, { asked: true });
  await parts.vault.touch();
}
