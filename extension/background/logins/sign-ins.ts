// The ways in which a form gets a hash without the page seeing a password. Each starts with the
// user's choice in the popup or by the shortcut, and ends in `#fill`, which needs a `Permit`.
import * as v from "valibot";
import {
  canonicalPassword,
  canonicalUsername,
  type CanonicalInput,
  ClipahaError,
  type TextMode,
} from "../../../lib/scheme/index.ts";
import type { ReleaseRequest } from "../../decision.ts";
import { type ConfirmReason, HostError } from "../../host/index.ts";
import {
  type ChosenEntry,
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
import type { HashControl, PaddedCache } from "../hashing/padded-cache.ts";
import type { RunningHashes } from "../hashing/running-hashes.ts";
import type { Needs } from "../platform.ts";
import type { Tabs } from "../tabs.ts";
import type { Gate, Permit } from "./gate.ts";
import type { HashSource, Submissions } from "./submissions.ts";

type NewPasswordFields = Extract<UiRequest, { type: "new-password" }>;
type CurrentPassword = NonNullable<NewPasswordFields["current"]>;
type Answers = Pick<Extract<UiRequest, { type: "answer-manager" }>, "confirmed" | "masterPassword">;

/** The user's choice for one form. With no password at all, it fills just the username. */
export interface UserChoice extends Pick<Answers, "masterPassword"> {
  target: Target;
  /** The question about a manager's entry to which the user last said yes. */
  confirmed?: ConfirmReason;
  /** Missing for a manager's entry, which has its own. */
  username?: string;
  current?: CurrentPassword;
  next?: Pick<NewPasswordFields, "newPassword" | "saveIn" | "generated" | "writtenDown">;
}

/** The hashes for a form, and where they came from. */
type Credential = Pick<Fill, "username" | "hash" | "newHash" | "previous"> & HashSource;

interface SignInNeeds extends Needs<"browser" | "vault" | "host"> {
  tabs: Tabs;
  gate: Gate;
  submissions: Submissions;
  cache: PaddedCache;
  runningHashes: RunningHashes;
}

/** Thrown when a manager needs the user's answer before it releases anything. */
class Asked extends Error {
  readonly question: ManagerQuestion;
  readonly entry: ChosenEntry;

  constructor(question: ManagerQuestion, entry: ChosenEntry) {
    super(question.kind);
    this.question = question;
    this.entry = entry;
  }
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
    const { gate, vault, submissions } = this.#needs;
    const { target, current, next } = choice;
    const { submitAtOnce } = await vault.settings();
    const wasUsable = isUsable(await vault.status());
    const request = releaseRequest(choice);
    const newPassword = next && canonicalNewPassword(next.newPassword, target.text);

    let permit = await gate.permit(request);
    const credential = await this.#currentPassword(choice, request.username ?? "", permit, signal);
    const { username } = credential;
    let result: FillResult | "unknown";
    try {
      if (newPassword) {
        const { id, text, level } = target;
        const input = { id, text, level, username, password: newPassword };
        credential.newHash = await this.#hash(target, input, { signal });
        await this.#saveInManager(choice, credential, credential.newHash);
      }
      // Hashing and managers take seconds, and the page may have changed meanwhile, so ask again.
      if (next || (current && current.source !== "account")) {
        permit = await gate.permit({ ...request, username });
        // The vault's lock time may have passed, although its alarm has not fired yet.
        if (wasUsable && !isUsable(await vault.status())) throw new Refused("locked");
      }
      await submissions.filling(permit, credential);
      if (signal.aborted) throw aborted();
      result = await this.#fill(permit, credential, submitAtOnce);
      if (result !== "filled" && result !== "unknown") throw new Refused(result);
    } catch (error) {
      // The new password's hash never reached the page, so its pending entry can safely be deleted.
      const { savedPassword } = credential;
      if (savedPassword) await submissions.withdraw(savedPassword).catch(() => undefined);
      throw error;
    }
    // A frame that gave no answer may have submitted the hash, so its pending entry must stay.
    if (result === "unknown") throw new Refused("changed");
  }

  async #currentPassword(
    choice: UserChoice,
    username: string,
    permit: Permit,
    signal: AbortSignal,
  ): Promise<Credential> {
    const { target, current, next } = choice;
    const { origin, id, text, level } = target;
    const hashCurrent = (input: CanonicalInput) => this.#hash(target, input, { signal });
    switch (current?.source) {
      case undefined:
        return { source: "private", username, previous: {} };

      case "account": {
        const { frame, form } = permit;
        const use = { mark: !frame.private, path: form.newPassword ? undefined : frame.path };
        const hash = await this.#needs.vault.useAccount({ origin, id, text, level, username }, use);
        if (!hash) throw new Refused("no-account");
        // A new password is offered for saving like one typed in the popup, so it is `private`.
        return { source: next ? "private" : "account", username, hash, previous: {} };
      }

      case "typed": {
        const input = { id, text, username, password: canonicalPassword(current.password, text) };
        const hash = await hashCurrent({ ...input, level });
        const previous: Fill["previous"] = {};
        for (const lower of permit.previousLevels) {
          previous[lower] = await hashCurrent({ ...input, level: lower });
        }
        return { source: "private", username, hash, previous };
      }

      case "manager": {
        const { entry } = current;
        const { confirmed, masterPassword } = choice;
        const result = await this.#needs.host.signIn(
          {
            ...{ entry, origin, id, text, level, confirmed: Boolean(confirmed), masterPassword },
            previousLevels: permit.previousLevels,
            // The host uses this name only for an entry that has no username of its own.
            username: choice.username || permit.form.username,
          },
          hashCurrent,
        );
        if (result.kind !== "hash") throw new Asked(result, entry);
        const { username: owner, hash, previous, receipt } = result;
        // During a password change, no record is written for the old password.
        return {
          source: "manager",
          username: owner,
          hash,
          previous,
          receipt: next ? null : receipt,
        };
      }
    }
  }

  /** Saves the new password in the chosen manager, if any, and notes that in `credential`. */
  async #saveInManager(choice: UserChoice, credential: Credential, hash: string): Promise<void> {
    const { target, confirmed, masterPassword } = choice;
    const place = managerFor(choice);
    if (!place || !choice.next) return;
    const { origin, id, text, level } = target;
    const { username } = credential;
    const result = await this.#needs.host.save({
      ...{ manager: place.manager, key: place.key, origin, id, text, level, username },
      ...{ password: choice.next.newPassword, confirmed: Boolean(confirmed), masterPassword },
    });
    if (result.kind !== "saved") throw new Asked(result, { ...place, key: place.key ?? "" });
    const { key, ticket } = result;
    credential.source = "manager";
    credential.savedPassword = { manager: place.manager, key, origin, ticket, hash };
    if (result.username !== username) throw new Refused("other-username");
  }

  /** Hashes without the cache, which is only for passwords that the page has seen. */
  #hash({ tabId }: Target, input: CanonicalInput, control: HashControl): Promise<string> {
    const { runningHashes, cache } = this.#needs;
    return runningHashes.track(tabId, control, (tracked) =>
      cache.hash("user", input, null, tracked),
    );
  }

  /** The only place where a hash goes to a frame that has not sent the password. Never rejects. */
  async #fill(
    permit: Permit,
    credential: Credential,
    submit: boolean,
  ): Promise<FillResult | "unknown"> {
    const { frame, form, previousLevels } = permit;
    const { document, id, level, text, proof } = form;
    const { username, hash, newHash } = credential;
    const previous: Fill["previous"] = {};
    for (const lower of previousLevels) {
      if (credential.previous[lower]) previous[lower] = credential.previous[lower];
    }
    const answer = await this.#needs.browser.ask(frame, {
      ...{ type: "fill", document, form: form.form, id, level, text, proof },
      ...{ username, hash, newHash, previous, submit },
    });
    return v.is(FillResultSchema, answer) ? answer : "unknown";
  }
}

/** Where a new password goes. A change that starts from an entry ends in that entry. */
function managerFor({ current, next }: UserChoice) {
  return next?.saveIn ?? (current?.source === "manager" ? current.entry : undefined);
}

/** Turns a choice into a request for `decide`. Throws `invalid-input` for an invalid username. */
function releaseRequest(choice: UserChoice): ReleaseRequest {
  const { target, username = "", current, next } = choice;
  const fromEntry = current?.source === "manager";
  const isKept = next && (!next.generated || next.writtenDown || managerFor(choice));
  return {
    target,
    username: fromEntry ? undefined : canonicalUsername(username, target.text),
    current: current?.source,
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
