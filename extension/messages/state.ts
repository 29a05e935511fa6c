// What the popup and the options page show. None of it holds a hash or a password.
import type { ErrorCode, Level } from "../../lib/scheme/index.ts";
import type { HostErrorCode, Manager } from "../host/index.ts";
import type {
  PasskeyPrompt,
  Settings,
  VaultErrorCode,
  VaultListing,
  VaultStatus,
} from "../vault/index.ts";
import type { FormDescription, NameKind } from "./content.ts";
import type { ChosenEntry, ManagerQuestion } from "./manager.ts";
import type { Target } from "./target.ts";

export type { PasskeyPrompt };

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
  /** The other origins at which the id is known. If there are any, the popup warns of them. */
  knownAt: string[];
  /** The vault could not tell where the id is known. */
  locked: boolean;
}

/** Whether the page may have a private sign-in, typed or from a password manager. */
export type Access =
  | { kind: "allowed" }
  | PairingQuestion
  /** Only an open vault can tell. */
  | { kind: "locked" }
  | { kind: "refused"; reason: Refusal };

export interface AccountChoice {
  username: string;
  /** The level it was saved at. */
  level: Level;
  /** Unless `ready`, the form wants another level or a further name, so the password is needed. */
  status: "ready" | "level-raised" | "level-lowered" | "lacks-name";
  /** For a new password that the site has not confirmed: when it was made. */
  pending?: number;
  /** The site has since accepted another password, or this name has yet to sign in. */
  note?: "outdated" | "new-name";
}

export type Obstacle =
  | "no-current-password"
  | "cross-origin-action"
  /** The site checks a new password itself, and the popup gives no page a password. */
  | "needs-plaintext"
  /** A further name that the form requires has not been typed yet. */
  | "lacks-alias";

/** What a form asks for. A reset is like a registration, and a change asks for both passwords. */
export type FormPurpose = "sign-in" | "username" | "new-password" | "change";

export interface FormState extends Pick<FormDescription, "policy" | "oneTimeCode" | "plaintext"> {
  purpose: FormPurpose;
  /** Holds the frame's origin, id, level and text. Sent back as it is with the user's choice. */
  target: Target;
  /** The frame's origin differs from the tab's, and must be named. */
  framed: boolean;
  /** Plain HTTP to another machine. */
  insecure: boolean;
  /** As typed in the page so far. */
  username: string;
  /** The form serves only `username`, so no other is offered or accepted. */
  fixedUsername: boolean;
  nameKind: NameKind;
  /** Why the extension can fill nothing into this form. */
  obstacle: Obstacle | null;
  access: Access;
  /** The confirmed first, and of those the most recently used. Empty while the vault is locked. */
  accounts: AccountChoice[];
  /** Whether the vault may keep a new password of this site's. */
  canSave: boolean;
}

/** A submission that waits for the user's answer. The popup is given one at a time. */
export interface LastLogin {
  /** Identifies it in `answer-save`, so that the answer cannot apply to a later submission. */
  key: string;
  origin: string;
  id: string;
  username: string;
  /** The other names that the password was hashed under. */
  aliases: string[];
  level: Level;
  result: "accepted" | "rejected" | "unreported";
  /** What the answer `save` would do. */
  offer:
    | "none"
    /** Adds an account, or for an unconfirmed password keeps it beside the account. */
    | "save"
    | "replace"
    /** Adds the further names of the submission to its account or entry. */
    | "names"
    /** Nothing until the vault is unlocked. */
    | "unlock"
    /** Leaves an unconfirmed password where it waits. */
    | "keep"
    /** Takes the user's word that a sign-in with an unconfirmed password has worked. */
    | "confirm"
    /** Has the manager try again to put an accepted password into the entry. */
    | "manager"
    /** Nothing: the first account has just been saved, and the vault has no passphrase. */
    | "passphrase";
  /** Whether the offer comes before the page's form. */
  pressing: boolean;
  /** It registered, changed or reset a password. */
  newPassword?: boolean;
  /** Where an unconfirmed password waits, or the manager that a sign-in came from. */
  keptIn?: Manager | "vault";
  source: "typed" | "account" | "private" | "manager";
}

/** An account in the popup's list for a page with no form. */
export interface AccountLink {
  origin: string;
  username: string;
  /** The page that it last signed in on, or else the origin's front page. */
  address: string;
}

export interface PopupState {
  tabId: number;
  /** The tab's origin, or null if the extension has no access to it. */
  site: string | null;
  /** A private window: nothing is saved, and a pairing lasts for the page only. */
  private: boolean;
  vault: VaultStatus;
  passkey: PasskeyPrompt | null;
  settings: Settings;
  form: FormState | null;
  /** From 0 to 1 while a hash for this tab is under way. */
  progress: number | null;
  /** A sign-in is under way in this tab. Without `progress`, it is waiting for a manager. */
  busy: boolean;
  /** Kept here because a manager's own dialog closes the popup that asked. */
  managerQuestion: (ManagerQuestion & { entry: ChosenEntry; origin: string }) | null;
  lastLogin: LastLogin | null;
  /** Why the tab's last sign-in or write-back failed, since the popup may have been closed. */
  failure: Failure | null;
}

export interface OptionsState {
  vault: VaultStatus;
  passkey: PasskeyPrompt | null;
  settings: Settings;
  /** Null while the vault is locked or unreadable. */
  listing: VaultListing | null;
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
  | Obstacle
  /** No account is saved for exactly this origin, id, text, level and username. */
  | "no-account"
  /** The form's username is fixed, and the account or the entry is another user's. */
  | "other-username"
  /** A generated password is in no manager, and the user has not said that it is written down. */
  | "unkept-password"
  /** Another sign-in is under way in this tab. */
  | "busy";

export interface Failure {
  code: FailureCode;
  /** With `invalid-input`: `username`, `password` or `newPassword`. */
  field?: string;
  /** With a `host-` code: the host's own words, in English, on the cause and its cure. */
  detail?: string;
}
