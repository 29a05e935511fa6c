// The messages of docs/host.md. native-host/clipaha_host/protocol.py is the other side.
import * as v from "valibot";
import { type Level, LEVEL_NAMES, type TextMode } from "../../lib/scheme/index.ts";
import { HOST_ERROR_CODES } from "./errors.ts";
import {
  CONFIRM_REASONS,
  type Manager,
  MANAGERS,
  type Receipt,
  type SavedPassword,
  type SaveRequest,
} from "./types.ts";

export const PROTOCOL_VERSION = 1;

export interface Requests {
  hello: object;
  /** Without `managers`, a host asks all but gopass, which an older extension does not know. */
  status: { managers: readonly Manager[] };
  list: { origin: string; managers: readonly Manager[] };
  unlock: { manager: Manager; masterPassword?: string };
  get: {
    manager: Manager;
    key: string;
    origin: string;
    id: string;
    text: TextMode;
    level: Level;
    previousLevels: readonly Level[];
    username?: string;
    confirmed?: boolean;
    masterPassword?: string;
  };
  store: Receipt;
  save: SaveRequest;
  settle: SavedPassword & { accepted: boolean };
  configure: { writeBack: boolean };
}
export type Action = keyof Requests;

const manager = v.picklist(MANAGERS);
const problem = v.object({
  // A later host may know more causes; its message still says what to do.
  code: v.fallback(v.picklist(HOST_ERROR_CODES), "failed"),
  message: v.string(),
});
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

export const RESULTS = {
  hello: v.object({}),
  status: v.object({ version: v.string(), writeBack: v.boolean(), managers }),
  list: v.object({
    entries: v.array(
      v.object({ manager, key, title: v.string(), username, pending: v.optional(v.boolean()) }),
    ),
    managers,
  }),
  unlock: v.object({}),
  get: v.variant("kind", [
    confirm,
    reprompt,
    v.object({
      kind: v.literal("hash"),
      username,
      hash: v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/)),
      ticket,
    }),
    v.object({
      kind: v.literal("password"),
      username,
      password: v.string(),
      previousLevels: v.optional(v.array(v.picklist(LEVEL_NAMES))),
      ticket,
    }),
  ]),
  store: v.object({}),
  save: v.variant("kind", [
    confirm,
    reprompt,
    v.object({ kind: v.literal("saved"), key, username, ticket }),
  ]),
  settle: v.object({}),
  configure: v.object({}),
} satisfies Record<Action, v.GenericSchema>;
export type Result<A extends Action> = v.InferOutput<(typeof RESULTS)[A]>;

/** `serial` is null when the host could not read the request that it answers. */
export const ReplySchema = v.object({
  version: v.number(),
  serial: v.nullable(v.number()),
  result: v.optional(v.unknown()),
  error: v.optional(problem),
});
