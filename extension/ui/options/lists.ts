// Accounts, pairings and the sites that are never saved, under one search field.
import { send } from "../../messages/client.ts";
import type { AccountSummary, Listing, Pairing } from "../../vault/index.ts";
import { button, type Child, h, slot } from "../parts/dom.ts";
import { field } from "../parts/forms.ts";
import { hint } from "../parts/notes.ts";
import { matching } from "../parts/search.ts";
import { amount, type Key, phrase, quoted, t } from "../parts/text.ts";
import { announceOutcome, confirmLoss, row, section } from "./layout.ts";

/** Rows drawn at a time, so that the page is as quick with 10,000 accounts as with 10. */
const PAGE = 25;

function accountRow(account: AccountSummary): Child {
  const { origin, id, text, username, level, usedAt } = account;
  const used = new Date(usedAt).toLocaleDateString(undefined, { dateStyle: "medium" });
  const remove = () =>
    confirmLoss({
      title: "deleteQuestion",
      text: [h("p", {}, phrase("accountAt", username, origin)), hint(t("deleteHint"))],
      label: "deleteAccount",
      done: "deleted",
      request: () => send({ type: "delete-account", account: { origin, id, text, username } }),
    });
  return row(
    [quoted(username), " ", h("span", { class: "where" }, origin)],
    phrase("accountFacts", id, level, used),
    button(t("delete"), remove, { "aria-label": t("deleteNamed", username, origin) }),
  );
}

function pairingRow(pairing: Pairing): Child {
  const unpair = async () => announceOutcome(await send({ type: "unpair", pairing }), "unpaired");
  return row(
    quoted(pairing.origin),
    phrase("pairedWith", pairing.id),
    button(t("unpair"), unpair, { "aria-label": t("unpairNamed", pairing.origin, pairing.id) }),
  );
}

function neverRow(origin: string): Child {
  const ask = async () =>
    announceOutcome(await send({ type: "set-never", origin, never: false }), "willAsk");
  return row(
    quoted(origin),
    null,
    button(t("askAgain"), ask, { "aria-label": t("askAgainNamed", origin) }),
  );
}

function pagedList<Item>(texts: (item: Item) => string[], draw: (item: Item) => Child, empty: Key) {
  const view = slot({ class: "rows" });
  let limit = PAGE;

  function show(items: Item[] | undefined, query: string): void {
    const found = matching(items ?? [], query, texts);
    function more(): void {
      limit += PAGE;
      show(items, query);
      view.element.querySelectorAll("button")[limit - PAGE]?.focus();
    }
    const nothing = items ? (items.length > 0 ? "noMatch" : empty) : "hiddenWhileLocked";
    view.draw([found.slice(0, limit), found.length, nothing], () => [
      found.length === 0 && hint(t(nothing)),
      found.slice(0, limit).map(draw),
      found.length > limit &&
        row(null, t("shownOf", amount(limit), amount(found.length)), button(t("showMore"), more)),
    ]);
  }

  return { element: view.element, show };
}

export function lists(): { sections: Child; draw(listing: Listing | null): void } {
  const search = field("search", "search");
  const accounts = pagedList<AccountSummary>(
    ({ username, origin, id }) => [username, origin, id],
    accountRow,
    "noAccounts",
  );
  const pairings = pagedList<Pairing>(({ origin, id }) => [origin, id], pairingRow, "noPairings");
  const never = pagedList<string>((origin) => [origin], neverRow, "noNever");
  let current: Listing | null = null;

  function draw(listing: Listing | null): void {
    current = listing;
    search.element.hidden =
      !listing ||
      [listing.accounts, listing.pairings, listing.never].every((list) => list.length === 0);
    const query = search.input.value;
    accounts.show(
      listing?.accounts.toSorted((a, b) => b.usedAt - a.usedAt),
      query,
    );
    pairings.show(listing?.pairings, query);
    never.show(listing?.never, query);
  }

  search.input.addEventListener("input", () => draw(current));
  return {
    draw,
    sections: [
      section("accounts", "accounts", search.element, accounts.element),
      section("pairings", "pairings", pairings.element),
      section("never", "neverSaved", never.element),
    ],
  };
}
