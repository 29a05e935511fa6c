// Owns each new password from the moment it is hashed until the site has confirmed it. Until then
// it replaces nothing: it waits in a manager or in the vault, beside the old one.
import pLimit from "p-limit";
import { type Frame, webOrigin } from "../../decision.ts";
import { HostError, type SaveRequest } from "../../host/index.ts";
import type { Answer, LastLogin, ManagerQuestion } from "../../messages/index.ts";
import type { Acceptance, NewAccount } from "../../vault/index.ts";
import { Refused, throwWarning } from "../failure.ts";
import type { Needs, Tab } from "../platform.ts";
import type { TabList, Tabs } from "../tabs.ts";
import { type AccountUpdates, passwordOf } from "./account-updates.ts";
import {
  afterAcceptance,
  afterRepeat,
  canBeSent,
  expiryOf,
  isKnownUnused,
  mayDelete,
  type NewPassword,
  NO_TAB,
  NOWHERE,
  type Place,
  refuted,
  remainsOf,
} from "./new-password-state.ts";
import {
  isSameHash,
  offerToSave,
  sameFrame,
  sameUser,
  type Submission,
  submissionOf,
  SUBMISSIONS_PER_TAB,
  type Topic,
  topicOf,
} from "./submission.ts";

interface NewPasswordNeeds extends Needs<"browser" | "clock" | "vault" | "host"> {
  tabs: Tabs;
  accountUpdates: AccountUpdates;
}

export class NewPasswords {
  readonly #needs: NewPasswordNeeds;
  /** The latest comes first. */
  readonly #list: TabList<NewPassword>;
  /** The keys of those that a manager is confirming now. The user is asked only if that fails. */
  readonly #settling = new Set<string>();
  /** Or a second try could find its password in the very entry that is being deleted. */
  readonly #oneWriteAtATime = pLimit(1);

  constructor(needs: NewPasswordNeeds) {
    this.#needs = needs;
    this.#list = needs.tabs.list("new-passwords", { expiry: expiryOf, remains: remainsOf });
  }

  all(): Promise<NewPassword[]> {
    return this.#list.all();
  }

  /**
   * Puts a password that was made in the popup in its place, before any page gets its hash.
   * Resolves with its key, or with a manager's question, and then nothing was saved.
   */
  async make(
    frame: Frame,
    account: NewAccount,
    where: "vault" | SaveRequest | undefined,
  ): Promise<string | ManagerQuestion> {
    const submission = submissionOf(frame, account, this.#needs.clock.now());
    const { key, at } = submission;
    const start = { madeIn: "popup", stage: "filled", tries: 0, question: "closed" } as const;
    await this.#list.change((all) => [{ ...submission, ...start, place: NOWHERE }, ...all]);
    try {
      if (where === "vault") {
        await this.#needs.accountUpdates.apply({ type: "add", account, at });
        await this.#set(key, { place: { kind: "vault", since: at } });
      } else if (where) {
        const question = await this.#saveInManager(submission, account, where);
        if (question) await this.unsent(key);
        return question ?? key;
      }
      return key;
    } catch (error) {
      await this.unsent(key);
      throw error;
    }
  }

  /** Withdraws it. Call this only if no page can have got its hash. Never rejects. */
  async unsent(key: string): Promise<void> {
    const all = await this.all();
    const password = all.find((each) => each.key === key && each.stage === "filled");
    if (!password) return;
    await this.#list.remove((each) => each.key === key);
    if (isKnownUnused(password, all)) await this.#withdraw(password).catch(() => undefined);
  }

  /** Resolves with the key of the new password that this is a submission of, if there is one. */
  async sentAgain(submission: Submission): Promise<string | undefined> {
    const known = (await this.all()).find(
      (each) => isSameHash(each, submission) && canBeSent(each),
    );
    if (!known) return undefined;
    const { key, tries } = known;
    await this.#set(key, { stage: "sent", at: submission.at, tries: tries + 1, question: "open" });
    return key;
  }

  /** Follows one that was typed in the page. It takes the place of the frame's unanswered try. */
  async typed(submission: Submission, account: NewAccount): Promise<string> {
    const isWanted = (await offerToSave(this.#needs.vault, account)) !== "none";
    const place: Place = isWanted ? { kind: "memory", account } : NOWHERE;
    const start = { madeIn: "page", stage: "sent", tries: 1, question: "open" } as const;
    const isRetry = (other: NewPassword) =>
      other.place.kind === "memory" &&
      other.stage === "sent" &&
      sameFrame(other, submission) &&
      sameUser(other, submission);
    await this.#list.change((all) =>
      bounded([{ ...submission, ...start, place }, ...all.filter((other) => !isRetry(other))]),
    );
    return submission.key;
  }

  /** The frame has sent something else, so its last rejection is no longer news. */
  movedOn(frame: Frame): Promise<void> {
    return this.#list.update((each) => sameFrame(each, frame) && each.stage === "rejected", {
      question: "closed",
    });
  }

