// Every screen of the interface, as the background's replies and the keys that lead to it.

const ORIGIN = "https://mail.example.com";
const settings = {
  autoLockMinutes: 15,
  lockWithScreen: true,
  cacheDays: 30,
  submitAtOnce: true,
  fieldButton: true,
};
const OPEN = { state: "open", locksAt: null };
export const LOCKED = { state: "locked" };
export const SESSION = { state: "session" };
const PASSKEY = { credentialId: "01", salt: "02".repeat(32) };
const DAMAGED = { state: "unreadable", problem: "damaged" };

export const ok = (value = null) => ({ ok: true, value });
export const fails = (code, more) => ({ ok: false, error: { code, ...more } });
export const ready = (username) => ({ username, level: "medium", status: "ready" });

export function form({
  origin = ORIGIN,
  id = "mail.example.com",
  previousLevels = [],
  aliases = [],
  ...rest
} = {}) {
  const target = {
    tabId: 1,
    frameId: 0,
    document: "d",
    form: 0,
    origin,
    id,
    level: "medium",
    text: "standard",
    previousLevels,
    aliases,
  };
  return {
    purpose: "sign-in",
    fixedUsername: false,
    nameKind: "username",
    target,
    framed: false,
    insecure: false,
    username: "",
    obstacle: null,
    access: { kind: "allowed" },
    accounts: [],
    canSave: true,
    ...rest,
  };
}

export function login(changes) {
  const account = {
    origin: ORIGIN,
    id: "mail.example.com",
    username: "ann@example.com",
    level: "medium",
  };
  const offer = changes?.result === "rejected" ? "none" : "save";
  const question = { result: "accepted", offer, pressing: true, source: "typed" };
  return { key: "k", ...account, aliases: [], ...question, ...changes };
}

export function popup(changes, replies) {
  const state = {
    tabId: 1,
    site: ORIGIN,
    private: false,
    vault: OPEN,
    settings,
    form: null,
    passkey: null,
    progress: null,
    busy: false,
    managerQuestion: null,
    lastLogin: null,
    failure: null,
    ...changes,
  };
  const nothing = ok({ entries: [], managers: [] });
  return {
    page: "popup",
    replies: {
      "popup-state": ok(state),
      "manager-entries": nothing,
      "list-accounts": ok([]),
      ...replies,
    },
  };
}

export function account(username, origin = ORIGIN) {
  const usedAt = Date.UTC(2026, 10, 3, 12);
  return {
    origin,
    id: new URL(origin).hostname,
    text: "standard",
    username,
    level: "medium",
    savedAt: usedAt,
    usedAt,
  };
}

const DEVICE = "device:5f0c2a9be1d34c7a8b6e0d91f3a27c44";
const LISTING = {
  accounts: [
    account("ann@example.com"),
    account("billing@example.com"),
    { ...account("billing@example.com"), pending: Date.UTC(2026, 10, 3, 12) },
    account("zoë", "https://forum.example.org"),
  ],
  pairings: [{ origin: "http://192.168.1.40", id: DEVICE }],
  never: ["https://shop.example.net"],
  cacheEntries: 4,
};
const EMPTY = { accounts: [], pairings: [], never: [], cacheEntries: 0 };

export function options(changes, replies) {
  const state = { vault: OPEN, passkey: null, settings, listing: LISTING, ...changes };
  return {
    page: "options",
    replies: { "options-state": ok(state), ...replies },
  };
}

const two = form({ accounts: [ready("ann@example.com"), ready("billing@example.com")] });
const pairing = (reason, more) => ({
  kind: "pairing",
  reason,
  knownAt: [],
  locked: false,
  ...more,
});
const device = (access) =>
  form({ origin: "http://192.168.1.40", id: DEVICE, insecure: true, access });
const problem = (manager, code, message) => ({ manager, problem: { code, message } });
export const entries = [
  { manager: "keepassxc", key: "1", title: "Example Mail", username: "ann@example.com" },
  { manager: "pass", key: "2", title: "work/mail.example.com", username: "" },
];
const listed = (answer) =>
  popup(
    { form: form() },
    { "manager-entries": ok({ entries, managers: [] }), "manager-sign-in": ok(answer) },
  );
