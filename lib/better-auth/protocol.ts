// What the two halves of the plug-in agree on: which routes carry passwords, and the answers of ours.
import type { Level, TextMode } from "../scheme/index.ts";

/** A column of the user table by which a password login finds its user. */
export type NameField = "email" | "username" | "phoneNumber";

export interface Route {
  /** The body's field for the current password. */
  current?: string;
  /** The body's field for a new password. */
  new?: string;
  /** Whose password it is: that of a field of the body, the session's, or a user still to be made. */
  owner: NameField | "userId" | "token" | "session" | "newUser";
}

const SIGNED_IN: Route = { current: "password", owner: "session" };

export const ROUTES = new Map<string, Route>([
  ["/sign-in/email", { current: "password", owner: "email" }],
  ["/sign-in/username", { current: "password", owner: "username" }],
  ["/sign-in/phone-number", { current: "password", owner: "phoneNumber" }],
  ["/sign-up/email", { new: "password", owner: "newUser" }],
  ["/admin/create-user", { new: "password", owner: "newUser" }],
  ["/admin/set-user-password", { new: "newPassword", owner: "userId" }],
  ["/reset-password", { new: "newPassword", owner: "token" }],
  ["/email-otp/reset-password", { new: "password", owner: "email" }],
  ["/phone-number/reset-password", { new: "newPassword", owner: "phoneNumber" }],
  ["/change-password", { current: "currentPassword", new: "newPassword", owner: "session" }],
  ["/verify-password", SIGNED_IN],
  ["/delete-user", SIGNED_IN],
  ["/two-factor/enable", SIGNED_IN],
  ["/two-factor/disable", SIGNED_IN],
  ["/two-factor/get-totp-uri", SIGNED_IN],
  ["/two-factor/generate-backup-codes", SIGNED_IN],
  ["/clipaha/add-names", SIGNED_IN],
]);

export const isSignIn = (route: Route): boolean => !route.new && route.owner !== "session";

/** The answer of `/clipaha/settings`. */
export interface Settings extends Lengths {
  id: string;
  level: Level;
  text: TextMode;
  previousLevels: readonly Level[];
  /** The attributes that opt a form in. */
  attributes: Record<string, string>;
  nameFields: NameField[];
  hasOldRecords: boolean;
  checkPasswords: boolean;
}

/** The answer of `/clipaha/account`. */
export interface Account {
  /** The login names, with the e-mail address first. */
  names: string[];
  /** Those that the record does not cover. If that is all of them, only a reset helps. */
  missing: string[];
  /** Whether a login needs no plaintext and no previous level. */
  moved: boolean;
}

export interface Lengths {
  minPasswordLength: number;
  maxPasswordLength: number;
}

/** The body of an error's response. */
export interface Refusal {
  code: string;
  message: string;
  /** The names that a new password must be hashed under. */
  names?: string[];
}

/** Applies better-auth's limits to the password itself, with its codes and its messages. */
export function lengthFault(password: string, isNew: boolean, limits: Lengths): Refusal | null {
  if (isNew && password.length < limits.minPasswordLength) {
    return { code: "PASSWORD_TOO_SHORT", message: "Password too short" };
  }
  if (password.length > limits.maxPasswordLength) {
    return { code: "PASSWORD_TOO_LONG", message: "Password too long" };
  }
  return null;
}

/** Returns the login names in a user's row, or in a request's body. */
export function namesIn(row: object | null | undefined, fields: NameField[]): string[] {
  const values = fields.map((field) => (row as Record<string, unknown> | undefined)?.[field]);
  return values.filter((value): value is string => typeof value === "string" && value !== "");
}
