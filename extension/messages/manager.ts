// The popup's and the options page's requests about password managers.
import * as v from "valibot";
import { type EntryListing, type HostStatus, MANAGERS, type SignInResult } from "../host/index.ts";
import { Index, Password, upTo } from "./values.ts";
import { TargetSchema } from "./target.ts";

export const ManagerName = v.picklist(MANAGERS);
export const EntryKey = upTo(4096);

/** `title` is only shown back to the user, in a question about the entry. */
export const ChosenEntrySchema = v.object({
  manager: ManagerName,
  key: EntryKey,
  title: v.optional(upTo(1024)),
});
export type ChosenEntry = v.InferOutput<typeof ChosenEntrySchema>;

/** The user's answers to a manager's questions, sent when the request is tried again. */
const answers = { confirmed: v.optional(v.boolean()), masterPassword: v.optional(Password) };

export const ManagerRequestSchema = v.variant("type", [
  /**
   * This is not part of `popup-state`, because a manager may take seconds. With `manager` it lists
   * only that one, so that one manager's open dialog does not hold up the others.
   */
  v.object({
    type: v.literal("manager-entries"),
    target: TargetSchema,
    manager: v.optional(ManagerName),
  }),
  v.object({
    type: v.literal("manager-sign-in"),
    target: TargetSchema,
    entry: ChosenEntrySchema,
    ...answers,
  }),
  /** Goes on with the request that raised `PopupState.managerQuestion`. `cancel` drops it. */
  v.object({ type: v.literal("answer-manager"), tabId: Index, ...answers }),
  v.object({
    type: v.literal("manager-unlock"),
    manager: ManagerName,
    masterPassword: v.optional(Password),
  }),
  /** With `restart` a new host process answers, as it must after an install or uninstall. */
  v.object({ type: v.literal("host-status"), restart: v.optional(v.boolean()) }),
  v.object({ type: v.literal("set-write-back"), enabled: v.boolean() }),
]);
export type ManagerRequest = v.InferOutput<typeof ManagerRequestSchema>;

/** Nothing was released: the user must confirm the entry, or give the master password. */
export type ManagerQuestion = Exclude<SignInResult, { kind: "hash" }>;

export interface ManagerReplies {
  /**
   * Empty without the permission, and for a page that is refused private sign-in. Null
   * until the browser has applied the permission.
   */
  "manager-entries": EntryListing | null;
  /** Null once the form is filled. */
  "manager-sign-in": ManagerQuestion | null;
  "answer-manager": ManagerQuestion | null;
  /** Null while the permission `nativeMessaging` is not granted. */
  "host-status": HostStatus | null;
}
