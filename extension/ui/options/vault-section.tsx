import { send } from "../../messages/client.ts";
import type { OptionsState } from "../../messages/index.ts";
import { type Filled, sendStoppable } from "../common/checked-form.tsx";
import { Button, Hint, Note } from "../common/elements.tsx";
import { NewPassphraseForm, UnlockForm } from "../common/passphrase-forms.tsx";
import { useLoaded } from "../common/use-loaded.ts";
import { addPasskey, canUsePasskeys, unlockWithPasskey } from "../common/webauthn.ts";
import { snake, t } from "../common/wording.tsx";
import { Row, Section } from "./options-layout.tsx";
import { ConfirmLoss, Dialog, useOverlays } from "./overlays.tsx";

type VaultProps = Pick<OptionsState, "vault" | "passkey">;

function SetPassphraseDialog() {
  const { closeDialog, finishDialog } = useOverlays();
  async function apply(passphrase: string, { signal }: Filled) {
    const outcome = await sendStoppable({ type: "set-passphrase", passphrase }, signal);
    return finishDialog(outcome, "passphraseSet");
  }
  return (
    <Dialog title="setPassphrase">
      <Hint>{t("passphraseAdvice")}</Hint>
      <NewPassphraseForm label="setPassphrase" apply={apply} onCancel={closeDialog} />
    </Dialog>
  );
}

function ChangePassphraseDialog({ passkey }: Pick<VaultProps, "passkey">) {
  const { closeDialog, finishDialog } = useOverlays();
  async function apply(next: string, { text, signal }: Filled) {
    const current = text("currentPassphrase");
    const outcome = await sendStoppable({ type: "change-passphrase", current, next }, signal);
    return finishDialog(outcome, "passphraseChanged");
  }
  return (
    <Dialog title="changePassphrase">
      <Hint>{t("passphraseAdvice")}</Hint>
      {passkey && <Note tone="plain">{t("changeRemovesPasskey")}</Note>}
      <NewPassphraseForm
        label="changePassphrase"
        withCurrent
        apply={apply}
        onCancel={closeDialog}
      />
    </Dialog>
  );
}

function ResetDialog() {
  const request = () => send({ type: "reset" });
  return (
    <ConfirmLoss title="resetQuestion" label="erase" done="resetDone" request={request}>
      <p>{t("resetLoses")}</p>
      <p>{t("resetKeeps")}</p>
    </ConfirmLoss>
  );
}

function PasskeyRow({ passkey }: Pick<VaultProps, "passkey">) {
  const { announce, announceOutcome } = useOverlays();
  const possible = useLoaded(canUsePasskeys, []);
  const add = async () => announce((await addPasskey()) ?? t("passkeyAdded"));
  const remove = async () =>
    announceOutcome(await send({ type: "remove-passkey" }), "passkeyRemoved");
  if (!passkey && !possible) return null;
  return (
    <Row title={t(passkey ? "passkeyOn" : "passkeyOff")} detail={t("passkeyHint")}>
      <Button onClick={passkey ? remove : add}>
        {t(passkey ? "removePasskey" : "addPasskey")}
      </Button>
    </Row>
  );
}

function VaultCondition({ vault, passkey }: VaultProps) {
  const { announce, openDialog } = useOverlays();
  switch (vault.state) {
    case "session":
      return (
        <Row key="session" title={t("vaultSession")} detail={t("vaultSessionHint")}>
          <Button class="primary" onClick={() => openDialog(<SetPassphraseDialog />)}>
            {t("setPassphraseButton")}
          </Button>
        </Row>
      );
    case "open":
      return (
        <>
          <Row key="open" title={t("vaultOpen")} detail={t("vaultOpenHint")}>
            <Button onClick={() => openDialog(<ChangePassphraseDialog passkey={passkey} />)}>
              {t("changePassphraseButton")}
            </Button>
            <Button onClick={() => send({ type: "lock" })}>{t("lockNow")}</Button>
          </Row>
          <PasskeyRow passkey={passkey} />
        </>
      );
    case "locked": {
      const usePasskey = passkey && (
        <Button
          onClick={async () => announce((await unlockWithPasskey(passkey)) ?? t("vaultOpen"))}
        >
          {t("usePasskey")}
        </Button>
      );
      return (
        <div class="stack">
          <Row title={t("vaultLocked")} detail={t("vaultLockedHint")} />
          <UnlockForm beside={usePasskey} />
        </div>
      );
    }
    case "unreadable":
      return (
        <div>
          <Note tone="error">{t(`unreadable_${snake(vault.problem)}`)}</Note>
        </div>
      );
  }
}

export function VaultSection(props: VaultProps) {
  const { openDialog } = useOverlays();
  return (
    <Section title="vault">
      <VaultCondition {...props} />
      <Row title={t("reset")} detail={t("resetHint")}>
        <Button onClick={() => openDialog(<ResetDialog />)}>{t("resetButton")}</Button>
      </Row>
    </Section>
  );
}
