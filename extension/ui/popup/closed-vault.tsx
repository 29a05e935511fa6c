// What the popup says of a vault that it cannot use.
import { useLayoutEffect, useState } from "preact/hooks";
import browser from "webextension-polyfill";
import type { PasskeyPrompt, PopupState } from "../../messages/index.ts";
import { Alert, Button, Note } from "../common/elements.tsx";
import { UnlockForm } from "../common/passphrase-forms.tsx";
import { unlockWithPasskey } from "../common/webauthn.ts";
import { snake, t } from "../common/wording.tsx";
import { openOptions } from "./popup-context.ts";

/** Set in the window that `openPasskeyWindow` opens. */
const IN_PASSKEY_WINDOW = new URLSearchParams(location.search).has("passkey");

/** An authenticator's dialog would close the toolbar's popup, so it moves to a window first. */
async function openPasskeyWindow(tabId: number): Promise<void> {
  const url = browser.runtime.getURL(`ui/popup.html?tab=${tabId}&passkey`);
  await browser.windows.create({ url, type: "popup", width: 440, height: 640 });
  window.close();
}

function LockedVault({ tabId, passkey }: Pick<PopupState, "tabId" | "passkey">) {
  const [problem, setProblem] = useState<string>();

  async function tryPasskey(prompt: PasskeyPrompt): Promise<void> {
    setProblem(undefined);
    if (IN_PASSKEY_WINDOW) setProblem(await unlockWithPasskey(prompt));
    else await openPasskeyWindow(tabId);
  }

  useLayoutEffect(() => {
    if (IN_PASSKEY_WINDOW && passkey) void tryPasskey(passkey);
  }, []);

  const otherWays = (
    <>
      {passkey && <Button onClick={() => tryPasskey(passkey)}>{t("usePasskey")}</Button>}
      <Button class="quiet" onClick={() => openOptions()}>
        {t("forgot")}
      </Button>
    </>
  );
  return (
    <section class="card stack">
      <h2>{t("vaultLocked")}</h2>
      <UnlockForm beside={otherWays} />
      <Alert message={problem} />
    </section>
  );
}

export function ClosedVault({ state: { tabId, vault, passkey } }: { state: PopupState }) {
  if (vault.state === "locked") return <LockedVault tabId={tabId} passkey={passkey} />;
  if (vault.state !== "unreadable") return null;
  return (
    <Note tone="error">
      <p>{t(`unreadable_${snake(vault.problem)}`)}</p>
      <Button class="link" onClick={() => openOptions()}>
        {t("openSettings")}
      </Button>
    </Note>
  );
}
