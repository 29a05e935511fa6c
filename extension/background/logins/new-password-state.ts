// The state of a new password, and the rules that it follows. All is pure.
import type { SavedPassword } from "../../host/index.ts";
import type { NewAccount } from "../../vault/index.ts";
import { digestAs, sameUser, type Submission, SUBMISSION_LIFETIME } from "./submission.ts";

/**
 * filled ─▶ sent ─▶ accepted ─▶ confirmed
 *            ▲ ▼
 *          rejected
 */
export type Stage =
  /** A form has its hash, or is about to. */
  | "filled"
  /** The site may hold it. */
  | "sent"
  | "rejected"
  /** The site holds it, and it has yet to take the old password's place. */
  | "accepted"
  | "confirmed";

/** Where it waits, beside the password that it would replace. */
export type Place =
  | { kind: "vault"; since: number }
  | { kind: "manager"; saved: SavedPassword }
  /** It was typed in the page, and the user has not yet agreed to save it. */
  | { kind: "memory"; account: NewAccount }
  | { kind: "nowhere" };

export const NOWHERE: Place = { kind: "nowhere" };

export interface NewPassword extends Submission {
  /** Any page can claim to have sent a new password, but none can make one in the popup. */
  madeIn: "popup" | "page";
  stage: Stage;
  place: Place;
  /** How often it has gone to the site without being rejected. */
  tries: number;
  /** Whether the popup has something to say about it. */
  question: "open" | "postponed" | "closed";
}

/** The `tabId` of a new password whose tab has closed. */
export const NO_TAB = -1;

const isUnconfirmed = ({ stage }: NewPassword) => stage !== "accepted" && stage !== "confirmed";

/** A question waits for its answer, since a site may not report until an address is confirmed. */
export function expiryOf({ stage, place, question, at }: NewPassword): number {
  const waits = question !== "closed" && place.kind !== "nowhere" && stage !== "rejected";
  return waits ? Infinity : at + SUBMISSION_LIFETIME;
}

/**
 * It outlasts its tab, because the link in a confirmation mail opens in another. It outlasts a lock
 * too, but without its hash.
 */
export function remainsOf(
  password: NewPassword,
  cause: "closed" | "lock",
): NewPassword | undefined {
  if (cause === "closed") return password.private ? undefined : { ...password, tabId: NO_TAB };
  const { place } = password;
  if (place.kind === "memory") return { ...password, place: NOWHERE };
  if (place.kind !== "manager") return password;
  return { ...password, place: { ...place, saved: { ...place.saved, hash: undefined } } };
}

/** Whether a form's submission can be of this password, and not of one that the user typed anew. */
export function canBeSent(password: NewPassword): boolean {
  return (
    isUnconfirmed(password) && (password.stage === "filled" || password.place.kind !== "nowhere")
  );
}

/**
 * Whether the site is known not to have it. One rejection does not show that: after a double press
 * or a second try, the site rejects the very password that it has just stored.
 */
export function isKnownUnused(password: NewPassword, all: NewPassword[]): boolean {
  const tries = all.filter((each) => each.key !== password.key && each.digest === password.digest);
  const mayBeUsed = (each: NewPassword) => each.tries > 0 || each.stage === "filled";
  return password.tries === 0 && !tries.some(mayBeUsed);
}

export function mayDelete(password: NewPassword): boolean {
  return isUnconfirmed(password) && password.place.kind !== "nowhere";
}

/** The new passwords that may be this user's, and are not known to be the accepted one. */
function rivals(accepted: Submission, all: NewPassword[]): NewPassword[] {
  return all.filter(
    (each) => sameUser(each, accepted) && digestAs(each, accepted) !== accepted.digest,
  );
}

/** Those that the site cannot hold beside `accepted`: they have another hash under the same name. */
export function refuted(accepted: Submission, all: NewPassword[]): NewPassword[] {
  return rivals(accepted, all).filter((each) => mayDelete(each) && digestAs(each, accepted));
}

/**
 * Whether the site may hold a later password by now. A late report must then replace nothing,
 * because that later one can be the saved password itself, which has no second copy.
 */
export function isSuperseded(submission: Submission, all: NewPassword[]): boolean {
  const mayBeHeld = (each: NewPassword) => !isUnconfirmed(each) || each.tries > 0;
  return rivals(submission, all).some((each) => mayBeHeld(each) && each.at > submission.at);
}

/**
 * What is left of another password once `again`, which a manager already holds, is set anew. If its
 * entry has yet to be updated, that update would now write over what the site may hold.
 */
export function afterRepeat(other: NewPassword, again: Submission): NewPassword {
  const isOvertaken = other.stage === "accepted" && rivals(again, [other]).length > 0;
  return isOvertaken ? { ...other, stage: "sent" } : other;
}

/** Whether every other new password was over and done with before `accepted` went to the site. */
export function isLatest(accepted: Submission, all: NewPassword[], awaited: string[]): boolean {
  return rivals(accepted, all).every(
    ({ key, stage, at }) => stage !== "filled" && !awaited.includes(key) && at <= accepted.at,
  );
}

/** What is left of another try, or of another password of the user's, once the site accepts one. */
export function afterAcceptance(
  other: NewPassword,
  accepted: Submission,
  source: "page" | "popup" | "manager",
): NewPassword {
  const isConcerned = sameUser(other, accepted) && other.stage !== "filled";
  if (!isConcerned || other.key === accepted.key || other.at > accepted.at) return other;
  const isSame = digestAs(other, accepted) === accepted.digest;
  // Its manager has not seen this sign-in, and has yet to update the entry.
  if (isSame && other.place.kind === "manager" && source !== "manager") {
    return other.stage === "confirmed" ? other : { ...other, stage: "accepted", question: "open" };
  }
  return {
    ...other,
    stage: isSame || other.stage === "accepted" ? "confirmed" : other.stage,
    place: other.place.kind === "memory" ? NOWHERE : other.place,
    question: "closed",
  };
}
