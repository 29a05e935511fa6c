// Every word on screen comes through here from _locales.
import type { ComponentChildren } from "preact";
import browser from "webextension-polyfill";
import type messages from "../../_locales/en/messages.json";
import type { Failure, FormState } from "../../messages/index.ts";
import { LIMITS } from "../../vault/limits.ts";

/** A key that is missing from the English messages does not compile. */
export type MessageKey = keyof typeof messages;

type Snake<Code> = Code extends `${infer Head}-${infer Tail}` ? `${Head}_${Snake<Tail>}` : Code;

export function t(key: MessageKey, ...values: string[]): string {
  return browser.i18n.getMessage(key, values);
}

/** Turns a code into the end of a key, since keys cannot hold hyphens. */
export function snake<Code extends string>(code: Code): Snake<Code> {
  return code.replaceAll("-", "_") as Snake<Code>;
}

/** A private-use character, which no message holds. It marks the places of the values. */
const MARK = "\uE000";

/**
 * A message whose values a page or a user chose. Each is set apart in a `bdi` element, so that it
 * cannot reorder our words or pose as them.
 */
export function phrase(key: MessageKey, ...values: string[]): ComponentChildren {
  return t(key, ...values.map((_, index) => `${MARK}${index}${MARK}`))
    .split(MARK)
    .map((part, index) => (index % 2 ? <bdi>{values[Number(part)]}</bdi> : part));
}

/** The label of the username's field, after what the page calls it. */
export function nameCaption({ nameKind }: FormState): MessageKey {
  return nameKind === "username" ? nameKind : `name_${snake(nameKind)}`;
}

const isHostCode = (code: string): code is `host-${string}` => code.startsWith("host-");

/** Says what happened and what to do next. */
export function explain({ code, field, detail = "" }: Failure): string {
  // The host's own message is shown, because only the host knows what to mend on this machine.
  if (isHostCode(code)) return t("hostSays", detail);
  if (code === "file-too-large")
    return t("error_file_too_large", amount(LIMITS.fileBytes / 2 ** 20));
  const named = field === "username" || field === "password" || field === "newPassword";
  return t(code === "invalid-input" && named ? `invalid_${field}` : `error_${snake(code)}`);
}

/** A number in the language of the messages, such as "15 minutes". */
export function amount(value: number, unit?: "minute" | "hour" | "day"): string {
  return value.toLocaleString(t("language"), unit && { style: "unit", unit, unitDisplay: "long" });
}

/** A date with its time to the second, so that two tries of one day differ. */
export function moment(when: number | string): string {
  return new Date(when).toLocaleString(t("language"), { dateStyle: "short", timeStyle: "medium" });
}

/** Names the page, and gives it the language and direction of the messages. */
export function labelPage(title: MessageKey): void {
  document.title = t(title);
  document.documentElement.lang = t("language");
  document.documentElement.dir = t("direction");
}
