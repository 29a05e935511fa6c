import { LEVELS } from "../../../lib/scheme/levels.ts";
import type { FormState } from "../../messages/index.ts";
import { Note, type WithChildren } from "../common/elements.tsx";
import { amount, type MessageKey, phrase, t } from "../common/wording.tsx";

function Fact({ name, children }: WithChildren & { name: MessageKey }) {
  return (
    <div>
      <dt>{t(name)}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** Who would receive the hash, and what the form declares. */
export function SiteFacts({ site, form }: { site: string | null; form: FormState }) {
  const { origin, id, level, previousLevels } = form.target;
  const [scheme, host] = origin.split("://");
  const memory = amount(LEVELS[level].memoryKiB / 1024);
  return (
    <>
      <div>
        {/* The origin is never shortened: its end is what tells a site from its look-alike. */}
        <h2 class="origin" dir="ltr">
          <span>{scheme}://</span>
          {host}
        </h2>
        <dl class="facts">
          <Fact name="id">
            <bdi>{id}</bdi>
          </Fact>
          <Fact name="level">{t("levelWithMemory", level, memory)}</Fact>
          {previousLevels.length > 0 && (
            <Fact name="previousLevels">{previousLevels.join(", ")}</Fact>
          )}
        </dl>
      </div>
      {form.framed && (
        <Note tone="warning">{phrase("framed", origin, site ?? t("anotherSite"))}</Note>
      )}
      {form.insecure && <Note tone="warning">{t("plainHttp")}</Note>}
    </>
  );
}
