import type { CanonicalInput, Level, TextMode } from "../../lib/scheme/index.ts";
import type { HostErrorCode } from "./errors.ts";

export const HOST_NAME = "org.clipaha.host";

export const MANAGERS = ["keepassxc", "pass", "bitwarden"] as const;
export type Manager = (typeof MANAGERS)[number];

export interface Problem {
  code: HostErrorCode;
  /** English: what is wrong and how to mend it. */
  message: string;
}

export interface ManagerStatus {
  manager: Manager;
  /** Null when the manager is ready. */
  problem: Problem | null;
}

/** The links that `clipaha-host doctor` checks, as the browser sees them. */
export type HostStatus =
  | { connected: false; problem: Problem }
  | { connected: true; version: string; writeBack: boolean; managers: ManagerStatus[] };

export interface EntryRef {
  manager: Manager;
  /** The manager's own name for the entry. */
  key: string;
}

export interface Entry extends EntryRef {
  title: string;
  /** Empty where only decrypting would tell, as with pass's `example.com.gpg`. */
  username: string;
  /**
   * Null unless it holds a new password or name that the site has not been seen to accept. `since`
   * is when it was made, as a local time such as `2030-01-31T09:05:00`, if the entry says so.
   */
  pending: { since: string | null } | null;
}

export interface EntryListing {
  entries: Entry[];
  /** Only the managers that are installed, so it is empty when there is no host. */
  managers: ManagerStatus[];
  /** Why the host itself did not answer, if it did not. */
  problem?: Problem;
}

export interface SignInRequest {
  entry: EntryRef;
  /** The frame's origin according to the browser. The caller has checked that it may use `id`. */
  origin: string;
  id: string;
  text: TextMode;
  level: Level;
  /** The password is hashed at these levels too, unless the site has already accepted `level`. */
  previousLevels?: readonly Level[];
  /** The name in the form, for an entry that has none. */
  username?: string;
  /** A canonical name to sign in under, in place of the entry's own. */
  hashAs?: string;
  /** Further canonical names to hash the password under. */
  aliases?: readonly string[];
  /** The user has answered yes to a `confirm` result for this entry and origin. */
  confirmed?: boolean;
  /** The user's answer to a `reprompt` result. */
  masterPassword?: string;
}

export const CONFIRM_REASONS = [
  /** The entry has not been used on this origin with its present password. */
  "first-use",
  /** The entry's record is for another id: the site may be a look-alike. */
  "other-id",
  /** The site asks for a cheaper hash than the one it once accepted. */
  "lower-level",
] as const;
export type ConfirmReason = (typeof CONFIRM_REASONS)[number];

/** What `accepted` needs to update the entry. It contains the hash, so it must be kept secret. */
export interface Receipt {
  ticket: string;
  /** Null after a sign-in under another name than the entry's. */
  hash: string | null;
}

export type SignInResult =
  /** Nothing was released. Ask the user, then repeat the request with `confirmed`. */
  | { kind: "confirm"; reason: ConfirmReason; username: string }
  /** Nothing was released. Ask the user, then repeat the request with `masterPassword`. */
  | { kind: "reprompt" }
  | {
      kind: "hash";
      /** The entry's name in canonical form. */
      username: string;
      /** The entry's name as the manager holds it. */
      spelling: string;
      /** This and `previous` are under `hashAs`, or else under `username`. */
      hash: string;
      previous: Partial<Record<Level, string>>;
      aliases: { username: string; hash: string }[];
      /** Whether the entry is a pending one. */
      pending: boolean;
      /** Null when there is nothing to write back. */
      receipt: Receipt | null;
    };

export interface SaveRequest extends Pick<SignInRequest, "origin" | "id" | "text" | "level"> {
  manager: Manager;
  /** The entry whose password is being changed, or one that is pending beside it. */
  key?: string;
  /** As the site spells it. An entry that has a name keeps its own. */
  username: string;
  /** As typed or generated. */
  password: string;
  confirmed?: boolean;
  masterPassword?: string;
}

export type SaveResult =
  /** Nothing was saved. The questions are those of a sign-in. */
  | Exclude<SignInResult, { kind: "hash" }>
  | {
      kind: "saved";
      /** The entry that holds the new password. */
      key: string;
      /** That entry's name in canonical form. */
      username: string;
      ticket: string | null;
      /** An entry held this password already, so the site may have it whatever it answers now. */
      existed: boolean;
    };

/** What `settle` needs to find a saved password. It still works after the host has restarted. */
export interface SavedPassword extends EntryRef {
  origin: string;
  id: string;
  ticket: string | null;
  /** The new password's hash under the entry's name, for the record. */
  hash?: string;
}

export interface Acceptance {
  /** Deletes the account's pending entries with another password, which the site cannot hold. */
  withdraw?: boolean;
}

export interface RenameRequest extends EntryRef {
  origin: string;
  id: string;
  /** As the site spells it. */
  username: string;
}

/** Resolves with the hash in hex. It must keep nothing: no manager's secret enters the vault. */
export type HashPassword = (input: CanonicalInput) => Promise<string>;

/** Unless its comment says otherwise, a method rejects with a `HostError`. */
export interface NativeHost {
  /** Checks every manager, which takes seconds with Bitwarden. Never rejects. */
  status(): Promise<HostStatus>;
  /** The entries that one manager, or each, matches to `origin`, without secrets. Never rejects. */
  list(origin: string, manager?: Manager): Promise<EntryListing>;
  /**
   * Bitwarden takes its master password. KeePassXC takes none: it shows its own dialogs, to unlock
   * and to connect, and this resolves when they are done. With pass, gpg asks during `signIn`.
   */
  unlock(manager: Manager, masterPassword?: string): Promise<void>;
  /** Calls `hash` only if the manager holds no usable record, and passes its errors on. */
  signIn(request: SignInRequest, hash: HashPassword): Promise<SignInResult>;
  /**
   * Call it once the site has accepted a sign-in. It writes the record, and a pending entry's
   * password and name become the real entry's. It rejects only if the real entry did not get them,
   * and resolves with a warning if a lesser step was left undone.
   */
  accepted(receipt: Receipt, options?: Acceptance): Promise<Problem | null>;
  /** Stores a new password in a pending entry, before the site has it. A failure leaves none. */
  save(request: SaveRequest): Promise<SaveResult>;
  /** Like `accepted` for a saved password. If it was not accepted, deletes its pending entry. */
  settle(saved: SavedPassword, accepted: boolean, options?: Acceptance): Promise<Problem | null>;
  /** Adds a pending entry with the same password and a new name. */
  rename(request: RenameRequest): Promise<void>;
  setWriteBack(enabled: boolean): Promise<void>;
  /** Ends the host, which locks Bitwarden and voids receipts. The next call starts it again. */
  close(): void;
}

/** The part of `runtime.Port` that is used here. */
export interface NativePort {
  postMessage(message: unknown): void;
  disconnect(): void;
  onMessage: { addListener(listener: (message: unknown) => void): void };
  onDisconnect: { addListener(listener: () => void): void };
  /** Why Firefox closed the port. */
  error?: { message?: string } | null;
}

export interface HostPlatform {
  /** `runtime.connectNative(HOST_NAME)`. */
  connect: () => NativePort;
  /** `runtime.lastError?.message`: why Chrome closed the port. */
  lastError: () => string | undefined;
}
