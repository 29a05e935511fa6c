// The vault's forms that more than one page shows.
import type { Outcome } from "../../messages/index.ts";
import {
  CheckedForm,
  type CheckedFormProps,
  Field,
  type Filled,
  mistakeOf,
  sendStoppable,
} from "./checked-form.tsx";
import { t } from "./wording.tsx";

export function UnlockForm({ beside }: Pick<CheckedFormProps, "beside">) {
  async function submit({ text, signal }: Filled) {
    const outcome = await sendStoppable({ type: "unlock", passphrase: text("passphrase") }, signal);
    return mistakeOf(outcome, () => "passphrase");
  }
  return (
    <CheckedForm label="unlock" busyLabel="unlocking" stoppable submit={submit} beside={beside}>
      <Field label="passphrase" type="password" likely />
    </CheckedForm>
  );
}

interface NewPassphraseProps extends Pick<CheckedFormProps, "label" | "onCancel" | "cancelLabel"> {
  /** Whether the field `currentPassphrase` comes first. */
  withCurrent?: boolean;
  /** It must heed the signal in `filled`. */
  apply: (passphrase: string, filled: Filled) => Promise<Outcome<unknown>>;
}

/** Asks for a new passphrase twice, since nothing can recover one that was mistyped. */
export function NewPassphraseForm({ withCurrent, apply, ...props }: NewPassphraseProps) {
  async function submit(filled: Filled) {
    const passphrase = filled.text("newPassphrase");
    if (passphrase !== filled.text("repeatPassphrase")) {
      return { message: t("passphrasesDiffer"), field: "repeatPassphrase" };
    }
    return mistakeOf(await apply(passphrase, filled), ({ code }) =>
      withCurrent && code === "wrong-passphrase" ? "currentPassphrase" : "newPassphrase",
    );
  }
  return (
    <CheckedForm {...props} busyLabel="encrypting" stoppable submit={submit}>
      {withCurrent && <Field label="currentPassphrase" type="password" />}
      <Field label="newPassphrase" type="password" likely />
      <Field label="repeatPassphrase" type="password" />
    </CheckedForm>
  );
}
