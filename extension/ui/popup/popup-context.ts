import { createContext } from "preact";
import { useContext, useLayoutEffect } from "preact/hooks";
import browser from "webextension-polyfill";
import type { Failure, Outcome } from "../../messages/index.ts";
import type { InputGuard } from "./input-guard.ts";

/** What the popup's root offers to the components inside it. */
export interface PopupControls {
  guard: InputGuard;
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
