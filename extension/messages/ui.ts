// Requests from the extension's own pages: popup, options and first run.
import * as v from "valibot";
import {
  AccountRefSchema,
  type ImportResult,
  OriginSchema,
  PairingSchema,
  SavedRefSchema,
  SettingsSchema,
} from "../vault/index.ts";
import { Index, Password, upTo, Username } from "./values.ts";
import {
  ChosenEntrySchema,
  type ManagerQuestion,
  type ManagerReplies,
  ManagerRequestSchema,
} from "./manager.ts";
import type { AccountLink, Failure, OptionsState, PopupState } from "./state.ts";
import { TargetSchema } from "./target.ts";

function request<const Type extends string, const Entries extends v.ObjectEntries>(
  type: Type,
  entries: Entries,
) {
  return v.object({ type: v.literal(type), ...entries });
}

// The vault bounds passphrases and files itself, and names the limit that was passed.
const Passphrase = v.string();

/** A name of the page's choosing, by which `cancel-job` can stop a slow request. */
const job = v.optional(upTo(64));

const hex = (maxBytes: number) => v.pipe(upTo(2 * maxBytes), v.regex(/^([0-9a-f]{2})+$/));
/** The 32 bytes that an authenticator's PRF takes or gives. */
const PrfValue = v.pipe(hex(32), v.length(64));

/** The date of the unconfirmed password that is meant, in place of the account's own. */
const pending = v.optional(v.number());

/** A generated password that has not been used yet, with the name that was typed beside it. */
const DraftSchema = v.object({
  username: Username,
  password: Password,
  recipe: v.picklist(["words", "characters"]),
});
export type Draft = v.InferOutput<typeof DraftSchema>;

/** `dismiss` also clears a rejection's note, and `delete` withdraws an unconfirmed password. */
const AnswerSchema = v.picklist(["save", "never", "dismiss", "delete"]);
export type Answer = v.InferOutput<typeof AnswerSchema>;

/** Where the current password of a change comes from. */
const CurrentPasswordSchema = v.variant("source", [
  v.object({ source: v.literal("account"), pending }),
  v.object({ source: v.literal("typed"), password: Password }),
  v.object({ source: v.literal("manager"), entry: ChosenEntrySchema }),
]);

export const UiRequestSchema = v.variant("type", [
  /** For the active tab unless `tabId` is given. */
  request("popup-state", { tabId: v.optional(Index) }),
  request("autofill", { target: TargetSchema, username: Username, pending }),
  /** Answers once the form is filled, and goes on if the popup closes meanwhile. */
  request("private-sign-in", { target: TargetSchema, username: Username, password: Password }),
  /** For the first step of a login, with an account's or an entry's username. */
  request("fill-username", { target: TargetSchema, username: Username }),
  /** Registers, changes or resets a password. It goes on if the popup closes meanwhile. */
  request("new-password", {
    target: TargetSchema,
    username: Username,
    newPassword: Password,
    /** Needed for a change. */
    current: v.optional(CurrentPasswordSchema),
    /** The vault, a manager's entry `key`, or a new entry. Without it, nothing is saved. */
    saveIn: v.optional(v.union([v.literal("vault"), v.partial(ChosenEntrySchema, ["key"])])),
    /** A generated password needs a manager or `writtenDown`. */
    generated: v.boolean(),
    writtenDown: v.optional(v.boolean()),
  }),
  request("draft", { target: TargetSchema }),
  request("keep-draft", { target: TargetSchema, draft: v.nullable(DraftSchema) }),
  /** Stops the tab's hashes and sign-in, which then fail with `aborted`. */
  request("cancel", { tabId: Index }),
  request("pair", { target: TargetSchema }),
  request("answer-save", { tabId: Index, key: upTo(64), answer: AnswerSchema }),

  request("list-accounts", {}),

  request("options-state", {}),
  request("update-settings", { changes: v.partial(SettingsSchema) }),
  request("delete-account", { account: SavedRefSchema }),
  request("unpair", { pairing: PairingSchema }),
  request("set-never", { origin: OriginSchema, never: v.boolean() }),
  request("clear-cache", {}),

  request("set-passphrase", { passphrase: Passphrase, job }),
  /** Also removes the passkey, which holds the old key. */
  request("change-passphrase", { current: Passphrase, next: Passphrase, job }),
  request("unlock", { passphrase: Passphrase, job }),
  /** `secret` is the PRF's output for `salt`. Replaces any earlier passkey. */
  request("add-passkey", { credentialId: hex(1023), salt: PrfValue, secret: PrfValue }),
  request("unlock-with-passkey", { secret: PrfValue }),
  request("remove-passkey", {}),
  request("lock", {}),
  request("reset", {}),
  request("export", { passphrase: Passphrase, job }),
  request("import", {
    file: v.string(),
    passphrase: Passphrase,
    replace: v.optional(v.array(AccountRefSchema)),
    job,
  }),
  /** The job's own answer tells what happened: `aborted` with nothing changed, or its result. */
  request("cancel-job", { job: upTo(64) }),

  ...ManagerRequestSchema.options,
]);
export type UiRequest = v.InferOutput<typeof UiRequestSchema>;

interface Replies extends ManagerReplies {
  "popup-state": PopupState;
  /** Null once the form is filled. */
  "new-password": ManagerQuestion | null;
  draft: Draft | null;
  /** The most recently used first. */
  "list-accounts": AccountLink[];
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
