import type { Argon2Params, CanonicalInput } from "../../lib/scheme/index.ts";
import type {
  AccountRef,
  AccountSummary,
  CachedHash,
  NewAccount,
  Pairing,
  SavedRef,
} from "./records.ts";
import type { Settings } from "./settings.ts";

/** The part of `browser.storage.session` that the vault uses. Each write is all or nothing. */
export interface Store {
  get(key: string): Promise<Record<string, unknown>>;
  set(items: Record<string, unknown>): Promise<void>;
  remove(key: string): Promise<void>;
}

/** Resolves with the 32 bytes of Argon2id. */
export type DeriveKey = (params: Argon2Params, signal?: AbortSignal) => Promise<Uint8Array>;

export interface VaultPlatform {
  /** Outlives the background, ends with the browser, never reaches the disk. */
  session: Store;
  /** Outlives the browser. */
  disk: Store;
  /** Milliseconds since 1970. */
  now: () => number;
  argon2: DeriveKey;
}

export type Unreadable = "read-failed" | "damaged" | "newer-version";

export type VaultStatus =
  /** No passphrase: usable, and gone when the browser closes. */
  | { state: "session" }
  /** `locksAt` is null if idle time never locks. */
  | { state: "open"; locksAt: number | null }
  | { state: "locked" }
  /** Something is stored that cannot be read. Only `reset` writes over it. */
  | { state: "unreadable"; problem: Unreadable };

/** What WebAuthn needs to ask the authenticator for the secret that unlocks the vault, in hex. */
export interface PasskeyPrompt {
  credentialId: string;
  /** The input of the PRF. */
  salt: string;
}

/** What the vault holds, without any hash. */
export interface VaultListing {
  /** The unconfirmed passwords are among them. */
  accounts: AccountSummary[];
  pairings: Pairing[];
  never: string[];
  cacheEntries: number;
}

/** Where a password was typed. */
export interface CacheScope {
  origin: string;
  topLevelSite: string;
  /** The browser's cookie store, or "" where it has only one. */
  container: string;
}

/** Names one login, which has at most one cache entry. */
export type CacheQuery = CacheScope & Omit<CanonicalInput, "password">;

/** How an account relates to the user's saved one. `more-names` has its password and a further name. */
export type Comparison = "new" | "same" | "more-names" | "different";

/** A user's password, known only by a test of its hash. */
export interface KnownPassword extends Omit<NewAccount, "hash" | "aliases" | "path"> {
  isHash: (hash: string) => boolean;
}

/** A password that a site has accepted. */
export interface Acceptance extends KnownPassword {
  /** Where the hash came from. For one that the page has sent, there is only the page's word. */
  source: "page" | "popup" | "manager";
  /** Given if the password has just been set: the other names that it was set for. */
  newFor?: string[];
  /** No other new password can reach the site after this one, so it holds none of those. */
  isLatest: boolean;
}

export interface ImportResult {
  added: number;
  replaced: number;
  unchanged: number;
  /** Saved with another hash or level than the file's, and kept as they were. */
  conflicts: AccountRef[];
}

/**
 * Calls take effect one at a time, and a change is stored before its promise resolves. Each rejects
 * with a `VaultError`. Unless its comment says otherwise, a method needs the state `session` or
 * `open`, and rejects with `locked` or the unreadable vault's problem in the other two. One that
 * takes a `signal` either rejects with `aborted` and has changed nothing, or completes.
 */
export interface Vault {
  /** Never rejects. Like every call, it first locks a vault whose deadline has passed. */
  status(): Promise<VaultStatus>;
  /** Calls `listener` after each change of status, contents or settings. */
  onChange(listener: (status: VaultStatus) => void): void;
  /** Restarts the idle time. Call it for the user's actions, never a page's. Never rejects. */
  touch(): Promise<void>;
  /** For an alarm: applies the lock's deadline and removes expired cache entries. Never rejects. */
  tidy(): Promise<void>;

