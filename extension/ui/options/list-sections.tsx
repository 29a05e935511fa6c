// Accounts, pairings and the sites that are never saved, under one search field.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { send } from "../../messages/client.ts";
import type { OptionsState } from "../../messages/index.ts";
import type { AccountSummary, Pairing } from "../../vault/index.ts";
import { Field } from "../common/checked-form.tsx";
import { Button, Hint } from "../common/elements.tsx";
import { matching } from "../common/search.ts";
import { amount, type MessageKey, moment, phrase, t } from "../common/wording.tsx";
import { Row, Section } from "./options-layout.tsx";
import { ConfirmLoss, useOverlays } from "./overlays.tsx";

/** Rows drawn at a time, so that the page is as quick with 10,000 accounts as with 10. */
const PAGE = 25;

function AccountRow(account: AccountSummary) {
  const { origin, id, text, username, level, usedAt, pending, outdated, aliases } = account;
  const { openDialog } = useOverlays();
  const used = new Date(usedAt).toLocaleDateString(t("language"), { dateStyle: "medium" });
  const request = () =>
    send({ type: "delete-account", account: { origin, id, text, username, pending } });
  const question = (
    <ConfirmLoss title="deleteQuestion" label="deleteAccount" done="deleted" request={request}>
      <p>{phrase("accountAt", username, origin)}</p>
      <Hint>{t("deleteHint")}</Hint>
    </ConfirmLoss>
  );
  const title = (
    <>
      <bdi>{username}</bdi> <span class="where">{origin}</span>
    </>
  );
  const detail = (
    <>
      {pending === undefined
        ? phrase("accountFacts", id, level, used)
        : t("unconfirmedSince", moment(pending))}
      {aliases && <> · {phrase("alsoAs", aliases.map((alias) => alias.username).join(", "))}</>}
      {outdated && ` · ${t("note_outdated")}`}
    </>
  );
  return (
    <Row title={title} detail={detail}>
      <Button aria-label={t("deleteNamed", username, origin)} onClick={() => openDialog(question)}>
        {t("delete")}
      </Button>
    </Row>
  );
}

function PairingRow({ origin, id }: Pairing) {
  const { announceOutcome } = useOverlays();
  const unpair = async () =>
    announceOutcome(await send({ type: "unpair", pairing: { origin, id } }), "unpaired");
  return (
    <Row title={<bdi>{origin}</bdi>} detail={phrase("pairedWith", id)}>
      <Button aria-label={t("unpairNamed", origin, id)} onClick={unpair}>
        {t("unpair")}
      </Button>
    </Row>
  );
}

function NeverRow({ origin }: { origin: string }) {
  const { announceOutcome } = useOverlays();
  const ask = async () =>
    announceOutcome(await send({ type: "set-never", origin, never: false }), "willAsk");
  return (
    <Row title={<bdi>{origin}</bdi>}>
      <Button aria-label={t("askAgainNamed", origin)} onClick={ask}>
        {t("askAgain")}
      </Button>
    </Row>
  );
}

interface PagedListProps<Item> {
  /** Undefined while the vault is locked. */
  items: Item[] | undefined;
  query: string;
  /** The texts that the search looks in. Together they are also the row's key. */
  texts: (item: Item) => string[];
  ItemRow: (item: Item) => ComponentChildren;
  empty: MessageKey;
}

function PagedList<Item extends object>(props: PagedListProps<Item>) {
  const { items, query, texts, ItemRow, empty } = props;
  const rows = useRef<HTMLDivElement>(null);
  const [limit, setLimit] = useState(PAGE);
  useLayoutEffect(() => {
    if (limit > PAGE) rows.current?.querySelectorAll("button")[limit - PAGE]?.focus();
  }, [limit]);

  const found = matching(items ?? [], query, texts);
  const nothing = items ? (items.length > 0 ? "noMatch" : empty) : "hiddenWhileLocked";
  return (
    <div class="rows" ref={rows}>
      {found.length === 0 && <Hint>{t(nothing)}</Hint>}
      {found.slice(0, limit).map((item) => (
        <ItemRow key={JSON.stringify(texts(item))} {...item} />
      ))}
      {found.length > limit && (
        <Row detail={t("shownOf", amount(limit), amount(found.length))}>
          <Button onClick={() => setLimit(limit + PAGE)}>{t("showMore")}</Button>
        </Row>
      )}
    </div>
  );
}

export function ListSections({ listing }: Pick<OptionsState, "listing">) {
  const [query, setQuery] = useState("");
  const accounts = useMemo(
    () => listing?.accounts.toSorted((a, b) => b.usedAt - a.usedAt),
    [listing],
  );
  const searchable = [accounts, listing?.pairings, listing?.never].some((list) => list?.length);
  return (
    <>
      <Section title="accounts">
        {searchable && <Field label="search" type="search" value={query} onText={setQuery} />}
        <PagedList
          items={accounts}
          query={query}
          texts={({ username, origin, id, pending }) => [
            username,
            origin,
            id,
            pending === undefined ? "" : moment(pending),
          ]}
          ItemRow={AccountRow}
          empty="noAccounts"
        />
      </Section>
      <Section title="pairings">
        <PagedList
          items={listing?.pairings}
          query={query}
          texts={({ origin, id }) => [origin, id]}
          ItemRow={PairingRow}
          empty="noPairings"
        />
      </Section>
      <Section title="neverSaved">
        <PagedList
          items={listing?.never.map((origin) => ({ origin }))}
          query={query}
          texts={({ origin }) => [origin]}
          ItemRow={NeverRow}
          empty="noNever"
        />
      </Section>
    </>
  );
}
