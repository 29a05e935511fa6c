// The first-run page: how signing in works, and the one choice worth making now.
import { render } from "preact";
import { send } from "../messages/client.ts";
import type { OptionsState } from "../messages/index.ts";
import { sendStoppable } from "./common/checked-form.tsx";
import { Hint, Logo, Note, type WithChildren } from "./common/elements.tsx";
import { type Followed, followState } from "./common/follow-state.ts";
import { NewPassphraseForm } from "./common/passphrase-forms.tsx";
import { PinAdvice } from "./common/pin-advice.tsx";
import { ShortcutKeys } from "./common/shortcut-keys.tsx";
import { labelPage, type MessageKey, t } from "./common/wording.tsx";

function Step({ title, text, children }: WithChildren & { title: MessageKey; text: MessageKey }) {
  return (
    <li>
      <h2>{t(title)}</h2>
      <Hint>{t(text)}</Hint>
      {children}
    </li>
  );
}

function KeepAccounts({ vault }: Pick<OptionsState, "vault">) {
  if (vault.state !== "session") return <Note tone="good">{t("passphraseSet")}</Note>;
  return (
    <>
      <Hint>
        {t("keepOptional")} {t("passphraseAdvice")}
      </Hint>
      <NewPassphraseForm
        label="setPassphrase"
        apply={(passphrase, { signal }) =>
          sendStoppable({ type: "set-passphrase", passphrase }, signal)
        }
      />
    </>
  );
}

function WelcomePage({ state }: Followed<OptionsState>) {
  return (
    <main class="welcome">
      <div class="hero">
        <Logo size={64} />
        <h1>{t("welcomeTitle")}</h1>
        <p>{t("welcomeLead")}</p>
      </div>
      <PinAdvice />
      <ol class="steps">
        <Step title="stepType" text="stepTypeText" />
        <Step title="stepSave" text="stepSaveText" />
        <Step title="stepKey" text="stepKeyText">
          <ShortcutKeys />
        </Step>
      </ol>
      <section class="panel">
        <div class="stack">
          <h2>{t("keepHeading")}</h2>
          <div class="stack" aria-live="polite">
            {state && <KeepAccounts vault={state.vault} />}
          </div>
        </div>
      </section>
      <p class="links">
        <a href="options.html">{t("openSettings")}</a>
        <a href="options.html#managers">{t("managersOff")}</a>
        <a href="options.html#backup">{t("importTitle")}</a>
      </p>
    </main>
  );
}

labelPage("welcomeTitle");
followState(
  ["vault-changed"],
  () => send({ type: "options-state" }),
  (followed) => render(<WelcomePage {...followed} />, document.body),
);