  /** Encrypts a session vault and stores it on disk, with all that it holds. */
  setPassphrase(passphrase: string, signal?: AbortSignal): Promise<void>;
  /** Encrypts all under a fresh key, which no passkey opens. Works while locked, and unlocks. */
  changePassphrase(current: string, next: string, signal?: AbortSignal): Promise<void>;
  unlock(passphrase: string, signal?: AbortSignal): Promise<void>;
  /** Null unless a passkey opens the vault as it is now encrypted. Any state. Never rejects. */
  passkey(): Promise<PasskeyPrompt | null>;
  /** Lets `secret`, the PRF's output in hex, unlock the vault too. Needs the state `open`. */
  addPasskey(prompt: PasskeyPrompt, secret: string): Promise<void>;
  unlockWithPasskey(secret: string): Promise<void>;
  /** Any state. */
  removePasskey(): Promise<void>;
  /** Does nothing to a vault without a passphrase. Any state. */
  lock(): Promise<void>;
  /** Erases the passphrase and all contents, readable or not, and keeps the settings. Any state. */
  reset(): Promise<void>;

  /** Never rejects: settings are not secret, and unreadable ones give way to the defaults. */
  settings(): Promise<Settings>;
  updateSettings(changes: Partial<Settings>): Promise<Settings>;

  /** The login's entry, whatever its password. A locked, unreadable or failing vault has none. */
  cached(query: CacheQuery): Promise<CachedHash | undefined>;
  /**
   * Keeps a hash that its site has accepted, in place of the login's earlier one, unless the origin
   * is marked "never". Storage never makes it reject.
   */
  cache(query: CacheQuery, result: CachedHash): Promise<void>;
  /** Whether any entry is from this scope. Never rejects: false when `cached` could only miss. */
  mayAnswer(scope: CacheScope): Promise<boolean>;
  clearCache(): Promise<void>;

  list(): Promise<VaultListing>;
  /** The accounts and unconfirmed passwords of exactly this origin, the most recently used first. */
  accountsAt(origin: string): Promise<AccountSummary[]>;
  /**
   * The hash saved for exactly this origin, id, text, username and level. With `name`, the hash
   * under that one of its names. Marks it used, on the page at `path`, unless `mark` is false.
   */
  useAccount(
    account: SavedRef & Pick<NewAccount, "level">,
    options?: { mark: boolean; path?: string; name?: string },
  ): Promise<string | undefined>;
  /** Tells which question to ask before `saveAccount`. */
  compareAccount(account: NewAccount): Promise<Comparison>;
  /** Adds the account, or replaces the user's, or adds its names to the one with its password. */
  saveAccount(account: NewAccount): Promise<void>;
  deleteAccount(account: SavedRef): Promise<void>;
  /** Keeps a new password, made `at` that time, beside the account. It replaces nothing. */
  addPending(account: NewAccount, at: number): Promise<void>;
  /** Removes an unconfirmed password, unless it was there before `since`. */
  withdrawPending(password: KnownPassword, since: number): Promise<void>;
  /** Confirms the password if it is pending, and marks or removes what it outdates. */
  noteAccepted(acceptance: Acceptance): Promise<void>;

  /**
   * The highest level of any account on disk, which is kept in clear since it names no site. Any
   * state. Never rejects: where it is not known, it is the highest that there is.
   */
  highestLevel(): Promise<NewAccount["level"]>;
  /** Where `id` is known from: the origins paired with it, and those with an account for it. */
  originsOf(id: string): Promise<{ paired: string[]; saved: string[] }>;
  pair(pairing: Pairing): Promise<void>;
  unpair(pairing: Pairing): Promise<void>;

  isNever(origin: string): Promise<boolean>;
  /** Marking an origin also removes its cache entries. */
  setNever(origin: string, never: boolean): Promise<void>;

  /** The text of a file that holds every account and unconfirmed password, encrypted under `passphrase`. */
  exportFile(passphrase: string, signal?: AbortSignal): Promise<string>;
  /**
   * Adds the file's accounts, all or none. A saved account that differs from the file's is kept and
   * listed as a conflict, unless `replace` names it.
   */
  importFile(
    file: string,
    passphrase: string,
    replace?: AccountRef[],
    signal?: AbortSignal,
  ): Promise<ImportResult>;
}
