// The pairing question, or the refusal, that is shown before a form may have the hash of a password
// from the popup or a manager.
import { send } from "../../messages/client.ts";
import type { FormState, PairingQuestion, Target } from "../../messages/index.ts";
import { Actions, Button, Hint, Note } from "../common/elements.tsx";
import { phrase, snake, t } from "../common/wording.tsx";
import { Question } from "./choice-list.tsx";
import { usePopup } from "./popup-context.ts";

/** More origins than this would push the buttons out of sight. */
const KNOWN_SHOWN = 3;

interface PairingCardProps {
  target: Target;
  question: PairingQuestion;
  inPrivateWindow: boolean;
}

function PairingCard({ target, question, inPrivateWindow }: PairingCardProps) {
  const { report } = usePopup();
  const { reason, knownAt, locked } = question;
  async function pair(): Promise<void> {
    const outcome = await send({ type: "pair", target });
    report(outcome.ok ? null : outcome.error);
  }
  const known = [...knownAt.slice(0, KNOWN_SHOWN), ...(knownAt.length > KNOWN_SHOWN ? ["…"] : [])];
  return (
    <Question heading={t("pairQuestion")}>
      <p>
        {phrase(`pairing_${snake(reason)}`, target.id)} {phrase("pairAdvice", target.origin)}
      </p>
      {known.length > 0 && <Note tone="error">{phrase("pairKnown", known.join(", "))}</Note>}
      {locked && <Hint>{t("pairLocked")}</Hint>}
      {inPrivateWindow && <Hint>{t("pairPassing")}</Hint>}
      <Actions>
        <Button class={known.length > 0 ? "danger" : "primary"} onClick={pair}>
          {t("pair")}
        </Button>
        <Button onClick={() => window.close()}>{t("cancel")}</Button>
      </Actions>
    </Question>
  );
}

/** The pairing question or the refusal. Nothing, if the form may have a password's hash. */
export function AccessQuestion(props: { form: FormState; inPrivateWindow: boolean }) {
  const { target, access } = props.form;
  if (access.kind === "allowed") return null;
  if (access.kind === "locked") return <Hint>{t("unlockToCheck")}</Hint>;
  if (access.kind === "pairing") {
    return (
      <PairingCard target={target} question={access} inPrivateWindow={props.inPrivateWindow} />
    );
  }
  return (
    <Note tone="error">
      <p>{phrase(`refused_${snake(access.reason)}`, target.origin, target.id)}</p>
      <p>{t("refusedAdvice")}</p>
    </Note>
  );
}
