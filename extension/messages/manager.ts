// The popup's and the options page's requests about password managers.
import * as v from "valibot";
import { type HostStatus, type Listing, MANAGERS, type SignInResult } from "../host/index.ts";
import { Password, upTo } from "./fields.ts";
import { TargetSchema } from "./target.ts";

const Manager = v.picklist(MANAGERS);

export const ManagerRequestSchema = v.variant("type", [
  /** Apart from `popup-state`, since a manager may take seconds. */
  v.object({ type: v.literal("manager-entries"), target: TargetSchema }),
  v.object({
    type: v.literal("manager-sign-in"),
    target: TargetSchema,
    entry: v.object({ manager: Manager, key: upTo(4096) }),
    /** The user's answers to the questions that earlier tries came back with. */
    confirmed: v.optional(v.boolean()),
    masterPassword: v.optional(Password),
  }),
  v.object({
    type: v.literal("manager-unlock"),
    manager: Manager,
    masterPassword: v.optional(Password),
  }),
  v.object({ type: v.literal("host-status") }),
  v.object({ type: v.literal("set-write-back"), enabled: v.boolean() }),
]);
export type ManagerRequest = v.InferOutput<typeof ManagerRequestSchema>;

/** Nothing was released: the user must confirm the entry, or give the master password. */
export type ManagerQuestion = Exclude<SignInResult, { kind: "hash" }>;

export interface ManagerReplies {
  /**
   * Empty without the permission or the host, and for a page that is refused private sign-in. Null
   * until the browser has applied the permission.
   */
  "manager-entries": Listing | null;
  /** Null once the form is filled. */
  "manager-sign-in": ManagerQuestion | null;
  /** Null while the permission `nativeMessaging` is not granted. */
  "host-status": HostStatus | null;
}
