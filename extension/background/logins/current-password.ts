// The hashes of a current password: from an account, typed in the popup, or from a manager's entry.
import {
  canonicalPassword,
  type CanonicalInput,
  canonicalUsername,
} from "../../../lib/scheme/index.ts";
import { isName, signInPath } from "../../decision.ts";
import type { ConfirmReason } from "../../host/index.ts";
import type {
  ChosenEntry,
  Fill,
  ManagerQuestion,
  Target,
  UiRequest,
} from "../../messages/index.ts";
import { Refused } from "../failure.ts";
import type { Needs } from "../platform.ts";
import type { Permit } from "./permits.ts";
import type { HashSource } from "./sent-sign-ins.ts";

type NewPasswordFields = Extract<UiRequest, { type: "new-password" }>;

/** The user's choice for one form. With no password at all, it fills just the username. */
export interface UserChoice {
  target: Target;
  /** As the user typed it. Missing for a manager's entry, which has its own. */
  username?: string;
  current?: NewPasswordFields["current"];
  next?: Pick<NewPasswordFields, "newPassword" | "saveIn" | "generated" | "writtenDown">;
  /** The question about a manager's entry to which the user last said yes. */
  confirmed?: ConfirmReason;
  masterPassword?: string;
}

/** Thrown when a manager needs the user's answer before it releases or saves anything. */
export class Asked extends Error {
  readonly question: ManagerQuestion;
  readonly entry: ChosenEntry;

  constructor(question: ManagerQuestion, entry: ChosenEntry) {
    super(question.kind);
    this.question = question;
    this.entry = entry;
  }
}

export type Hashes = Pick<Fill, "username" | "spelling" | "hash" | "previous" | "aliases">;

export interface CurrentPassword extends Hashes {
  from: HashSource;
}

export type HashText = (input: CanonicalInput) => Promise<string>;

/** Hashes one password under each of the form's other names, all of which the user has seen. */
export async function underAliases(input: CanonicalInput, { aliases }: Target, hash: HashText) {
  const hashes: NonNullable<Fill["aliases"]> = [];
  for (const username of aliases.filter((alias) => alias !== input.username)) {
    hashes.push({ username, hash: await hash({ ...input, username }) });
  }
  return hashes;
}

/** Beside a new password, a form wants the current one under the username alone. */
export function currentPassword(
  choice: UserChoice,
  permit: Permit,
  needs: Needs<"vault" | "host"> & { hash: HashText },
): Promise<CurrentPassword> {
  const { current, next, username: spelling = "" } = choice;
  const target = next ? { ...choice.target, aliases: [] } : choice.target;
  if (current?.source === "manager") return fromEntry(current.entry, choice, permit, needs);
  const name = { username: canonicalUsername(spelling, target.text), spelling };
  if (current?.source === "typed")
    return fromText(current.password, name, target, permit, needs.hash);
  if (current) return fromAccount(name.username, target, permit, needs);
  const known = next
    ? name
    : { ...name, spelling: savedSpelling(name.username, permit) ?? spelling };
  return Promise.resolve({ ...known, previous: {}, from: { source: "private" } });
}

function savedSpelling(username: string, { account }: Permit): string | undefined {
  const names = account ? [account, ...(account.aliases ?? [])] : [];
  return names.find((name) => name.username === username)?.spelling;
}

async function fromText(
  typed: string,
  name: Pick<Hashes, "username" | "spelling">,
  target: Target,
  { previousLevels }: Permit,
  hashText: HashText,
): Promise<CurrentPassword> {
  const { id, text, level } = target;
  const input = {
    id,
    text,
    level,
    username: name.username,
    password: canonicalPassword(typed, text),
  };
  const hash = await hashText(input);
  const previous: Fill["previous"] = {};
  for (const lower of previousLevels) previous[lower] = await hashText({ ...input, level: lower });
  const aliases = await underAliases(input, target, hashText);
  return { ...name, hash, previous, aliases, from: { source: "private" } };
}

/** Every hash comes from the one account that `decide` has chosen, whatever names the page gives. */
async function fromAccount(
  username: string,
  target: Target,
  permit: Permit,
  { vault }: Needs<"vault">,
): Promise<CurrentPassword> {
  const { frame, form, account } = permit;
  async function hashUnder(name: string, mark: boolean): Promise<string> {
    const use = { name, mark, path: signInPath(frame, form) };
    const hash = account && (await vault.useAccount(account, use));
    if (!hash) throw new Refused("no-account");
    return hash;
  }
  const aliases: Fill["aliases"] = [];
  for (const alias of target.aliases)
    aliases.push({ username: alias, hash: await hashUnder(alias, false) });
  const typed = isName(form.username, username, target.text) ? form.username : undefined;
  return {
    ...{ username, spelling: savedSpelling(username, permit) ?? typed, previous: {}, aliases },
    hash: await hashUnder(username, !frame.private),
    from: { source: "account", isPending: account?.pending !== undefined },
  };
}

/** On a form that lists its user's names, an entry under any of them serves the fixed username. */
async function fromEntry(
  entry: ChosenEntry,
  { target, next, confirmed, masterPassword, ...choice }: UserChoice,
  { form, previousLevels }: Permit,
  { host, hash: hashText }: Needs<"host"> & { hash: HashText },
): Promise<CurrentPassword> {
  const { origin, id, text, level, fixedName: hashAs } = target;
  const result = await host.signIn(
    {
      ...{ entry, origin, id, text, level, confirmed: Boolean(confirmed), masterPassword },
      ...{ previousLevels, hashAs, aliases: next ? [] : target.aliases },
      // The host uses this name only for an entry that has no username of its own.
      username: choice.username || form.username,
    },
    hashText,
  );
  if (result.kind !== "hash") throw new Asked(result, entry);
  const { username, spelling, hash, previous, aliases, receipt, pending: isPending } = result;
  if (hashAs && ![hashAs, ...target.aliases].includes(username))
    throw new Refused("other-username");
  const { manager, key } = entry;
  return {
    ...(hashAs ? { username: hashAs, spelling: form.username } : { username, spelling }),
    ...{ hash, previous, aliases },
    from: { source: "manager", isPending, receipt, entry: { manager, key, username } },
  };
}
