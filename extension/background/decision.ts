// Who gets what. Every decision about a secret is one of these pure functions.
import { getDomain } from "tldts";
import { type Level, LEVEL_NAMES } from "../../lib/scheme/index.ts";
import type {
  Access,
  FailureCode,
  FormDescription,
  FormState,
  PairingReason,
  Refusal,
  Target,
} from "../messages/index.ts";
import type { CacheScope } from "../vault/index.ts";

/** What the browser, never the page, says of a message's sender. */
export interface Sender {
  origin?: string;
  url?: string;
  frameId?: number;
  documentId?: string;
  tab?: { id?: number; url?: string; incognito: boolean; cookieStoreId?: string };
}

/** A web document that has spoken to the background. */
export interface Frame {
  tabId: number;
  frameId: number;
  /** Missing in browsers that have no document ids. */
  documentId?: string;
  origin: string;
  /** The origin of the tab's own page, or null if that is no web page. */
  topOrigin: string | null;
  container: string;
  private: boolean;
}

/** The origin of an HTTP or HTTPS address. Null for any other, and for the opaque origin `null`. */
export function webOrigin(address: string | undefined): string | null {
  const url = URL.parse(address ?? "");
  return url?.protocol === "https:" || url?.protocol === "http:" ? url.origin : null;
}

/** Only the popup, the options page and the first-run page may manage the vault or release. */
export function isOwnPage({ origin, url }: Sender, extensionOrigin: string): boolean {
  return origin === extensionOrigin && url?.startsWith(`${extensionOrigin}/ui/`) === true;
}

/** A sandboxed frame keeps its real `url`, so only `origin` counts. Opaque origins get nothing. */
export function frameOf({ origin: claimed, tab, frameId, documentId }: Sender): Frame | null {
  const origin = webOrigin(claimed);
  if (!origin || tab?.id === undefined || frameId === undefined) return null;
  return {
    tabId: tab.id,
    frameId,
    documentId,
    origin,
    topOrigin: frameId === 0 ? origin : webOrigin(tab.url),
    container: tab.cookieStoreId ?? "",
    private: tab.incognito,
  };
}

/** Counts suffixes such as `github.io` too, whose subdomains belong to strangers. */
const registrableDomain = (host: string) => getDomain(host, { allowPrivateDomains: true });

/** The part of the cache that a frame may use, or null if it may use none. */
export function cacheScope(frame: Frame): CacheScope | null {
  if (frame.private || !frame.topOrigin) return null;
  const { protocol, hostname } = new URL(frame.topOrigin);
  const topLevelSite = `${protocol}//${registrableDomain(hostname) ?? hostname}`;
  return { origin: frame.origin, topLevelSite, container: frame.container };
}

const DEVICE_ID = /^device:[0-9a-f]{32}$/;
const SITE_ID = /^(?<host>[a-z0-9_.-]+|\[[0-9a-f:]+\])(\/.+)?$/;

type Claim =
  | { kind: "allowed" }
  | { kind: "pairing"; reason: PairingReason }
  | { kind: "refused"; reason: Refusal };

/** How good a claim `origin` has to `id`, from their names alone. */
export function claim(origin: string, id: string): Claim {
  if (DEVICE_ID.test(id)) return { kind: "pairing", reason: "device" };
  const host = SITE_ID.exec(id)?.groups?.host;
  if (!host) return { kind: "refused", reason: "malformed-id" };

  const { protocol, hostname, port } = new URL(origin);
  if (hostname === host) {
    if (protocol !== "https:") return { kind: "pairing", reason: "plain-http" };
    return port ? { kind: "pairing", reason: "other-port" } : { kind: "allowed" };
  }
  const domain = registrableDomain(hostname);
  if (!domain || !hostname.endsWith(`.${host}`)) return { kind: "refused", reason: "foreign-id" };
  if (domain !== registrableDomain(host)) return { kind: "refused", reason: "public-suffix" };
  return { kind: "pairing", reason: "subdomain" };
}

/** The origins under which the user knows an id. */
export interface Knowledge {
  paired: string[];
  saved: string[];
  unchecked: "locked" | "empty" | null;
}

const isHttps = (origin: string) => origin.startsWith("https:");

/** Whether `origin` may have the hash, under `id`, of a password that it has not seen. */
export function privateAccess(origin: string, id: string, known: Knowledge): Access {
  const byName = claim(origin, id);
  if (byName.kind !== "pairing") return byName;

  // An account saved at an impostor says nothing of the id, and must not lock its owner out.
  const knownAt = [...new Set([...known.paired, ...known.saved])].filter(
    (other) => other !== origin && claim(other, id).kind !== "refused",
  );
  if (!isHttps(origin) && knownAt.some(isHttps)) return { kind: "refused", reason: "https-only" };
  if (known.paired.includes(origin)) return { kind: "allowed" };
  return { ...byName, knownAt, unchecked: known.unchecked };
}

/** Why a form can have neither autofill nor private sign-in. */
export function obstacle(form: FormDescription): FormState["obstacle"] {
  if (!form.fillable) return "no-current-password";
  return form.sameOriginAction ? null : "cross-origin-action";
}

/** All that the user's choice is tied to: the document, the form and its parameters. */
export function targetOf({ tabId, frameId, origin }: Frame, description: FormDescription): Target {
  const { document, form, id, level, text } = description;
  const below = LEVEL_NAMES.slice(0, LEVEL_NAMES.indexOf(level));
  const previousLevels = below.filter((lower) => description.previousLevels.includes(lower));
  return { tabId, frameId, origin, document, form, id, level, text, previousLevels };
}

/** Why the form that a frame shows now may not have what the user chose for `target`. */
export function releaseFault(
  target: Target,
  frame: Frame,
  form: FormDescription,
): FailureCode | null {
  const same = Object.entries(targetOf(frame, form)).every(
    ([key, value]) => String(value) === String(target[key as keyof Target]),
  );
  return same ? obstacle(form) : "changed";
}

interface Saved extends Pick<Target, "origin" | "id" | "text"> {
  username: string;
  level: Level;
}

/** Whether an account belongs to this form. It is released only if the level is the same too. */
export function belongsTo(account: Saved, target: Target): boolean {
  return (
    account.origin === target.origin && account.id === target.id && account.text === target.text
  );
}

/**
 * The username that the shortcut signs in as, or null if the user must see the popup first: to
 * choose, or because the form is in another origin's frame, which only the popup can name.
 */
export function shortcutChoice(form: FormState, typed: string): string | null {
  const fitting = form.accounts.filter(({ username }) => !typed || username === typed);
  const [account] = fitting;
  if (form.framed || form.obstacle || fitting.length > 1) return null;
  return account?.status === "ready" ? account.username : null;
}

const REPORT_WINDOW = 5 * 60_000;

/** A report counts once, from the frame and origin that submitted, within five minutes. */
export function isReportOn(
  login: { frameId: number; origin: string; result: string; submittedAt: number },
  frame: Frame,
  now: number,
): boolean {
  return (
    login.result === "unreported" &&
    login.frameId === frame.frameId &&
    login.origin === frame.origin &&
    now - login.submittedAt <= REPORT_WINDOW
  );
}
