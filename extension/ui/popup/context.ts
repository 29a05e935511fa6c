import browser from "webextension-polyfill";
import type { Failure, Outcome } from "../../messages/index.ts";
import type { Guard } from "./guard.ts";

/** What the parts of the popup may ask of the whole. */
export interface Context {
  guard: Guard;
  /** Shows a failure at the top of the popup, or with null takes it away. */
  report(failure: Failure | null): void;
  /** Shows progress in place of the choices while `request` is under way. */
  work<Value>(request: Promise<Outcome<Value>>): Promise<Outcome<Value>>;
}

/** Closes the popup if the request worked, and otherwise says why it did not. */
export function conclude(context: Context, outcome: Outcome<unknown>): void {
  if (outcome.ok) window.close();
  else context.report(outcome.error);
}

export async function openOptions(section?: "managers"): Promise<void> {
  if (section) await browser.tabs.create({ url: `/ui/options.html#${section}` });
  else await browser.runtime.openOptionsPage();
  window.close();
}
