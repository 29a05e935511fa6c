// The popup's and the options page's requests about password managers.
import * as v from "valibot";
import { Password, upTo } from "./fields.ts";
import { TargetSchema } from "./target.ts";

const Manager = v.picklist(["keepassxc", "pass", "bitwarden"]);
export type ManagerName = v.InferOutput<typeof Manager>;

export const ManagerRequestSchema = v.variant("type", [
  v.object({ type: v.literal("manager-entries"), target: TargetSchema }),
  v.object({
    type: v.literal("manager-sign-in"),
    target: TargetSchema,
    manager: Manager,
    entry: upTo(4096),
    /** The user has confirmed this entry for this origin. */
    confirmed: v.boolean(),
    /** For an entry with `reprompt`. */
    masterPassword: v.optional(Password),
  }),
  v.object({ type: v.literal("manager-unlock"), manager: Manager, password: v.optional(Password) }),
  v.object({ type: v.literal("host-state") }),
]);
export type ManagerRequest = v.InferOutput<typeof ManagerRequestSchema>;

export type ManagerErrorCode =
  | "host-permission"
  | "host-missing"
  | "host-failed"
  | "manager-locked"
  | "manager-denied"
  | "manager-failed"
  | "confirmation-needed"
  | "reprompt-needed"
  | "wrong-master-password";

export interface ManagerEntry {
  manager: ManagerName;
  entry: string;
  title: string;
  username: string;
  /** Its first use on this origin, which the user must confirm. */
  needsConfirmation: boolean;
  reprompt: boolean;
}

export interface ManagerReplies {
  "manager-entries": {
    entries: ManagerEntry[];
    problems: { manager: ManagerName; code: ManagerErrorCode }[];
  };
  "manager-sign-in": null;
  "manager-unlock": null;
  "host-state": { checks: { name: string; ok: boolean; advice: string }[] };
}
