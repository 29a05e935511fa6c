// The background has decided who gets a hash. These checks make sure that the form is still the one
// that it decided on: when the hash arrives, and again when the form is submitted.
import type { HashIdentity } from "../../lib/form/provider.ts";
import { canonicalUsername } from "../../lib/scheme/index.ts";
import type { Fill, FillResult, FormDescription } from "../messages/content.ts";

/** Whether a form that goes to `action` stays within `origin`. An opaque origin has no inside. */
export function staysWithin(action: string, origin: string): boolean {
  if (origin === "null" || !URL.canParse(action)) return false;
  const url = new URL(action);
  // React gives this action to the forms that it sends by itself. It takes their data nowhere.
  return url.protocol === "javascript:" || url.origin === origin;
}

/** Whether the form has a place for each hash of `fill`, or asks for the name alone if it has none. */
function hasInputsFor({ hash, newHash }: Fill, form: FormDescription): boolean {
  if (!hash && !newHash) return !!form.usernameOnly;
  return (!hash || form.fillable) && (!newHash || !!form.newPassword);
}

function takesUsername({ username }: Fill, form: FormDescription): boolean {
  try {
    return !form.fixedUsername || canonicalUsername(form.username, form.text) === username;
  } catch {
    return false;
  }
}

/** Why `fill` may not go into the form as it is now, if there is a reason. */
export function refusalOf(fill: Fill, now: FormDescription | null): FillResult | undefined {
  const chosen = ["document", "form", "id", "level", "text", "proof"] as const;
  if (!now || chosen.some((key) => now[key] !== fill[key])) return "changed";
  if (!hasInputsFor(fill, now) || !takesUsername(fill, now)) return "changed";
  return now.sameOriginAction ? undefined : "cross-origin-action";
}

/** The hash that `fill` holds for exactly this identity, of the current password or the new one. */
export function hashFor(fill: Fill, identity: HashIdentity, isNew = false): string | undefined {
  const { id, username, level, text } = identity;
  if (id !== fill.id || username !== fill.username || text !== fill.text) return undefined;
  if (level !== fill.level) return isNew ? undefined : fill.previous[level];
  return isNew ? fill.newHash : fill.hash;
}
