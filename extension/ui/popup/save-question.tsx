// What follows a login: the save question, or the hint after a rejected one.
import { useState } from "preact/hooks";
import { send } from "../../messages/client.ts";
import type { LastLogin, PopupState } from "../../messages/index.ts";
import { type Filled, sendStoppable } from "../common/checked-form.tsx";
import { Actions, Button, Hint, Note } from "../common/elements.tsx";
import { MANAGER_NAMES } from "../common/manager-status.ts";
import { NewPassphraseForm } from "../common/passphrase-forms.tsx";
import { type MessageKey, phrase, t } from "../common/wording.tsx";
import { usePopup } from "./popup-context.ts";

interface AfterLoginProps {
  tabId: number;
  login: LastLogin;
}

/** Whether the user has something to decide about this login. */
export function hasQuestion(login: LastLogin | null): login is LastLogin {
  return login !== null && login.result !== "rejected" && login.offer !== "none";
}

/** Whether to show the question first. An unreported sign-in may have failed, so it can wait. */
export function isPressing({ result, newPassword }: LastLogin): boolean {
  return result === "accepted" || newPassword === true;
}

export function RejectionNote({ tabId, login }: AfterLoginProps) {
  const { report } = usePopup();
  const { key, username, source, newPassword, manager } = login;

  async function answer(answer: "dismiss" | "delete"): Promise<void> {
    const outcome = await send({ type: "answer-save", tabId, key, answer });
    report(outcome.ok ? null : outcome.error);
  }

  return (
    <Note tone="warning">
      {newPassword ? (
        <p>{phrase("rejectedNew", username)}</p>
      ) : (
        <p>
          {phrase("rejected", username)} {t(`rejected_${source}`)}
        </p>
      )}
      {manager && <p>{t("rejectedNewKept", MANAGER_NAMES[manager])}</p>}
      <Actions>
        <Button class="link" onClick={() => answer("dismiss")}>
          {t("dismiss")}
        </Button>
        {manager && (
          <Button class="link" onClick={() => answer("delete")}>
            {t("deleteNewPassword")}
          </Button>
        )}
      </Actions>
    </Note>
  );
}

interface QuestionWords {
  heading: MessageKey;
  hints: (MessageKey | false)[];
  yes: MessageKey | null;
  no: MessageKey;
}

function wordsFor({ offer, result, newPassword }: LastLogin): QuestionWords {
  const accepted = result === "accepted";
  const doubt = !accepted && (newPassword ? "unconfirmedHint" : "unreportedHint");
  switch (offer) {
    case "manager":
      return accepted
        ? { heading: "finishQuestion", hints: ["finishHint"], yes: "acceptedYes", no: "notNow" }
        : {
            heading: "acceptedQuestion",
            hints: ["acceptedHint"],
            yes: "acceptedYes",
            no: "keepBoth",
          };
    case "replace":
      return {
        heading: "replaceQuestion",
        hints: ["replaceHint", doubt],
        yes: "replace",
        no: "notNow",
      };
    case "unlock":
      return { heading: "saveQuestion", hints: ["unlockToSave", doubt], yes: null, no: "notNow" };
    default:
      return { heading: "saveQuestion", hints: [doubt], yes: "save", no: "notNow" };
  }
}

/** Give it the login's `key`, so that the next question starts afresh. */
export function SaveQuestion({ tabId, login, vault }: AfterLoginProps & Pick<PopupState, "vault">) {
  const { report } = usePopup();
  const [settingPassphrase, setSettingPassphrase] = useState(false);
  const [answering, setAnswering] = useState(false);
  const { key, username, origin, offer, manager } = login;

  /** Closes the popup unless it has something else to offer. */
  async function answer(answer: "save" | "never" | "dismiss"): Promise<void> {
    if (answering) return;
    setAnswering(true);
    const outcome = await send({ type: "answer-save", tabId, key, answer });
    setAnswering(false);
    report(outcome.ok ? null : outcome.error);
    const next = outcome.ok ? await send({ type: "popup-state", tabId }) : outcome;
    if (!next.ok) return;
    const { lastLogin, form } = next.value;
    if (!hasQuestion(lastLogin) && (!form || login.newPassword)) window.close();
  }

  async function setAndSave(passphrase: string, { signal }: Filled) {
    const outcome = await sendStoppable({ type: "set-passphrase", passphrase }, signal);
    if (outcome.ok) await answer("save");
    return outcome;
  }

  if (settingPassphrase) {
    return (
      <section key="passphrase" class="card stack">
        <h2>{t("keepHeading")}</h2>
        <Hint>{t("passphraseAdvice")}</Hint>
        <NewPassphraseForm
          label="setAndSave"
          apply={setAndSave}
          cancelLabel="back"
          onCancel={() => setSettingPassphrase(false)}
        />
      </section>
    );
  }

  const { heading, hints, yes, no } = wordsFor(login);
  return (
    <section key={offer} class="card stack">
      {/* The question can open by itself, so the focus goes to it and not to an answer. */}
      <h2 tabIndex={-1} data-focus={offer === "unlock" ? null : ""}>
        {t(heading)}
      </h2>
      <p>{phrase("accountAt", username, origin)}</p>
      {hints.map((hint) => hint && <Hint>{t(hint, manager ? MANAGER_NAMES[manager] : "")}</Hint>)}
      <Actions>
        {yes && (
          <Button
            class={isPressing(login) ? "primary" : ""}
            aria-disabled={answering}
            onClick={() => answer("save")}
          >
            {t(yes)}
          </Button>
        )}
        <Button onClick={() => answer("dismiss")}>{t(no)}</Button>
        {offer === "save" && (
          <Button class="quiet" onClick={() => answer("never")}>
            {t("never")}
          </Button>
        )}
      </Actions>
      {vault.state === "session" && offer !== "manager" && (
        <Note tone="plain">
          <p>{t("savePassing")}</p>
          <Button class="link" onClick={() => setSettingPassphrase(true)}>
            {t("keepWithPassphrase")}
          </Button>
        </Note>
      )}
    </section>
  );
}
