import type { OptionsState } from "../../messages/index.ts";
import type { ImportResult } from "../../vault/index.ts";
import { LIMITS } from "../../vault/limits.ts";
import {
  CheckedForm,
  Field,
  type Filled,
  mistakeOf,
  sendStoppable,
} from "../common/checked-form.tsx";
import { Button, Hint, Note } from "../common/elements.tsx";
import { NewPassphraseForm } from "../common/passphrase-forms.tsx";
import { amount, explain, phrase, t } from "../common/wording.tsx";
import { Row, Section } from "./options-layout.tsx";
import { Dialog, useOverlays } from "./overlays.tsx";

function download(text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  const download = `clipaha-export-${new Date().toISOString().slice(0, 10)}.json`;
  Object.assign(document.createElement("a"), { href, download }).click();
}

function ExportDialog() {
  const { closeDialog, finishDialog } = useOverlays();
  async function apply(passphrase: string, { signal }: Filled) {
    const outcome = await sendStoppable({ type: "export", passphrase }, signal);
    if (outcome.ok) download(outcome.value);
    return finishDialog(outcome, "exported");
  }
  return (
    <Dialog title="exportTitle">
      <Hint>{t("exportAdvice")}</Hint>
      <NewPassphraseForm label="saveFile" apply={apply} onCancel={closeDialog} />
    </Dialog>
  );
}

/** Null if the file cannot be read. Unlike `file.text()`, this honours a UTF-16 byte-order mark. */
function readText(file: File): Promise<string | null> {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.addEventListener("loadend", () => resolve(reader.result as string | null));
    reader.readAsText(file);
  });
}

function importSummary({ added, replaced, unchanged, conflicts }: ImportResult): string {
  return t("imported", amount(added), amount(replaced), amount(unchanged + conflicts.length));
}

interface ConflictsProps {
  file: string;
  passphrase: string;
  /** What the import did without replacing anything. */
  first: ImportResult;
}

function ConflictsDialog({ file, passphrase, first }: ConflictsProps) {
  const { announce, closeDialog } = useOverlays();
  const { added, unchanged, conflicts: replace } = first;
  async function submit({ signal }: Filled) {
    const outcome = await sendStoppable({ type: "import", file, passphrase, replace }, signal);
    if (outcome.ok) {
      closeDialog();
      announce(importSummary({ ...outcome.value, added, unchanged }));
    }
    return mistakeOf(outcome);
  }
  return (
    <Dialog title="conflictsQuestion">
      <p>{t("conflictsHint")}</p>
      <ul class="conflicts" tabIndex={0} aria-label={t("accounts")}>
        {replace.map(({ username, origin }) => (
          <li>{phrase("accountAt", username, origin)}</li>
        ))}
      </ul>
      <CheckedForm
        label="replace"
        busyLabel="decrypting"
        stoppable
        danger
        submit={submit}
        cancelLabel="keepMine"
        onCancel={closeDialog}
      />
    </Dialog>
  );
}

function ImportDialog({ vault }: Pick<OptionsState, "vault">) {
  const { announce, openDialog, closeDialog } = useOverlays();
  async function submit(filled: Filled) {
    const chosen = filled.file("exportFile");
    if (chosen.size > LIMITS.fileBytes) {
      return { message: explain({ code: "file-too-large" }), field: "exportFile" };
    }
    const file = await readText(chosen);
    if (file === null) return { message: t("fileUnreadable"), field: "exportFile" };
    const passphrase = filled.text("filePassphrase");
    const outcome = await sendStoppable({ type: "import", file, passphrase }, filled.signal);
    if (outcome.ok) {
      const first = outcome.value;
      announce(importSummary(first));
      if (first.conflicts.length === 0) closeDialog();
      else openDialog(<ConflictsDialog file={file} passphrase={passphrase} first={first} />);
    }
    return mistakeOf(outcome, ({ code }) =>
      code.endsWith("passphrase") ? "filePassphrase" : "exportFile",
    );
  }
  return (
    <Dialog title="importTitle">
      {vault.state === "session" && <Note tone="warning">{t("importUnkept")}</Note>}
      <CheckedForm
        label="importTitle"
        busyLabel="decrypting"
        stoppable
        submit={submit}
        onCancel={closeDialog}
      >
        <Field label="exportFile" type="file" />
        <Field label="filePassphrase" type="password" />
      </CheckedForm>
    </Dialog>
  );
}

export function BackupSection({ vault, listing }: Pick<OptionsState, "vault" | "listing">) {
  const { openDialog } = useOverlays();
  const empty = listing?.accounts.length === 0;
  return (
    <Section title="backup">
      {listing ? (
        <>
          <Row title={t("exportTitle")} detail={t(empty ? "nothingToExport" : "exportHint")}>
            {!empty && (
              <Button onClick={() => openDialog(<ExportDialog />)}>{t("exportButton")}</Button>
            )}
          </Row>
          <Row title={t("importTitle")} detail={t("importHint")}>
            <Button onClick={() => openDialog(<ImportDialog vault={vault} />)}>
              {t("importButton")}
            </Button>
          </Row>
        </>
      ) : (
        <Hint>{t("hiddenWhileLocked")}</Hint>
      )}
    </Section>
  );
}
