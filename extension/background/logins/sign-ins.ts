// The ways in which a form gets a hash without the page seeing a password. Each starts with the
// user's choice in the popup or by the shortcut, and ends in `#fill`, which needs a `Permit`.
import * as v from "valibot";
import {
  canonicalPassword,
  canonicalUsername,
  ClipahaError,
  type TextMode,
} from "../../../lib/scheme/index.ts";
import type { ReleaseRequest } from "../../decision.ts";
import { HostError } from "../../host/index.ts";
import {
  type Failure,
  type Fill,
  type FillResult,
  FillResultSchema,
  type ManagerQuestion,
  type PopupState,
  type Target,
  type UiRequest,
} from "../../messages/index.ts";
import { isUsable } from "../../vault/index.ts";
import { aborted, failureOf, Refused, untilAborted } from "../failure.ts";
import type { PaddedCache } from "../hashing/padded-cache.ts";
import type { RunningHashes } from "../hashing/running-hashes.ts";
import type { Needs } from "../platform.ts";
import type { Tabs } from "../tabs.ts";
import {
  Asked,
  currentPassword,
  type Hashes,
  type HashText,
  underAliases,
  type UserChoice,
} from "./current-password.ts";
import type { Drafts } from "./drafts.ts";
import type { Permit, Permits } from "./permits.ts";
import type { NewPasswords } from "./new-passwords.ts";
import type { SentSignIns } from "./sent-sign-ins.ts";

type Answers = Pick<Extract<UiRequest, { type: "answer-manager" }>, "confirmed" | "masterPassword">;
type NewHashes = Required<Pick<Fill, "newHash" | "aliases" | "key">>;

interface SignInNeeds extends Needs<"browser" | "vault" | "host"> {
  tabs: Tabs;
  permits: Permits;
  newPasswords: NewPasswords;
  sentSignIns: SentSignIns;
  drafts: Drafts;
  cache: PaddedCache;
  runningHashes: RunningHashes;
}

/** A tab's latest sign-in. It is kept here because a manager's own dialog closes the popup. */
type TabSignIn =
  | { state: "running"; controller: AbortController }
  | { state: "asking"; choice: UserChoice; asked: Asked }
  | { state: "failed"; failure: Failure };

export class SignIns {
  readonly #needs: SignInNeeds;
  readonly #attempts: Map<number, TabSignIn>;

