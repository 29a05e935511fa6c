import { type LiveForm, obstacle, purposeOf, targetOf, webOrigin } from "../../decision.ts";
import type { FormState, PopupState } from "../../messages/index.ts";
import { isUsable } from "../../vault/index.ts";
import { accountChoices } from "../logins/account-choices.ts";
import type { Services } from "../services.ts";

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/;

/** Returns what the popup shows for the tab `wanted`, or by default for the active tab. */
export async function popupState(services: Services, wanted?: number): Promise<PopupState> {
  const { browser, vault, forms, questions, runningHashes, signIns } = services;
  const tab = await browser.tab(wanted);
  const { tabId } = tab;
  const [live, status, passkey, settings] = await Promise.all([
    forms.inTab(tabId),
    vault.status(),
    vault.passkey(),
    vault.settings(),
  ]);
  return {
    tabId,
    site: live?.frame.topOrigin ?? webOrigin(tab.url),
    private: tab.private,
    vault: status,
    passkey,
    settings,
    form: live ? await formState(services, live) : null,
    lastLogin: await questions.shown(tab),
    progress: runningHashes.progress(tabId),
    ...signIns.stateOf(tabId),
  };
}

export async function formState(
  { vault, permits }: Pick<Services, "vault" | "permits">,
  live: LiveForm,
): Promise<FormState> {
  const { frame, form } = live;
  const target = targetOf(frame, form);
  const status = await vault.status();
  const saved = isUsable(status) ? await vault.accountsAt(frame.origin) : [];
  const accounts = accountChoices(live, saved);
  const isNever = isUsable(status) && accounts.length === 0 && (await vault.isNever(frame.origin));
  return {
    purpose: purposeOf(form),
    target,
    framed: frame.origin !== frame.topOrigin,
    insecure: isInsecure(frame.origin),
    username: form.username,
    fixedUsername: Boolean(form.fixedUsername),
    nameKind: form.nameKind ?? "username",
    obstacle: obstacle(form),
    access: await permits.access(live),
    accounts,
    canSave: !frame.private && status.state !== "unreadable" && !isNever,
    policy: form.policy,
    oneTimeCode: form.oneTimeCode,
    plaintext: form.plaintext,
  };
}

function isInsecure(origin: string): boolean {
  const { protocol, hostname } = new URL(origin);
  return protocol === "http:" && !LOOPBACK.test(hostname);
}
