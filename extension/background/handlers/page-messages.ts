// What a content script may say. No answer to it names an account or holds a secret.
import * as v from "valibot";
import { ContentMessageSchema, type ContentSettings } from "../../messages/index.ts";
import { failureOf } from "../failure.ts";
import type { Parts } from "../parts.ts";
import type { Frame } from "../decision.ts";

async function formFound(frame: Frame, document: string, parts: Parts): Promise<ContentSettings> {
  const { forms, logins, signIn, shell, vault } = parts;
  if (await forms.add(frame, document)) {
    signIn.failures.delete(frame.tabId);
    // The page that reports a result may have a form too, and its news matters more.
    const login = await logins.last(frame.tabId);
    const question = login?.result === "accepted" && login.offer !== "none";
    const rejected = login?.result === "rejected";
    shell.setBadge(frame.tabId, question ? "question" : rejected ? "rejected" : "form");
    shell.notify({ type: "tab-changed" });
  }
  return { fieldButton: (await vault.settings()).fieldButton };
}

export async function answerPage(
  message: unknown,
  frame: Frame,
  parts: Parts,
): Promise<ContentSettings | boolean | null> {
  const { logins, signIn, shell, vault } = parts;
  const { success, output } = v.safeParse(ContentMessageSchema, message);
  if (!success) return null;
  switch (output.type) {
    case "form-found":
      return formFound(frame, output.document, parts);
    case "in-view":
      // Has a background that was stopped decrypt the vault before the user asks. The answer does
      // not wait, since its time would tell of the vault's state and size.
      void vault.status();
      return (await shell.hostAccess()) !== "after-restart";
    case "submitted":
      await logins.submitted(frame, output);
      break;
    case "result":
      await logins.reported(frame, output.accepted).catch((error: unknown) => {
        signIn.failures.set(frame.tabId, failureOf(error));
        shell.notify({ type: "tab-changed" });
      });
      break;
    case "open-popup":
      shell.openPopup(frame.tabId, { asked: true });
  }
  return null;
}
