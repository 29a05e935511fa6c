import { send } from "../../messages/client.ts";
import type { Access, PairingQuestion, Target } from "../../messages/index.ts";
import { button, type Child, h } from "../parts/dom.ts";
import { field, form, problemOf } from "../parts/forms.ts";
import { actions, hint, note } from "../parts/notes.ts";
import { phrase, snake, t } from "../parts/text.ts";
import { question } from "./choice.ts";
import type { Context } from "./context.ts";

export interface PrivateSignIn {
  target: Target;
  access: Access;
  /** A private window, where a pairing is not kept. */
  passing: boolean;
}

/** The password form, or what stands in its way. */
export function privateSignIn(context: Context, data: PrivateSignIn, username: string): Child {
  const { target, access } = data;
  if (access.kind === "allowed") return passwordForm(context, target, username);
  if (access.kind === "pairing") return pairing(context, data, access);
  return note(
    "error",
    h("p", {}, phrase(`refused_${snake(access.reason)}`, target.origin, target.id)),
    h("p", {}, t("refusedAdvice")),
  );
}

function passwordForm(context: Context, target: Target, knownName: string): Child {
  const username = field("username", "text");
  const password = field("password", "password");
  username.input.value = knownName;
  (username.input.value ? password : username).input.dataset.focus = "";
  return form({
    fields: [username, password],
    label: "signIn",
    beside: hint(t("privateHint")),
    async submit() {
      const outcome = await context.work(
        send({
          type: "private-sign-in",
          target,
          username: username.input.value,
          password: password.input.value,
        }),
      );
      if (outcome.ok) window.close();
      return problemOf(outcome, ({ field }) => (field === "username" ? username : password));
    },
  });
}

/** More origins than this would push the buttons out of sight. */
const KNOWN_SHOWN = 3;

function pairing(
  context: Context,
  { target, passing }: PrivateSignIn,
  { reason, knownAt, unchecked }: PairingQuestion,
): Child {
  async function pair(): Promise<void> {
    const outcome = await send({ type: "pair", target });
    context.report(outcome.ok ? null : outcome.error);
  }
  const known = [...knownAt.slice(0, KNOWN_SHOWN), ...(knownAt.length > KNOWN_SHOWN ? ["…"] : [])];
  return question(
    t("pairQuestion"),
    h("p", {}, t(`pairing_${snake(reason)}`), " ", phrase("pairAdvice", target.origin)),
    known.length > 0 && note("error", phrase("pairKnown", known.join(", "))),
    unchecked && hint(t(`unchecked_${unchecked}`)),
    passing && hint(t("pairPassing")),
    actions(
      button(t("pair"), pair, { class: known.length > 0 ? "danger" : "primary" }),
      button(t("cancel"), () => window.close()),
    ),
  );
}
