// The first-run page: how signing in works, and the one choice worth making now.
import { send } from "../messages/client.ts";
import { type Child, fill, h, slot } from "./parts/dom.ts";
import { follow } from "./parts/follow.ts";
import { hint, logo, note } from "./parts/notes.ts";
import { newPassphraseForm } from "./parts/passphrase.ts";
import { shortcut } from "./parts/shortcut.ts";
import { type Key, labelPage, t } from "./parts/text.ts";

function step(title: Key, text: Key, extra?: Child): Child {
  return h("li", {}, h("h2", {}, t(title)), hint(t(text)), extra);
}

const keep = slot({ "aria-live": "polite" });

labelPage("welcomeTitle");
fill(
  document.body,
  h(
    "main",
    { class: "welcome" },
    h(
      "div",
      { class: "hero" },
      logo(64),
      h("h1", {}, t("welcomeTitle")),
      h("p", {}, t("welcomeLead")),
    ),
    h(
      "ol",
      { class: "steps" },
      step("stepType", "stepTypeText"),
      step("stepSave", "stepSaveText"),
      step("stepKey", "stepKeyText", shortcut()),
    ),
    h(
      "section",
      { class: "panel" },
      h("div", { class: "stack" }, h("h2", {}, t("keepHeading")), keep.element),
    ),
    h(
      "p",
      { class: "links" },
      h("a", { href: "options.html" }, t("openSettings")),
      h("a", { href: "options.html#managers" }, t("managersOff")),
      h("a", { href: "options.html#backup" }, t("importTitle")),
    ),
  ),
);

follow(
  ["vault-changed"],
  () => send({ type: "options-state" }),
  (outcome) => {
    if (!outcome.ok) return;
    keep.draw(outcome.value.vault.state === "session", (passing) =>
      passing
        ? [
            hint(t("keepOptional"), " ", t("passphraseAdvice")),
            newPassphraseForm({
              label: "setPassphrase",
              use: (passphrase) => send({ type: "set-passphrase", passphrase }),
            }),
          ]
        : note("good", t("passphraseSet")),
    );
  },
);
