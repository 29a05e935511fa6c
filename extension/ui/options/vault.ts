import { send } from "../../messages/client.ts";
import type { VaultStatus } from "../../vault/index.ts";
import { button, type Child, h } from "../parts/dom.ts";
import { field } from "../parts/forms.ts";
import { hint, note } from "../parts/notes.ts";
import { newPassphraseForm, unlockForm } from "../parts/passphrase.ts";
import { snake, t } from "../parts/text.ts";
import { confirmLoss, openDialog, row } from "./layout.ts";

function setPassphrase(): void {
  openDialog("setPassphrase", (dialog) => [
    hint(t("passphraseAdvice")),
    newPassphraseForm({
      label: "setPassphrase",
      beside: dialog.cancel,
      use: async (passphrase) =>
        dialog.finish(await send({ type: "set-passphrase", passphrase }), "passphraseSet"),
    }),
  ]);
}

function changePassphrase(): void {
  const current = field("currentPassphrase", "password");
  openDialog("changePassphrase", (dialog) => [
    hint(t("passphraseAdvice")),
    newPassphraseForm({
      label: "changePassphrase",
      beside: dialog.cancel,
      current,
      use: async (next) =>
        dialog.finish(
          await send({ type: "change-passphrase", current: current.input.value, next }),
          "passphraseChanged",
        ),
    }),
  ]);
}

function reset(): void {
  confirmLoss({
    title: "resetQuestion",
    text: [h("p", {}, t("resetLoses")), h("p", {}, t("resetKeeps"))],
    label: "erase",
    done: "resetDone",
    request: () => send({ type: "reset" }),
  });
}

/** The vault's status, without the deadline that moves with every use. */
export type Condition = Exclude<VaultStatus, { state: "open" }> | { state: "open" };

export function vaultPanel(status: Condition): Child {
  const resetRow = row(t("reset"), t("resetHint"), button(t("resetButton"), reset));
  switch (status.state) {
    case "session": {
      const set = button(t("setPassphraseButton"), setPassphrase, { class: "primary" });
      return [row(t("vaultSession"), t("vaultSessionHint"), set), resetRow];
    }
    case "open":
      return [
        row(
          t("vaultOpen"),
          t("vaultOpenHint"),
          button(t("changePassphraseButton"), changePassphrase),
          button(t("lockNow"), () => send({ type: "lock" })),
        ),
        resetRow,
      ];
    case "locked":
      return [
        h("div", { class: "stack" }, row(t("vaultLocked"), t("vaultLockedHint")), unlockForm()),
        resetRow,
      ];
    case "unreadable":
      return [h("div", {}, note("error", t(`unreadable_${snake(status.problem)}`))), resetRow];
  }
}
