// What follows a login: the save question, or the hint after a rejected one.
import { send } from "../../messages/client.ts";
import type { LastLogin } from "../../messages/index.ts";
import { button, type Child, fill, h } from "../parts/dom.ts";
import { actions, hint, note } from "../parts/notes.ts";
import { newPassphraseForm } from "../parts/passphrase.ts";
import { phrase, t } from "../parts/text.ts";
import { conclude, type Context } from "./context.ts";

export interface AfterLogin {
  tabId: number;
  login: LastLogin;
  /** The vault has no passphrase, so it ends with the browser. */
  passing: boolean;
}

export function lastLogin(context: Context, { tabId, login, passing }: AfterLogin): Child {
  const { key, username, origin, offer, result, source } = login;
  const answer = (answer: "save" | "never" | "dismiss") =>
    send({ type: "answer-save", tabId, key, answer });
  const close = (how: Parameters<typeof answer>[0]) => async () =>
    conclude(context, await answer(how));

  if (result === "rejected") {
    return note(
      "warning",
      h("p", {}, phrase("rejected", username), " ", t(`rejected_${source}`)),
      button(t("dismiss"), () => answer("dismiss"), { class: "link" }),
    );
  }
  if (offer === "none") return null;

  const card = h("section", { class: "card stack" });
  const asked = result === "accepted";
  // The question can open by itself, so the focus goes to it and not to an answer.
  const heading = h(
    "h2",
    { tabindex: "-1", "data-focus": asked && offer !== "unlock" },
    t(offer === "replace" ? "replaceQuestion" : "saveQuestion"),
  );

  function askForPassphrase(): void {
    const back = button(t("back"), () => {
      ask();
      heading.focus();
    });
    const form = newPassphraseForm({
      label: "setAndSave",
      beside: back,
      async use(passphrase) {
        const outcome = await send({ type: "set-passphrase", passphrase });
        if (outcome.ok) conclude(context, await answer("save"));
        return outcome;
      },
    });
    fill(card, h("h2", {}, t("keepHeading")), hint(t("passphraseAdvice")), form);
    card.querySelector("input")?.focus();
  }

  function ask(): void {
    const save = button(t(offer === "replace" ? "replace" : "save"), close("save"), {
      class: asked && "primary",
    });
    fill(
      card,
      heading,
      h("p", {}, phrase("accountAt", username, origin)),
      offer === "replace" && hint(t("replaceHint")),
      offer === "unlock" && hint(t("unlockToSave")),
      !asked && hint(t("unreportedHint")),
      actions(
        offer !== "unlock" && save,
        button(t("notNow"), asked ? close("dismiss") : () => answer("dismiss")),
        offer === "save" && button(t("never"), close("never"), { class: "quiet" }),
      ),
      passing &&
        note(
          "plain",
          h("p", {}, t("savePassing")),
          button(t("keepWithPassphrase"), askForPassphrase, { class: "link" }),
        ),
    );
  }

  ask();
  return card;
}
