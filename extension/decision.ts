// Who gets a secret. `decide` is asked before any hash leaves for a page that has not seen its
// password: from an account, from a password typed in the popup, or from a manager's entry. Every
// function here is pure. tests/release-cases.json tests this file and the native host alike.
import { getDomain } from "tldts";
import type { HashIdentity } from "../lib/form/provider.ts";
import { canonicalUsername, type Level, LEVEL_NAMES, type TextMode } from "../lib/scheme/index.ts";
import type {
  Access,
  AccountChoice,
  FailureCode,
  Fill,
  FillResult,
  FormDescription,
  FormPurpose,
  FormState,
  PairingReason,
  Refusal,
  Target,
} from "./messages/index.ts";
import type { AccountSummary, CacheScope } from "./vault/index.ts";

/** What the user has chosen to put into a form. With no password, only the username is filled. */
export interface ReleaseRequest {
  /** The form as the user saw it: its document, origin, id, text, levels, proof and aliases. */
  target: Target;
  /** The canonical username. For a manager's entry it is missing until the manager has named it. */
  username?: string;
  /** Where the current password's hash comes from. */
  current?: "account" | "typed" | "manager";
  /** With `account`: the date of the unconfirmed password that is meant in the account's place. */
  pending?: number;
  /** `unkept` means a generated password that is neither in a manager nor written down. */
  newPassword?: "kept" | "unkept";
}

/** A form as it is now, in a frame as the browser describes it. */
export interface LiveForm {
  frame: Frame;
  form: FormDescription;
}

/** What the vault knows. A locked one knows only its highest level. */
export interface Knowledge {
  /** The origins that the form's id is paired with, and those with an account under that id. */
  paired: string[];
  saved: string[];
  /** Every origin with a pairing or an account, and every account, under any id. */
  origins?: string[];
  accounts?: AccountSummary[];
  /** The vault is locked or unreadable. */
  locked: boolean;
  /** With `locked`: the highest level of any account. */
  highestLevel?: Level;
}

export interface Allowed {
  allowed: true;
  /** The lower levels at which the current password may be hashed too. */
  previousLevels: Level[];
  /** The user's account at this form. If `current` is `account`, its hashes may leave the vault. */
  account?: AccountSummary;
}

export type Decision = Allowed | { allowed: false; code: FailureCode };

export function decide(request: ReleaseRequest, live: LiveForm, known: Knowledge): Decision {
  const { target, username, current, newPassword } = request;
  const refuse = (code: FailureCode) => ({ allowed: false, code }) as const;

  const asked = { username, current: Boolean(current), new: Boolean(newPassword) };
  const fault = releaseFault(target, live.frame, live.form, asked);
  if (fault) return refuse(fault);
  if (newPassword === "unkept") return refuse("unkept-password");

  const accounts = (known.accounts ?? []).filter((each) => namesOf(each).includes(username ?? ""));
  const ofForm = accounts.filter((each) => belongsTo(each, target));
  const account = accountFor(ofForm, username, request.pending);
  if (current === "account") {
    if (known.locked) return refuse("locked");
    if (account?.level !== target.level) return refuse("no-account");
  }
  if (newPassword || current === "typed" || current === "manager") {
    const access = formAccess(live, known);
    if (access.kind === "refused") return refuse(access.reason);
    if (access.kind === "locked") return refuse("locked");
    if (access.kind === "pairing") return refuse("pairing-needed");
  }

  // A site that has accepted one level from this user has no need of a cheaper hash.
  const accepted = accounts.filter(
    ({ origin, id, pending }) => id === target.id && hasClaim(origin, id) && pending === undefined,
  );
  const isNeeded = (lower: Level) => !accepted.some(({ level }) => isBelow(lower, level));
  return { allowed: true, account, previousLevels: target.previousLevels.filter(isNeeded) };
}

export function isBelow(level: Level, other: Level): boolean {
  return LEVEL_NAMES.indexOf(level) < LEVEL_NAMES.indexOf(other);
}

/** Whether an account belongs to this form. It is released only if the level is the same too. */
export function belongsTo(account: AccountSummary, target: Target): boolean {
  return (
    account.origin === target.origin && account.id === target.id && account.text === target.text
  );
}

export function namesOf({ username, aliases = [] }: AccountSummary): string[] {
  return [username, ...aliases.map((alias) => alias.username)];
}

