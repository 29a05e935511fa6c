// What must be answered before a manager's entry is used. The background keeps the question, since
// a dialog of the manager's may have closed the popup in which the entry was chosen.
import { send } from "../../messages/client.ts";
import type { PopupState } from "../../messages/index.ts";
import { CheckedForm, Field, type Filled } from "../common/checked-form.tsx";
import { Actions, Button, Hint, Note } from "../common/elements.tsx";
import { MANAGER_NAMES } from "../common/manager-status.ts";
import { phrase, snake, t } from "../common/wording.tsx";
import { Question } from "./choice-list.tsx";
import { useChoose, useGuardOver } from "./popup-context.ts";

interface EntryQuestionProps {
  tabId: number;
  question: NonNullable<PopupState["managerQuestion"]>;
}

export function EntryQuestion({ tabId, question }: EntryQuestionProps) {
  const choose = useChoose();
  useGuardOver(question);
  const { title = MANAGER_NAMES[question.entry.manager] } = question.entry;
  const cancel = () => send({ type: "cancel", tabId });

  async function givePassword({ text }: Filled): Promise<undefined> {
    await choose(send({ type: "answer-manager", tabId, masterPassword: text("masterPassword") }));
  }

  if (question.kind === "reprompt") {
    return (
      <section class="card stack">
        <h2>{phrase("reprompt", title)}</h2>
        <CheckedForm label="useEntry" submit={givePassword} onCancel={cancel}>
          <Field label="masterPassword" type="password" likely />
        </CheckedForm>
      </section>
    );
  }

  const routine = question.reason === "first-use";
  const why = t(`confirm_${snake(question.reason)}`);
  const confirm = () => choose(send({ type: "answer-manager", tabId, confirmed: true }));
  return (
    <Question key={question.reason} heading={t("confirmQuestion")}>
      <p>{phrase("confirmEntry", title, question.username, question.origin)}</p>
      {routine ? <Hint>{why}</Hint> : <Note tone="error">{why}</Note>}
      <Actions>
        <Button class={routine ? "primary" : "danger"} onClick={confirm}>
          {t("useEntry")}
        </Button>
        <Button onClick={cancel}>{t("cancel")}</Button>
      </Actions>
    </Question>
  );
}
