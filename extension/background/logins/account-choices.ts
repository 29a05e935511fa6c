// The rows that the popup offers for a form: one for each account and each unconfirmed password.
import {
  accountFor,
  belongsTo,
  isBelow,
  isName,
  type LiveForm,
  namesOf,
  purposeOf,
  targetOf,
} from "../../decision.ts";
import type { AccountChoice } from "../../messages/index.ts";
import type { AccountSummary } from "../../vault/index.ts";

export function accountChoices(
  { frame, form }: LiveForm,
  saved: AccountSummary[],
): AccountChoice[] {
  const target = targetOf(frame, form);
  const doubt = ({ outdated, pending }: AccountSummary) =>
    outdated ? 2 : Number(pending !== undefined);
  const accounts = saved
    .filter((each) => belongsTo(each, target))
    .sort((a, b) => doubt(a) - doubt(b));

  /** The name that the page has, or else the one that last signed in and any that is to follow. */
  function namesToOffer(account: AccountSummary): string[] {
    const inPage = namesOf(account).filter((name) => isName(form.username, name, form.text));
    if (inPage.length > 0 || form.fixedUsername) return inPage;
    const newNames = account.aliases?.filter(({ isNew }) => isNew) ?? [];
    return [account, ...newNames].map(({ username }) => username);
  }

  function statusOf(account: AccountSummary): AccountChoice["status"] {
    if (isBelow(account.level, form.level)) return "level-raised";
    if (account.level !== form.level) return "level-lowered";
    const lacksName = target.aliases.some((alias) => !namesOf(account).includes(alias));
    return lacksName && purposeOf(form) === "sign-in" ? "lacks-name" : "ready";
  }

  function noteOn(account: AccountSummary, username: string): AccountChoice["note"] {
    if (account.outdated) return "outdated";
    const isNew = account.aliases?.some((alias) => alias.isNew && alias.username === username);
    return isNew ? "new-name" : undefined;
  }

  // Only accounts with several names can share one, and most forms have none of those.
  const mayShare = accounts.some(({ aliases }) => aliases);
  return accounts.flatMap((account) => {
    const { level, pending } = account;
    return namesToOffer(account)
      .filter((name) => !mayShare || accountFor(accounts, name, pending) === account)
      .map((username) => ({
        username,
        level,
        pending,
        status: statusOf(account),
        note: noteOn(account, username),
      }));
  });
}
