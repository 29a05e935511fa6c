// The ways to sign in to one form: saved accounts, password managers and a typed password.
import type { FormState } from "../../messages/index.ts";
import { h, slot } from "../parts/dom.ts";
import { note } from "../parts/notes.ts";
import { snake, t } from "../parts/text.ts";
import { accountList } from "./accounts.ts";
import { focusLikeliest } from "./choice.ts";
import type { Context } from "./context.ts";
import { managerEntries } from "./managers.ts";
import { privateSignIn } from "./private-sign-in.ts";

export interface SignIn {
  element: HTMLElement;
  /** Returns whether the accounts on offer changed. */
  draw(form: FormState | null, inPrivateWindow: boolean): boolean;
}

export function signInChoices(context: Context): SignIn {
  const obstacle = slot();
  const accounts = slot();
  const managers = slot();
  const typed = slot();
  const summary = h("summary", {}, t("typePassword"));
  const details = h("details", {}, summary, typed.element);
  const element = h(
    "div",
    { class: "stack" },
    obstacle.element,
    accounts.element,
    managers.element,
    details,
  );

  let hasEntries = false;
  let hasAccounts = false;
  /** The account whose password is to be typed again, kept while a pairing is asked for first. */
  let retyped: string | undefined;

  /** Typing is put aside while a quicker way is on offer, unless the user has begun. */
  function foldTyping(): void {
    details.open = !(hasAccounts || hasEntries) || (details.open && context.guard.touched);
  }

  function retype(name: string): void {
    retyped = name;
    details.open = true;
    const [username, password] = details.querySelectorAll("input");
    if (username) username.value = name;
    (password ?? details.querySelector("h3") ?? summary).focus();
  }

  /** The managers answer late, and must not take the focus from a user who has begun. */
  function onListed(entries: number): void {
    hasEntries = entries > 0;
    if (context.guard.touched) return;
    foldTyping();
    if (!managers.element.querySelector("button")) return;
    context.guard.raise();
    focusLikeliest();
  }

  function draw(form: FormState | null, passing: boolean): boolean {
    const usable = form?.obstacle === null ? form : null;
    details.hidden = !usable;
    obstacle.draw(form?.obstacle, (code) => code && note("plain", t(`error_${snake(code)}`)));
    const newAccounts = accounts.draw(
      usable && { target: usable.target, accounts: typedNameFirst(usable) },
      (data) => data && accountList(context, data, retype),
    );
    if (newAccounts) retyped = undefined;
    managers.draw(
      usable?.access.kind === "allowed" && usable.target,
      (target) => target && managerEntries(context, target, onListed),
    );
    const newAccess = typed.draw(
      usable && { target: usable.target, access: usable.access, passing },
      (data) => data && privateSignIn(context, data, retyped ?? usable?.username ?? ""),
    );
    const access = usable?.access.kind;
    hasEntries &&= access === "allowed";
    // A refusal is never folded away.
    hasAccounts = access !== "refused" && Boolean(usable?.accounts.length);
    summary.hidden = access !== "allowed" && !hasAccounts;
    if (newAccounts || newAccess) foldTyping();
    return newAccounts;
  }

  return { element, draw };
}

function typedNameFirst({ accounts, username }: FormState): FormState["accounts"] {
  const typed = username.trim().toLowerCase();
  const rank = (account: { username: string }) => Number(account.username.toLowerCase() !== typed);
  return accounts.toSorted((a, b) => rank(a) - rank(b));
}
