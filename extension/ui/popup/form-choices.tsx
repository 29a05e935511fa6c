// What the popup offers for the page's form: accounts, managers' entries, a typed or new password.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { send } from "../../messages/client.ts";
import type { FormState } from "../../messages/index.ts";
import { CheckedForm, Field, type Filled, mistakeOf } from "../common/checked-form.tsx";
import { Button, Hint, Note } from "../common/elements.tsx";
import { isClosed } from "../common/manager-status.ts";
import { startsLike } from "../common/search.ts";
import { nameCaption, phrase, snake, t } from "../common/wording.tsx";
import { AccessQuestion } from "./access-question.tsx";
import { FormAccounts } from "./account-choices.tsx";
import { focusLikeliest } from "./choice-list.tsx";
import {
  entriesFor,
  EntryChoices,
  isLikelyEntry,
  type ManagerOffers,
  ManagerTroubles,
  useManagerOffers,
} from "./manager-choices.tsx";
import { NewPasswordForm } from "./new-password-form.tsx";
import { useFillLabel, usePopup } from "./popup-context.ts";

interface FormChoicesProps {
  form: FormState;
  inPrivateWindow: boolean;
  vaultLocked: boolean;
  /** The username of a login that the site has just rejected. */
  rejected?: string;
}

function PrivateSignInForm({ form, username }: { form: FormState; username: string }) {
  const { fillForm } = usePopup();
  async function submit({ text }: Filled) {
    const typed = { username: text("username"), password: text("password") };
    const outcome = await fillForm(
      send({ type: "private-sign-in", target: form.target, ...typed }),
    );
    return mistakeOf(outcome, ({ field }) => (field === "username" ? field : "password"));
  }
  return (
    <CheckedForm
      label={useFillLabel(form, "sign-in")}
      submit={submit}
      beside={<Hint>{t("privateHint")}</Hint>}
    >
      <Field
        label="username"
        caption={nameCaption(form)}
        type="text"
        defaultValue={username}
        readOnly={form.fixedUsername}
        likely={!username}
      />
      <Field label="password" type="password" likely />
    </CheckedForm>
  );
}

function SignInChoices(props: FormChoicesProps & { offers: ManagerOffers }) {
  const { form, offers, rejected } = props;
  const { guard } = usePopup();
  const details = useRef<HTMLDetailsElement>(null);
  /** The account whose password is to be typed again. It outlasts a pairing that comes first. */
  const [retyped, setRetyped] = useState<{ username: string }>();

  const access = form.access.kind;
  const entries = entriesFor(form, offers.entries);
  const quickerWay =
    form.accounts.some(
      ({ username, note }) => note !== "outdated" && startsLike(username, form.username),
    ) || entries.some((entry) => isLikelyEntry(entry, form));
  // A locked vault may hold the pairing, so the user is first asked only to unlock it.
  const putAside = (quickerWay && !rejected) || (access === "pairing" && props.vaultLocked);
  const folded = (access === "allowed" || access === "pairing") && putAside;

  // The password form never folds away by itself once the user has pressed a key or clicked.
  useLayoutEffect(() => {
    if (details.current) details.current.open = !folded || (details.current.open && guard.touched);
  }, [folded]);

  useLayoutEffect(() => {
    if (!retyped || !details.current) return;
    details.current.open = true;
    focusLikeliest(details.current);
  }, [retyped]);

  const username = retyped?.username ?? (form.username || (rejected ?? ""));
  return (
    <>
      <FormAccounts form={form} retype={(username) => setRetyped({ username })} />
      <EntryChoices form={form} entries={entries} />
      <ManagerTroubles offers={offers} />
      {form.purpose === "username" ? (
        <Hint>{t(quickerWay ? "usernameStep" : "usernameStepUnknown")}</Hint>
      ) : (
        <details ref={details}>
          <summary hidden={access !== "allowed" && !folded}>{t("typePassword")}</summary>
          {access === "allowed" && (
            <PrivateSignInForm key={retyped?.username} form={form} username={username} />
          )}
          <AccessQuestion form={form} inPrivateWindow={props.inPrivateWindow} />
        </details>
      )}
    </>
  );
}

function NewPasswordChoices(props: FormChoicesProps & { offers: ManagerOffers }) {
  const { form, offers } = props;
  if (form.access.kind === "allowed") {
    const isLowered = form.accounts.some(({ status }) => status === "level-lowered");
    return (
      <>
        {isLowered && <Note tone="error">{t("level_lowered")}</Note>}
        <ManagerTroubles offers={offers} />
        <NewPasswordForm form={form} offers={offers} />
      </>
    );
  }
  const question = <AccessQuestion form={form} inPrivateWindow={props.inPrivateWindow} />;
  if (form.access.kind !== "pairing" || !props.vaultLocked) return question;
  return (
    <details>
      <summary>{t("typePassword")}</summary>
      {question}
    </details>
  );
}

/** Give it a `key` that changes with the target, so that nothing typed goes to another form. */
export function FormChoices(props: FormChoicesProps) {
  const { purpose, target, access, obstacle } = props.form;
  const { guard } = usePopup();
  // A user who must type the new password in the page may still need the current one filled in.
  const fillsCurrent = purpose === "change" && obstacle === "needs-plaintext";
  const [onlyCurrent, setOnlyCurrent] = useState(fillsCurrent);
  // A username is no secret, so the first step of a login needs no pairing.
  const served = access.kind === "allowed" || (access.kind !== "refused" && purpose === "username");
  const offers = useManagerOffers(target, served && (!obstacle || fillsCurrent));

  // Managers answer late. Their entries take the focus only if the user has done nothing yet.
  const offered = offers.entries.length + offers.statuses.filter(isClosed).length;
  useLayoutEffect(() => {
    if (offered === 0 || guard.touched) return;
    guard.raise();
    focusLikeliest();
  }, [offered]);

  const hindrance = obstacle && <Note tone="plain">{t(`error_${snake(obstacle)}`)}</Note>;
  if (obstacle && !fillsCurrent) return hindrance;
  const makesNew = purpose === "new-password" || (purpose === "change" && !onlyCurrent);
  const names = [target.fixedName ?? [], target.aliases].flat();
  const Choices = makesNew ? NewPasswordChoices : SignInChoices;
  return (
    <>
      {hindrance}
      {target.aliases.length > 0 && access.kind !== "refused" && (
        <Note tone="plain">{phrase("formAliases", names.join(", "))}</Note>
      )}
      <Choices {...props} offers={offers} />
      {purpose === "change" &&
        !obstacle &&
        access.kind !== "refused" &&
        access.kind !== "locked" && (
          <Button key={onlyCurrent} class="link" onClick={() => setOnlyCurrent(!onlyCurrent)}>
            {t(onlyCurrent ? "changePassword" : "fillOnlyCurrent")}
          </Button>
        )}
    </>
  );
}
