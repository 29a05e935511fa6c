// Answers the requests of the popup, the options page and the first-run page. No message from a web
// page reaches this file.
import * as v from "valibot";
import {
  type AccountLink,
  type Outcome,
  type ReplyTo,
  type UiRequest,
  UiRequestSchema,
} from "../../messages/index.ts";
import { type AccountSummary, isUsable } from "../../vault/index.ts";
import type { Services } from "../services.ts";
import { failureOf } from "../failure.ts";
import { popupState } from "./popup-state.ts";

type RequestType = UiRequest["type"];

interface RequestContext extends Services {
  /** Fires when this request's job is cancelled. */
  signal: AbortSignal;
  cancelJob: (job: string) => void;
}

type HandlerResult<Type extends RequestType> = ReplyTo<Type> extends null ? unknown : ReplyTo<Type>;

type Handlers = {
  [Type in RequestType]: (
    request: Extract<UiRequest, { type: Type }>,
    context: RequestContext,
  ) => HandlerResult<Type> | Promise<HandlerResult<Type>>;
};

const byUse = (a: AccountSummary, b: AccountSummary) =>
  Number(a.pending !== undefined) - Number(b.pending !== undefined) || b.usedAt - a.usedAt;

const HANDLERS: Handlers = {
  "popup-state": ({ tabId }, services) => popupState(services, tabId),
  "fill-username": ({ target, username }, { signIns }) => signIns.start({ target, username }),
  autofill: ({ target, username, pending }, { signIns }) =>
    signIns.start({ target, username, current: { source: "account", pending } }),
  "private-sign-in": ({ target, username, password }, { signIns }) =>
    signIns.start({ target, username, current: { source: "typed", password } }),
  "manager-sign-in": ({ target, entry, confirmed, masterPassword }, { signIns }) =>
    signIns.start({
      ...{ target, current: { source: "manager", entry } as const, masterPassword },
      // A confirmation sent in advance counts only for the routine question, never for a warning.
      confirmed: confirmed ? "first-use" : undefined,
    }),
  "new-password": ({ target, username, current, ...next }, { signIns }) =>
    signIns.start({ target, username, current, next }),
  "answer-manager": ({ tabId, ...answers }, { signIns }) => signIns.answer(tabId, answers),
  cancel({ tabId }, { runningHashes, signIns }) {
    runningHashes.cancel(tabId);
    signIns.cancel(tabId);
  },
  async pair({ target }, { permits, browser }) {
    await permits.pair(target);
    browser.notify({ type: "tab-changed" });
  },
  "answer-save": (request, { questions }) => questions.answer(request),
  draft: ({ target }, { drafts }) => drafts.of(target),
  "keep-draft": ({ target, draft }, { drafts }) => drafts.keep(target, draft),
  async "list-accounts"(_, { vault }) {
    const { accounts } = await vault.list();
    const links = new Map<string, AccountLink>();
    // An unconfirmed password is listed only for a user who has no account.
    for (const { origin, username, path = "/" } of accounts.toSorted(byUse)) {
      const key = `${origin} ${username}`;
      if (!links.has(key)) links.set(key, { origin, username, address: origin + path });
    }
    return [...links.values()];
  },

  async "options-state"(_, { vault }) {
    const status = await vault.status();
    const listing = isUsable(status) ? await vault.list() : null;
    const [passkey, settings] = await Promise.all([vault.passkey(), vault.settings()]);
    return { vault: status, passkey, settings, listing };
  },
  async "update-settings"({ changes }, { vault }) {
    await vault.updateSettings(changes);
  },
  "delete-account": ({ account }, { vault }) => vault.deleteAccount(account),
  unpair: ({ pairing }, { vault }) => vault.unpair(pairing),
  "set-never": ({ origin, never }, { vault }) => vault.setNever(origin, never),
  "clear-cache": (_, { vault }) => vault.clearCache(),

  "set-passphrase": ({ passphrase }, { vault, signal }) => vault.setPassphrase(passphrase, signal),
  "change-passphrase": ({ current, next }, { vault, signal }) =>
    vault.changePassphrase(current, next, signal),
  unlock: ({ passphrase }, { vault, signal }) => vault.unlock(passphrase, signal),
  "add-passkey": ({ credentialId, salt, secret }, { vault }) =>
    vault.addPasskey({ credentialId, salt }, secret),
  "unlock-with-passkey": ({ secret }, { vault }) => vault.unlockWithPasskey(secret),
  "remove-passkey": (_, { vault }) => vault.removePasskey(),
  lock: (_, { lock }) => lock.lockAll(),
  reset: (_, { lock }) => lock.reset(),
  export: ({ passphrase }, { vault, signal }) => vault.exportFile(passphrase, signal),
  import: ({ file, passphrase, replace }, { vault, signal }) =>
    vault.importFile(file, passphrase, replace, signal),
  "cancel-job": ({ job }, { cancelJob }) => cancelJob(job),

  async "manager-entries"({ target, manager }, { browser, permits, host }) {
    const nothing = { entries: [], managers: [] };
    const access = await browser.hostAccess();
    if (access !== "granted") return access === "denied" ? nothing : null;
    if ((await permits.access(await permits.unchanged(target))).kind === "refused") return nothing;
    return host.list(target.origin, manager);
  },
  "manager-unlock": ({ manager, masterPassword }, { host }) => host.unlock(manager, masterPassword),
  async "host-status"({ restart }, { browser, host }) {
    if (restart) host.close();
    return (await browser.hostAccess()) === "granted" ? host.status() : null;
  },
  "set-write-back": ({ enabled }, { host }) => host.setWriteBack(enabled),
};

/**
 * These requests do not restart the idle time, because a site can cause them: an open popup or
 * options page repeats them whenever the state changes.
 */
const UNPROMPTED: RequestType[] = [
  "popup-state",
  "list-accounts",
  "draft",
  "options-state",
  "manager-entries",
  "host-status",
];

export class UiRequests {
  readonly #services: Services;
  readonly #jobs = new Map<string, AbortController>();

  constructor(services: Services) {
    this.#services = services;
  }

  /** Never rejects. */
  async answer(message: unknown): Promise<Outcome<unknown>> {
    const { browser, vault } = this.#services;
    browser.notePage();
    const parsed = v.safeParse(UiRequestSchema, message);
    if (!parsed.success) {
      const field = v.getDotPath(parsed.issues[0]) ?? undefined;
      return { ok: false, error: { code: "invalid-input", field } };
    }
    const request = parsed.output;
    const job = request.type !== "cancel-job" && "job" in request ? request.job : undefined;
    const controller = new AbortController();
    if (job) this.#jobs.set(job, controller);

    const handler = HANDLERS[request.type] as (request: UiRequest, on: RequestContext) => unknown;
    const cancelJob = (name: string) => this.#jobs.get(name)?.abort();
    const context = { ...this.#services, signal: controller.signal, cancelJob };
    try {
      if (!UNPROMPTED.includes(request.type)) await vault.touch();
      const value = await browser.stayAwake(Promise.resolve(handler(request, context)));
      return { ok: true, value: value ?? null };
    } catch (error) {
      return { ok: false, error: failureOf(error) };
    } finally {
      if (job) this.#jobs.delete(job);
    }
  }
}