/** Of the accounts with this name, one that is up to date comes first, then one that goes by it. */
export function accountFor(
  accounts: AccountSummary[],
  name = "",
  pending?: number,
): AccountSummary | undefined {
  const rank = ({ outdated, username }: AccountSummary) =>
    (outdated ? 2 : 0) + Number(username !== name);
  const named = accounts.filter((each) => each.pending === pending && namesOf(each).includes(name));
  return named.sort((a, b) => rank(a) - rank(b))[0];
}

// The form: is it the one that the user chose, and can it take what was chosen?

/** The inputs that a fill is for. */
interface Inputs {
  username?: string;
  current: boolean;
  new: boolean;
}

const inputsOf = (form: FormDescription): Inputs => ({
  current: form.fillable,
  new: Boolean(form.newPassword),
});

export function purposeOf({ fillable, newPassword, usernameOnly }: FormDescription): FormPurpose {
  if (newPassword) return fillable ? "change" : "new-password";
  return usernameOnly ? "username" : "sign-in";
}

/**
 * All that the user's choice is tied to: the document, the form and its parameters. The aliases are
 * among them, because a hash under another name opens that name's account if it has this password.
 */
export function targetOf({ tabId, frameId, origin }: Frame, description: FormDescription): Target {
  const { document, form, id, level, text, proof, aliases = [] } = description;
  const listsNames = description.fixedUsername && aliases.length > 0;
  const previousLevels = LEVEL_NAMES.filter(
    (lower) => isBelow(lower, level) && description.previousLevels.includes(lower),
  );
  return {
    tabId,
    frameId,
    origin,
    document,
    form,
    id,
    level,
    text,
    previousLevels,
    proof,
    aliases,
    fixedName: (listsNames && canonicalOrEmpty(description.username, text)) || undefined,
  };
}

/** Returns why the frame's present form may not have what the user chose for `target`, or null. */
export function releaseFault(
  target: Target,
  frame: Frame,
  form: FormDescription,
  inputs = inputsOf(form),
): FailureCode | null {
  const same = Object.entries(targetOf(frame, form)).every(
    ([key, value]) => JSON.stringify(value) === JSON.stringify(target[key as keyof Target]),
  );
  if (!same) return "changed";
  return obstacle(form, inputs) ?? (servesUser(form, inputs.username) ? null : "other-username");
}

/** Returns why these inputs of the form cannot be filled, or null. The default is all it has. */
export function obstacle(form: FormDescription, inputs = inputsOf(form)): FormState["obstacle"] {
  const hasInputs =
    inputs.current || inputs.new
      ? (form.fillable || !inputs.current) && (form.newPassword || !inputs.new)
      : form.usernameOnly;
  if (!hasInputs) return "no-current-password";
  if (inputs.new && form.plaintext === "new") return "needs-plaintext";
  if (form.lacksAlias) return "lacks-alias";
  return form.sameOriginAction ? null : "cross-origin-action";
}

/** A form with a fixed username serves that user alone. */
export function servesUser(form: FormDescription, username: string | undefined): boolean {
  return (
    !form.fixedUsername || username === undefined || isName(form.username, username, form.text)
  );
}

export function canonicalOrEmpty(username: string, text: TextMode): string {
  try {
    return canonicalUsername(username, text);
  } catch {
    return "";
  }
}

/** Whether two spellings are the same username. An invalid username matches nothing. */
export function isName(one: string, other: string, text: TextMode): boolean {
  const name = canonicalOrEmpty(one, text);
  return name !== "" && name === canonicalOrEmpty(other, text);
}

/** Whether a form that goes to `action` stays within `origin`. Never true for an opaque origin. */
export function staysWithin(action: string, origin: string): boolean {
  if (origin === "null" || !URL.canParse(action)) return false;
  const url = new URL(action);
  // React gives this action to the forms that it sends by itself. It takes their data nowhere.
  return url.protocol === "javascript:" || url.origin === origin;
}

/** Returns why the content script must refuse `fill`: the page may have changed on its way. */
export function refusalOf(fill: Fill, now: FormDescription | null): FillResult | undefined {
  const chosen = ["document", "form", "id", "level", "text", "proof"] as const;
  if (!now || chosen.some((key) => now[key] !== fill[key])) return "changed";
  const fault = obstacle(now, { current: Boolean(fill.hash), new: Boolean(fill.newHash) });
  if (fault === "cross-origin-action") return fault;
  return fault || !servesUser(now, fill.username) ? "changed" : undefined;
}

