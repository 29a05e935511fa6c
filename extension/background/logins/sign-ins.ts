// The three ways in which a form gets a hash without the page seeing a password. Each starts with
// the user's choice in the extension's own interface, and ends in `release`.
import * as v from "valibot";
import { canonicalInput, type CanonicalInput } from "../../../lib/scheme/index.ts";
import {
  type Failure,
  type Fill,
  FillResultSchema,
  type ManagerQuestion,
  type Target,
  type UiRequest,
} from "../../messages/index.ts";
import { aborted, failureOf, Refused } from "../failure.ts";
import type { Forms, Found } from "./form-registry.ts";
import type { Hashing } from "../hashing/padded-cache.ts";
import type { Logins, Source } from "./submissions.ts";
import type { Pairings } from "./gate.ts";
import type { Platform } from "../platform.ts";
import type { Progress } from "../hashing/running-hashes.ts";

type Credential = Pick<Fill, "username" | "hash" | "previous">;

/** Each way rejects with the reason why nothing was released. */
export interface SignIn {
  withAccount(target: Target, username: string): Promise<void>;
  withPassword(target: Target, username: string, password: string): Promise<void>;
  withManager(request: UiRequest & { type: "manager-sign-in" }): Promise<ManagerQuestion | null>;
  cancel(tabId: number): void;
  /** The tab's last failure, kept for a popup that was closed when it happened. */
  readonly failures: Map<number, Failure>;
}

interface Parts {
  forms: Forms;
  pairings: Pairings;
  logins: Logins;
  hashing: Hashing;
  progress: Progress;
}

export function createSignIn({ shell, vault, host }: Platform, parts: Parts): SignIn {
  const { forms, pairings, logins, hashing, progress } = parts;
  const running = new Map<number, AbortController>();
  const failures = new Map<number, Failure>();

  /** Runs one sign-in at a time in each tab. */
  async function attempt<Result>(
    { tabId }: Target,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    if (running.has(tabId)) throw new Refused("busy");
    const controller = new AbortController();
    running.set(tabId, controller);
    failures.delete(tabId);
    try {
      return await work(controller.signal);
    } catch (error) {
      if (!controller.signal.aborted) failures.set(tabId, failureOf(error));
      throw error;
    } finally {
      if (running.get(tabId) === controller) running.delete(tabId);
      shell.notify({ type: "tab-changed" });
    }
  }

  /** The only place where a hash goes to a frame that has not sent the password. */
  async function release(
    { frame, form }: Found,
    credential: Credential,
    source: Source,
    signal: AbortSignal,
  ): Promise<void> {
    const { submitAtOnce: submit } = await vault.settings();
    await logins.filling(frame, credential.hash, source);
    if (signal.aborted) throw aborted();
    const { document, id, level, text } = form;
    const fill = { document, form: form.form, id, level, text, ...credential, submit };
    const answer = await shell.ask(frame, { type: "fill", ...fill });
    const result = v.is(FillResultSchema, answer) ? answer : "changed";
    if (result !== "filled") throw new Refused(result);
  }

  /** Never through the cache, which is for passwords that the page has seen. */
  function compute({ tabId }: Target, input: CanonicalInput, signal: AbortSignal) {
    return progress.track(tabId, { signal }, (job) => hashing.hash("user", input, null, job));
  }

  return {
    failures,

    withAccount: (target, username) =>
      attempt(target, async (signal) => {
        const found = await forms.locate(target);
        const { origin, id, text, level } = target;
        const account = { origin, id, text, level, username };
        const hash = await vault.useAccount(account, { mark: !found.frame.private });
        if (!hash) throw new Refused("no-account");
        await release(found, { username, hash, previous: {} }, { source: "account" }, signal);
      }),

    withPassword: (target, username, password) =>
      attempt(target, async (signal) => {
        await pairings.require(target);
        const input = canonicalInput({ ...target, username, password });
        const hash = await compute(target, input, signal);
        const previous: Credential["previous"] = {};
        for (const level of target.previousLevels) {
          previous[level] = await compute(target, { ...input, level }, signal);
        }
        // Hashing takes seconds, in which the page may have become another.
        const credential = { username: input.username, hash, previous };
        await release(await pairings.require(target), credential, { source: "private" }, signal);
      }),

    withManager: ({ target, entry, confirmed, masterPassword }) =>
      attempt(target, async (signal) => {
        const found = await pairings.require(target);
        const { origin, id, text, level } = target;
        const result = await host.signIn(
          {
            ...{ entry, origin, id, text, level, confirmed, masterPassword },
            previousLevels: target.previousLevels,
            username: found.form.username,
          },
          (input) => compute(target, input, signal),
        );
        if (result.kind !== "hash") return result;
        const { username, hash, previous, receipt } = result;
        const source = { source: "manager", receipt } as const;
        await release(await pairings.require(target), { username, hash, previous }, source, signal);
        return null;
      }),

    cancel(tabId) {
      progress.cancel(tabId);
      running.get(tabId)?.abort();
      // A manager's dialog may stay open for minutes, and must not block the next try.
      running.delete(tabId);
    },
  };
}
