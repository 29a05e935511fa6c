// The vault's accounts: those that fit the page's form, or all of them on a page without one.
import browser from "webextension-polyfill";
import { send } from "../../messages/client.ts";
import type { AccountChoice, FormState } from "../../messages/index.ts";
import { Hint } from "../common/elements.tsx";
import { byTypedName, startsLike } from "../common/search.ts";
import { useLoaded } from "../common/use-loaded.ts";
import { moment, phrase, snake, t } from "../common/wording.tsx";
import { AccountList, type Choice } from "./choice-list.tsx";
import { useChoose, useGuardOver } from "./popup-context.ts";

interface FormAccountsProps {
  form: FormState;
  /** Called for an account that has no hash at the form's level, or under one of its names. */
  retype: (username: string) => void;
}

function detailOf({ pending, note }: AccountChoice): string | undefined {
  if (pending !== undefined) return t("unconfirmedSince", moment(pending));
  return note && t(`note_${snake(note)}`);
}

export function FormAccounts({ form, retype }: FormAccountsProps) {
  const choose = useChoose();
  const { target, purpose } = form;
  const accounts = byTypedName(form.accounts, form.username);

  function choiceOf(account: AccountChoice): Choice {
    const { username, level, status, pending } = account;
    const likely = account.note !== "outdated" && startsLike(username, form.username);
    const row = { key: `${username} ${pending ?? ""}`, name: username, likely };
    if (purpose === "username") {
      return { ...row, choose: () => choose(send({ type: "fill-username", target, username })) };
    }
    if (status !== "ready")
      return { ...row, detail: t(snake(status), level), choose: () => retype(username) };
    const request = { type: "autofill", target, username, pending } as const;
    return { ...row, detail: detailOf(account), choose: () => choose(send(request)) };
  }

  const choices = accounts.map(choiceOf);
  useGuardOver(choices);
  return <AccountList choices={choices} />;
}

async function openPage(url: string): Promise<void> {
  await browser.tabs.create({ url });
  window.close();
}

/** Lists every account, those of the tab's own site first. Choosing one opens its sign-in page. */
export function NoForm({ site, vaultUsable }: { site: string | null; vaultUsable: boolean }) {
  const outcome = useLoaded(
    async () => (vaultUsable ? send({ type: "list-accounts" }) : undefined),
    [vaultUsable],
  );
  const choices = (vaultUsable && outcome?.ok ? outcome.value : [])
    .toSorted((a, b) => Number(b.origin === site) - Number(a.origin === site))
    .map(({ origin, username, address }, index) => ({
      key: String(index),
      name: username,
      detail: origin,
      likely: true,
      choose: () => openPage(address),
    }));
  const advice = site ? phrase("noFormAt", site) : t("noFormHint");
  return (
    <>
      <div class="nothing">
        <h2>{t("noForm")}</h2>
        <Hint>{choices.length > 0 ? t("noFormChoose") : advice}</Hint>
      </div>
      <AccountList choices={choices} searchFirst />
    </>
  );
}
