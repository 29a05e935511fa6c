// The content script's rules for letting an autofilled hash into the page.
import type { Login } from "../../lib/form/provider.ts";
import type { Fill, FillResult, FormDescription } from "../messages/content.ts";

/** Whether a form that goes to `action` stays within `origin`. An opaque origin has no inside. */
export function staysWithin(action: string, origin: string): boolean {
  if (origin === "null" || !URL.canParse(action)) return false;
  const url = new URL(action);
  // React gives this action to the forms that it sends by itself. It takes their data nowhere.
  return url.protocol === "javascript:" || url.origin === origin;
}

/** Why `fill` may not go into the form as it is now, if there is a reason. */
export function refusalOf(fill: Fill, now: FormDescription | null): FillResult | undefined {
  const chosen = ["document", "form", "id", "level", "text"] as const;
  if (!now?.fillable || chosen.some((key) => now[key] !== fill[key])) return "changed";
  return now.sameOriginAction ? undefined : "cross-origin-action";
}

/** The hash that `fill` holds for exactly this login, if it holds one. */
export function hashFor(fill: Fill, { id, username, level, text }: Login): string | undefined {
  if (id !== fill.id || username !== fill.username || text !== fill.text) return undefined;
  return level === fill.level ? fill.hash : fill.previous[level];
}
