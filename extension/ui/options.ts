// The options page: the vault, what it holds, the settings and the password managers.
import { send } from "../messages/client.ts";
import { backupPanel } from "./options/backup.ts";
import { announce, section, toast } from "./options/layout.ts";
import { lists } from "./options/lists.ts";
import { managersPanel } from "./options/managers.ts";
import { settings } from "./options/settings.ts";
import { type Condition, vaultPanel } from "./options/vault.ts";
import { fill, h, slot } from "./parts/dom.ts";
import { follow } from "./parts/follow.ts";
import { logo } from "./parts/notes.ts";
import { explain, labelPage, t } from "./parts/text.ts";

const vault = slot({ class: "rows" });
const contents = lists();
const preferences = settings();
const backup = slot({ class: "rows" });
const main = h(
  "main",
  { hidden: true },
  section("vault", "vault", vault.element),
  contents.sections,
  preferences.section,
  section("managers", "managers", managersPanel()),
  section("backup", "backup", backup.element),
  toast,
);

labelPage("optionsTitle");
fill(
  document.body,
  h(
    "header",
    {},
    logo(32),
    h("h1", {}, t("optionsTitle")),
    h("a", { href: "welcome.html" }, t("howItWorks")),
  ),
  main,
);

/** When the control that had the focus goes away, the keyboard carries on from its section. */
let lastSection: Element | null = null;
main.addEventListener(
  "focusin",
  ({ target }) => (lastSection = (target as Element).closest("section")),
);
new MutationObserver(() => {
  if (document.activeElement !== document.body) return;
  lastSection?.querySelector("h2")?.focus({ preventScroll: true });
}).observe(document.body, { childList: true, subtree: true });

follow(
  ["vault-changed"],
  () => send({ type: "options-state" }),
  (outcome) => {
    const first = main.hidden;
    main.hidden = false;
    if (!outcome.ok) {
      announce(explain(outcome.error));
      return;
    }
    const { vault: status, listing } = outcome.value;
    vault.draw<Condition>(status.state === "open" ? { state: "open" } : status, vaultPanel);
    contents.draw(listing);
    preferences.draw(outcome.value);
    backup.draw(listing !== null, backupPanel);
    if (!first) return;
    if (location.hash)
      document.getElementById(location.hash.slice(1))?.querySelector("h2")?.focus();
    else vault.element.querySelector("input")?.focus();
  },
);
