import { send } from "../../messages/client.ts";
import type { OptionsState } from "../../messages/index.ts";
import type { Settings } from "../../vault/index.ts";
import { button, type Child, fill, h } from "../parts/dom.ts";
import { shortcut } from "../parts/shortcut.ts";
import { amount, t } from "../parts/text.ts";
import { announceOutcome, labelledRow, row, section } from "./layout.ts";

type NameOf<Type> = {
  [Name in keyof Settings]: Settings[Name] extends Type ? Name : never;
}[keyof Settings];

function minutes(value: number): string {
  if (value === 0) return t("neverLock");
  return value % 60 === 0 ? amount(value / 60, "hour") : amount(value, "minute");
}

function days(value: number): string {
  return value === 0 ? t("noCache") : amount(value, "day");
}

/** The controls stay in place, so that the keyboard's focus does too. */
export function settings(): { section: Child; draw(state: OptionsState): void } {
  const setters: ((settings: Settings) => void)[] = [];
  let stored: Settings | undefined;

  function showStored(): void {
    for (const set of setters) if (stored) set(stored);
  }

  async function update(changes: Partial<Settings>): Promise<void> {
    const outcome = await send({ type: "update-settings", changes });
    if (!announceOutcome(outcome, "settingSaved")) showStored();
  }

  function toggle(name: NameOf<boolean>): Child {
    const input = h("input", { type: "checkbox", role: "switch" });
    input.addEventListener("change", () => void update({ [name]: input.checked }));
    setters.push((current) => (input.checked = current[name]));
    return labelledRow(`setting_${name}`, `hint_${name}`, input);
  }

  function menu(name: NameOf<number>, values: number[], word: (value: number) => string): Child {
    const select = h("select");
    select.addEventListener("change", () => void update({ [name]: Number(select.value) }));
    setters.push((current) => {
      if (select.value === `${current[name]}`) return;
      const offered = [...new Set([...values, current[name]])];
      fill(
        select,
        offered.map((value) => h("option", { value: `${value}` }, word(value))),
      );
      select.value = `${current[name]}`;
    });
    return labelledRow(`setting_${name}`, `hint_${name}`, select);
  }

  const count = h("span");
  const clear = async () => announceOutcome(await send({ type: "clear-cache" }), "cacheCleared");
  const cacheRow = row(t("cache"), count, button(t("clearCache"), clear));

  return {
    section: section(
      "settings",
      "settings",
      row(t("shortcut"), t("shortcutHint"), shortcut()),
      toggle("submitAtOnce"),
      toggle("fieldButton"),
      menu("autoLockMinutes", [1, 5, 15, 30, 60, 240, 0], minutes),
      toggle("lockWithScreen"),
      menu("cacheDays", [1, 7, 30, 90, 365, 0], days),
      cacheRow,
    ),
    draw(state) {
      stored = state.settings;
      showStored();
      cacheRow.hidden = !state.listing;
      fill(count, t("cacheCount", amount(state.listing?.cacheEntries ?? 0)));
    },
  };
}