/** The hash that `fill` holds for exactly this identity, of the current password or the new one. */
export function hashFor(fill: Fill, identity: HashIdentity, isNew = false): string | undefined {
  const { id, username, level, text } = identity;
  if (id !== fill.id || text !== fill.text) return undefined;
  if (username !== fill.username) {
    const isForAliases = level === fill.level && isNew === Boolean(fill.newHash);
    return isForAliases
      ? fill.aliases?.find((alias) => alias.username === username)?.hash
      : undefined;
  }
  if (level !== fill.level) return isNew ? undefined : fill.previous[level];
  return isNew ? fill.newHash : fill.hash;
}

// The origin: a hash works wherever its id does, so who has a claim to the id?

const DEVICE_ID = /^device:[0-9a-f]{32}$/;
const SITE_ID = /^(?<host>[a-z0-9_.-]+|\[[0-9a-f:]+\])(\/.+)?$/;

/** Counts suffixes such as `github.io` too, whose subdomains belong to strangers. */
const registrableDomain = (host: string) => getDomain(host, { allowPrivateDomains: true });
const hostOfId = (id: string) => SITE_ID.exec(id)?.groups?.host;
const isHttps = (origin: string) => origin.startsWith("https:");

type Claim =
  | { kind: "allowed" }
  | { kind: "pairing"; reason: PairingReason }
  | { kind: "refused"; reason: Refusal };

/** How good a claim `origin` has to `id`, from their names alone. */
function claim(origin: string, id: string): Claim {
  if (DEVICE_ID.test(id)) return { kind: "pairing", reason: "device" };
  const host = hostOfId(id);
  if (!host) return { kind: "refused", reason: "malformed-id" };

  const { protocol, hostname, port } = new URL(origin);
  if (hostname === host) {
    // Browsers never look this name up, so nobody on the network can answer for it.
    if (host === "localhost") return { kind: "allowed" };
    if (protocol !== "https:") return { kind: "pairing", reason: "plain-http" };
    return port ? { kind: "pairing", reason: "other-port" } : { kind: "allowed" };
  }
  const domain = registrableDomain(hostname);
  if (!domain || !hostname.endsWith(`.${host}`)) return { kind: "refused", reason: "foreign-id" };
  if (domain !== registrableDomain(host)) return { kind: "refused", reason: "public-suffix" };
  return { kind: "pairing", reason: "subdomain" };
}

const hasClaim = (origin: string, id: string) => claim(origin, id).kind !== "refused";

/**
 * Whether a form may have the hash of a password that its page has not seen. Only the vault knows
 * whether plain HTTP, a previous level, or a level below its highest is a step down, so each waits
 * until it is unlocked.
 */
export function formAccess({ frame, form }: LiveForm, known: Knowledge): Access {
  const access = privateAccess(frame.origin, form.id, known, frame.pairedId);
  if (access.kind === "refused" || !known.locked) return access;
  const isPlain = !isHttps(frame.origin) && claim(frame.origin, form.id).kind !== "allowed";
  const asksLower = form.fillable && targetOf(frame, form).previousLevels.length > 0;
  const mayBeLowered = isBelow(form.level, known.highestLevel ?? "ultra");
  return isPlain || asksLower || mayBeLowered ? { kind: "locked" } : access;
}

/**
 * Whether `origin` may have the hash, under `id`, of a password that it has not seen. `pairedId`
 * is an id that the user has paired with this one document.
 */
export function privateAccess(
  origin: string,
  id: string,
  known: Knowledge,
  pairedId?: string,
): Access {
  const byName = claim(origin, id);
  if (byName.kind !== "pairing") return byName;

  // An origin with no claim to the id is ignored: an impostor must not lock the id's owner out.
  const knownAt = [...new Set([...known.paired, ...known.saved])].filter(
    (other) => other !== origin && hasClaim(other, id),
  );
  if (isDowngrade(origin, id, knownAt, known.origins ?? [])) {
    return { kind: "refused", reason: "https-only" };
  }
  if (pairedId === id || known.paired.includes(origin)) return { kind: "allowed" };
  return { ...byName, knownAt, locked: known.locked };
}

/**
 * Whether this page is on plain HTTP although its host or its id is known over HTTPS. Whoever
 * forges the page also chooses its id, so a known host counts under any id. A known device id does
 * not count by itself, because any page can declare one.
 */
function isDowngrade(origin: string, id: string, knownAt: string[], origins: string[]): boolean {
  if (isHttps(origin)) return false;
  if (!DEVICE_ID.test(id) && knownAt.some(isHttps)) return true;
  const hosts = [new URL(origin).hostname, hostOfId(id)];
  const secure = [...knownAt, ...origins].filter(isHttps);
  return secure.some((other) => hosts.includes(new URL(other).hostname));
}

// The sender: these facts about a message come from the browser, never from the page.

