// Gathers from the frame and the vault what `decide` needs, and throws if it refuses.
import {
  type Allowed,
  decide,
  formAccess,
  type Knowledge,
  type LiveForm,
  releaseFault,
  type ReleaseRequest,
} from "../../decision.ts";
import type { Access, Target } from "../../messages/index.ts";
import { isUsable, type Vault } from "../../vault/index.ts";
import { Refused } from "../failure.ts";
import type { FormRegistry } from "./form-registry.ts";

/** Shows that `decide` has allowed a release. A fill cannot be sent without one. */
export type Permit = LiveForm & Allowed;

export class Permits {
  readonly #vault: Vault;
  readonly #forms: FormRegistry;

  constructor(vault: Vault, forms: FormRegistry) {
    this.#vault = vault;
    this.#forms = forms;
  }

  /** Calls `decide` on the form as it is now. Throws `Refused` if the request is not allowed. */
  async issue(request: ReleaseRequest): Promise<Permit> {
    const known = await this.#knowledge(request.target.id);
    const live = await this.#locate(request.target);
    const decision = decide(request, live, known);
    if (!decision.allowed) throw new Refused(decision.code);
    return { ...live, ...decision };
  }

  /** Whether the form may have a private sign-in, for the popup to say before the user tries. */
  async access(live: LiveForm): Promise<Access> {
    return formAccess(live, await this.#knowledge(live.form.id));
  }

  /** Returns the form that the user saw. Throws `Refused` if it has changed or cannot be filled. */
  async unchanged(target: Target): Promise<LiveForm> {
    const live = await this.#locate(target);
    const fault = releaseFault(target, live.frame, live.form);
    if (fault) throw new Refused(fault);
    return live;
  }

  /** Throws `Refused` for an id that may not be paired with the origin. */
  async pair(target: Target): Promise<void> {
    const live = await this.unchanged(target);
    const access = await this.access(live);
    if (access.kind === "refused") throw new Refused(access.reason);
    if (access.kind === "locked") throw new Refused("locked");
    if (access.kind === "allowed") return;
    const lasts = !live.frame.private && isUsable(await this.#vault.status());
    if (lasts) await this.#vault.pair({ origin: target.origin, id: target.id });
    else await this.#forms.pairForNow(target);
  }

  async #locate(target: Target): Promise<LiveForm> {
    const live = await this.#forms.inFrame(target);
    if (!live) throw new Refused("changed");
    return live;
  }

  async #knowledge(id: string): Promise<Knowledge> {
    const vault = this.#vault;
    if (!isUsable(await vault.status())) {
      return { paired: [], saved: [], locked: true, highestLevel: await vault.highestLevel() };
    }
    const [ofId, { accounts, pairings }] = await Promise.all([vault.originsOf(id), vault.list()]);
    const origins = [...accounts, ...pairings].map(({ origin }) => origin);
    return { ...ofId, origins, accounts, locked: false };
  }
}
