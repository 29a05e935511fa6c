import type { CanonicalInput, Level, TextMode } from "../../lib/scheme/index.ts";
import type { HostErrorCode } from "./errors.ts";

export const HOST_NAME = "org.clipaha.host";

export const MANAGERS = ["keepassxc", "pass", "gopass", "bitwarden"] as const;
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
  /** It holds a new password that the site has not been seen to accept. */
  pending?: boolean;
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

/** What `accepted` needs to write a record. It contains the hash, so it must be kept secret. */
export interface Receipt {
  ticket: string;
  hash: string;
}

export type SignInResult =
  /** Nothing was released. Ask the user, then repeat the request with `confirmed`. */
  | { kind: "confirm"; reason: ConfirmReason; username: string }
  /** Nothing was released. Ask the user, then repeat the request with `masterPassword`. */
  | { kind: "reprompt" }
  | {
      kind: "hash";
      /** Canonical. */
      username: string;
      hash: string;
      previous: Partial<Record<Level, string>>;
      /** The previous levels that the host has allowed. A host of revision 1 checks none. */
      permittedLevels?: Level[];
      /** Null when there is nothing to write back. */
      receipt: Receipt | null;
    };

export interface SaveRequest extends Pick<SignInRequest, "origin" | "id" | "text" | "level"> {
  manager: Manager;
  /** The entry whose password is being changed. Without one, a new entry is made. */
  key?: string;
  username: string;
  /** As typed or generated. */
  password: string;
  confirmed?: boolean;
  masterPassword?: string;
}

export type SaveResult =
  /** Nothing was saved. The questions are those of a sign-in. */
  | Exclude<SignInResult, { kind: "hash" }>
  /** `key` names the entry that holds the new password, and `username` is its canonical name. */
  | { kind: "saved"; key: string; username: string; ticket: string | null };

/** What `settle` needs to find a saved password. It still works after the host has restarted. */
export interface SavedPassword extends EntryRef {
  origin: string;
  ticket: string | null;
  hash: string;
}

/** Resolves with the hash in hex. It must keep nothing: no manager's secret enters the vault. */
export type HashPassword = (input: CanonicalInput) => Promise<string>;

/** Unless its comment says otherwise, a method rejects with a `HostError`. */
export interface NativeHost {
  /** Checks every manager, which takes seconds with Bitwarden. Never rejects. */
  status(): Promise<HostStatus>;
  /** The entries that the managers match to `origin`, without secrets. Never rejects. */
  list(origin: string): Promise<EntryListing>;
  /** Like `list`, for one manager. If the host itself fails, the listing's `problem` says why. */
  listOne(origin: string, manager: Manager): Promise<EntryListing>;
  /**
   * Bitwarden takes its master password. KeePassXC takes none: it shows its own dialogs, to unlock
   * and to connect, and this resolves when they are done. With pass, gpg asks during `signIn`.
   */
  unlock(manager: Manager, masterPassword?: string): Promise<void>;
  /** Calls `hash` only if the manager holds no usable record, and passes its errors on. */
  signIn(request: SignInRequest, hash: HashPassword): Promise<SignInResult>;
  /** Writes the record into the manager. Call it only once the site has reported `accepted`. */
  accepted(receipt: Receipt): Promise<void>;
  /** Stores a new password before the site has it. An entry's old password stays as it is. */
  save(request: SaveRequest): Promise<SaveResult>;
  /** Makes a saved password the entry's own if the site has accepted it, or else removes it. */
  settle(saved: SavedPassword, accepted: boolean): Promise<void>;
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
