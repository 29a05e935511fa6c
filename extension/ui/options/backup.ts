import { send } from "../../messages/client.ts";
import { LIMITS } from "../../vault/limits.ts";
import type { AccountRef, ImportResult } from "../../vault/index.ts";
import { button, type Child, h } from "../parts/dom.ts";
import { field, form, type Problem, problemOf } from "../parts/forms.ts";
import { hint } from "../parts/notes.ts";
import { newPassphraseForm } from "../parts/passphrase.ts";
import { amount, explain, phrase, t } from "../parts/text.ts";
import { announce, openDialog, row } from "./layout.ts";

function download(text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  const today = new Date().toISOString().slice(0, 10);
  h("a", { href, download: `clipaha-export-${today}.json` }).click();
}

function exportAccounts(): void {
  openDialog("exportTitle", (dialog) => [
    hint(t("exportAdvice")),
    newPassphraseForm({
      label: "saveFile",
      beside: dialog.cancel,
      async use(passphrase) {
        const outcome = await send({ type: "export", passphrase });
        if (outcome.ok) download(outcome.value);
        return dialog.finish(outcome, "exported");
      },
    }),
  ]);
}

/** Null if the file cannot be read. Unlike `file.text()`, this honours a UTF-16 byte-order mark. */
function readText(file: File): Promise<string | null> {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.addEventListener("loadend", () => resolve(reader.result as string | null));
    reader.readAsText(file);
  });
}

function announceImport({ added, replaced, unchanged, conflicts }: ImportResult): void {
  announce(t("imported", amount(added), amount(replaced), amount(unchanged + conflicts.length)));
}

function askAboutConflicts(file: string, passphrase: string, first: ImportResult): void {
  const line = ({ username, origin }: AccountRef) =>
    h("li", {}, phrase("accountAt", username, origin));
  openDialog("conflictsQuestion", (dialog) => {
    dialog.cancel.textContent = t("keepMine");
    return [
      h("p", {}, t("conflictsHint")),
      h(
        "ul",
        { class: "conflicts", tabindex: "0", "aria-label": t("accounts") },
        first.conflicts.map(line),
      ),
      form({
        fields: [],
        label: "replace",
        busyLabel: "decrypting",
        danger: true,
        beside: dialog.cancel,
        async submit() {
          const outcome = await send({
            type: "import",
            file,
            passphrase,
            replace: first.conflicts,
          });
          if (!outcome.ok) return problemOf(outcome);
          dialog.close();
          announceImport({ ...outcome.value, added: first.added, unchanged: first.unchanged });
          return undefined;
        },
      }),
    ];
  });
}

function importAccounts(): void {
  const picker = field("exportFile", "file");
  const passphrase = field("filePassphrase", "password");
  openDialog("importTitle", (dialog) => {
    async function submit(): Promise<Problem | undefined> {
      const chosen = picker.input.files?.[0];
      if (chosen && chosen.size > LIMITS.fileBytes) {
        return { message: explain({ code: "file-too-large" }), field: picker };
      }
      const file = chosen ? await readText(chosen) : null;
      if (file === null) return { message: t("fileUnreadable"), field: picker };
      const secret = passphrase.input.value;
      const outcome = await send({ type: "import", file, passphrase: secret });
      if (!outcome.ok) {
        return problemOf(outcome, ({ code }) =>
          code.endsWith("passphrase") ? passphrase : picker,
        );
      }
      dialog.close();
      announceImport(outcome.value);
      if (outcome.value.conflicts.length > 0) askAboutConflicts(file, secret, outcome.value);
      return undefined;
    }
    const fields = [picker, passphrase];
    return form({
      fields,
      label: "importTitle",
      busyLabel: "decrypting",
      beside: dialog.cancel,
      submit,
    });
  });
}

export function backupPanel(available: boolean): Child {
  if (!available) return hint(t("hiddenWhileLocked"));
  return [
    row(t("exportTitle"), t("exportHint"), button(t("exportButton"), exportAccounts)),
    row(t("importTitle"), t("importHint"), button(t("importButton"), importAccounts)),
  ];
}
