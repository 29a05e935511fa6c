// What becomes of the saved accounts, and of the unconfirmed passwords beside them. All is pure.
import { MAX_NAMES } from "../../lib/scheme/index.ts";
import type {
  Account,
  AccountRef,
  AccountSummary,
  Contents,
  Name,
  NewAccount,
  Pairing,
  SavedRef,
} from "./records.ts";
import type { Acceptance, Comparison, ImportResult, KnownPassword } from "./types.ts";

export type Saved = Pick<Contents, "accounts" | "pending">;

export function samePairing(a: Pairing, b: Pairing): boolean {
  return a.origin === b.origin && a.id === b.id;
}

const sameSite = (a: AccountRef, b: AccountRef) => samePairing(a, b) && a.text === b.text;
const sameName = (a: AccountRef, b: AccountRef) => sameSite(a, b) && a.username === b.username;

/** An address takes the place of an address, and a plain name that of a plain name. */
export function canSucceed(newName: string, name: string): boolean {
  return newName.includes("@") === name.includes("@");
}

/** The main name comes first. */
function namesOf({ username, hash, spelling, aliases = [] }: NewAccount): Name[] {
  return [{ username, hash, spelling }, ...aliases];
}

export function nameIn(account: NewAccount, username: string): Name | undefined {
  return namesOf(account).find((name) => name.username === username);
}

/** Makes `main` the account's main name. Of two `others` that are one name, the first counts. */
function withNames(account: Account, main: Name, others: Name[]): Account {
  const { username, hash, spelling } = main;
  const aliases = others
    .filter((name, at) => others.findIndex((other) => other.username === name.username) === at)
    .filter((name) => name.username !== username)
    .map((name) => (canSucceed(name.username, username) ? name : { ...name, isNew: undefined }))
    .slice(0, MAX_NAMES - 1);
  return { ...account, username, hash, spelling, aliases: aliases.length ? aliases : undefined };
}

function holds(account: NewAccount, password: KnownPassword): boolean {
  if (!sameSite(account, password) || account.level !== password.level) return false;
  const name = nameIn(account, password.username);
  return name !== undefined && password.isHash(name.hash);
}

function samePassword(a: NewAccount, b: NewAccount): boolean {
  if (!sameSite(a, b) || a.level !== b.level) return false;
  return namesOf(b).some(({ username, hash }) => nameIn(a, username)?.hash === hash);
}

/** Whether `a` has the password of `b`, under each of its names. */
function covers(a: NewAccount, b: NewAccount): boolean {
  return samePassword(a, b) && namesOf(b).every(({ username }) => nameIn(a, username));
}

/** A page supplies the aliases, and could name another user's account. So each must name the other. */
function sameUser(a: NewAccount, b: NewAccount): boolean {
  return sameSite(a, b) && Boolean(nameIn(a, b.username) && nameIn(b, a.username));
}

/** Who may have the account is decided elsewhere. */
export function find({ accounts, pending }: Saved, ref: SavedRef): Account | undefined {
  const list =
    ref.pending === undefined ? accounts : pending.filter((a) => a.savedAt === ref.pending);
  return list.find((account) => sameName(account, ref));
}

/** Puts `next`, or nothing, in the place of an account or of an unconfirmed password. */
export function swap(saved: Saved, old: Account | undefined, next?: Account): Saved {
  const edit = (list: Account[]) => list.flatMap((each) => (each === old ? (next ?? []) : each));
  return { accounts: edit(saved.accounts), pending: edit(saved.pending) };
}

export function compare(accounts: Account[], account: NewAccount): Comparison {
  const same = accounts.find((other) => samePassword(other, account));
  if (!same) return accounts.some((other) => sameUser(other, account)) ? "different" : "new";
  return covers(same, account) ? "same" : "more-names";
}

/** Adds or replaces an account. A password change has no sign-in `path`, so the old one is kept. */
export function withAccount({ accounts, pending }: Saved, account: Account): Saved {
  const same = accounts.find((other) => samePassword(other, account));
  const old = same ?? accounts.find((other) => sameUser(other, account));
  const dated = { ...account, path: account.path ?? old?.path };
  const [main = account, ...aliases] = namesOf(account).map((name) => {
    const known = old && nameIn(old, name.username);
    return {
      ...name,
      spelling: name.spelling ?? known?.spelling,
      isNew: name.isNew ?? known?.isNew,
    };
  });
  const next = withNames(dated, same ?? main, [main, ...aliases, ...(same?.aliases ?? [])]);
  return {
    accounts: [...accounts.filter((other) => other !== old && !sameName(other, next)), next],
    pending: pending.filter((other) => !samePassword(other, next)),
  };
}

/**
 * Adds an unconfirmed password, unless the vault has it under all its names. A second try under the
 * same username only adds its aliases. Its date is its name, so it is unique.
 */
