// What a form calls its username. The popup has its own words for each kind and never shows the
// page's, or a page could label a field of the popup "Master password" and receive what is typed.
import type { NameKind } from "../messages/content.ts";

const EMAIL = /e-?mail|courriel|correo|メール/i;
const USERNAME = /user|benutzer|usuario|utilisateur|identifiant|ユーザー/i;
const PHONE = /phone|mobile|tel[eé]f|téléph|handy|móvil|電話/i;

export function nameKind(input: HTMLInputElement): NameKind {
  const label = input.labels?.[0]?.textContent ?? input.ariaLabel ?? input.placeholder;
  const says = (words: RegExp) => words.test(label);
  if (input.type === "email") return "email";
  if (says(EMAIL)) return says(USERNAME) ? "username-or-email" : "email";
  if (says(USERNAME)) return "username";
  if (says(PHONE) || input.type === "tel") return "phone";
  return input.inputMode === "email" ? "email" : "username";
}
