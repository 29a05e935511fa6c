// Follows a hash after its form is submitted: matches the site's report to it, asks whether to save
// it, and writes its record back to a password manager.
import { canonicalUsername } from "../../../lib/scheme/index.ts";
import { type Frame, isReportOn, type LiveForm, webOrigin } from "../../decision.ts";
import type { Receipt, SavedPassword } from "../../host/index.ts";
import type { ContentMessage, Fill, LastLogin, UiRequest } from "../../messages/index.ts";
import { isUsable, type NewAccount } from "../../vault/index.ts";
import { digest } from "../digest.ts";
import { Refused } from "../failure.ts";
import type { Badge, Needs, Tab } from "../platform.ts";
import { SessionValue } from "../session-value.ts";
import { StaleAccounts } from "./stale-accounts.ts";

/** How long a hash waits outside the vault, unless the user has been asked about it. */
export const LOGIN_LIFETIME = 10 * 60_000;
export const LOGINS_PER_TAB = 8;
/** How many unanswered questions are kept after their tabs have closed. */
const ORPHANS_KEPT = 16;
/** A site can report as often as it likes, but it opens the popup no more often than this. */
const QUESTION_INTERVAL = 60_000;

/** Where a hash that the extension put into a form came from. */
export interface HashSource {
  source: LastLogin["source"];
  /** Lets the host write the manager's record once the site accepts the hash. */
  receipt?: Receipt | null;
  /** A new password that waits in a manager, beside the old one, until the site accepts it. */
  savedPassword?: SavedPassword;
}

interface Held extends HashSource, Pick<Frame, "tabId" | "frameId" | "origin"> {
  submittedAt: number;
  /** The hash's digest. */
  digest: string;
  /** It is a new password that the user made in the popup. A page cannot claim that. */
  isFromPopup: boolean;
}

interface Submission
  extends Held, Pick<LastLogin, "key" | "result" | "id" | "username" | "level" | "newPassword"> {
  text: NewAccount["text"];
  /** Null for a hash that is not to be saved: an account's, a manager's or a rejected one. */
  account: NewAccount | null;
  /** Whether the user is being asked about it. No time limit, lock or later sign-in removes it. */
  isQuestion: boolean;
  /** Its frame has submitted again, so the site's next report is not about this one. */
  isOvertaken?: boolean;
  /** It is from a private window, so it shows in no other tab and ends with its own. */
  isPrivate: boolean;
  /** Its tab has closed. */
  isOrphan?: boolean;
}

/** In each list the latest comes first. */
interface Lists {
  fills: Held[];
  logins: Submission[];
}

type SubmissionNeeds = Needs<"browser" | "session" | "clock" | "vault" | "host">;

const sameFrame = (a: Held, b: Held | Frame) => a.tabId === b.tabId && a.frameId === b.frameId;
const sameUser = (a: Submission, b: Submission) =>
  a.origin === b.origin && a.id === b.id && a.username === b.username;

/**
 * Whether other tabs may ask about it. They do for a new password, because the link in a
 * confirmation mail opens in another tab.
 */
const leavesItsTab = (login: Submission) =>
  login.isQuestion && login.newPassword === true && !login.isPrivate;

/** Any page can report a new password, so only one made in the popup shows on other origins. */
function showsIn(login: Submission, tab: Tab): boolean {
  if (login.tabId === tab.tabId) return true;
  if (tab.private || !leavesItsTab(login)) return false;
  return login.isFromPopup || login.origin === webOrigin(tab.url);
}

/** The first `count`, by rank and then by age, so that no page can crowd out the user's own. */
function worthKeeping(logins: Submission[], count: number): Set<Held> {
  const rank = ({ isQuestion, isFromPopup }: Submission) =>
    isQuestion ? (isFromPopup ? 2 : 1) : 0;
  return new Set(logins.toSorted((a, b) => rank(b) - rank(a)).slice(0, count));
}

/**
 * Puts `login` first, in place of the same frame's earlier submissions. An open question stays,
 * unless `login` is a new password for the same user and the site never reported on the old try.
 */
function withSubmission(logins: Submission[], login: Submission): Submission[] {
  const isRetry = (other: Submission) =>
    login.newPassword && other.result === "unreported" && sameUser(other, login);
  const others = logins.filter(
    (other) => !sameFrame(other, login) || (other.isQuestion && !isRetry(other)),
  );
  const inTab = others.filter(({ tabId }) => tabId === login.tabId);
  const kept = worthKeeping(inTab, LOGINS_PER_TAB - 1);
  return [login, ...others.filter((other) => other.tabId !== login.tabId || kept.has(other))];
}