const managerDown = (...managers) =>
  popup({ form: form() }, { "manager-entries": ok({ entries: [], managers }) });
const confirm = (reason) => ({ kind: "confirm", reason, username: "ann@example.com" });

const registration = form({ purpose: "new-password", username: "ann@example.com" });
export const change = { ...registration, purpose: "change", fixedUsername: true };
export const withManagers = (listed) => ({
  "manager-entries": ok({
    entries: listed,
    managers: ["keepassxc", "pass"].map((manager) => ({ manager, problem: null })),
  }),
});
const links = Array.from({ length: 1000 }, (_, n) => {
  const origin = `https://site${n}.example.org`;
  return { origin, username: `user${n}`, address: `${origin}/login` };
});

/**
 * `press` names the buttons to press in turn, or a field and its text. `shows` is text that the
 * screen then holds.
 */
export const SCREENS = {
  "no form": { ...popup({ site: null }), shows: "No Clipaha form" },
  "no background": {
    ...popup({}, { "popup-state": fails("failed") }),
    shows: "Something went wrong",
  },
  accounts: { ...popup({ form: two }), shows: "384 MiB" },
  "many accounts": {
    ...popup({
      form: form({ accounts: Array.from({ length: 1000 }, (_, n) => ready(`user${n}`)) }),
    }),
    shows: "of 1,000",
  },
  "raised level": {
    ...popup({
      form: form({
        previousLevels: ["low"],
        accounts: [{ username: "ann", level: "low", status: "level-raised" }],
      }),
    }),
    press: ["ann"],
    shows: "Type the password once",
  },
  "private sign-in": { ...popup({ form: form(), vault: SESSION }), shows: "never your password" },
  "empty field": { ...popup({ form: form() }), press: ["Sign in"], shows: "Fill in this field" },
  progress: { ...popup({ form: form(), progress: 0.6 }), shows: "Signing in" },
  failure: { ...popup({ form: two, failure: { code: "out-of-memory" } }), shows: "free memory" },
  frame: {
    ...popup({ site: "https://news.example.org", form: { ...two, framed: true } }),
    shows: "in a frame inside https://news.example.org",
  },
  "no form, many accounts": {
    ...popup({ site: "https://site500.example.org" }, { "list-accounts": ok(links) }),
    shows: "of 1,000",
  },
  "first step": { ...popup({ form: { ...two, purpose: "username" } }), shows: "only the username" },
  registration: { ...popup({ form: registration }), shows: "Repeat" },
  "weak password": {
    ...popup({ form: registration }),
    press: [["New password", "Summer2024"], ["Repeat", "Summer2024"], "Fill in and send"],
    shows: "Add a few unrelated words",
  },
  "generated password": {
    ...popup({ form: registration }),
    press: ["Generate"],
    shows: "I wrote it down",
  },
  "registration with a manager": {
    ...popup({ form: registration }, withManagers([])),
    press: ["Generate"],
    shows: "Type my own",
  },
  change: { ...popup({ form: change }), shows: "Current password" },
  "change from an entry": {
    ...popup({ form: change }, withManagers(entries)),
    shows: "KeePassXC holds both passwords",
  },
  "registration unconfirmed": {
    ...popup({ form: form(), lastLogin: login({ result: "unreported", newPassword: true }) }),
    shows: "replaces nothing until",
  },
  "change unconfirmed": {
    ...popup({
      lastLogin: login({
        result: "unreported",
        newPassword: true,
        offer: "keep",
        keptIn: "pass",
      }),
    }),
    shows: "Keep the new password?",
  },
  "change unfinished": {
    ...popup(
      { lastLogin: login({ newPassword: true, offer: "manager", keptIn: "bitwarden" }) },
      { "host-status": ok({ connected: true, managers: [problem("bitwarden", "locked", "")] }) },
    ),
    shows: "Bitwarden is locked",
  },
  "first account unconfirmed": {
    ...popup({
      vault: SESSION,
      lastLogin: login({ result: "unreported", newPassword: true, offer: "keep", keptIn: "vault" }),
    }),
    shows: "Keep until the browser closes",
  },
  "first account saved": {
    ...popup({ vault: SESSION, lastLogin: login({ newPassword: true, offer: "passphrase" }) }),
    shows: "Set a passphrase",
  },
  "unreported sign-in with a new password": {
    ...popup({ lastLogin: login({ result: "unreported", offer: "confirm", pressing: false }) }),
    shows: "Did this sign-in work?",
  },
  "new name": {
    ...popup({ lastLogin: login({ offer: "names", aliases: ["ann@example.org"] }) }),
    shows: "Also as ann@example.org",
  },
  "accounts in doubt": {
    ...popup({
      form: form({
        accounts: [
          { ...ready("ann@example.com"), note: "outdated" },
          { ...ready("ann@example.com"), pending: Date.UTC(2026, 10, 3, 12) },
          { ...ready("bob@example.org"), note: "new-name" },
        ],
      }),
    }),
    shows: "unconfirmed",
  },
  "change of address": {
    ...popup({
      form: form({
        ...{ username: "ann@example.com", fixedUsername: true, aliases: ["ann@example.org"] },
        accounts: [{ ...ready("ann@example.com"), status: "lacks-name" }],
      }),
    }),
    shows: "also uses your password for ann@example.org",
  },
  "change that needs the plaintext": {
    ...popup({
      form: { ...change, obstacle: "needs-plaintext", accounts: [ready("ann@example.com")] },
    }),
    shows: "type the new one in the page",
  },
  "rejected, with a code field": {
    ...popup({
      form: { ...two, oneTimeCode: true },
      lastLogin: login({ result: "rejected", source: "account" }),
    }),
    shows: "may want a one-time code",
  },
  "change rejected": {
    ...popup({
      form: change,
      lastLogin: login({ result: "rejected", newPassword: true, keptIn: "pass" }),
    }),
    shows: "did not accept the new password",
  },
  "locked, with a passkey": {
    ...popup({ form: form(), vault: LOCKED, passkey: PASSKEY }),
    shows: "Use passkey",
  },
  "locked, and not known to be paired": {
    ...popup({
      form: form({ id: "example.com", access: pairing("subdomain", { locked: true }) }),
      vault: LOCKED,
    }),
    shows: "Clipaha is locked",
  },
  "locked, on plain HTTP": {
    ...popup({ form: device({ kind: "locked" }), vault: LOCKED }),
    shows: "only once it is unlocked",
  },
  "no host": {
    ...popup(
      { form: form() },
      {
        "manager-entries": ok({
          entries: [],
          managers: [],
          problem: { code: "no-host", message: "Run: clipaha-host install" },
        }),
      },
    ),
    shows: "Run: clipaha-host install",
  },
  "nothing to fill": {
    ...popup({ form: form({ obstacle: "no-current-password" }) }),
    shows: "new password",
  },
  "foreign id": {
    ...popup({
      form: form({
        origin: "https://mail.examp1e.com",
        access: { kind: "refused", reason: "foreign-id" },
      }),
    }),
    shows: "it is another site",
  },
  pairing: {
    ...popup({ form: device(pairing("device")) }),
    shows: "cannot tell whether it is yours",
  },
  "pairing a known id": {
    ...popup({ form: device(pairing("device", { knownAt: ["http://192.168.1.23"] })) }),
    shows: "already know this site or device at http://192.168.1.23",
  },
  locked: { ...popup({ form: form(), vault: LOCKED }), shows: "Clipaha is locked" },
  unreadable: { ...popup({ form: form(), vault: DAMAGED }), shows: "cannot be read" },
  "save question": { ...popup({ lastLogin: login(), vault: SESSION }), shows: "browser closes" },
  "save with a passphrase": {
    ...popup({ lastLogin: login(), vault: SESSION }),
    press: ["Set a passphrase"],
    shows: "Repeat the passphrase",
  },
  "save while locked": {
    ...popup({ lastLogin: login({ offer: "unlock" }), vault: LOCKED }),
    shows: "Save or update this account?",
  },
  "replace question": {
    ...popup({ lastLogin: login({ offer: "replace" }) }),
    shows: "Replace the saved",
  },
  "unreported login": {
    ...popup({ lastLogin: login({ result: "unreported", pressing: false }) }),
    shows: "did not say",
  },
  rejected: {
    ...popup({ form: two, lastLogin: login({ result: "rejected", source: "account" }) }),
    shows: "Nothing was deleted",
  },
  "manager entries": { ...listed(), shows: "Example Mail · KeePassXC" },
  "first use of an entry": {
    ...listed(confirm("first-use")),
    press: ["ann"],
    shows: "match addresses loosely",
  },
  "entry of another id": { ...listed(confirm("other-id")), press: ["ann"], shows: "look-alike" },
  reprompt: {
    ...listed({ kind: "reprompt" }),
    press: ["ann"],
    shows: "needs your master password",
  },
  "locked Bitwarden": {
    ...managerDown(problem("bitwarden", "locked", "")),
    shows: "Master password",
  },
  "KeePassXC not connected": {
    ...managerDown(problem("keepassxc", "not-connected", "")),
    shows: "tick Remember",
  },
  "slow manager": {
    ...popup({ form: form() }, { "manager-entries": "never" }),
    shows: "Waiting for your password manager",
  },
  "managers just allowed": {
    ...popup({ form: form() }, { "manager-entries": ok(null) }),
    shows: "left alone for a minute",
  },
  "locked KeePassXC": {
    ...managerDown(
      problem("keepassxc", "locked", ""),
      problem("bitwarden", "signed-out", "Run: bw login"),
    ),
    shows: "KeePassXC is locked",
  },

  options: {
    ...options(
      {},
      {
        "host-status": ok({
          connected: true,
          version: "1.0.0",
          writeBack: true,
          managers: [
            problem("keepassxc", "turned-off", "KeePassXC is turned off."),
            problem("pass", "not-installed", "pass is not installed."),
            problem("bitwarden", "signed-out", "Run: bw login"),
          ],
        }),
      },
    ),
    shows: "Store hashes in the manager",
  },
  "options at first": { ...options({ vault: SESSION, listing: EMPTY }), shows: "No accounts yet" },
  "options locked, no host": {
    ...options(
      { vault: LOCKED, listing: null },
      {
        "host-status": ok({
          connected: false,
          problem: { code: "no-host", message: "Run: clipaha-host install" },
        }),
      },
    ),
    shows: "Run: clipaha-host install",
  },
  "options with a passkey": { ...options({ passkey: PASSKEY }), shows: "Remove passkey" },
  "options, managers just allowed": {
    ...options({}, { "host-status": ok() }),
    shows: "Allowed, and starting",
  },
  "options unreadable": { ...options({ vault: DAMAGED, listing: null }), shows: "cannot be read" },
  "set passphrase": {
    ...options({ vault: SESSION }),
    press: ["Set a passphrase"],
    shows: "Nobody can recover",
  },
  "change passphrase": { ...options(), press: ["Change passphrase"], shows: "Current passphrase" },
  reset: { ...options(), press: ["Reset"], shows: "You lose every saved account" },
  delete: { ...options(), press: ["Delete ann"], shows: "Delete this account?" },
  export: { ...options(), press: ["Export"], shows: "passphrase of its own" },
  import: { ...options(), press: ["Import"], shows: "The file's passphrase" },
  "import without a passphrase": {
    ...options({ vault: SESSION }),
    press: ["Import"],
    shows: "imported accounts are forgotten",
  },
  "cache cleared": { ...options(), press: ["Clear cache"], shows: "Cache cleared" },

  welcome: { ...options({ vault: SESSION }), page: "welcome", shows: "now or later" },
  "welcome with a hidden icon": {
    ...options(),
    page: "welcome",
    pinned: false,
    shows: "puzzle piece",
  },
  "welcome with a passphrase": { ...options(), page: "welcome", shows: "outlast the browser" },
};
