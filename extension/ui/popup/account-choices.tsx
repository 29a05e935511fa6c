// The vault's accounts: those that fit the page's form, or all of them on a page without one.
import browser from "webextension-polyfill";
import { send } from "../../messages/client.ts";
import type { AccountChoice, FormState } from "../../messages/index.ts";
import { Hint } from "../common/elements.tsx";
import { byTypedName, startsLike } from "../common/search.ts";
import { useLoaded } from "../common/use-loaded.ts";
import { phrase, snake, t } from "../common/wording.tsx";
import { AccountList, type Choice } from "./choice-list.tsx";
import { useChoose, useGuardOver } from "./popup-context.ts";

interface FormAccountsProps {
  form: FormState;
  /** Called for an account whose hash is for another level than the site now asks. */
  retype: (username: string) => void;
}

export function FormAccounts({ form, retype }: FormAccountsProps) {
  const choose = useChoose();
  const { target, purpose } = form;
  const accounts = byTypedName(form.accounts, form.username);

  function choiceOf({ username, level, status }: AccountChoice): Choice {
    const row = { key: username, name: username, likely: startsLike(username, form.username) };
    if (status !== "ready" && purpose !== "username") {
      return { ...row, detail: t(snake(status), level), choose: () => retype(username) };
    }
    const type = purpose === "username" ? "fill-username" : "autofill";
    return { ...row, choose: () => choose(send({ type, target, username })) };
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
