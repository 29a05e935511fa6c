// Chooses the one submission that a tab's popup speaks of, and takes the user's answer to it.
import type { LastLogin, UiRequest } from "../../messages/index.ts";
import { webOrigin } from "../../decision.ts";
import { Refused } from "../failure.ts";
import type { Badge, Needs, Tab } from "../platform.ts";
import type { Tabs } from "../tabs.ts";
import type { NewPasswords } from "./new-passwords.ts";
import type { SentSignIns } from "./sent-sign-ins.ts";
import type { Topic } from "./submission.ts";

/** A site can report as often as it likes, but it opens the popup no more often than this. */
const QUESTION_INTERVAL = 60_000;

interface QuestionNeeds extends Needs<"browser" | "clock" | "vault"> {
  tabs: Tabs;
  newPasswords: NewPasswords;
  sentSignIns: SentSignIns;
}

const hasOffer = ({ offer }: LastLogin) => offer !== "none";
const isQuestion = (login: LastLogin) => login.pressing && hasOffer(login);

export class Questions {
  readonly #needs: QuestionNeeds;
  /** When each tab last had the popup opened for it. */
  readonly #openedAt: Map<number, number>;

  constructor(needs: QuestionNeeds) {
    this.#needs = needs;
    this.#openedAt = needs.tabs.map();
  }

  /** The tab's oldest question, or else its rejection, another tab's question, or what can wait. */
  async shown(asking: Tab): Promise<LastLogin | null> {
    const tab = await this.#located(asking);
    const topics = await this.#topics(tab);
    const own = topics.filter(({ tabId }) => tabId === tab.tabId);
    const [latest] = own.slice(-1);
    const rejection = latest?.login.result === "rejected" ? latest : undefined;
    const topic =
      own.find(({ login }) => isQuestion(login)) ??
      (rejection?.topOrigin === webOrigin(tab.url) ? rejection : undefined) ??
      topics.find(({ login }) => isQuestion(login)) ??
      topics.findLast(({ login }) => hasOffer(login)) ??
      (rejection ? undefined : latest);
    return topic?.login ?? null;
  }

  /** The badge for what the popup would show, if that is worth one. */
  async badge(tab: Tab): Promise<Badge | null> {
    const login = await this.shown(tab);
    if (login?.result === "rejected") return "rejected";
    return login && isQuestion(login) ? "question" : null;
  }

  /** Draws the user's attention to a submission, if there is something to say. Never rejects. */
  async raise(tabId: number, key: string): Promise<void> {
    const { browser, clock } = this.#needs;
    const login = await browser
      .tab(tabId)
      .then((tab) => this.#find(tab, key))
      .catch(() => undefined);
    if (login?.result === "rejected") browser.setBadge(tabId, "rejected");
    if (!login || !isQuestion(login)) return;
    browser.setBadge(tabId, "question");
    // A locked vault cannot tell whether a sign-in is saved already, so the popup stays shut.
    if (login.offer === "unlock" && !login.newPassword) return;
    if (clock.now() - (this.#openedAt.get(tabId) ?? -Infinity) < QUESTION_INTERVAL) return;
    this.#openedAt.set(tabId, clock.now());
    browser.openPopup(tabId, { asked: false });
  }

  async answer({ tabId, key, answer }: UiRequest & { type: "answer-save" }): Promise<void> {
    const { browser, vault, newPasswords, sentSignIns } = this.#needs;
    const tab = await browser.tab(tabId);
    const login = await this.#find(tab, key);
    if (!login) throw new Refused("changed");
    if (answer === "never") await vault.setNever(login.origin, true);
    await (login.newPassword ? newPasswords : sentSignIns).answer(key, answer);
    // The user welcomed this question, so the next one may open the popup without delay.
    if (answer === "save") this.#openedAt.delete(tabId);
    browser.setBadge(tabId, await this.badge(tab));
  }

  async #find(tab: Tab, key: string): Promise<LastLogin | undefined> {
    const topics = await this.#topics(await this.#located(tab));
    return topics.find(({ login }) => login.key === key)?.login;
  }

  /** The browser keeps a tab's address from us, so its page is asked, if the answer can matter. */
  async #located(tab: Tab): Promise<Tab> {
    const { browser, newPasswords, sentSignIns } = this.#needs;
    const [passwords, signIns] = await Promise.all([newPasswords.all(), sentSignIns.all()]);
    const matters = passwords.length > 0 || signIns.some(({ result }) => result === "rejected");
    if (tab.url !== undefined || !matters) return tab;
    const origin = await browser.ask({ tabId: tab.tabId, frameId: 0 }, { type: "origin" });
    return typeof origin === "string" ? { ...tab, url: origin } : tab;
  }

  /** The oldest comes first. */
  async #topics(tab: Tab): Promise<Topic[]> {
    const { newPasswords, sentSignIns } = this.#needs;
    const lists = await Promise.all([sentSignIns.topics(tab), newPasswords.topics(tab)]);
    return lists
      .flat()
      .reverse()
      .sort((a, b) => a.at - b.at);
  }
}
