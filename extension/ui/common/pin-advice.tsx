import { useLayoutEffect, useState } from "preact/hooks";
import browser from "webextension-polyfill";
import { Note } from "./elements.tsx";
import { t } from "./wording.tsx";

/** Says how to show the toolbar icon while it is hidden. Chrome lets no extension pin itself. */
export function PinAdvice() {
  const [hidden, setHidden] = useState(false);
  useLayoutEffect(() => {
    const { action, runtime } = browser;
    // Firefox puts the icon where its manifest says.
    if (runtime.getManifest().action?.default_area) return;
    const check = () => void action.getUserSettings().then((now) => setHidden(!now.isOnToolbar));
    check();
    // Pinning takes the focus from the page, which gets it back afterwards.
    addEventListener("focus", check);
  }, []);
  return hidden && <Note tone="plain">{t("pinAdvice")}</Note>;
}
