import { createContext } from "preact";
import { useContext, useLayoutEffect } from "preact/hooks";
import browser from "webextension-polyfill";
import type { Failure, FormState, Outcome } from "../../messages/index.ts";
import type { MessageKey } from "../common/wording.tsx";
import type { InputGuard } from "./input-guard.ts";

/** What the popup's root offers to the components inside it. */
export interface PopupControls {
  guard: InputGuard;
  /** Whether filling the form also sends it. */
  submitsAtOnce: boolean;
  /** Shows a failure at the top of the popup, or with null takes it away. */
  report: (failure: Failure | null) => void;
  /**
   * Shows progress in place of the choices while a request to fill the form is under way, and
   * closes the popup once it is filled.
   */
  fillForm: (request: Promise<Outcome<unknown>>) => Promise<Outcome<unknown>>;
}

export const PopupContext = createContext({} as PopupControls);

export const usePopup = () => useContext(PopupContext);

/** Names the button that fills the form for what it then does, as far as the form tells. */
export function useFillLabel(form: FormState, purpose = form.purpose): MessageKey {
  if (!usePopup().submitsAtOnce) return "fillIn";
  if (purpose === "change") return "changePassword";
  // A form that takes any name and a new password may be a registration or a reset.
  if (purpose === "new-password") return form.fixedUsername ? "setPassword" : "fillInAndSend";
  return form.purpose === "change" ? "fillInAndSend" : "signIn";
}

/** Like `fillForm`, for a choice that has no field to show a failure beside. */
export function useChoose(): (request: Promise<Outcome<unknown>>) => Promise<void> {
  const { fillForm, report } = usePopup();
  return async (request) => {
    const outcome = await fillForm(request);
    if (!outcome.ok) report(outcome.error);
  };
}

/** Raises the guard whenever `offer` changes, since a click or a key then means something else. */
export function useGuardOver(offer: unknown): void {
  const { guard } = usePopup();
  useLayoutEffect(() => guard.raise(), [JSON.stringify(offer)]);
}

export async function openOptions(section?: "managers"): Promise<void> {
  if (section) await browser.tabs.create({ url: `/ui/options.html#${section}` });
  else await browser.runtime.openOptionsPage();
  window.close();
}