  /** Rejects if its manager could not delete it. */
  async rejected({ key, tries, place }: NewPassword): Promise<void> {
    const changes = { stage: "rejected", tries: tries - 1, question: "open" } as const;
    await this.#set(key, changes);
    const all = await this.all();
    const password = all.find((each) => each.key === key);
    if (password && (place.kind === "memory" || isKnownUnused(password, all))) {
      await this.#withdraw(password);
    }
  }

  /** Rejects if its manager could not update the entry, and the user is then asked to try again. */
  async accepted(password: NewPassword, isLatest: boolean): Promise<void> {
    const { key, place, aliases, madeIn } = password;
    if (place.kind === "manager") this.#settling.add(key);
    try {
      const isWorthSaying = place.kind !== "vault" || (await this.#isNewsToVault(password));
      await this.#set(key, { stage: "accepted", question: isWorthSaying ? "open" : "closed" });
      const source = place.kind === "manager" ? "manager" : madeIn;
      await this.siteAccepted(password, { source, isLatest, newFor: aliases });
      if (place.kind === "manager") await this.#settle(password, isLatest);
      else if (place.kind !== "memory") await this.#set(key, { stage: "confirmed" });
    } finally {
      this.#settling.delete(key);
    }
  }

  /** Call it for each password that a site accepts, old or new. It decides the fate of the rest. */
  async siteAccepted(
    accepted: Submission,
    how: Pick<Acceptance, "source" | "isLatest" | "newFor">,
  ): Promise<void> {
    await this.#list.change((all) =>
      all.map((each) => afterAcceptance(each, accepted, how.source)),
    );
    // A vault that cannot be written keeps both passwords, and must not hold a manager up.
    const update = { type: "accepted", of: passwordOf(accepted), ...how } as const;
    await this.#needs.accountUpdates.apply(update).catch(() => undefined);
    // A manager withdraws the others itself, but only when it is the source.
    if (!how.isLatest || how.source !== "popup") return;
    for (const other of refuted(accepted, await this.all())) {
      if (other.place.kind === "manager") await this.#withdraw(other).catch(() => undefined);
    }
  }

