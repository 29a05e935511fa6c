import { send } from "../../messages/client.ts";
import type { AccountChoice, Target } from "../../messages/index.ts";
import { type Child, fill, h } from "../parts/dom.ts";
import { field } from "../parts/forms.ts";
import { hint } from "../parts/notes.ts";
import { matching } from "../parts/search.ts";
import { amount, snake, t } from "../parts/text.ts";
import { choice, choices } from "./choice.ts";
import { conclude, type Context } from "./context.ts";

/** More than this many accounts are searched instead of all drawn. */
const SHOWN = 5;

export interface Accounts {
  target: Target;
  accounts: AccountChoice[];
}

/** `retype` is called for an account whose hash is for another level than the site now asks. */
export function accountList(
  context: Context,
  { target, accounts }: Accounts,
  retype: (username: string) => void,
): Child {
  function row({ username, level, status }: AccountChoice): Child {
    if (status !== "ready") {
      return choice("person", username, t(snake(status), level), () => retype(username));
    }
    return choice("person", username, null, async () =>
      conclude(context, await send({ type: "autofill", target, username })),
    );
  }

  if (accounts.length <= SHOWN) return choices(t("savedAccounts"), accounts.map(row));

  const search = field("searchAccounts", "search");
  const results = h("div", { class: "stack" });
  function showMatches(): void {
    const found = matching(accounts, search.input.value, ({ username }) => [username]);
    fill(
      results,
      choices(t("savedAccounts"), found.slice(0, SHOWN).map(row)),
      found.length === 0 && hint(t("noMatch")),
      found.length > SHOWN && hint(t("shownOf", amount(SHOWN), amount(found.length))),
    );
  }
  search.input.addEventListener("input", showMatches);
  showMatches();
  return [search.element, results];
}
