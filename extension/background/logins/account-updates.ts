// Applies to the vault what becomes of a password: at once, or in order when it is next unlocked.
import pLimit from "p-limit";
import {
  type Acceptance,
  isUsable,
  type KnownPassword,
  type NewAccount,
} from "../../vault/index.ts";
import { digest } from "../digest.ts";
import type { Needs } from "../platform.ts";
import { SessionValue } from "../session-value.ts";
import type { Tabs } from "../tabs.ts";
import type { Submission } from "./submission.ts";

/** Any page can report a login, so a locked vault's reports are bounded. The oldest give way. */
const REPORTS_KEPT = 100;

/** A password without its hash. */
type Password = Omit<KnownPassword, "isHash"> & { digest: string };

/** Picks the fields by name, because what is passed as a submission may hold more. */
export function passwordOf(submission: Submission): Password {
  const { origin, id, text, level, username, spelling, digest } = submission;
  return { origin, id, text, level, username, spelling, digest };
}

/** Only `add` holds a hash: that of a password which the user has asked the popup to keep. */
export type AccountUpdate =
  | { type: "add"; account: NewAccount; at: number }
  | { type: "withdraw"; of: Password; since: number }
  | ({ type: "accepted"; of: Password } & Pick<Acceptance, "source" | "newFor" | "isLatest">);

export class AccountUpdates {
  readonly #vault: Needs<"vault">["vault"];
  readonly #waiting: SessionValue<{ updates: AccountUpdate[] }>;
  readonly #inOrder = pLimit(1);

  constructor({ session, vault, tabs }: Needs<"session" | "vault"> & { tabs: Tabs }) {
    this.#vault = vault;
    this.#waiting = new SessionValue(session, "updates", { updates: [] as AccountUpdate[] });
    tabs.onEnd(({ cause }) => cause === "reset" && this.#edit(() => []));
  }

  /** Rejects if a vault that is not locked cannot take it. */
  apply(update: AccountUpdate): Promise<void> {
    return this.#inOrder(async () => {
      if ((await this.#vault.status()).state === "locked") return this.#defer(update);
      await this.#applyWaiting();
      await this.#run(update);
    });
  }

  /** Call it when the vault opens. */
  catchUp(): Promise<void> {
    return this.#inOrder(() => this.#applyWaiting());
  }

  #defer(update: AccountUpdate): Promise<void> {
    return this.#edit((updates) => {
      const surplus = updates.filter(({ type }) => type === "accepted").at(-REPORTS_KEPT);
      return [...updates.filter((each) => each !== surplus), update];
    });
  }

  /** Each is tried once, because a later try could undo what has happened since. */
  async #applyWaiting(): Promise<void> {
    for (const update of (await this.#waiting.read()).updates) {
      if (!isUsable(await this.#vault.status())) return;
      await this.#run(update).catch(() => undefined);
      await this.#edit((updates) => updates.filter((each) => each !== update));
    }
  }

  #run(update: AccountUpdate): Promise<void> {
    if (update.type === "add") return this.#vault.addPending(update.account, update.at);
    const password = { ...update.of, isHash: (hash: string) => digest(hash) === update.of.digest };
    return update.type === "withdraw"
      ? this.#vault.withdrawPending(password, update.since)
      : this.#vault.noteAccepted({ ...password, ...update });
  }

  #edit(edit: (updates: AccountUpdate[]) => AccountUpdate[]): Promise<void> {
    return this.#waiting.update((state) => void (state.updates = edit(state.updates)));
  }
}
