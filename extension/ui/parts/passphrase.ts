// The vault's forms that more than one page shows.
import { send } from "../../messages/client.ts";
import type { Outcome } from "../../messages/index.ts";
import type { Child } from "./dom.ts";
import { type Field, field, form, type FormOptions, problemOf } from "./forms.ts";
import { t } from "./text.ts";

export function unlockForm(beside?: Child): HTMLElement {
  const passphrase = field("passphrase", "password");
  return form({
    fields: [passphrase],
    label: "unlock",
    busyLabel: "unlocking",
    beside,
    submit: async () =>
      problemOf(
        await send({ type: "unlock", passphrase: passphrase.input.value }),
        () => passphrase,
      ),
  });
}

interface NewPassphrase extends Pick<FormOptions, "label" | "beside"> {
  /** Asked for first, when a passphrase is being changed. */
  current?: Field;
  use: (passphrase: string) => Promise<Outcome<unknown>>;
}

/** Asks for a new passphrase twice, since nothing can recover one that was mistyped. */
export function newPassphraseForm({ current, use, ...options }: NewPassphrase): HTMLElement {
  const first = field("newPassphrase", "password");
  const again = field("repeatPassphrase", "password");
  return form({
    ...options,
    fields: current ? [current, first, again] : [first, again],
    busyLabel: "encrypting",
    async submit() {
      if (first.input.value !== again.input.value) {
        return { message: t("passphrasesDiffer"), field: again };
      }
      return problemOf(await use(first.input.value), ({ code }) =>
        code === "wrong-passphrase" ? current : first,
      );
    },
  });
}