export class Submissions {
  readonly #needs: SubmissionNeeds;
  readonly #held: SessionValue<Lists>;
  readonly #staleAccounts: StaleAccounts;
  /** When each tab last had the popup opened for it. */
  readonly #openedAt = new Map<number, number>();
  /** Submissions that a manager is writing now. The user is asked about one only if that fails. */
  readonly #settling = new Set<Submission>();

  constructor(needs: SubmissionNeeds) {
    this.#needs = needs;
    this.#held = new SessionValue<Lists>(needs.session, "logins", { fills: [], logins: [] });
    this.#staleAccounts = new StaleAccounts(needs);
  }

  /**
   * Notes that a form is being filled, so that its submission can be recognised. In a private
   * window only a new password that waits in a manager is followed, since it must be settled.
   */
  async filling(
    { frame }: LiveForm,
    { hash, newHash, source, receipt, savedPassword }: Pick<Fill, "hash" | "newHash"> & HashSource,
  ): Promise<void> {
    const lasting = newHash ?? hash;
    if (!lasting || (frame.private && !savedPassword)) return;
    const { tabId, frameId, origin } = frame;
    const fill = {
      ...{ tabId, frameId, origin, source, receipt, savedPassword, isFromPopup: Boolean(newHash) },
      ...{ digest: digest(lasting), submittedAt: this.#needs.clock.now() },
    };
    await this.#change((lists) => {
      lists.fills = [fill, ...lists.fills.filter((other) => !sameFrame(other, frame))];
    });
  }

  /** Deletes a new password from its manager. Call it only if its hash surely reached no page. */
  async withdraw(savedPassword: SavedPassword): Promise<void> {
    await this.#keep((each) => each.savedPassword !== savedPassword);
    await this.#needs.host.settle(savedPassword, false);
  }

  async submitted(frame: Frame, message: ContentMessage & { type: "submitted" }): Promise<void> {
    const { tabId, frameId, origin } = frame;
    const { id, level, text, hash } = message;
    const username = canonicalUsername(message.username, text);
    const { fills, logins } = await this.#held.read();
    const fill = fills.find(
      (each) => sameFrame(each, frame) && each.origin === origin && each.digest === digest(hash),
    );
    const earlier = logins.filter((each) => sameFrame(each, frame));
    for (const each of earlier) each.isOvertaken = true;
    if (frame.private && !fill) {
      // Nothing is kept of this submission, but the marks on the earlier ones must be stored.
      if (earlier.length > 0) await this.#change(() => undefined);
      return;
    }
    const { source = "typed", receipt, savedPassword, isFromPopup = false } = fill ?? {};
    const newPassword = Boolean(message.newPassword);
    // A new password's page is no sign-in page, and its path may hold a reset token.
    const path = newPassword ? undefined : frame.path;
    const isSavable = source === "typed" || source === "private";
    const login: Submission = {
      ...{ tabId, frameId, origin, id, text, username, level, source, receipt, savedPassword },
      ...{ key: crypto.randomUUID(), result: "unreported", submittedAt: this.#needs.clock.now() },
      ...{ digest: digest(hash), isFromPopup, isPrivate: frame.private },
      account: isSavable ? { origin, id, text, username, level, hash, path } : null,
      // A new password is a question at once: a site may not report until an address is confirmed.
      ...{ newPassword, isQuestion: newPassword },
    };
    await this.#change((lists) => (lists.logins = withSubmission(lists.logins, login)));
    if (newPassword) void this.#askIfUnreported(login);
  }

  /** Rejects if a manager could not be written to. */
  async reported(frame: Frame, accepted: boolean): Promise<void> {
    const { browser, clock, host } = this.#needs;
    const login = (await this.#logins()).find((each) => sameFrame(each, frame));
    if (!login || login.isOvertaken || !isReportOn(login, frame, clock.now())) return;
    const { receipt, savedPassword } = login;
    login.result = accepted ? "accepted" : "rejected";
    login.receipt = null;
    if (!accepted) return this.#rejected(login);

    if (savedPassword) this.#settling.add(login);
    await this.#change((lists) => {
      lists.fills = lists.fills.filter((fill) => !sameFrame(fill, frame));
      // What the site has just accepted makes an earlier question about this user obsolete.
      lists.logins = lists.logins.filter((other) => other === login || !sameUser(other, login));
    });
    try {
      if (login.source === "manager") await this.#outdateAccount(login);
      if (savedPassword) await this.#settle(login, savedPassword);
      else if (receipt) await browser.stayAwake(host.accepted(receipt));
    } finally {
      await this.#ask(login);
    }
  }

  /** The one submission that the tab's popup shows: its oldest question, or else its latest. */
  async shown(tab: Tab): Promise<LastLogin | null> {
    const { tabId } = tab;
    const logins = await this.#reachableFrom(tab);
    const questions: Submission[] = [];
    for (const each of logins.toReversed()) {
      if (each.isQuestion && (await this.#offerFor(each)) !== "none") questions.push(each);
    }
    const latest = logins.find((each) => each.tabId === tabId);
    const login =
      questions.find((each) => each.tabId === tabId) ??
      (latest?.result === "rejected" ? latest : (questions[0] ?? latest));
    if (!login) return null;
    const { key, origin, id, username, level, result, source, newPassword } = login;
    return {
      ...{ key, origin, id, username, level, result, source, newPassword },
      manager: login.savedPassword?.manager,
      offer: await this.#offerFor(login),
    };
  }

  /** The badge for what the popup would show, if that is worth one. */
  async badge(tab: Tab): Promise<Badge | null> {
    const login = await this.shown(tab);
    if (login?.result === "rejected") return "rejected";
    const isAsked = login?.result === "accepted" || login?.newPassword;
    return isAsked && login.offer !== "none" ? "question" : null;
  }

  async answer({ tabId, key, answer }: UiRequest & { type: "answer-save" }): Promise<void> {
    const { browser, host, vault } = this.#needs;
    const tab = await browser.tab(tabId);
    const login = (await this.#reachableFrom(tab)).find((each) => each.key === key);
    if (!login) throw new Refused("changed");
    if (answer === "never") await vault.setNever(login.origin, true);
    if (answer === "delete") {
      const { result, savedPassword } = login;
      if (result !== "rejected" || !savedPassword) throw new Refused("changed");
      await host.settle(savedPassword, false);
      await this.#release(savedPassword);
    }
    if (answer === "save") {
      if (login.result === "rejected") throw new Refused("changed");
      const { savedPassword, account } = login;
      if (savedPassword) {
        await this.#outdateAccount(login);
        await this.#settle(login, savedPassword);
      } else if (account) await vault.saveAccount(account);
      else throw new Refused("changed");
      // The user welcomed this question, so the next one may open the popup without delay.
      this.#openedAt.delete(tabId);
    }
    await this.#change((lists) => {
      lists.logins = lists.logins.filter((other) => other !== login);
    });
    browser.setBadge(tabId, await this.badge(tab));
  }

  /** Drops what has expired. A question with nothing left to offer can expire from now on. */
  async tidy(): Promise<void> {
    await this.#staleAccounts.tidy();
    const canTell = isUsable(await this.#needs.vault.status());
    for (const login of await this.#logins()) {
      if (canTell && login.isQuestion && !this.#settling.has(login)) {
        login.isQuestion = (await this.#offerFor(login)) !== "none";
      }
    }
    await this.#keep((each) => this.#isCurrent(each));
  }

  /** Forgets a closed tab's submissions, but for the questions that other tabs may ask. */
  async forgetTab(tabId: number): Promise<void> {
    this.#openedAt.delete(tabId);
    const logins = await this.#logins();
    for (const login of logins) {
      if (login.tabId === tabId) login.isOrphan = leavesItsTab(login);
    }
    const orphans = logins.filter((each) => each.isOrphan);
    const kept = worthKeeping(orphans, ORPHANS_KEPT);
    await this.#keep((each) => kept.has(each) || (each.tabId !== tabId && !each.isOrphan));
  }

  /** Call it at a lock. A question can stay, since saving its hash needs the vault open again. */
  forgetAllButQuestions(): Promise<void> {
    return this.#keep(({ isQuestion = false }) => isQuestion);
  }

  async forgetAll(): Promise<void> {
    await Promise.all([this.#keep(() => false), this.#staleAccounts.forgetAll()]);
  }

  /**
   * Notes a rejection. A new password stays in its manager until the user deletes it, because the
   * site may have accepted an earlier submission of it, or may accept a later one. Deleting is
   * offered only when setting the password was rejected, not when a sign-in with it was.
   */
  async #rejected(login: Submission): Promise<void> {
    const savedPassword = login.newPassword ? login.savedPassword : undefined;
    await this.#change(() => {
      Object.assign(login, { account: null, savedPassword, isQuestion: false });
    });
    this.#needs.browser.setBadge(login.tabId, "rejected");
  }

  /** Has the manager put the new password in the old one's place. */
  async #settle(login: Submission, savedPassword: SavedPassword): Promise<void> {
    const { browser, host } = this.#needs;
    await browser
      .stayAwake(host.settle(savedPassword, true))
      .finally(() => this.#settling.delete(login));
    await this.#release(savedPassword);
  }

  /** Call it once the site has accepted a password that a manager holds. */
  #outdateAccount(login: Submission): Promise<void> {
    const { origin, id, text, username, level, digest, isFromPopup: isNew } = login;
    return this.#staleAccounts.note({ origin, id, text, username, level, digest, isNew });
  }

  /** Forgets a settled or deleted new password, so that nothing acts on its entry again. */
  #release({ hash }: SavedPassword): Promise<void> {
    const holdsIt = ({ savedPassword }: Held) => savedPassword?.hash === hash;
    return this.#change((lists) => {
      lists.fills = lists.fills.filter((fill) => !holdsIt(fill));
      for (const login of lists.logins.filter(holdsIt)) login.savedPassword = undefined;
    });
  }

  async #askIfUnreported(login: Submission): Promise<void> {
    await this.#needs.browser.nextPage(login.tabId);
    const isLatest = !login.isOvertaken && (await this.#logins()).includes(login);
    if (isLatest && login.result === "unreported") await this.#ask(login);
  }

  async #ask(login: Submission): Promise<void> {
    const { browser, clock } = this.#needs;
    const offer = await this.#offerFor(login);
    await this.#change(() => (login.isQuestion = offer !== "none"));
    if (offer === "none") return;
    browser.setBadge(login.tabId, "question");
    // A locked vault cannot tell whether this login is saved already, so the popup stays shut. A
    // new password cannot have been saved yet, so for that it opens.
    if (offer === "unlock" && !login.newPassword) return;
    if (clock.now() - (this.#openedAt.get(login.tabId) ?? -Infinity) < QUESTION_INTERVAL) return;
    this.#openedAt.set(login.tabId, clock.now());
    browser.openPopup(login.tabId, { asked: false });
  }

  async #offerFor(login: Submission): Promise<LastLogin["offer"]> {
    const { vault } = this.#needs;
    if (login.result === "rejected") return "none";
    if (login.savedPassword) return this.#settling.has(login) ? "none" : "manager";
    if (!login.account) return "none";
    const status = await vault.status();
    if (!isUsable(status)) return status.state === "locked" ? "unlock" : "none";
    const comparison = await vault.compareAccount(login.account);
    // "Never" applies only to new accounts. A saved account must still be kept up to date.
    if (comparison === "new") return (await vault.isNever(login.origin)) ? "none" : "save";
    return comparison === "different" ? "replace" : "none";
  }

  #isCurrent({ isQuestion, submittedAt }: Held & Partial<Submission>): boolean {
    return isQuestion === true || this.#needs.clock.now() - submittedAt < LOGIN_LIFETIME;
  }

  async #logins(): Promise<Submission[]> {
    return (await this.#held.read()).logins.filter((login) => this.#isCurrent(login));
  }

  async #reachableFrom(tab: Tab): Promise<Submission[]> {
    return (await this.#logins()).filter((each) => showsIn(each, tab));
  }

  #keep(stays: (each: Held & Partial<Submission>) => boolean): Promise<void> {
    return this.#change((lists) => {
      lists.fills = lists.fills.filter(stays);
      lists.logins = lists.logins.filter(stays);
    });
  }

  async #change(edit: (lists: Lists) => unknown): Promise<void> {
    const { browser } = this.#needs;
    await this.#held.update(edit);
    const { fills, logins } = await this.#held.read();
    const expiring = [...fills, ...logins.filter(({ isQuestion }) => !isQuestion)];
    const oldest = Math.min(...expiring.map(({ submittedAt }) => submittedAt));
    if (expiring.length > 0) browser.setAlarm("logins", oldest + LOGIN_LIFETIME);
    browser.notify({ type: "tab-changed" });
  }
}
