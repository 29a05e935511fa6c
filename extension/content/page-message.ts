import * as v from "valibot";
import { BRIDGE_VERSION, type ToExtension } from "../../lib/form/bridge.ts";
import { MAX_NAMES } from "../../lib/scheme/index.ts";
import { Hash, LevelName, parameters, Password, upTo, Username } from "../messages/values.ts";

/** In UTF-16 units. The longest login fits even if JSON escapes every character of it. */
const MAX_LENGTH = 65_536;

const request = v.number();
const identity = { ...parameters, username: Username };

const MessageSchema = v.pipe(
  upTo(MAX_LENGTH),
  v.parseJson(),
  v.looseObject({ version: v.literal(BRIDGE_VERSION) }),
  v.transform((message): unknown => message),
  v.variant("type", [
    v.object({
      type: v.picklist(["hash", "hash-early"]),
      request,
      ...identity,
      password: Password,
    }),
    v.object({
      type: v.picklist(["filled", "filled-new"]),
      request,
      ...identity,
      action: v.string(),
    }),
    v.object({ type: v.literal("warm"), request, level: LevelName }),
    v.object({ type: v.picklist(["prepared", "ping", "end"]), request }),
    v.object({
      type: v.literal("submitted"),
      ...identity,
      hash: Hash,
      spelling: v.optional(Username),
      aliases: v.optional(
        v.pipe(v.array(v.object({ username: Username, hash: Hash })), v.maxLength(MAX_NAMES - 1)),
      ),
    }),
    v.object({ type: v.literal("result"), accepted: v.boolean() }),
  ]),
);

/** Returns the known fields of the message in an event's detail, or nothing if it is invalid. */
export function parsePageMessage(detail: unknown): ToExtension | undefined {
  const result = v.safeParse(MessageSchema, detail, { abortPipeEarly: true });
  return result.success ? result.output : undefined;
}
