// The toolbar popup: this page's state, and the ways to sign in to it.
import { render } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { onNotice, send } from "../messages/client.ts";
import type { Failure, PopupState } from "../messages/index.ts";
import { unlessAborted } from "./common/checked-form.tsx";
import { Actions, Alert, Button, Hint, IconButton, Logo, onFocusLost } from "./common/elements.tsx";
import { type Followed, followState } from "./common/follow-state.ts";
import { explain, labelPage, phrase, t } from "./common/wording.tsx";
import { NoForm } from "./popup/account-choices.tsx";
import { focusLikeliest, Question } from "./popup/choice-list.tsx";
import { ClosedVault } from "./popup/closed-vault.tsx";
import { EntryQuestion } from "./popup/entry-question.tsx";
import { FormChoices } from "./popup/form-choices.tsx";
import { InputGuard } from "./popup/input-guard.ts";
import {
  openOptions,
  PopupContext,
  type PopupControls,
  useGuardOver,
} from "./popup/popup-context.ts";
import { RejectionNote } from "./popup/rejection-note.tsx";
import { hasQuestion, SaveQuestion } from "./popup/save-question.tsx";
import { SiteFacts } from "./popup/site-facts.tsx";

const guard = new InputGuard();

interface ProgressCardProps {
  state: PopupState;
  busy: boolean;
  cancel: () => unknown;
}

function ProgressCard({ state, busy, cancel }: ProgressCardProps) {
  const { tabId, progress, form } = state;
  const [fraction, setFraction] = useState(progress);
  useLayoutEffect(() => setFraction(progress), [progress, busy]);
  useLayoutEffect(() => {
    onNotice("progress", (notice) => notice.tabId === tabId && setFraction(notice.fraction));
  }, []);
  if (!busy) return null;
  const makesNew = form?.purpose === "new-password" || form?.purpose === "change";
  const heading = t(makesNew ? "settingPassword" : "hashing");
  return (
    <Question heading={heading}>
      <progress aria-label={heading} value={fraction ?? undefined} />
      <Actions>
        <Button onClick={cancel}>{t("cancel")}</Button>
      </Actions>
    </Question>
  );
}

interface TabViewProps {
  state: PopupState;
  failure?: Failure | null;
  /** Whether a request of this popup's is under way. */
  working: boolean;
  cancel: () => unknown;
}

/** Asks one thing at a time. The form's choices stay mounted but hidden, to keep what is typed. */
function TabView({ state, failure, working, cancel }: TabViewProps) {
  const { tabId, site, form, vault, lastLogin: login, managerQuestion } = state;
  const busy = working || state.busy || state.progress !== null;
  /** By the login's key: whether the user chose to see its question (true) or the form (false). */
  const [asking, setAsking] = useState<Record<string, boolean>>({});

  const pending = hasQuestion(login) && !busy && !managerQuestion ? login : null;
  const comesFirst = pending && (pending.pressing || (!form && !pending.newPassword));
  const question = pending && (asking[pending.key] ?? comesFirst) && pending;
  const rejection = login?.result === "rejected" ? login : null;
  useGuardOver([site, form?.target, form?.access, question, rejection]);

  return (
    <>
      {question && <SaveQuestion key={question.key} tabId={tabId} login={question} vault={vault} />}
      {rejection && <RejectionNote tabId={tabId} login={rejection} form={form} />}
      {form && !question && <SiteFacts site={site} form={form} />}
      <Alert message={failure ? explain(failure) : undefined} />
      <ProgressCard state={state} busy={busy} cancel={cancel} />
      {!busy && managerQuestion && <EntryQuestion tabId={tabId} question={managerQuestion} />}
      <div class="stack" hidden={busy || Boolean(managerQuestion)}>
        {!form && !question && (
          <NoForm site={site} vaultUsable={vault.state === "open" || vault.state === "session"} />
        )}
        {(!question || question.offer === "unlock") && <ClosedVault state={state} />}
        <div class="stack" hidden={Boolean(question)}>
          {form && (
            <FormChoices
              key={JSON.stringify(form.target)}
              form={form}
              inPrivateWindow={state.private}
              vaultLocked={vault.state === "locked"}
              rejected={rejection?.username}
            />
          )}
        </div>
      </div>
      {pending && (form ?? !question) && (
        <Button
          key={!question}
          class="link"
          onClick={() => setAsking({ [pending.key]: !question })}
        >
          {question ? t("formFirst") : phrase("questionWaits", pending.username)}
        </Button>
      )}
    </>
  );
}

function Popup({ state, loadFailure }: Followed<PopupState>) {
  /** Undefined until a request is made here. Till then, the background's last failure is shown. */
  const [failure, report] = useState<Failure | null>();
  /** Stops the wait for the request under way, which a manager's dialog can hold up for minutes. */
  const [waiting, setWaiting] = useState<AbortController>();
  const [ignored, setIgnored] = useState(false);
  const focusedBefore = useRef<HTMLElement>(null);
  guard.onPress = setIgnored;

  useLayoutEffect(() => {
    if (!waiting) focusedBefore.current?.focus();
  }, [waiting]);

  const fillForm: PopupControls["fillForm"] = async (request) => {
    const controller = new AbortController();
    focusedBefore.current = document.activeElement as HTMLElement;
    report(null);
    setWaiting(controller);
    const outcome = await unlessAborted(request, controller.signal);
    // Any other value is a manager's question, which arrives with the next state.
    if (outcome.ok && outcome.value === null) window.close();
    setWaiting(undefined);
    return outcome;
  };

  async function cancel(tabId: number): Promise<void> {
    await send({ type: "cancel", tabId });
    waiting?.abort();
  }

  const submitsAtOnce = state?.settings.submitAtOnce ?? true;
  return (
    <PopupContext value={{ guard, submitsAtOnce, report, fillForm }}>
      <header>
        <Logo size={20} />
        <h1>{t("extensionName")}</h1>
        {state?.vault.state === "open" && (
          <IconButton glyph="lock" label={t("lockNow")} onClick={() => send({ type: "lock" })} />
        )}
        <IconButton glyph="sliders" label={t("openSettings")} onClick={() => openOptions()} />
      </header>
      <main class="stack">
        {loadFailure && <Alert message={explain(loadFailure)} />}
        {state && (
          <TabView
            state={state}
            failure={failure === undefined ? state.failure : failure}
            working={waiting !== undefined}
            cancel={() => cancel(state.tabId)}
          />
        )}
        <div role="status">{ignored && <Hint>{t("pressIgnored")}</Hint>}</div>
      </main>
    </PopupContext>
  );
}

/** The tab's id is in the address when the popup runs in a window or tab of its own. */
const tab = new URLSearchParams(location.search).get("tab");

labelPage("extensionName");
onFocusLost(() => focusLikeliest());
followState(
  ["vault-changed", "tab-changed"],
  () => send({ type: "popup-state", tabId: tab ? Number(tab) : undefined }),
  (followed) => {
    if (followed.loadFailure) guard.raise();
    render(<Popup {...followed} />, document.body);
  },
);