  /** What the popup may say in this tab. Only one made in the popup shows on other origins. */
  async topics(tab: Tab): Promise<Topic[]> {
    const showsHere = (each: NewPassword) => {
      if (each.tabId === tab.tabId) return each.question !== "closed" || each.stage === "confirmed";
      if (tab.private || each.private || expiryOf(each) < Infinity) return false;
      return each.madeIn === "popup" || each.origin === webOrigin(tab.url);
    };
    return Promise.all((await this.all()).filter(showsHere).map((each) => this.#topic(each)));
  }

  async answer(key: string, answer: Answer): Promise<void> {
    const password = (await this.all()).find((each) => each.key === key);
    if (!password) throw new Refused("changed");
    const { stage, place } = password;
    const isUnsaved = place.kind === "memory" || (place.kind === "manager" && stage === "accepted");
    if (answer === "dismiss" && isUnsaved) return this.#set(key, { question: "postponed" });
    if (answer === "delete" || (answer === "never" && place.kind === "memory")) {
      if (place.kind !== "memory" && !mayDelete(password)) throw new Refused("changed");
      await this.#withdraw(password, { evenIfOlder: true });
    }
    if (answer === "save") await this.#save(password);
    await this.#set(key, { question: "closed" });
  }

  async #save(password: NewPassword): Promise<void> {
    const { vault } = this.#needs;
    const { key, at, stage, place } = password;
    if (stage === "rejected" || place.kind === "nowhere") throw new Refused("changed");
    if (place.kind === "manager" && stage === "accepted") await this.#settle(password, false);
    if (place.kind !== "memory") return;
    await (stage === "sent"
      ? vault.addPending(place.account, at)
      : vault.saveAccount(place.account));
    await this.#set(key, {
      place: { kind: "vault", since: at },
      stage: stage === "sent" ? stage : "confirmed",
    });
  }

  async #saveInManager(submission: Submission, account: NewAccount, request: SaveRequest) {
    const result = await this.#oneWriteAtATime(() => this.#needs.host.save(request));
    if (result.kind !== "saved") return result;
    const name = [account, ...(account.aliases ?? [])].find(
      ({ username }) => username === result.username,
    );
    const { manager, origin, id } = request;
    const saved = { manager, origin, id, key: result.key, ticket: result.ticket, hash: name?.hash };
    const place = { kind: "manager", saved } as const;
    await this.#set(submission.key, { place, tries: Number(result.existed) });
    if (result.existed) {
      await this.#list.change((all) => all.map((each) => afterRepeat(each, submission)));
    }
    if (!name) throw new Refused("other-username");
    return undefined;
  }

  async #settle({ key, place }: NewPassword, withdraw: boolean): Promise<void> {
    const { browser, host } = this.#needs;
    if (place.kind !== "manager") return;
    const warning = await browser
      .stayAwake(host.settle(place.saved, true, { withdraw }))
      .catch((error: unknown) => {
        // The pending entry is gone, so a second try could do no better.
        if (error instanceof HostError && error.code === "not-found") return error;
        throw error;
      });
    await this.#set(key, { stage: "confirmed", place: NOWHERE, question: "closed" });
    throwWarning(warning);
  }

  async #withdraw(password: NewPassword, { evenIfOlder = false } = {}): Promise<void> {
    const { browser, host, accountUpdates } = this.#needs;
    const { key, place } = password;
    if (place.kind === "vault") {
      const since = evenIfOlder ? 0 : place.since;
      await accountUpdates.apply({ type: "withdraw", of: passwordOf(password), since });
    } else if (place.kind === "manager") {
      const deleting = this.#oneWriteAtATime(() => host.settle(place.saved, false));
      throwWarning(await browser.stayAwake(deleting));
    }
    await this.#set(key, { place: NOWHERE });
  }

  /** Whether the vault must be unlocked for it, or gets its first account and has no passphrase. */
  async #isNewsToVault({ madeIn }: NewPassword): Promise<boolean> {
    const { vault } = this.#needs;
    const { state } = await vault.status();
    if (state !== "session") return state === "locked";
    const { accounts } = await vault.list();
    return madeIn === "popup" && accounts.every(({ pending }) => pending !== undefined);
  }

  async #topic(password: NewPassword): Promise<Topic> {
    const { stage, place, madeIn, question } = password;
    const manager = place.kind === "manager" ? place.saved.manager : undefined;
    return topicOf(password, {
      result: stage === "rejected" ? stage : stage === "sent" ? "unreported" : "accepted",
      offer: await this.#offer(password),
      pressing: question === "open",
      source: manager ? "manager" : madeIn === "popup" ? "private" : "typed",
      newPassword: true,
      keptIn: mayDelete(password) && place.kind === "vault" ? "vault" : manager,
    });
  }

  async #offer({ key, stage, place, question }: NewPassword): Promise<LastLogin["offer"]> {
    const { vault } = this.#needs;
    if (question === "closed" || stage === "rejected" || this.#settling.has(key)) return "none";
    switch (place.kind) {
      case "nowhere":
        return "none";
      case "manager":
        return stage === "sent" ? "keep" : "manager";
      case "memory": {
        const offer = await offerToSave(vault, place.account);
        return stage === "sent" && offer === "replace" ? "save" : offer;
      }
      case "vault": {
        const { state } = await vault.status();
        if (state === "locked") return "unlock";
        if (stage === "sent") return "keep";
        return state === "session" ? "passphrase" : "none";
      }
    }
  }

  #set(key: string, changes: Partial<NewPassword>): Promise<void> {
    return this.#list.update((each) => each.key === key, changes);
  }
}

/** Drops the oldest that pages have raised, in each tab and among the closed tabs. */
function bounded(all: NewPassword[]): NewPassword[] {
  const counts = new Map<number, number>();
  return all.filter(({ madeIn, tabId }) => {
    if (madeIn === "popup") return true;
    const count = (counts.get(tabId) ?? 0) + 1;
    counts.set(tabId, count);
    return count <= SUBMISSIONS_PER_TAB * (tabId === NO_TAB ? 2 : 1);
  });
}
