// What the popup, the options page and the first-run page may ask. No web page gets this far.
import * as v from "valibot";
import {
  type Outcome,
  type ReplyTo,
  type UiRequest,
  UiRequestSchema,
} from "../../messages/index.ts";
import { failureOf } from "../failure.ts";
import { isUsable } from "../logins/gate.ts";
import type { Parts } from "../parts.ts";
import { popupState } from "./popup-state.ts";

type Type = UiRequest["type"];

type Handlers = {
  [T in Type]: (
    request: Extract<UiRequest, { type: T }>,
    parts: Parts,
  ) => Promise<ReplyTo<T> extends null ? unknown : ReplyTo<T>>;
};

const HANDLERS: Handlers = {
  "popup-state": ({ tabId }, parts) => popupState(parts, tabId),
  autofill: ({ target, username }, { signIn }) => signIn.withAccount(target, username),
  "private-sign-in": ({ target, username, password }, { signIn }) =>
    signIn.withPassword(target, username, password),
  cancel({ tabId }, { signIn }) {
    signIn.cancel(tabId);
    return Promise.resolve();
  },
  async pair({ target }, { pairings, shell }) {
    await pairings.pair(target);
    shell.notify({ type: "tab-changed" });
  },
  "answer-save": (request, { logins }) => logins.answer(request),

  async "options-state"(_, { vault }) {
    const status = await vault.status();
    const listing = isUsable(status) ? await vault.list() : null;
    return { vault: status, settings: await vault.settings(), listing };
  },
  async "update-settings"({ changes }, { vault }) {
    await vault.updateSettings(changes);
  },
  "delete-account": ({ account }, { vault }) => vault.deleteAccount(account),
  unpair: ({ pairing }, { vault }) => vault.unpair(pairing),
  "set-never": ({ origin, never }, { vault }) => vault.setNever(origin, never),
  "clear-cache": (_, { vault }) => vault.clearCache(),

  "set-passphrase": ({ passphrase }, { vault }) => vault.setPassphrase(passphrase),
  "change-passphrase": ({ current, next }, { vault }) => vault.changePassphrase(current, next),
  unlock: ({ passphrase }, { vault }) => vault.unlock(passphrase),
  lock: (_, { locking }) => locking.lockAll(),
  async reset(_, { vault, locking }) {
    await vault.reset();
    await locking.lockAll();
  },
  export: ({ passphrase }, { vault }) => vault.exportFile(passphrase),
  import: ({ file, passphrase, replace }, { vault }) => vault.importFile(file, passphrase, replace),

  async "manager-entries"({ target }, { shell, forms, pairings, host }) {
    const nothing = { entries: [], managers: [] };
    const access = await shell.hostAccess();
    if (access !== "granted") return access === "denied" ? nothing : null;
    const { kind } = await pairings.access(await forms.locate(target));
    return kind === "refused" ? nothing : host.list(target.origin);
  },
  "manager-sign-in": (request, { signIn }) => signIn.withManager(request),
  "manager-unlock": ({ manager, masterPassword }, { host }) => host.unlock(manager, masterPassword),
  "host-status": async (_, { shell, host }) =>
    (await shell.hostAccess()) === "granted" ? host.status() : null,
  "set-write-back": ({ enabled }, { host }) => host.setWriteBack(enabled),
};

/** An open page repeats these by itself when a site acts, so they must not hold off the lock. */
const UNPROMPTED: Type[] = ["popup-state", "options-state", "manager-entries", "host-status"];

/** Never rejects. */
export async function answerUi(message: unknown, parts: Parts): Promise<Outcome<unknown>> {
  parts.shell.notePage();
  const parsed = v.safeParse(UiRequestSchema, message);
  if (!parsed.success) {
    const field = v.getDotPath(parsed.issues[0]) ?? undefined;
    return { ok: false, error: { code: "invalid-input", field } };
  }
  const request = parsed.output;
  const handler = HANDLERS[request.type] as (request: UiRequest, parts: Parts) => Promise<unknown>;
  try {
    if (!UNPROMPTED.includes(request.type)) await parts.vault.touch();
    return { ok: true, value: (await parts.shell.stayAwake(handler(request, parts))) ?? null };
  } catch (error) {
    return { ok: false, error: failureOf(error) };
  }
}
