// The question that follows a sign-in or a new password.
import { useState } from "preact/hooks";
import type { Manager } from "../../host/index.ts";
import { send } from "../../messages/client.ts";
import type { Answer, LastLogin, PopupState } from "../../messages/index.ts";
import { type Filled, sendStoppable } from "../common/checked-form.tsx";
import { Actions, Button, Hint } from "../common/elements.tsx";
import { MANAGER_NAMES } from "../common/manager-status.ts";
import { NewPassphraseForm } from "../common/passphrase-forms.tsx";
import { useLoaded } from "../common/use-loaded.ts";
import { type MessageKey, phrase, t } from "../common/wording.tsx";
import { ManagerTroubles } from "./manager-choices.tsx";
import { usePopup } from "./popup-context.ts";

/** Whether the user has something to decide about this login. */
export function hasQuestion(login: LastLogin | null): login is LastLogin {
  return login !== null && login.offer !== "none";
}

/** The manager's name, or else ours. */
export function keeperOf({ keptIn }: LastLogin): string {
  return keptIn && keptIn !== "vault" ? MANAGER_NAMES[keptIn] : t("extensionName");
}

interface QuestionWords {
  heading: MessageKey;
  hints: (MessageKey | false)[];
  answers: [Answer, MessageKey][];
}

function wordsFor({ offer, result, newPassword }: LastLogin): QuestionWords {
  const doubt = result === "unreported" && (newPassword ? "unconfirmedHint" : "unreportedHint");
  const ask = (
    heading: MessageKey,
    hints: QuestionWords["hints"],
    yes?: MessageKey,
  ): QuestionWords => ({
    ...{ heading, hints },
    answers: [...(yes ? [["save", yes] as [Answer, MessageKey]] : []), ["dismiss", "notNow"]],
  });
  switch (offer) {
    case "replace":
      return ask("replaceQuestion", ["replaceHint", doubt], "replace");
    case "names":
      return ask("namesQuestion", ["namesHint"], "save");
    case "unlock":
      return ask("unlockQuestion", ["unlockToSave"]);
    case "confirm":
      return ask("workedQuestion", ["workedHint"], "workedYes");
    case "manager":
      return ask("finishQuestion", ["finishHint"], "finishYes");
    case "passphrase":
      return ask("savedHeading", []);
    case "keep":
      return {
        heading: "keepQuestion",
        hints: ["unconfirmedHint", "keepHint"],
        answers: [
          ["save", "keep"],
          ["delete", "deleteNewPassword"],
        ],
      };
    default: {
      const words = ask("saveQuestion", [doubt], "save");
      return { ...words, answers: [...words.answers, ["never", "never"]] };
    }
  }
}

/** Lets the user unlock the manager that could not take a password. */
function ManagerState({ manager }: { manager: Manager }) {
  const [checks, setChecks] = useState(0);
  const outcome = useLoaded(() => send({ type: "host-status" }), [checks]);
  const status = outcome?.ok ? outcome.value : null;
  const offers = {
    ...{ entries: [], starting: false, slow: false },
    statuses: status?.connected ? status.managers.filter((each) => each.manager === manager) : [],
    hostProblem: status?.connected === false ? status.problem.message : undefined,
    reload() {
      setChecks(checks + 1);
      return Promise.resolve();
    },
  };
  return <ManagerTroubles offers={offers} />;
}

interface SaveQuestionProps extends Pick<PopupState, "tabId" | "vault"> {
  login: LastLogin;
}

/** Give it the login's `key`, so that the next question starts afresh. */
export function SaveQuestion({ tabId, login, vault }: SaveQuestionProps) {
  const { report } = usePopup();
  const [settingPassphrase, setSettingPassphrase] = useState(false);
  const [answering, setAnswering] = useState(false);
  const { key, username, origin, offer, keptIn, pressing } = login;

  /** Closes the popup unless it has something else to offer. */
  async function answer(answer: Answer): Promise<void> {
    if (answering) return;
    setAnswering(true);
    const outcome = await send({ type: "answer-save", tabId, key, answer });
    setAnswering(false);
    report(outcome.ok ? null : outcome.error);
    const next = outcome.ok ? await send({ type: "popup-state", tabId }) : outcome;
    if (!next.ok) return;
    const { lastLogin, form } = next.value;
    const asksMore = hasQuestion(lastLogin) && lastLogin.key !== key;
    if (!asksMore && (!form || login.newPassword)) window.close();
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

  const { heading, hints, answers } = wordsFor(login);
  const manager = keptIn === "vault" ? undefined : keptIn;
  // Without a passphrase, what is saved now would end with the browser.
  const wouldEnd =
    vault.state === "session" && !manager && ["save", "keep", "passphrase"].includes(offer);
  const lookOf = (reply: Answer) =>
    reply === "save"
      ? pressing && !wouldEnd
        ? "primary"
        : ""
      : reply === "dismiss"
        ? ""
        : "quiet";
  return (
    <>
      <section key={offer} class="card stack">
        {/* The question can open by itself, so the focus goes to it and not to an answer. */}
        <h2 tabIndex={-1} data-focus={offer === "unlock" ? null : ""}>
          {t(heading)}
        </h2>
        <p>{phrase("accountAt", username, origin)}</p>
        {login.aliases.length > 0 && <p>{phrase("alsoAs", login.aliases.join(", "))}</p>}
        {hints.map((hint) => hint && <Hint>{t(hint, keeperOf(login))}</Hint>)}
        {wouldEnd && <Hint>{t("savePassing")}</Hint>}
        <Actions>
          {wouldEnd && (
            <Button class={pressing ? "primary" : ""} onClick={() => setSettingPassphrase(true)}>
              {t("keepWithPassphrase")}
            </Button>
          )}
          {answers.map(([reply, label]) => (
            <Button
              key={reply}
              class={lookOf(reply)}
              aria-disabled={answering}
              onClick={() => answer(reply)}
            >
              {t(
                wouldEnd && reply === "save"
                  ? offer === "keep"
                    ? "keepForNow"
                    : "saveForNow"
                  : label,
              )}
            </Button>
          ))}
        </Actions>
      </section>
      {manager && offer !== "keep" && <ManagerState manager={manager} />}
    </>
  );
}
