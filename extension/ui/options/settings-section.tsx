import { send } from "../../messages/client.ts";
import type { OptionsState } from "../../messages/index.ts";
import type { Settings } from "../../vault/index.ts";
import { Button } from "../common/elements.tsx";
import { ShortcutKeys } from "../common/shortcut-keys.tsx";
import { amount, t } from "../common/wording.tsx";
import { MenuRow, Row, Section, SwitchRow } from "./options-layout.tsx";
import { useOverlays } from "./overlays.tsx";

function minutes(value: number): string {
  if (value === 0) return t("neverLock");
  return value % 60 === 0 ? amount(value / 60, "hour") : amount(value, "minute");
}

function days(value: number): string {
  return value === 0 ? t("noCache") : amount(value, "day");
}

export function SettingsSection({ settings, listing }: Pick<OptionsState, "settings" | "listing">) {
  const { announceOutcome } = useOverlays();
  const clear = async () => announceOutcome(await send({ type: "clear-cache" }), "cacheCleared");
  const setting = <Name extends keyof Settings>(name: Name) => ({
    label: `setting_${name}` as const,
    detail: `hint_${name}` as const,
    stored: settings[name],
    store: (value: Settings[Name]) => send({ type: "update-settings", changes: { [name]: value } }),
  });
  return (
    <Section title="settings">
      <Row title={t("shortcut")} detail={t("shortcutHint")}>
        <ShortcutKeys />
      </Row>
      <SwitchRow {...setting("submitAtOnce")} />
      <SwitchRow {...setting("fieldButton")} />
      <MenuRow {...setting("autoLockMinutes")} values={[1, 5, 15, 30, 60, 240, 0]} word={minutes} />
      <SwitchRow {...setting("lockWithScreen")} />
      <MenuRow {...setting("cacheDays")} values={[1, 7, 30, 90, 365, 0]} word={days} />
      {listing && (
        <Row title={t("cache")} detail={t("cacheCount", amount(listing.cacheEntries))}>
          <Button onClick={clear}>{t("clearCache")}</Button>
        </Row>
      )}
    </Section>
  );
}