export function withPending(saved: Saved, account: Account): Saved {
  const { accounts, pending } = saved;
  if ([...accounts, ...pending].some((other) => covers(other, account))) return saved;
  const tried = pending.find((other) => sameName(other, account) && samePassword(other, account));
  if (tried) {
    return swap(saved, tried, withNames(tried, tried, [account, tried].flatMap(namesOf)));
  }
  let { savedAt } = account;
  while (pending.some((other) => other.savedAt === savedAt)) savedAt++;
  return { accounts, pending: [...pending, { ...account, savedAt }] };
}

export function withoutPending(saved: Saved, password: KnownPassword, since: number): Saved {
  return swap(
    saved,
    saved.pending.find((each) => holds(each, password) && each.savedAt >= since),
  );
}

/** The name that has signed in becomes the main one. A new name ends the one that it succeeds. */
function signedInAs(account: Account, { username, spelling }: Acceptance): Account {
  const names = namesOf(account);
  const name = nameIn(account, username) ?? account;
  const others = "isNew" in name && name.isNew ? names.slice(1) : names;
  const main = { ...name, spelling: spelling ?? name.spelling };
  return withNames({ ...account, outdated: undefined }, main, others);
}

/** Returns undefined if nothing changes, as after most sign-ins. */
export function afterAcceptance(saved: Saved, accepted: Acceptance): Saved | undefined {
  const { username, level, source, newFor, isLatest } = accepted;
  const waiting = saved.pending.find((each) => holds(each, accepted));
  let { accounts, pending } = waiting ? withAccount(saved, waiting) : saved;
  const right = accounts.find((each) => holds(each, accepted));

  const hasName = (account: Account, names: string[]) =>
    sameSite(account, accepted) && names.some((name) => nameIn(account, name));
  // At another level, the hash of the same password differs too.
  const isOutdated = (account: Account) =>
    hasName(account, [username, ...(newFor ?? [])]) && (newFor ?? account.level === level);
  // The vault takes nothing from a manager, and its account would be offered before the entry.
  const isSuperseded = (account: Account) =>
    sameName(account, accepted) && (right ?? (source === "manager" && isOutdated(account)));
  accounts = accounts.flatMap((account) => {
    if (account === right) return signedInAs(account, accepted);
    if (isSuperseded(account)) return [];
    return isOutdated(account) ? { ...account, outdated: true } : account;
  });
  if (isLatest && (right ?? source !== "page")) {
    pending = pending.filter(
      (each) => !sameName(each, accepted) && !(right && sameUser(each, right)),
    );
  }

  const ofSite = (lists: Account[][]) =>
    JSON.stringify(lists.map((list) => list.filter((each) => sameSite(each, accepted))));
  const isSame = ofSite([accounts, pending]) === ofSite([saved.accounts, saved.pending]);
  return isSame ? undefined : { accounts, pending };
}

function summaryOf(account: Account): AccountSummary {
  const { origin, id, text, username, spelling, level, path, savedAt, usedAt, outdated } = account;
  const aliases = account.aliases?.map(({ username, spelling, isNew }) => ({
    username,
    spelling,
    isNew,
  }));
  return { origin, id, text, username, spelling, aliases, level, path, savedAt, usedAt, outdated };
}

export function summaries({ accounts, pending }: Saved, origin?: string): AccountSummary[] {
  const listed = (list: Account[]) =>
    list.filter((each) => origin === undefined || each.origin === origin).map(summaryOf);
  return [
    ...listed(accounts),
    ...listed(pending).map((each) => ({ ...each, pending: each.savedAt })),
  ];
}

/** Adds `incoming` to `saved`. Where the two differ, `saved` wins unless `replace` names it. */
export function merge(
  saved: Saved,
  incoming: Saved,
  replace: AccountRef[],
): { merged: Saved; result: ImportResult } {
  const keyOf = (ref: AccountRef) => JSON.stringify([ref.origin, ref.id, ref.text, ref.username]);
  const accounts = new Map(saved.accounts.map((account) => [keyOf(account), account]));
  const replaceable = new Set(replace.map(keyOf));
  const result: ImportResult = { added: 0, replaced: 0, unchanged: 0, conflicts: [] };

  for (const account of incoming.accounts) {
    const key = keyOf(account);
    const old = accounts.get(key);
    if (old && samePassword(old, account)) {
      result.unchanged++;
    } else if (!old || replaceable.has(key)) {
      result[old ? "replaced" : "added"]++;
      accounts.set(key, account);
    } else {
      const { origin, id, text, username } = account;
      result.conflicts.push({ origin, id, text, username });
    }
  }
  const confirmed = { accounts: [...accounts.values()], pending: saved.pending };
  const merged = incoming.pending.reduce(withPending, confirmed);
  const added = merged.pending.length - saved.pending.length;
  result.added += added;
  result.unchanged += incoming.pending.length - added;
  return { merged, result };
}
