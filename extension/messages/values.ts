// The bounded values that messages are made of. A length here counts UTF-16 units, which never
// outnumber UTF-8 bytes; lib/scheme applies the exact limits.
import * as v from "valibot";
import {
  isTextMode,
  LEVEL_NAMES,
  MAX_BYTES,
  MAX_NAMES,
  type TextMode,
} from "../../lib/scheme/index.ts";

export const upTo = (length: number) => v.pipe(v.string(), v.maxLength(length));

/** Text as typed may be this many times the limit, because its canonical form can be shorter. */
const TYPED = 4;

export const Username = upTo(TYPED * MAX_BYTES.username);
export const Password = upTo(TYPED * MAX_BYTES.password);
export const Hash = v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/));
export const LevelName = v.picklist(LEVEL_NAMES);
export const Levels = v.pipe(v.array(LevelName), v.maxLength(LEVEL_NAMES.length));
export const upToAliases = <Item extends v.GenericSchema>(item: Item) =>
  v.pipe(v.array(item), v.maxLength(MAX_NAMES - 1));
export const Index = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
/** A random name that a content script gives its document, so that a later one is told apart. */
export const DocumentToken = v.pipe(upTo(64), v.nonEmpty());

/** How a form proves that it has the hash, if it does not send it. */
export const ProofName = v.optional(v.picklist(["challenge", "spake2plus"]));

/** The most that is passed on of each text in a page's password policy, and of its words. */
export const POLICY_LIMITS = { text: 1000, words: 100 };

/** What a form declares, and a hash depends on. */
export const parameters = {
  id: v.pipe(upTo(MAX_BYTES.id), v.nonEmpty()),
  level: LevelName,
  text: v.custom<TextMode>(isTextMode),
};
