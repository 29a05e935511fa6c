// What a sign-in and a new password have in common once a form has their hash.
import type { Frame } from "../../decision.ts";
import type { LastLogin } from "../../messages/index.ts";
import { isUsable, type NewAccount, type Vault } from "../../vault/index.ts";
import { digest } from "../digest.ts";

/** How long a submission is remembered, unless the user has a question to answer about it. */
export const SUBMISSION_LIFETIME = 10 * 60_000;
export const SUBMISSIONS_PER_TAB = 8;

type Where = Pick<Frame, "tabId" | "frameId" | "origin">;

/** It holds no hash. */
export interface Submission
  extends
    Omit<NewAccount, "hash" | "aliases" | "path">,
    Where,
    Pick<Frame, "topOrigin" | "private"> {
  /** Names it in the popup's answer, which therefore cannot apply to a later one. */
  key: string;
  /** When the form got the hash, and later when it last sent it. */
  at: number;
  /** The hash's digest. */
  digest: string;
  /** The other names that the password was hashed under. */
  aliases: string[];
  /** The digests of those hashes, in the same order. */
  aliasDigests: string[];
}

export function submissionOf(frame: Frame, account: NewAccount, at: number): Submission {
  const { tabId, frameId, topOrigin } = frame;
  const { origin, id, text, level, username, spelling, hash, aliases = [] } = account;
  return {
    ...{ key: crypto.randomUUID(), at, tabId, frameId, topOrigin, private: frame.private },
    ...{ origin, id, text, level, username, spelling, digest: digest(hash) },
    aliases: aliases.map((alias) => alias.username),
    aliasDigests: aliases.map((alias) => digest(alias.hash)),
  };
}

/** The digest that this password has under the other's username and level, if that is known. */
export function digestAs(password: Submission, other: Submission): string | undefined {
  const at = [password.username, ...password.aliases].indexOf(other.username);
  return password.level === other.level
    ? [password.digest, ...password.aliasDigests][at]
    : undefined;
}

export const sameFrame = (a: Where, b: Where) => a.tabId === b.tabId && a.frameId === b.frameId;

export const isSameHash = (a: Where & { digest: string }, b: Submission) =>
  sameFrame(a, b) && a.origin === b.origin && a.digest === b.digest;

export function sameUser(a: Submission, b: Submission): boolean {
  const names = [a.username, ...a.aliases];
  const sharesName = [b.username, ...b.aliases].some((name) => names.includes(name));
  return a.origin === b.origin && a.id === b.id && sharesName;
}

/** What the popup may say of a submission. */
export interface Topic extends Pick<Submission, "tabId" | "topOrigin" | "at"> {
  login: LastLogin;
}

export function topicOf(
  { tabId, topOrigin, at, key, origin, id, username, aliases, level }: Submission,
  rest: Omit<LastLogin, keyof Submission>,
): Topic {
  return { tabId, topOrigin, at, login: { key, origin, id, username, aliases, level, ...rest } };
}

/** What saving `account` would do to the vault. */
export async function offerToSave(vault: Vault, account: NewAccount): Promise<LastLogin["offer"]> {
  const status = await vault.status();
  if (!isUsable(status)) return status.state === "locked" ? "unlock" : "none";
  const comparison = await vault.compareAccount(account);
  // "Never" applies only to new accounts. A saved account must still be kept up to date.
  if (comparison === "new") return (await vault.isNever(account.origin)) ? "none" : "save";
  return ({ different: "replace", "more-names": "names", same: "none" } as const)[comparison];
}
