// The menus of a new password's form: where the current password comes from, and where the new goes.
import { useId, useRef, useState } from "preact/hooks";
import type { Entry } from "../../host/index.ts";
import type { FormState, UiRequest } from "../../messages/index.ts";
import { MANAGER_NAMES } from "../common/manager-status.ts";
import { isSameName } from "../common/search.ts";
import { type MessageKey, moment, t } from "../common/wording.tsx";
import { WrappingSelect } from "../common/wrapping-select.tsx";
import type { ManagerOffers } from "./manager-choices.tsx";

type NewPasswordRequest = Extract<UiRequest, { type: "new-password" }>;

interface MenuItem<Value> {
  text: string;
  value: Value;
}

/** Stands first where several items could be right, and a wrong guess would be costly. */
export const UNDECIDED = "undecided";

/**
 * A menu, shown only if there is a choice. Until the user makes one, the first item holds. Managers
 * answer late, and while the menu is `held`, an item that arrives displaces nothing.
 */
function useMenu<Value>(label: MessageKey, items: MenuItem<Value>[], held = false) {
  const id = useId();
  const [chosen, setChosen] = useState<string>();
  const keyOf = ({ value }: MenuItem<Value>) => JSON.stringify([value]);
  const itemAt = (key?: string) => items.find((each) => keyOf(each) === key);
  const shown = useRef<string>(undefined);
  const item = itemAt(chosen) ?? (held ? itemAt(shown.current) : undefined) ?? items[0];
  shown.current = item && keyOf(item);
  const menu = items.length > 1 && (
    <div class="field">
      <label for={id}>{t(label)}</label>
      <WrappingSelect
        text={item?.text}
        id={id}
        value={shown.current}
        onChange={({ currentTarget }) => setChosen(currentTarget.value)}
      >
        {items.map((each) => (
          <option key={keyOf(each)} value={keyOf(each)}>
            {each.text}
          </option>
        ))}
      </WrappingSelect>
    </div>
  );
  return [item?.value, menu] as const;
}

function itemOf({ manager, key, title, pending }: Entry) {
  const name = MANAGER_NAMES[manager];
  const text = pending?.since
    ? t("entryPending", moment(pending.since), name)
    : t("entryIn", title, name);
  return { text, value: { manager, key, title } };
}

/** The entries that name the user, those that name nobody, and the pending ones of either kind. */
function entriesOf({ entries }: ManagerOffers, { target }: FormState, username: string) {
  const isUsers = (entry: Entry) =>
    [username, ...target.aliases].some((name) => isSameName(entry.username, name));
  const fitting = entries.filter((entry) => entry.username === "" || isUsers(entry));
  const inUse = fitting.filter(({ pending }) => !pending);
  return {
    own: inUse.filter((entry) => entry.username !== ""),
    nameless: inUse.filter((entry) => entry.username === ""),
    pending: fitting.filter(({ pending }) => pending),
  };
}

/**
 * Undefined stands for typing it. Managers match loosely, and the entry gets the new password too,
 * so one comes before typing only if it alone names the user.
 */
export function useCurrentSource(
  form: FormState,
  offers: ManagerOffers,
  username: string,
  begun: boolean,
) {
  const { own, nameless, pending } = entriesOf(offers, form, username);
  const likely = own.length === 1 ? own : [];
  const fromEntry = (entry: Entry) => {
    const { text, value } = itemOf(entry);
    return { text, value: { source: "manager" as const, entry: value } };
  };
  const accounts = form.accounts
    .filter(({ status, note }) => status === "ready" && note !== "outdated")
    .filter((account) => isSameName(account.username, username))
    .toSorted((a, b) => (a.pending ?? 0) - (b.pending ?? 0))
    .map(({ pending }) => ({
      text:
        pending === undefined ? t("currentFromAccount") : t("unconfirmedSince", moment(pending)),
      value: { source: "account" as const, pending },
    }));
  const items = [
    ...accounts,
    ...likely.map(fromEntry),
    { text: t("currentFromTyping"), value: undefined },
    ...[...own, ...nameless, ...pending].filter((entry) => !likely.includes(entry)).map(fromEntry),
  ];
  return useMenu<NewPasswordRequest["current"]>("currentFrom", items, begun);
}

/**
 * Undefined stands for nowhere. The user's own entry comes first, since it would otherwise be left
 * with a dead password. The host asks before an entry's first use, in case it is another site's.
 */
export function useDestination(form: FormState, offers: ManagerOffers, username: string) {
  const { own, nameless } = entriesOf(offers, form, username);
  const isInDoubt = own.length > 1 || (own.length === 0 && nameless.length > 0);
  type Destination = NewPasswordRequest["saveIn"] | typeof UNDECIDED;
  const items: MenuItem<Destination>[] = [
    ...(isInDoubt ? [{ text: t("keepInChoose"), value: UNDECIDED } as const] : []),
    ...[...own, ...nameless].map(itemOf),
    ...offers.statuses
      .filter(({ problem }) => !problem)
      .map(({ manager }) => ({
        text: t("keepInNewEntry", MANAGER_NAMES[manager]),
        value: { manager },
      })),
    ...(form.canSave ? [{ text: t("keepInVault"), value: "vault" } as const] : []),
    { text: t("keepNowhere"), value: undefined },
  ];
  return useMenu("keepIn", items);
}