export interface Sender {
  origin?: string;
  url?: string;
  frameId?: number;
  documentId?: string;
  documentLifecycle?: string;
  tab?: { id?: number; url?: string; incognito: boolean; cookieStoreId?: string };
}

/** A web document that has spoken to the background. */
export interface Frame {
  tabId: number;
  frameId: number;
  /** Missing in browsers that have no document ids. */
  documentId?: string;
  origin: string;
  /** The path of its address, without the query. */
  path?: string;
  /** The origin of the tab's own page, or null if that is no web page. */
  topOrigin: string | null;
  container: string;
  private: boolean;
  /** A pairing that the vault could not keep, and that ends with the document. */
  pairedId?: string;
}

/** The origin of an HTTP or HTTPS address. Null for any other, and for the opaque origin `null`. */
export function webOrigin(address: string | undefined): string | null {
  const url = URL.parse(address ?? "");
  return url?.protocol === "https:" || url?.protocol === "http:" ? url.origin : null;
}

/** Only the popup, options page and first-run page may manage the vault or release a hash. */
export function isOwnPage({ origin, url }: Sender, extensionOrigin: string): boolean {
  return origin === extensionOrigin && url?.startsWith(`${extensionOrigin}/ui/`) === true;
}

/**
 * A sandboxed frame keeps its real `url`, so only `origin` counts. Opaque origins get nothing, and
 * neither does a prerendered page, which the user has not seen.
 */
export function frameOf(sender: Sender): Frame | null {
  const { url, tab, frameId, documentId } = sender;
  const origin = webOrigin(sender.origin);
  if (!origin || tab?.id === undefined || frameId === undefined) return null;
  if (sender.documentLifecycle === "prerender") return null;
  return {
    tabId: tab.id,
    frameId,
    documentId,
    origin,
    path: URL.parse(url ?? "")?.pathname,
    topOrigin: frameId === 0 ? origin : webOrigin(tab.url),
    container: tab.cookieStoreId ?? "",
    private: tab.incognito,
  };
}

/** The part of the cache that a frame may use, or null if it may use none. */
export function cacheScope(frame: Frame): CacheScope | null {
  if (frame.private || !frame.topOrigin) return null;
  const { protocol, hostname } = new URL(frame.topOrigin);
  const topLevelSite = `${protocol}//${registrableDomain(hostname) ?? hostname}`;
  return { origin: frame.origin, topLevelSite, container: frame.container };
}

/**
 * The path of a page on which one signs in. A page that knows its user, or sets a password or a
 * name, is none: it may turn off a second factor, or have a reset token in its path.
 */
export function signInPath(
  { path }: Frame,
  form: { fixedUsername?: boolean; newPassword?: boolean; aliases?: unknown[] },
): string | undefined {
  return form.fixedUsername || form.newPassword || form.aliases?.length ? undefined : path;
}

// The shortcut: when is a key press consent enough?

/** Another origin's frame needs the popup, which names it. So do aliases and a new password. */
function takesShortcut({ framed, obstacle, purpose, target }: FormState): boolean {
  const isPlain = purpose !== "new-password" && purpose !== "change" && target.aliases.length === 0;
  return !framed && !obstacle && isPlain;
}

/** An outdated account gives way to its user's new password, but not to another user's account. */
function accountsFor({ accounts }: FormState, typed: string): AccountChoice[] {
  const hasOther = (account: AccountChoice) =>
    accounts.some((other) => other !== account && other.username === account.username);
  return accounts
    .filter(({ username }) => !typed || username === typed)
    .filter((account) => account.note !== "outdated" || !hasOther(account));
}

/** The account that the shortcut signs in as, if exactly one fits what is `typed` and is ready. */
export function shortcutChoice(form: FormState, typed: string): AccountChoice | null {
  const [account, another] = accountsFor(form, typed);
  const isReady = account?.status === "ready" && account.note !== "outdated";
  return takesShortcut(form) && isReady && !another ? account : null;
}

/** Whether the shortcut turns to the managers: no account fits, and nothing needs pairing. */
export function shortcutAsksManagers(form: FormState, typed: string): boolean {
  const hasAccounts = accountsFor(form, typed).length > 0;
  return takesShortcut(form) && !hasAccounts && form.access.kind === "allowed";
}

/** The entry that the shortcut signs in with, if exactly one fits what is `typed`. */
export function shortcutEntry<Entry extends { username: string }>(
  entries: Entry[],
  typed: string,
  text: TextMode,
): Entry | undefined {
  const fitting = entries.filter(({ username }) => !typed || isName(username, typed, text));
  return fitting.length === 1 ? fitting[0] : undefined;
}
