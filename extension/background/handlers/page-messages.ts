// Answers the messages of content scripts. No answer names an account or holds a secret.
import * as v from "valibot";
import type { Frame } from "../../decision.ts";
import { ContentMessageSchema, type ContentSettings } from "../../messages/index.ts";
import type { Services } from "../services.ts";

export async function answerPage(
  message: unknown,
  frame: Frame,
  services: Services,
): Promise<ContentSettings | boolean | null> {
  const { browser, cache, newPasswords, reports, signIns, vault } = services;
  const { success, output } = v.safeParse(ContentMessageSchema, message);
  if (!success) return null;
  switch (output.type) {
    case "form-found":
      return formFound(frame, output.document, services);
    case "in-view":
      // If the background was stopped, this decrypts the vault before the user needs it. It is not
      // awaited, because the delay would tell the page about the vault's state and size.
      void vault.status();
      return (await browser.hostAccess()) !== "after-restart";
    case "submitted":
      cache.submitted(frame, output.hash);
      await reports.submitted(frame, output);
      break;
    case "result":
      void cache.reported(frame, output.accepted);
      await reports
        .reported(frame, output.accepted)
        .catch((error: unknown) => signIns.noteFailure(frame.tabId, error));
      break;
    case "unsent":
      await newPasswords.unsent(output.key);
      break;
    case "open-popup":
      browser.openPopup(frame.tabId, { asked: true });
  }
  return null;
}

async function formFound(
  frame: Frame,
  document: string,
  { browser, engine, forms, questions, signIns, vault }: Services,
): Promise<ContentSettings> {
  if (await forms.add(frame, document)) {
    signIns.forgetOutcome(frame.tabId);
    // The page that reports a result may have a form too. The result's badge takes precedence.
    const tab = { tabId: frame.tabId, url: frame.topOrigin ?? undefined, private: frame.private };
    browser.setBadge(frame.tabId, (await questions.badge(tab)) ?? "form");
    browser.notify({ type: "tab-changed" });
  }
  return { fieldButton: (await vault.settings()).fieldButton, allCores: engine.allCores };
}
