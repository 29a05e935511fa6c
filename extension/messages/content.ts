// Messages between a content script and the background. A content script shares its process with
// the page, so nothing here says where it came from: the background asks the browser.
import * as v from "valibot";
import type { ErrorCode, Level } from "../../lib/scheme/index.ts";
import {
  DocumentToken,
  Hash,
  Index,
  LevelName,
  Levels,
  parameters,
  Password,
  POLICY_LIMITS,
  ProofName,
  upTo,
  upToAliases,
  Username,
} from "./values.ts";

const Flag = v.optional(v.boolean());

/** Sent with `runtime.sendMessage`. */
export const ContentMessageSchema = v.variant("type", [
  /** An opted-in form was found, or took the focus. Answered with `ContentSettings`. */
  v.object({ type: v.literal("form-found"), document: DocumentToken }),
  /** The user is looking at a sign-in form. Answered with false if it is not to be sent again. */
  v.object({ type: v.literal("in-view") }),
  /** The form is about to go. `hash` is the new password's, if any, or else the current one's. */
  v.object({
    type: v.literal("submitted"),
    ...parameters,
    username: Username,
    hash: Hash,
    /** The username as posted, if the form posts it as typed. */
    spelling: v.optional(Username),
    /** The same password's hashes under the form's other names. */
    aliases: v.optional(upToAliases(v.object({ username: Username, hash: Hash }))),
    /** The hash is a new password's. */
    newPassword: Flag,
    fixedUsername: Flag,
    /** The alias that a signed-in user has typed, to rename the account or change its address. */
    newName: v.optional(Username),
  }),
  /** The fill with this `key` was dropped, and the page never got its new password's hash. */
  v.object({ type: v.literal("unsent"), key: upTo(64) }),
  /** The site's report on this frame's last submission. */
  v.object({ type: v.literal("result"), accepted: v.boolean() }),
  /** The user pressed the button in the field. */
  v.object({ type: v.literal("open-popup") }),
]);
export type ContentMessage = v.InferOutput<typeof ContentMessageSchema>;

export interface ContentSettings {
  fieldButton: boolean;
  /** False where the background hashes on one thread, so that an isolated page does better. */
  allCores: boolean;
}

/** The first and only message on a port. Closing the port cancels the hash, or ends the warming. */
export const PortRequestSchema = v.variant("type", [
  v.object({
    type: v.literal("hash"),
    ...parameters,
    username: Username,
    password: Password,
    /** The form has not been submitted yet, so the cache is neither read nor written. */
    early: Flag,
  }),
  v.object({ type: v.literal("warm"), level: LevelName }),
]);
export type PortRequest = v.InferOutput<typeof PortRequestSchema>;

/** The answers to `hash`. A port that closes before `done` or `error` is a refusal. */
export type HashEvent =
  | { type: "progress"; fraction: number }
  | { type: "done"; hash: string }
  | { type: "error"; code: ErrorCode; message: string; field?: string };

const NameKindSchema = v.picklist(["username", "email", "username-or-email", "phone"]);
/** What a form calls its username. */
export type NameKind = v.InferOutput<typeof NameKindSchema>;

const PolicyText = upTo(POLICY_LIMITS.text);
const PolicySchema = v.object({
  minLength: Index,
  pattern: v.optional(PolicyText),
  title: v.optional(PolicyText),
  avoid: v.pipe(v.array(PolicyText), v.maxLength(POLICY_LIMITS.words)),
});

/** The frame's form that last had the focus, or else its first. */
export const FormDescriptionSchema = v.object({
  document: DocumentToken,
  /** Tells the forms of one document apart. */
  form: Index,
  ...parameters,
  previousLevels: Levels,
  proof: ProofName,
  /** As typed so far. */
  username: Username,
  /** The user cannot edit the username: its input is read-only, disabled or hidden. */
  fixedUsername: Flag,
  nameKind: v.optional(NameKindSchema),
  /** It has a username and a `current-password` input. */
  fillable: v.boolean(),
  /** It has a username and a `new-password` input. */
  newPassword: Flag,
  /** It is the first step of a login, which asks for the username and no password. */
  usernameOnly: Flag,
  /** The username is posted as typed. */
  typedUsername: Flag,
  /** The further names in the form, in canonical form. */
  aliases: v.optional(upToAliases(Username)),
  /** A required input for a further name is empty. */
  lacksAlias: Flag,
  /** What the page asks of a new password. */
  policy: v.optional(PolicySchema),
  /** The password whose plaintext the site asks for. If it asks for both, the new one. */
  plaintext: v.optional(v.picklist(["current", "new"])),
  /** It has an input for a one-time code, which may be folded away. */
  oneTimeCode: Flag,
  sameOriginAction: v.boolean(),
  focused: v.boolean(),
});
export type FormDescription = v.InferOutput<typeof FormDescriptionSchema>;

/** Answered with a `FillResult`. */
export interface Fill extends Pick<
  FormDescription,
  "document" | "form" | "id" | "level" | "text" | "proof"
> {
  type: "fill";
  username: string;
  /** What to type for `username`, where the site looks it up as typed. */
  spelling?: string;
  /** The current password's hash. With neither this nor `newHash`, only the username is filled. */
  hash?: string;
  /** The new password's hash, which stands for every `new-password` input of the form. */
  newHash?: string;
  /** The hashes at the form's previous levels. A saved account has none: they need the password. */
  previous: Partial<Record<Level, string>>;
  /** The new password's hashes under the form's other names, or without one the current one's. */
  aliases?: { username: string; hash: string }[];
  /** Names the new password in `unsent`. */
  key?: string;
  /** The form's one-time code is to be shown and waited for, even if it is folded away. */
  awaitsCode?: boolean;
  submit: boolean;
}

export const FillResultSchema = v.picklist(["filled", "changed", "cross-origin-action"]);
export type FillResult = v.InferOutput<typeof FillResultSchema>;

/**
 * Sent to one frame. `describe` is answered with a `FormDescription`, or null without a form.
 * `forget` drops the hashes that wait in the document's forms, and has no answer. Any page answers
 * `origin` with its own, which decides only what the popup mentions there.
 */
export type FrameCommand = { type: "describe" | "forget" | "origin" } | Fill;

/** Sent to every frame of a tab. One that holds a form answers, after its `form-found`. */
export interface Scan {
  type: "scan";
}
