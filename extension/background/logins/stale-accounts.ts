// An account is sent in preference to a manager's entry. So once a site has accepted another
// password from a manager, the account must go, at once or when the vault is next unlocked.
import { isUsable, type NewAccount } from "../../vault/index.ts";
import { digest } from "../digest.ts";
import type { Needs } from "../platform.ts";
import { SessionValue } from "../session-value.ts";

/** A manager's password that a site has accepted. */
export interface AcceptedPassword extends Omit<NewAccount, "hash" | "path"> {
  /** The digest of its hash. */
  digest: string;
  /** It has just been set, so it outdates an account at any level, and not only at its own. */
  isNew: boolean;
}

export class StaleAccounts {
  readonly #vault: Needs<"vault">["vault"];
  readonly #waiting: SessionValue<{ accepted: AcceptedPassword[] }>;

  constructor({ session, vault }: Needs<"session" | "vault">) {
    this.#vault = vault;
    this.#waiting = new SessionValue(session, "stale", { accepted: [] as AcceptedPassword[] });
  }

  /** Deletes the account that `password` outdates, if there is one, as soon as the vault allows. */
  async note(password: AcceptedPassword): Promise<void> {
    await this.#waiting.update(({ accepted }) => accepted.push(password));
    await this.tidy();
  }

  /** Call it when the vault opens. Each is tried once: a retry could hit a newer account. */
  async tidy(): Promise<void> {
    const { accepted } = await this.#waiting.read();
    if (accepted.length === 0 || !isUsable(await this.#vault.status())) return;
    const due = await this.#waiting.update((state) => state.accepted.splice(0));
    for (const password of due) await this.#apply(password).catch(() => undefined);
  }

  forgetAll(): Promise<void> {
    return this.#waiting.update((state) => void (state.accepted = []));
  }

  async #apply(password: AcceptedPassword): Promise<void> {
    const saved = await this.#vault.useAccount(password, { mark: false });
    const isStale = saved ? digest(saved) !== password.digest : password.isNew;
    if (isStale) await this.#vault.deleteAccount(password);
  }
}
