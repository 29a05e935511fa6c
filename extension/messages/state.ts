// What the popup and the options page show. None of it holds a hash or a password.
import type { ErrorCode, Level } from "../../lib/scheme/index.ts";
import type { HostErrorCode } from "../host/index.ts";
import type { Listing, Settings, VaultErrorCode, VaultStatus } from "../vault/index.ts";
import type { Target } from "./target.ts";

/** Why a page may not have a private sign-in, whatever the user answers. */
export type Refusal =
  /** The id is neither a host's nor a device's. */
  | "malformed-id"
  /** The page's host is not the id's, nor below it. */
  | "foreign-id"
  /** The id's host is a public suffix, so the hosts below it belong to strangers. */
  | "public-suffix"
  /** The page is on plain HTTP, and the id is known over HTTPS. */
  | "https-only";

/** Why a page needs pairing. */
export type PairingReason = "plain-http" | "other-port" | "subdomain" | "device";

export interface PairingQuestion {
  kind: "pairing";
  reason: PairingReason;
  /** The other origins that the id is known under. Any is worth a warning. */
  knownAt: string[];
  /** Why the vault could not tell where the id is known, or null if it could. */
  unchecked: "locked" | "empty" | null;
}

/** Whether the page may have a private sign-in, typed or from a password manager. */
export type Access = { kind: "allowed" } | PairingQuestion | { kind: "refused"; reason: Refusal };

export interface AccountChoice {
  username: string;
  /** The level it was saved at. */
  level: Level;
  /** Unless `ready`, the site's level has changed and the password must be typed once. */
  status: "ready" | "level-raised" | "level-lowered";
}

export interface FormState {
  /** Holds the frame's origin, id, level and text. Sent back as it is with the user's choice. */
  target: Target;
  /** The frame's origin differs from the tab's, and must be named. */
  framed: boolean;
  /** Plain HTTP to another machine. */
  insecure: boolean;
  /** As typed in the page so far. */
  username: string;
  /** Why neither autofill nor private sign-in can serve this form. */
  obstacle: "no-current-password" | "cross-origin-action" | null;
  access: Access;
  /** The most recently used first. Empty while the vault is locked. */
  accounts: AccountChoice[];
}

/** The tab's last submission, kept for ten minutes so that it can be saved. */
export interface LastLogin {
  /** Names it in `answer-save`, so that a later one cannot take its place unseen. */
  key: string;
  origin: string;
  id: string;
  username: string;
  level: Level;
  /** `accepted` is the save question, `rejected` the hint, `unreported` a quiet offer to save. */
  result: "accepted" | "rejected" | "unreported";
  /** What saving would do. `unlock` comes first in a locked vault; `none` offers nothing. */
  offer: "save" | "replace" | "unlock" | "none";
  source: "typed" | "account" | "private" | "manager";
}

export interface PopupState {
  tabId: number;
  /** The tab's origin, or null if the extension has no access to it. */
  site: string | null;
  /** A private window: nothing is saved, and a pairing lasts for the page only. */
  private: boolean;
  vault: VaultStatus;
  settings: Settings;
  form: FormState | null;
  /** From 0 to 1 while a hash for this tab is under way. */
  progress: number | null;
  lastLogin: LastLogin | null;
  /** Why the tab's last sign-in or write-back failed, since the popup may have been closed. */
  failure: Failure | null;
}

export interface OptionsState {
  vault: VaultStatus;
  settings: Settings;
  /** Null while the vault is locked or unreadable. */
  listing: Listing | null;
}

export type FailureCode =
  | ErrorCode
  | VaultErrorCode
  /** A vault and a manager can both be `locked`. */
  | `host-${HostErrorCode}`
  | Refusal
  /** The user has not yet paired this id with this origin. */
  | "pairing-needed"
  /** The page, its form or the login to be saved is no longer the one that the user chose. */
  | "changed"
  | "no-current-password"
  | "cross-origin-action"
  /** No account is saved for exactly this origin, id, text, level and username. */
  | "no-account"
  /** Another sign-in is under way in this tab. */
  | "busy";

export interface Failure {
  code: FailureCode;
  /** With `invalid-input`: `username` or `password`. */
  field?: string;
  /** With a `host-` code: the host's own words, in English, on the cause and its cure. */
  detail?: string;
}
