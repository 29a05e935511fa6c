// The site's report on a login: <meta name="clipaha-result" content="accepted">, or "rejected".
import { unclobbered } from "../../lib/form/dom.ts";

export function resultTags(): HTMLMetaElement[] {
  return [
    ...unclobbered(document).querySelectorAll<HTMLMetaElement>('meta[name="clipaha-result"]'),
  ];
}

/** Whether the tag says that the site accepted, or nothing if it says neither. */
export function verdictOf(tag?: HTMLMetaElement): boolean | undefined {
  return tag?.content === "accepted" || (tag?.content === "rejected" ? false : undefined);
}
