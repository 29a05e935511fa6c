// What the popup says after a site has rejected a sign-in or a new password.
import { send } from "../../messages/client.ts";
import type { Answer, FormState, LastLogin } from "../../messages/index.ts";
import { Actions, Button, Note } from "../common/elements.tsx";
import { type MessageKey, phrase, t } from "../common/wording.tsx";
import { usePopup } from "./popup-context.ts";
import { keeperOf } from "./save-question.tsx";

interface RejectionNoteProps {
  tabId: number;
  login: LastLogin;
  form: FormState | null;
}

/** A form that asks for more than the hash may reject a password that is right. */
function adviceOn({ source }: LastLogin, form: FormState | null): MessageKey {
  if (source === "typed") return "rejected_typed";
  if (form?.oneTimeCode) return "rejectedCode";
  if (form?.plaintext === "current" && source !== "account") return "rejectedUnmoved";
  return `rejected_${source}`;
}

export function RejectionNote({ tabId, login, form }: RejectionNoteProps) {
  const { report } = usePopup();
  const { key, origin, username, newPassword, keptIn } = login;
  const isKept = newPassword && keptIn;

  async function answer(answer: Answer): Promise<void> {
    const outcome = await send({ type: "answer-save", tabId, key, answer });
    report(outcome.ok ? null : outcome.error);
  }

  return (
    <Note tone="warning">
      {newPassword ? (
        <p>{phrase("rejectedNew", username, origin)}</p>
      ) : (
        <p>
          {phrase("rejected", username, origin)} {t(adviceOn(login, form))}
        </p>
      )}
      {isKept && <p>{t("rejectedNewKept", keeperOf(login))}</p>}
      <Actions>
        <Button class="link" onClick={() => answer("dismiss")}>
          {t("dismiss")}
        </Button>
        {isKept && (
          <Button class="link" onClick={() => answer("delete")}>
            {t("deleteNewPassword")}
          </Button>
        )}
      </Actions>
    </Note>
  );
}
