import { LEVELS } from "../../../lib/scheme/index.ts";
import type { FormState } from "../../messages/index.ts";
import { type Child, h } from "../parts/dom.ts";
import { hint, note } from "../parts/notes.ts";
import { amount, phrase, quoted, t } from "../parts/text.ts";

/** The whole origin, never shortened: its end is what tells a site from its look-alike. */
function originHeading(origin: string): Child {
  const [scheme = "", host = ""] = origin.split("://");
  return h("h2", { class: "origin", dir: "ltr" }, h("span", {}, `${scheme}://`), host);
}

export type SiteForm = Pick<FormState, "target" | "framed" | "insecure">;

/** Who would receive the hash, and what the form declares. */
export function siteWithForm(site: string | null, { target, framed, insecure }: SiteForm): Child {
  const memory = amount(LEVELS[target.level].memoryKiB / 1024);
  const fact = (name: string, value: Child) => h("div", {}, h("dt", {}, name), h("dd", {}, value));
  return [
    h(
      "div",
      {},
      originHeading(target.origin),
      h(
        "dl",
        { class: "facts" },
        fact(t("id"), quoted(target.id)),
        fact(t("level"), t("levelWithMemory", target.level, memory)),
        target.previousLevels.length > 0 &&
          fact(t("previousLevels"), target.previousLevels.join(", ")),
      ),
    ),
    framed && note("warning", phrase("framed", target.origin, site ?? t("anotherSite"))),
    insecure && note("warning", t("plainHttp")),
  ];
}

export function siteWithoutForm(site: string | null): Child {
  return h(
    "div",
    { class: "nothing" },
    h("h2", {}, t("noForm")),
    hint(site ? phrase("noFormAt", site) : t("noFormHint")),
  );
}
