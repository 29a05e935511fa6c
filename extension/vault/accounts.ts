import type { Account, AccountRef, AccountSummary, NewAccount, Pairing } from "./records.ts";
import type { Comparison, ImportResult } from "./types.ts";

export function samePairing(a: Pairing, b: Pairing): boolean {
  return a.origin === b.origin && a.id === b.id;
}

export function sameName(a: AccountRef, b: AccountRef): boolean {
  return samePairing(a, b) && a.text === b.text && a.username === b.username;
}

/** Looks an account up by all that its hash depends on. Who may have it is decided elsewhere. */
export function findAccount(accounts: Account[], wanted: Omit<NewAccount, "hash">) {
  return accounts.find((account) => sameName(account, wanted) && account.level === wanted.level);
}

export function compare(saved: NewAccount | undefined, account: NewAccount): Comparison {
  if (!saved) return "new";
  return saved.level === account.level && saved.hash === account.hash ? "same" : "different";
}

/** Adds or replaces an account. A password change has no sign-in `path`, so the old one is kept. */
export function withAccount(accounts: Account[], account: Account): Account[] {
  const path = account.path ?? accounts.find((other) => sameName(other, account))?.path;
  return [...accounts.filter((other) => !sameName(other, account)), { ...account, path }];
}

export function summaryOf(account: Account): AccountSummary {
  const { origin, id, text, username, level, path, savedAt, usedAt } = account;
  return { origin, id, text, username, level, path, savedAt, usedAt };
}

/** Adds `incoming` to `saved`. Where the two differ, `saved` wins unless `replace` names it. */
export function merge(
  saved: Account[],
  incoming: Account[],
  replace: AccountRef[],
): { accounts: Account[]; result: ImportResult } {
  const keyOf = (ref: AccountRef) => JSON.stringify([ref.origin, ref.id, ref.text, ref.username]);
  const accounts = new Map(saved.map((account) => [keyOf(account), account]));
  const replaceable = new Set(replace.map(keyOf));
  const result: ImportResult = { added: 0, replaced: 0, unchanged: 0, conflicts: [] };

  for (const account of incoming) {
    const key = keyOf(account);
    const comparison = compare(accounts.get(key), account);
    if (comparison === "same") {
      result.unchanged++;
    } else if (comparison === "new" || replaceable.has(key)) {
      result[comparison === "new" ? "added" : "replaced"]++;
      accounts.set(key, account);
    } else {
      const { origin, id, text, username } = account;
      result.conflicts.push({ origin, id, text, username });
    }
  }
  return { accounts: [...accounts.values()], result };
}
