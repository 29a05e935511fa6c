// Every word on screen comes through here from _locales.
import browser from "webextension-polyfill";
import type messages from "../../_locales/en/messages.json";
import type { Failure } from "../../messages/index.ts";
import { type Child, h } from "./dom.ts";

/** A key that is missing from the English messages does not compile. */
export type Key = keyof typeof messages;

type Snake<Code> = Code extends `${infer Head}-${infer Tail}` ? `${Head}_${Snake<Tail>}` : Code;

export function t(key: Key, ...values: string[]): string {
  return browser.i18n.getMessage(key, values);
}

/** Turns a code into the end of a key, since keys cannot hold hyphens. */
export function snake<Code extends string>(code: Code): Snake<Code> {
  return code.replaceAll("-", "_") as Snake<Code>;
}

/** Text that a page or a user chose, set apart so that it cannot reorder or pose as our words. */
export function quoted(text: string): HTMLElement {
  return h("bdi", {}, text);
}

const GAP = "\uE000";

/** A message with each value `quoted` in its place. */
export function phrase(key: Key, ...values: string[]): Child {
  return t(key, ...values.map((_, index) => `${GAP}${index}${GAP}`))
    .split(GAP)
    .map((part, index) => (index % 2 ? quoted(values[Number(part)] ?? "") : part));
}

const isHostCode = (code: string): code is `host-${string}` => code.startsWith("host-");

/** Says what happened and what to do next. */
export function explain({ code, field, detail = "" }: Failure): string {
  // The host is a program of its own, and knows better what to mend on this machine.
  if (isHostCode(code)) return t("hostSays", detail);
  if (code === "invalid-input" && (field === "username" || field === "password")) {
    return t(`invalid_${field}`);
  }
  return t(`error_${snake(code)}`);
}

/** A number in the language of the messages, such as "15 minutes". */
export function amount(value: number, unit?: "minute" | "hour" | "day"): string {
  return value.toLocaleString(t("language"), unit && { style: "unit", unit, unitDisplay: "long" });
}

/** Names the page, and gives it the language and direction of the messages. */
export function labelPage(title: Key): void {
  document.title = t(title);
  document.documentElement.lang = t("language");
  document.documentElement.dir = t("direction");
}
