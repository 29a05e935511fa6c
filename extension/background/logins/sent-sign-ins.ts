// Follows a sign-in after its form is sent: offers it for saving, and tells its manager of success.
// A lock ends all of it, since the password is the user's own, or still where it came from.
import type { Frame } from "../../decision.ts";
import type { EntryRef, Receipt } from "../../host/index.ts";
import type { Answer, LastLogin } from "../../messages/index.ts";
import { canSucceed, type NewAccount } from "../../vault/index.ts";
import { digest } from "../digest.ts";
import { Refused, throwWarning } from "../failure.ts";
import type { Needs, Tab } from "../platform.ts";
import type { TabList, Tabs } from "../tabs.ts";
import type { NewPasswords } from "./new-passwords.ts";
import {
  isSameHash,
  offerToSave,
  sameFrame,
  sameUser,
  type Submission,
  SUBMISSION_LIFETIME,
  SUBMISSIONS_PER_TAB,
  type Topic,
  topicOf,
} from "./submission.ts";

/** Where the hash of a current password came from. */
export interface HashSource {
  source: LastLogin["source"];
  /** It is a new password or name that the site has yet to confirm. */
  isPending?: boolean;
  entry?: EntryRef & { username: string };
  /** Lets the host update the entry once the site accepts the hash. */
  receipt?: Receipt | null;
}

interface Filled extends Pick<Submission, "tabId" | "frameId" | "origin" | "at" | "digest"> {
  from: HashSource;
}

export interface SentSignIn extends Submission, HashSource, Pick<LastLogin, "result"> {
  /** The name that the user has asked the site for, as typed. */
  newName?: string;
  /** Missing for a hash that is not to be saved: an account's, a manager's or a rejected one. */
  account?: NewAccount;
  /** The user is being asked about it, so neither time nor a later sign-in removes it. */
  isAsked?: boolean;
}

interface SignInNeeds extends Needs<"browser" | "clock" | "vault" | "host"> {
  tabs: Tabs;
  newPasswords: NewPasswords;
}

export class SentSignIns {
  readonly #needs: SignInNeeds;
  readonly #fills: TabList<Filled>;
  /** The latest comes first. */
  readonly #sent: TabList<SentSignIn>;

