// The options page: the vault, what it holds, the settings and the password managers.
import { render } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { send } from "../messages/client.ts";
import type { OptionsState } from "../messages/index.ts";
import { Alert, Logo, onFocusLost } from "./common/elements.tsx";
import { type Followed, followState } from "./common/follow-state.ts";
import { explain, labelPage, t } from "./common/wording.tsx";
import { BackupSection } from "./options/backup-section.tsx";
import { ListSections } from "./options/list-sections.tsx";
import { ManagersSection } from "./options/managers-section.tsx";
import { Overlays } from "./options/overlays.tsx";
import { SettingsSection } from "./options/settings-section.tsx";
import { VaultSection } from "./options/vault-section.tsx";

function Sections(state: OptionsState) {
  useLayoutEffect(() => {
    const linked = document.getElementById(location.hash.slice(1))?.querySelector("h2");
    (linked ?? document.querySelector<HTMLElement>("#vault input"))?.focus();
  }, []);
  return (
    <Overlays locked={state.vault.state === "locked"}>
      <VaultSection vault={state.vault} passkey={state.passkey} />
      <ListSections listing={state.listing} />
      <SettingsSection settings={state.settings} listing={state.listing} />
      <ManagersSection />
      <BackupSection vault={state.vault} listing={state.listing} />
    </Overlays>
  );
}

function OptionsPage({ state, loadFailure }: Followed<OptionsState>) {
  return (
    <>
      <header>
        <Logo size={32} />
        <h1>{t("optionsTitle")}</h1>
        <a href="welcome.html">{t("howItWorks")}</a>
      </header>
      <main>
        <Alert message={loadFailure && explain(loadFailure)} />
        {state && <Sections {...state} />}
      </main>
    </>
  );
}

// When the control that had the focus goes away, the keyboard carries on from its section.
let lastSection: Element | null = null;
addEventListener("focusin", ({ target }) => {
  lastSection = (target as Element).closest("section") ?? lastSection;
});
onFocusLost(() => lastSection?.querySelector("h2")?.focus({ preventScroll: true }));

labelPage("optionsTitle");
followState(
  ["vault-changed"],
  () => send({ type: "options-state" }),
  (followed) => render(<OptionsPage {...followed} />, document.body),
);
