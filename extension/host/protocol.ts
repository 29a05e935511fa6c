// The messages of docs/host.md. native-host/clipaha_host/protocol.py is the other side.
import * as v from "valibot";
import { type Level, LEVEL_NAMES, type TextMode } from "../../lib/scheme/index.ts";
import { HOST_ERROR_CODES } from "./errors.ts";
import {
  CONFIRM_REASONS,
  type EntryRef,
  type Manager,
  MANAGERS,
  type Receipt,
  type RenameRequest,
} from "./types.ts";

/** Each side refuses a frame of any other version. */
export const PROTOCOL_VERSION = 2;

/** A form, and the user's answers to the host's questions. */
interface FormFields {
  manager: Manager;
  origin: string;
  id: string;
  text: TextMode;
  level: Level;
  username: string;
  confirmed: boolean;
  masterPassword: string;
}

export interface Requests {
  status: object;
  list: { origin: string; managers: readonly Manager[] };
  unlock: { manager: Manager; masterPassword: string };
  get: FormFields & { key: string; previousLevels: readonly Level[]; otherNames: boolean };
  store: Receipt & { withdraw: boolean };
  save: FormFields & { key: string | null; password: string };
  settle: EntryRef & {
    origin: string;
    id: string;
    ticket: string | null;
    hash: string | null;
    withdraw: boolean;
  };
  discard: EntryRef & { origin: string };
  rename: RenameRequest;
  configure: { writeBack: boolean };
}
export type Action = keyof Requests;

const manager = v.picklist(MANAGERS);
const problem = v.object({ code: v.picklist(HOST_ERROR_CODES), message: v.string() });
const managers = v.array(v.object({ manager, problem: v.nullable(problem) }));
const ticket = v.nullable(v.string());
const username = v.string();

const key = v.string();
const confirm = v.object({
  kind: v.literal("confirm"),
  reason: v.picklist(CONFIRM_REASONS),
  username,
});
const reprompt = v.object({ kind: v.literal("reprompt") });
const released = { username, pending: v.boolean(), ticket };
const done = v.object({ warning: v.nullable(problem) });
const pending = v.nullable(v.object({ since: v.nullable(v.string()) }));

export const RESULTS = {
  status: v.object({ version: v.string(), writeBack: v.boolean(), managers }),
  list: v.object({
    entries: v.array(v.object({ manager, key, title: v.string(), username, pending })),
    managers,
  }),
  unlock: v.object({}),
  get: v.variant("kind", [
    confirm,
    reprompt,
    v.object({
      kind: v.literal("hash"),
      ...released,
      hash: v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/)),
    }),
    v.object({
      kind: v.literal("password"),
      ...released,
      password: v.string(),
      previousLevels: v.array(v.picklist(LEVEL_NAMES)),
    }),
  ]),
  store: done,
  save: v.variant("kind", [
    confirm,
    reprompt,
    v.object({ kind: v.literal("saved"), key, username, ticket, existed: v.boolean() }),
  ]),
  settle: done,
  discard: done,
  rename: v.object({}),
  configure: v.object({}),
} satisfies Record<Action, v.GenericSchema>;
export type Result<A extends Action> = v.InferOutput<(typeof RESULTS)[A]>;

/** All that is read of a reply before its version is known to be ours. */
export const VersionSchema = v.object({ version: v.number() });

/** `serial` is null when the host could not read the request that it answers. */
export const ReplySchema = v.object({
  version: v.literal(PROTOCOL_VERSION),
  serial: v.nullable(v.number()),
  result: v.optional(v.unknown()),
  error: v.optional(problem),
});
