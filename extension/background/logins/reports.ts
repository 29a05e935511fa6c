// Sorts a form's submission into a sign-in or a new password, and matches the site's report to it.
import pLimit from "p-limit";
import { canonicalUsername } from "../../../lib/scheme/index.ts";
import { type Frame, isName, signInPath } from "../../decision.ts";
import type { ContentMessage } from "../../messages/index.ts";
import type { NewAccount } from "../../vault/index.ts";
import type { Needs } from "../platform.ts";
import type { TabList, Tabs } from "../tabs.ts";
import { isLatest, isSuperseded } from "./new-password-state.ts";
import type { NewPasswords } from "./new-passwords.ts";
import type { Questions } from "./questions.ts";
import type { SentSignIns } from "./sent-sign-ins.ts";
import { sameFrame, type Submission, submissionOf } from "./submission.ts";

const REPORT_WINDOW = 5 * 60_000;

type Submitted = Extract<ContentMessage, { type: "submitted" }>;
type Awaited = Pick<Submission, "key" | "tabId" | "frameId" | "origin" | "at">;

interface ReportNeeds extends Needs<"browser" | "clock"> {
  tabs: Tabs;
  newPasswords: NewPasswords;
  sentSignIns: SentSignIns;
  questions: Questions;
}

export class Reports {
  readonly #needs: ReportNeeds;
  /** Each frame's last submission. A report counts once, from that frame and origin, and in time. */
  readonly #awaited: TabList<Awaited>;
  /** A script's report can follow its submission within a millisecond. */
  readonly #inOrder = pLimit(1);

  constructor(needs: ReportNeeds) {
    this.#needs = needs;
    this.#awaited = needs.tabs.list("reports", {
      expiry: ({ at }) => at + REPORT_WINDOW,
      remains: (awaited, cause) => (cause === "lock" ? awaited : undefined),
    });
  }

  submitted(frame: Frame, message: Submitted): Promise<void> {
    const { clock, newPasswords, sentSignIns } = this.#needs;
    return this.#inOrder(async () => {
      await this.#awaited.remove((each) => sameFrame(each, frame));
      await Promise.all([newPasswords.movedOn(frame), sentSignIns.movedOn(frame)]);
      const account = accountOf(frame, message);
      const submission = submissionOf(frame, account, clock.now());
      const key = await this.#follow(submission, account, Boolean(message.newPassword));
      if (!key) return;
      const { tabId, frameId, origin, at } = submission;
      await this.#awaited.change((all) => [{ key, tabId, frameId, origin, at }, ...all]);
      if (message.newPassword ?? message.newName) void this.#askIfUnreported(tabId, key);
    });
  }

  /** Rejects if a manager could not be written to. */
  async reported(frame: Frame, accepted: boolean): Promise<void> {
    const key = await this.#inOrder(async () => {
      const isFrames = (each: Awaited) => sameFrame(each, frame) && each.origin === frame.origin;
      const awaited = (await this.#awaited.all()).find(isFrames);
      await this.#awaited.remove(isFrames);
      return awaited?.key;
    });
    if (!key) return;
    try {
      await (accepted ? this.#accepted(key) : this.#rejected(key));
    } finally {
      await this.#needs.questions.raise(frame.tabId, key);
    }
  }

  /** Of a private window, only a new password from the popup is followed, to settle it. */
  async #follow(submission: Submission, account: NewAccount, isNew: boolean) {
    const { newPasswords, sentSignIns } = this.#needs;
    const known = isNew ? await newPasswords.sentAgain(submission) : undefined;
    if (known ?? submission.private) return known;
    const filled = await sentSignIns.sourceOf(submission);
    if (isNew && !filled) return newPasswords.typed(submission, account);
    return sentSignIns.add(submission, account, filled ?? { source: "typed" });
  }

  async #find(key: string) {
    const { newPasswords, sentSignIns } = this.#needs;
    const [passwords, signIns] = await Promise.all([newPasswords.all(), sentSignIns.all()]);
    const hasKey = (each: Submission) => each.key === key;
    return { passwords, password: passwords.find(hasKey), signIn: signIns.find(hasKey) };
  }

  async #accepted(key: string): Promise<void> {
    const { newPasswords, sentSignIns } = this.#needs;
    const { passwords, password, signIn } = await this.#find(key);
    const submission = password ?? signIn;
    if (!submission || isSuperseded(submission, passwords)) return;
    const awaited = (await this.#awaited.all()).map((each) => each.key);
    const latest = isLatest(submission, passwords, awaited);
    await sentSignIns.forgetEarlier(submission);
    if (password) await newPasswords.accepted(password, latest);
    if (signIn) await sentSignIns.accepted(signIn, latest);
  }

  async #rejected(key: string): Promise<void> {
    const { password, signIn } = await this.#find(key);
    if (password?.stage === "sent") await this.#needs.newPasswords.rejected(password);
    if (signIn) await this.#needs.sentSignIns.rejected(signIn);
  }

  async #askIfUnreported(tabId: number, key: string): Promise<void> {
    await this.#needs.browser.nextPage(tabId);
    const isAwaited = (await this.#awaited.all()).some((each) => each.key === key);
    if (isAwaited) await this.#needs.questions.raise(tabId, key);
  }
}

/** The account that a submission would be saved as. Throws `invalid-input` for an invalid name. */
function accountOf(frame: Frame, message: Submitted): NewAccount {
  const { id, text, level, hash, newName } = message;
  const spellingOf = (username: string, typed?: string) =>
    typed !== undefined && isName(typed, username, text) ? typed : undefined;
  const username = canonicalUsername(message.username, text);
  const aliases = message.aliases?.map((alias) => {
    const spelling = spellingOf(alias.username, newName);
    const name = { username: canonicalUsername(alias.username, text), hash: alias.hash };
    return spelling === undefined ? name : { ...name, spelling, isNew: true as const };
  });
  const spelling = spellingOf(username, message.spelling);
  const path = signInPath(frame, message);
  return { origin: frame.origin, id, text, level, username, hash, spelling, aliases, path };
}
