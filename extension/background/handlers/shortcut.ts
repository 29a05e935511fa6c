import { canonicalUsername } from "../../../lib/scheme/index.ts";
import { shortcutAsksManagers, shortcutChoice, shortcutEntry } from "../../decision.ts";
import { HostError } from "../../host/index.ts";
import type { Services } from "../services.ts";
import type { UserChoice } from "../logins/current-password.ts";
import { formState } from "./popup-state.ts";

/** Signs in with the one account or entry that fits. In any other case the popup opens. */
export async function runShortcut(tabId: number, services: Services): Promise<void> {
  const { browser, signIns, vault } = services;
  const signIn = async () => {
    const choice = await onlyChoice(tabId, services);
    if (choice) await signIns.start(choice);
    return choice !== undefined;
  };
  // A manager's question or failure has opened the popup already, and a second call could shut it.
  const isHandled = await browser
    .stayAwake(signIn())
    .catch((error: unknown) => error instanceof HostError);
  if (!isHandled) browser.openPopup(tabId, { asked: true });
  await vault.touch();
}

async function onlyChoice(tabId: number, services: Services): Promise<UserChoice | undefined> {
  const { browser, forms, host } = services;
  const live = await forms.inTab(tabId);
  if (!live) return undefined;
  const form = await formState(services, live);
  const { target } = form;
  const typed = form.username && canonicalUsername(form.username, target.text);
  const isFirstStep = form.purpose === "username";

  const account = shortcutChoice(form, typed);
  if (account) {
    const { username, pending } = account;
    return { target, username, current: isFirstStep ? undefined : { source: "account", pending } };
  }
  if (!shortcutAsksManagers(form, typed) || (await browser.hostAccess()) !== "granted") {
    return undefined;
  }
  const entry = shortcutEntry((await host.list(target.origin)).entries, typed, target.text);
  if (!entry) return undefined;
  return isFirstStep
    ? { target, username: entry.username }
    : { target, current: { source: "manager", entry } };
}