  constructor(needs: SignInNeeds) {
    this.#needs = needs;
    this.#attempts = needs.tabs.map((attempt) => {
      if (attempt.state === "running") attempt.controller.abort();
      needs.browser.notify({ type: "tab-changed" });
    });
  }

  /**
   * Resolves with null once the form is filled, or with a manager's question. Rejects with the
   * reason why nothing was released. A tab runs one at a time.
   */
  async start(choice: UserChoice): Promise<ManagerQuestion | null> {
    const { tabId } = choice.target;
    if (this.#attempts.get(tabId)?.state === "running") throw new Refused("busy");
    const controller = new AbortController();
    const { signal } = controller;
    this.#set(tabId, { state: "running", controller });
    try {
      await untilAborted(this.#run(choice, signal), signal);
      this.#set(tabId);
      return null;
    } catch (error) {
      if (signal.aborted) throw error;
      if (error instanceof Asked || error instanceof HostError) {
        this.#needs.browser.openPopup(tabId, { asked: true });
      }
      if (error instanceof Asked) {
        this.#set(tabId, { state: "asking", choice, asked: error });
        return error.question;
      }
      this.#set(tabId, { state: "failed", failure: failureOf(error) });
      throw error;
    }
  }

  /** Goes on with the sign-in that a manager's question has held up. */
  async answer(tabId: number, answers: Answers): Promise<ManagerQuestion | null> {
    const { confirmed, masterPassword } = answers;
    const attempt = this.#attempts.get(tabId);
    if (attempt?.state !== "asking") throw new Refused("changed");
    const { choice, asked } = attempt;
    const answer =
      asked.question.kind === "confirm"
        ? { confirmed: confirmed ? asked.question.reason : undefined }
        : { masterPassword };
    return this.start({ ...choice, ...answer }).catch((error: unknown) => {
      // The question stands until the master password is typed right.
      if (failureOf(error).code === "host-wrong-password") this.#set(tabId, attempt);
      throw error;
    });
  }

  stateOf(tabId: number): Pick<PopupState, "busy" | "managerQuestion" | "failure"> {
    const attempt = this.#attempts.get(tabId);
    const asking = attempt?.state === "asking" ? attempt : null;
    return {
      busy: attempt?.state === "running",
      managerQuestion: asking && {
        ...asking.asked.question,
        entry: asking.asked.entry,
        origin: asking.choice.target.origin,
      },
      failure: attempt?.state === "failed" ? attempt.failure : null,
    };
  }

  /** Keeps a failure that came after the sign-in itself, for the popup to show. */
  noteFailure(tabId: number, error: unknown): void {
    if (this.stateOf(tabId).busy) return;
    this.#set(tabId, { state: "failed", failure: failureOf(error) });
  }

  /** Drops a question or a failure about the tab's previous document. Call it for each new one. */
  forgetOutcome(tabId: number): void {
    if (!this.stateOf(tabId).busy) this.#attempts.delete(tabId);
  }

  cancel(tabId: number): void {
    const attempt = this.#attempts.get(tabId);
    if (attempt?.state === "running") attempt.controller.abort();
    if (attempt) this.#set(tabId);
  }

  #set(tabId: number, attempt?: TabSignIn): void {
    if (attempt) this.#attempts.set(tabId, attempt);
    else this.#attempts.delete(tabId);
    this.#needs.browser.notify({ type: "tab-changed" });
  }

  async #run(choice: UserChoice, signal: AbortSignal): Promise<void> {
    const { permits, vault, host, newPasswords, sentSignIns, drafts } = this.#needs;
    const { target, current, next } = choice;
    const wasUsable = isUsable(await vault.status());
    const request = releaseRequest(choice);
    const password = next && canonicalNewPassword(next.newPassword, target.text);
    const hash = this.#hasher(target, signal);

    let permit = await permits.issue(request);
    const { from, ...hashes } = await currentPassword(choice, permit, { vault, host, hash });
    const made = password ? await this.#make(choice, permit, hashes, password, hash) : undefined;
    let result: FillResult | "unknown";
    try {
      // Hashing and managers take seconds, and the page may have changed meanwhile, so ask again.
      if (next || (current && current.source !== "account")) {
        permit = await permits.issue({ ...request, username: hashes.username });
        // The vault's lock time may have passed, although its alarm has not fired yet.
        if (wasUsable && !isUsable(await vault.status())) throw new Refused("locked");
      }
      if (!made && hashes.hash) await sentSignIns.filling(permit.frame, hashes.hash, from);
      const command = await this.#command(permit, { ...hashes, ...made });
      if (signal.aborted) throw aborted();
      result = await this.#fill(permit, command);
      if (result !== "filled" && result !== "unknown") throw new Refused(result);
    } catch (error) {
      if (made) await newPasswords.unsent(made.key);
      throw error;
    }
    // A frame that gave no answer may have submitted the hash, so the new password must stay.
    if (result === "unknown") throw new Refused("changed");
    if (made) await drafts.keep(target, null);
  }

  /** Hashes the new password under each name, and has it kept where the user has chosen. */
  async #make(
    choice: UserChoice,
    { frame, form }: Permit,
    { username, spelling = username }: Hashes,
    password: string,
    hash: HashText,
  ): Promise<NewHashes> {
    const { target, next, masterPassword } = choice;
    const { origin, id, text, level } = target;
    const input = { id, text, level, username, password };
    const newHash = await hash(input);
    const aliases = await underAliases(input, target, hash);
    const names = { username, spelling: form.typedUsername ? spelling : undefined, aliases };
    const account = { origin, id, text, level, ...names, hash: newHash };

    const entry = entryFor(choice);
    const inManager = entry && {
      ...{ manager: entry.manager, key: entry.key, origin, id, text, level },
      ...{ username: names.spelling ?? username, password: next?.newPassword ?? password },
      ...{ confirmed: Boolean(choice.confirmed), masterPassword },
    };
    const inVault = next?.saveIn === "vault" && !frame.private ? "vault" : undefined;
    const key = await this.#needs.newPasswords.make(frame, account, inManager ?? inVault);
    if (typeof key === "string") return { newHash, aliases, key };
    throw entry ? new Asked(key, { ...entry, key: entry.key ?? "" }) : new Refused("changed");
  }

  /** Hashes without the cache, which is only for passwords that the page has seen. */
  #hasher({ tabId }: Target, signal: AbortSignal): HashText {
    const { runningHashes, cache } = this.#needs;
    return (input) =>
      runningHashes.track(tabId, { signal }, (tracked) => cache.hash("user", input, null, tracked));
  }

  async #command(permit: Permit, hashes: Hashes & Partial<NewHashes>): Promise<Fill> {
    const { vault, sentSignIns } = this.#needs;
    const { frame, form, previousLevels } = permit;
    const { document, id, level, text, proof } = form;
    const previous: Fill["previous"] = {};
    for (const lower of previousLevels) {
      if (hashes.previous[lower]) previous[lower] = hashes.previous[lower];
    }
    // A code field that is folded away may be why the site rejected the last try.
    const awaitsCode = form.oneTimeCode && (await sentSignIns.wasRejected(frame));
    return {
      ...{ type: "fill", document, form: form.form, id, level, text, proof, ...hashes, previous },
      spelling: form.typedUsername ? hashes.spelling : undefined,
      aliases: hashes.aliases?.length ? hashes.aliases : undefined,
      awaitsCode,
      submit: (await vault.settings()).submitAtOnce,
    };
  }

  /** The only place where a hash goes to a frame that has not sent the password. Never rejects. */
  async #fill({ frame }: Permit, command: Fill): Promise<FillResult | "unknown"> {
    const answer = await this.#needs.browser.ask(frame, command);
    return v.is(FillResultSchema, answer) ? answer : "unknown";
  }
}

/** The manager that a new password goes to. A change that starts from an entry ends in that entry. */
function entryFor({ current, next }: UserChoice) {
  const chosen = next?.saveIn === "vault" ? undefined : next?.saveIn;
  return chosen ?? (current?.source === "manager" ? current.entry : undefined);
}

/** Turns a choice into a request for `decide`. Throws `invalid-input` for an invalid username. */
function releaseRequest(choice: UserChoice): ReleaseRequest {
  const { target, username = "", current, next } = choice;
  const fromEntry = current?.source === "manager";
  const isKept = next && (!next.generated || next.writtenDown || entryFor(choice));
  return {
    target,
    username: fromEntry ? undefined : canonicalUsername(username, target.text),
    current: current?.source,
    pending: current?.source === "account" ? current.pending : undefined,
    newPassword: next && (isKept ? "kept" : "unkept"),
  };
}

/** Like `canonicalPassword`, but its error names the field `newPassword`. */
function canonicalNewPassword(typed: string, text: TextMode): string {
  try {
    return canonicalPassword(typed, text);
  } catch (error) {
    throw new ClipahaError("invalid-input", (error as Error).message, { field: "newPassword" });
  }
}
