// What becomes of a submitted hash: the site's report, the save question, a manager's write-back.
import { canonicalUsername } from "../../../lib/scheme/index.ts";
import type { Receipt } from "../../host/index.ts";
import type { ContentMessage, LastLogin, UiRequest } from "../../messages/index.ts";
import type { NewAccount } from "../../vault/index.ts";
import { digest } from "../digest.ts";
import { Refused } from "../failure.ts";
import { kept } from "../session-value.ts";
import { isUsable } from "./gate.ts";
import type { Platform } from "../platform.ts";
import { type Frame, isReportOn } from "../decision.ts";

/** How long a hash waits outside the vault for the user to save it. */
export const LOGIN_LIFETIME = 10 * 60_000;
const LOGINS_PER_TAB = 8;
/** A site can report as often as it likes, but it opens the popup no more often than this. */
const QUESTION_INTERVAL = 60_000;

/** Where a hash that the extension put into a form came from. */
export interface Source {
  source: LastLogin["source"];
  receipt?: Receipt | null;
}

interface Held extends Source, Pick<Frame, "tabId" | "frameId" | "origin"> {
  submittedAt: number;
}

interface Filled extends Held {
  digest: string;
}

interface Login extends Held, Pick<LastLogin, "key" | "result" | "id" | "username" | "level"> {
  /** Null for a hash that is not to be saved: an account's, a manager's or a rejected one. */
  account: NewAccount | null;
}

export interface Logins {
  /** Notes that a form is being filled, so that its submission can be recognised. */
  filling(frame: Frame, hash: string, source: Source): Promise<void>;
  submitted(frame: Frame, message: ContentMessage & { type: "submitted" }): Promise<void>;
  /** Rejects if a manager's record could not be written. */
  reported(frame: Frame, accepted: boolean): Promise<void>;
  last(tabId: number): Promise<LastLogin | null>;
  answer(request: UiRequest & { type: "answer-save" }): Promise<void>;
  /** Drops those that have expired, and any others that `also` picks. */
  forget(also?: (held: { tabId: number }) => boolean): Promise<void>;
}

const sameFrame = (a: Held | Frame, b: Frame) => a.tabId === b.tabId && a.frameId === b.frameId;

export function createLogins({ shell, session, clock, vault, host }: Platform): Logins {
  /** The latest comes first. */
  const held = kept(session, "logins", { fills: [] as Filled[], logins: [] as Login[] });
  const askedAt = new Map<number, number>();

  const isFresh = ({ submittedAt }: Held) => clock.now() - submittedAt < LOGIN_LIFETIME;

  async function loginsOf(tabId: number): Promise<Login[]> {
    return (await held.read()).logins.filter((login) => login.tabId === tabId && isFresh(login));
  }

  async function change(edit: Parameters<typeof held.update>[0]): Promise<void> {
    await held.update(edit);
    const { fills, logins } = await held.read();
    const times = [...fills, ...logins].map(({ submittedAt }) => submittedAt);
    if (times.length > 0) shell.setAlarm("logins", Math.min(...times) + LOGIN_LIFETIME);
    shell.notify({ type: "tab-changed" });
  }

  async function offerFor(login: Login): Promise<LastLogin["offer"]> {
    if (!login.account) return "none";
    const status = await vault.status();
    if (!isUsable(status)) return status.state === "locked" ? "unlock" : "none";
    if (await vault.isNever(login.origin)) return "none";
    const comparison = await vault.compareAccount(login.account);
    return ({ new: "save", different: "replace", same: "none" } as const)[comparison];
  }

  async function ask(login: Login): Promise<void> {
    const offer = await offerFor(login);
    if (offer === "none") return;
    shell.setBadge(login.tabId, "question");
    // A locked vault cannot tell whether there is anything to ask.
    if (offer === "unlock") return;
    if (clock.now() - (askedAt.get(login.tabId) ?? -Infinity) < QUESTION_INTERVAL) return;
    askedAt.set(login.tabId, clock.now());
    shell.openPopup(login.tabId, { asked: false });
  }

  return {
    async filling(frame, hash, source) {
      if (frame.private) return;
      const { tabId, frameId, origin } = frame;
      const fill = {
        tabId,
        frameId,
        origin,
        ...source,
        digest: digest(hash),
        submittedAt: clock.now(),
      };
      await change((state) => {
        state.fills = [fill, ...state.fills.filter((other) => !sameFrame(other, frame))];
      });
    },

    async submitted(frame, { id, level, text, hash, ...typed }) {
      if (frame.private) return;
      const { tabId, frameId, origin } = frame;
      const username = canonicalUsername(typed.username, text);
      await change((state) => {
        const fill = state.fills.find((each) => sameFrame(each, frame) && each.origin === origin);
        const { source, receipt }: Source =
          fill?.digest === digest(hash) ? fill : { source: "typed" };
        const isNew = source === "typed" || source === "private";
        const login: Login = {
          ...{ tabId, frameId, origin, id, username, level, source, receipt },
          ...{ key: crypto.randomUUID(), result: "unreported", submittedAt: clock.now() },
          account: isNew ? { origin, id, text, username, level, hash } : null,
        };
        const others = state.logins.filter((other) => !sameFrame(other, frame));
        const surplus = others.filter((other) => other.tabId === tabId)[LOGINS_PER_TAB - 1];
        state.logins = [login, ...others.filter((other) => other !== surplus)];
      });
    },

    async reported(frame, accepted) {
      const logins = await loginsOf(frame.tabId);
      const login = logins.find((each) => isReportOn(each, frame, clock.now()));
      if (!login) return;
      const { receipt } = login;
      login.result = accepted ? "accepted" : "rejected";
      login.receipt = null;
      if (!accepted) login.account = null;
      await change((state) => {
        state.fills = state.fills.filter((fill) => !sameFrame(fill, frame));
      });
      if (!accepted) shell.setBadge(frame.tabId, "rejected");
      else if (receipt) await shell.stayAwake(host.accepted(receipt));
      else await ask(login);
    },

    async last(tabId) {
      const logins = await loginsOf(tabId);
      // Another frame's submission must not hide a question that the user has not answered.
      const login = logins.find(({ result }) => result === "accepted") ?? logins[0];
      if (!login) return null;
      const { key, origin, id, username, level, result, source } = login;
      return { key, origin, id, username, level, result, source, offer: await offerFor(login) };
    },

    async answer({ tabId, key, answer }) {
      const login = (await loginsOf(tabId)).find((each) => each.key === key);
      if (!login) throw new Refused("changed");
      if (answer === "never") await vault.setNever(login.origin, true);
      if (answer === "save") {
        if (!login.account) throw new Refused("changed");
        await vault.saveAccount(login.account);
      }
      await change((state) => {
        state.logins = state.logins.filter((other) => other !== login);
      });
      shell.setBadge(tabId, null);
    },

    async forget(also = () => false) {
      const stays = (each: Held) => isFresh(each) && !also(each);
      await change((state) => {
        state.fills = state.fills.filter(stays);
        state.logins = state.logins.filter(stays);
      });
    },
  };
}
