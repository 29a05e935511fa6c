// Requests from the extension's own pages: popup, options and first run.
import * as v from "valibot";
import {
  AccountRefSchema,
  type ImportResult,
  OriginSchema,
  PairingSchema,
  SettingsSchema,
} from "../vault/index.ts";
import { Index, Password, upTo, Username } from "./fields.ts";
import { type ManagerReplies, ManagerRequestSchema } from "./manager.ts";
import type { Failure, OptionsState, PopupState } from "./state.ts";
import { TargetSchema } from "./target.ts";

function request<const Type extends string, const Entries extends v.ObjectEntries>(
  type: Type,
  entries: Entries,
) {
  return v.object({ type: v.literal(type), ...entries });
}

// The vault bounds passphrases and files itself, and names the limit that was passed.
const Passphrase = v.string();

export const UiRequestSchema = v.variant("type", [
  /** For the active tab unless `tabId` is given. */
  request("popup-state", { tabId: v.optional(Index) }),
  request("autofill", { target: TargetSchema, username: Username }),
  /** Answers once the form is filled, and goes on if the popup closes meanwhile. */
  request("private-sign-in", { target: TargetSchema, username: Username, password: Password }),
  /** Stops the tab's hashes and sign-in, which then fail with `aborted`. */
  request("cancel", { tabId: Index }),
  request("pair", { target: TargetSchema }),
  /** `dismiss` also clears the hint after a rejected login. */
  request("answer-save", {
    tabId: Index,
    key: upTo(64),
    answer: v.picklist(["save", "never", "dismiss"]),
  }),

  request("options-state", {}),
  request("update-settings", { changes: v.partial(SettingsSchema) }),
  request("delete-account", { account: AccountRefSchema }),
  request("unpair", { pairing: PairingSchema }),
  request("set-never", { origin: OriginSchema, never: v.boolean() }),
  request("clear-cache", {}),

  request("set-passphrase", { passphrase: Passphrase }),
  request("change-passphrase", { current: Passphrase, next: Passphrase }),
  request("unlock", { passphrase: Passphrase }),
  request("lock", {}),
  request("reset", {}),
  request("export", { passphrase: Passphrase }),
  request("import", {
    file: v.string(),
    passphrase: Passphrase,
    replace: v.optional(v.array(AccountRefSchema)),
  }),

  ...ManagerRequestSchema.options,
]);
export type UiRequest = v.InferOutput<typeof UiRequestSchema>;

interface Replies extends ManagerReplies {
  "popup-state": PopupState;
  "options-state": OptionsState;
  /** The file's text. */
  export: string;
  import: ImportResult;
}

/** What a request of this type is answered with. Most have nothing to say but that they worked. */
export type ReplyTo<Type extends UiRequest["type"]> = Type extends keyof Replies
  ? Replies[Type]
  : null;

export type Outcome<Value> = { ok: true; value: Value } | { ok: false; error: Failure };

/** After one of these, a page that shows the thing asks for its state again. */
export type Change = "vault-changed" | "tab-changed";

/** From the background to every open page. */
export type Notice = { type: Change } | { type: "progress"; tabId: number; fraction: number };
