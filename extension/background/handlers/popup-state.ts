import { LEVEL_NAMES, type Level } from "../../../lib/scheme/index.ts";
import type { AccountChoice, FormState, PopupState } from "../../messages/index.ts";
import type { Found } from "../logins/form-registry.ts";
import { isUsable } from "../logins/gate.ts";
import type { Parts } from "../parts.ts";
import { belongsTo, obstacle, targetOf, webOrigin } from "../decision.ts";

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/;

function isInsecure(origin: string): boolean {
  const { protocol, hostname } = new URL(origin);
  return protocol === "http:" && !LOOPBACK.test(hostname);
}

function statusAt(saved: Level, asked: Level): AccountChoice["status"] {
  if (saved === asked) return "ready";
  return LEVEL_NAMES.indexOf(saved) < LEVEL_NAMES.indexOf(asked) ? "level-raised" : "level-lowered";
}

async function formState({ vault, pairings }: Parts, found: Found): Promise<FormState> {
  const { frame, form } = found;
  const target = targetOf(frame, form);
  const saved = isUsable(await vault.status()) ? await vault.accountsAt(frame.origin) : [];
  return {
    target,
    framed: frame.origin !== frame.topOrigin,
    insecure: isInsecure(frame.origin),
    username: form.username,
    obstacle: obstacle(form),
    access: await pairings.access(found),
    accounts: saved
      .filter((account) => belongsTo(account, target))
      .map(({ username, level }) => ({ username, level, status: statusAt(level, form.level) })),
  };
}

/** For the active tab, unless `wanted` names another. */
export async function popupState(parts: Parts, wanted?: number): Promise<PopupState> {
  const { shell, vault, forms, logins, progress, signIn } = parts;
  const { tabId, url, private: isPrivate } = await shell.tab(wanted);
  const [found, status, settings] = await Promise.all([
    forms.inTab(tabId),
    vault.status(),
    vault.settings(),
  ]);
  return {
    tabId,
    site: found?.frame.topOrigin ?? webOrigin(url),
    private: isPrivate,
    vault: status,
    settings,
    form: found ? await formState(parts, found) : null,
    lastLogin: await logins.last(tabId),
    progress: progress.of(tabId),
    failure: signIn.failures.get(tabId) ?? null,
  };
}
