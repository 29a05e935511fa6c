import type { VaultStatus } from "../../vault/index.ts";
import { button, type Child, h } from "../parts/dom.ts";
import { note } from "../parts/notes.ts";
import { unlockForm } from "../parts/passphrase.ts";
import { snake, t } from "../parts/text.ts";
import { openOptions } from "./context.ts";

/** What the popup says of a vault that it cannot use. */
export function closedVault(status: VaultStatus | null): Child {
  if (status?.state === "locked") {
    const forgot = button(t("forgot"), () => openOptions(), { class: "quiet" });
    return h("section", { class: "card stack" }, h("h2", {}, t("vaultLocked")), unlockForm(forgot));
  }
  return (
    status?.state === "unreadable" &&
    note(
      "error",
      h("p", {}, t(`unreadable_${snake(status.problem)}`)),
      button(t("openSettings"), () => openOptions(), { class: "link" }),
    )
  );
}
