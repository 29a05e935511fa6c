// Gives the rules on private sign-in what the vault knows of an id, and keeps the user's answer.
import type { Access, Target } from "../../messages/index.ts";
import type { Vault, VaultStatus } from "../../vault/index.ts";
import { Refused } from "../failure.ts";
import type { Forms, Found } from "./form-registry.ts";
import { type Knowledge, privateAccess } from "../decision.ts";

export interface Pairings {
  access(found: Found): Promise<Access>;
  /** The chosen form as it is now. Throws `Refused` unless it may have a private sign-in. */
  require(target: Target): Promise<Found>;
  /** Throws `Refused` for an id that may not be paired with the origin. */
  pair(target: Target): Promise<void>;
}

export const isUsable = ({ state }: VaultStatus) => state === "session" || state === "open";

export function createPairings(vault: Vault, forms: Forms): Pairings {
  async function knowledge(id: string): Promise<Knowledge> {
    if (!isUsable(await vault.status())) return { paired: [], saved: [], unchecked: "locked" };
    const known = await vault.originsOf(id);
    if (known.paired.length + known.saved.length > 0) return { ...known, unchecked: null };
    const { accounts, pairings } = await vault.list();
    return { ...known, unchecked: accounts.length + pairings.length === 0 ? "empty" : null };
  }

  async function access({ frame, form }: Found): Promise<Access> {
    const known = await knowledge(form.id);
    const forNow = frame.pairedId === form.id ? [frame.origin] : [];
    return privateAccess(frame.origin, form.id, { ...known, paired: [...known.paired, ...forNow] });
  }

  async function unlessRefused(target: Target): Promise<{ found: Found; allowed: boolean }> {
    const found = await forms.locate(target);
    const answer = await access(found);
    if (answer.kind === "refused") throw new Refused(answer.reason);
    return { found, allowed: answer.kind === "allowed" };
  }

  return {
    access,

    async require(target) {
      const { found, allowed } = await unlessRefused(target);
      if (!allowed) throw new Refused("pairing-needed");
      return found;
    },

    async pair(target) {
      const { found, allowed } = await unlessRefused(target);
      if (allowed) return;
      const lasts = !found.frame.private && isUsable(await vault.status());
      if (lasts) await vault.pair({ origin: target.origin, id: target.id });
      else await forms.pairForNow(found.frame, target.id);
    },
  };
}