  constructor(needs: SignInNeeds) {
    this.#needs = needs;
    this.#fills = needs.tabs.list("fills", { expiry: ({ at }) => at + SUBMISSION_LIFETIME });
    this.#sent = needs.tabs.list("sign-ins", {
      expiry: ({ at, isAsked }) => (isAsked ? Infinity : at + SUBMISSION_LIFETIME),
    });
  }

  all(): Promise<SentSignIn[]> {
    return this.#sent.all();
  }

  /** Notes that a form is being filled, so that its submission can be recognised. */
  async filling(frame: Frame, hash: string, from: HashSource): Promise<void> {
    if (frame.private) return;
    const { tabId, frameId, origin } = frame;
    const fill = {
      tabId,
      frameId,
      origin,
      from,
      digest: digest(hash),
      at: this.#needs.clock.now(),
    };
    await this.#fills.change((all) => [fill, ...all.filter((other) => !sameFrame(other, frame))]);
  }

  /** Undefined for a hash that the extension has not filled in. */
  async sourceOf(submission: Submission): Promise<HashSource | undefined> {
    return (await this.#fills.all()).find((fill) => isSameHash(fill, submission))?.from;
  }

  async add(submission: Submission, account: NewAccount, from: HashSource): Promise<string> {
    const isSavable = from.source === "typed" || from.source === "private";
    const newName = account.aliases?.find(({ isNew }) => isNew);
    const signIn: SentSignIn = {
      ...{ ...submission, ...from, result: "unreported" },
      account: isSavable ? account : undefined,
      newName: newName && (newName.spelling ?? newName.username),
    };
    await this.#sent.change((all) => {
      const inTab = all.filter(({ tabId }) => tabId === signIn.tabId);
      const oldest = inTab.findLast(({ isAsked }) => !isAsked) ?? inTab.at(-1);
      const surplus = inTab.length < SUBMISSIONS_PER_TAB ? undefined : oldest;
      return [signIn, ...all.filter((other) => other !== surplus)];
    });
    return signIn.key;
  }

  /** The frame has sent something else, which ends its earlier sign-ins but for open questions. */
  movedOn(frame: Frame): Promise<void> {
    return this.#sent.remove((each) => sameFrame(each, frame) && !each.isAsked);
  }

  /** Whether the site has rejected the frame's last sign-in. */
  async wasRejected(frame: Frame): Promise<boolean> {
    const last = (await this.all()).find((each) => sameFrame(each, frame));
    return last?.origin === frame.origin && last.result === "rejected";
  }

  rejected({ key }: SentSignIn): Promise<void> {
    return this.#set(key, { result: "rejected", account: undefined, receipt: null });
  }

  /** Rejects if a manager could not be written to. */
  async accepted(signIn: SentSignIn, isLatest: boolean): Promise<void> {
    const { browser, host, newPasswords } = this.#needs;
    const { key, receipt, source } = signIn;
    await this.#fills.remove((fill) => sameFrame(fill, signIn));
    await newPasswords.siteAccepted(signIn, {
      source: source === "manager" ? source : source === "typed" ? "page" : "popup",
      isLatest,
    });
    const offer = await this.#offer({ ...signIn, result: "accepted" });
    // While the vault is locked nobody can answer, and the hash must not wait in memory for long.
    const isAsked = offer !== "none" && offer !== "unlock";
    await this.#set(key, { result: "accepted", receipt: null, isAsked });
    if (receipt)
      throwWarning(await browser.stayAwake(host.accepted(receipt, { withdraw: isLatest })));
  }

  /** What a site has accepted makes earlier questions about this user obsolete. */
  forgetEarlier(accepted: Submission): Promise<void> {
    return this.#sent.remove(
      (each) => each.key !== accepted.key && each.at <= accepted.at && sameUser(each, accepted),
    );
  }

  async topics({ tabId }: Tab): Promise<Topic[]> {
    const inTab = (await this.all()).filter((each) => each.tabId === tabId);
    return Promise.all(
      inTab.map(async (each) => {
        const { result, source, entry } = each;
        const offer = await this.#offer(each);
        // An unreported sign-in may have failed, so it can wait.
        const pressing = result === "accepted" || offer === "names";
        return topicOf(each, { result, offer, pressing, source, keptIn: entry?.manager });
      }),
    );
  }

  async answer(key: string, answer: Answer): Promise<void> {
    const signIn = (await this.all()).find((each) => each.key === key);
    if (!signIn || answer === "delete") throw new Refused("changed");
    if (answer === "save") await this.#save(signIn);
    await this.#sent.remove((each) => each.key === key);
  }

  async #save(signIn: SentSignIn): Promise<void> {
    const { browser, host, vault } = this.#needs;
    const { account, entry, origin, id, newName } = signIn;
    const offer = await this.#offer(signIn);
    // The site has said nothing, and the user says that the sign-in worked.
    if (offer === "confirm") return this.accepted(signIn, false);
    if (account) return vault.saveAccount(account);
    if (offer !== "names" || !entry || !newName) throw new Refused("changed");
    const { manager, key } = entry;
    return browser.stayAwake(host.rename({ manager, key, origin, id, username: newName }));
  }

  async #offer(signIn: SentSignIn): Promise<LastLogin["offer"]> {
    const { result, account, isPending, entry, newName } = signIn;
    if (result === "rejected") return "none";
    if (account) return offerToSave(this.#needs.vault, account);
    if (isPending) return result === "unreported" ? "confirm" : "none";
    return entry && newName && canSucceed(newName, entry.username) ? "names" : "none";
  }

  #set(key: string, changes: Partial<SentSignIn>): Promise<void> {
    return this.#sent.update((each) => each.key === key, changes);
  }
}
