// The one string that a form posts in place of a password. docs/scheme.md specifies it:
//
//   clipaha2:PURPOSE:TEXT:ID:LEVEL:NAME:HASH[:LEVEL=HASH]…[:alias=NAME.HASH]…[:plaintext=HEX]
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import { invalidInput } from "./errors.ts";
import { type Level, LEVEL_NAMES } from "./levels.ts";
import { MAX_BYTES, type TextMode, utf8 } from "./text.ts";

export const CREDENTIAL_PREFIX = "clipaha2:";
/** The length of a credential that has every optional part at its limit. */
export const MAX_CREDENTIAL_LENGTH = 8800;
/** How many login names an account may have: the username, and three aliases. */
export const MAX_NAMES = 4;

export type Purpose = "current" | "new";

/** What a credential is written from. Names are canonical, and hashes are 64 hex digits. */
export interface CredentialParts {
  id: string;
  level: Level;
  text: TextMode;
  purpose: Purpose;
  username: string;
  hash: string;
  /** The username's hashes at lower levels. */
  previous?: Partial<Record<Level, string>>;
  aliases?: readonly { username: string; hash: string }[];
  /** The password as typed. */
  plaintext?: string;
}

/** What a credential is read into. It holds digests of the id and the names, not their text. */
export interface Credential {
  purpose: Purpose;
  text: TextMode;
  id: string;
  level: Level;
  name: string;
  hash: string;
  previous: Map<Level, string>;
  /** Hashes by the digest of their name. */
  aliases: Map<string, string>;
  plaintext?: string;
}

const digest = (text: string, bytes: number) => bytesToHex(sha256(utf8(text)).subarray(0, bytes));
export const idDigest = (id: string): string => digest(id, 4);
export const nameDigest = (canonicalName: string): string => digest(canonicalName, 8);

/** Throws `invalid-input` for a plaintext that is too long to be carried. */
export function writeCredential(parts: CredentialParts): string {
  const { id, level, text, purpose, username, hash, previous = {}, aliases = [] } = parts;
  const plaintext = utf8(parts.plaintext ?? "");
  if (plaintext.length > MAX_BYTES.password) {
    throw invalidInput("password", `is longer than ${MAX_BYTES.password} bytes`);
  }
  return [
    CREDENTIAL_PREFIX + purpose,
    ...[text, idDigest(id), level, nameDigest(username), hash],
    ...LEVEL_NAMES.flatMap((lower) => (previous[lower] ? `${lower}=${previous[lower]}` : [])),
    ...aliases.map((alias) => `alias=${nameDigest(alias.username)}.${alias.hash}`),
    ...(plaintext.length > 0 ? [`plaintext=${bytesToHex(plaintext)}`] : []),
  ].join(":");
}

const GRAMMAR =
  /^clipaha2:(?<purpose>current|new):(?<text>standard|exact):(?<id>[\da-f]{8}):(?<level>low|medium|high|ultra):(?<name>[\da-f]{16}):(?<hash>[\da-f]{64})(?::low=(?<low>[\da-f]{64}))?(?::medium=(?<medium>[\da-f]{64}))?(?::high=(?<high>[\da-f]{64}))?(?<aliases>(?::alias=[\da-f]{16}\.[\da-f]{64}){0,3})(?::plaintext=(?<plaintext>[\da-f]{2,8192}))?$/;

type Groups = Pick<Credential, "purpose" | "text" | "id" | "level" | "name" | "hash"> &
  Partial<Record<Level | "plaintext", string>> & { aliases: string };

/** Throws `invalid-input`, naming `field`, for anything but a whole credential. */
export function readCredential(posted: string, field = "credential"): Credential {
  const damaged = () => invalidInput(field, "is damaged. Reload the page and try again");
  const groups = GRAMMAR.exec(posted)?.groups as Groups | undefined;
  if (!groups) throw damaged();
  const { purpose, text, id, level, name, hash } = groups;

  const previous = new Map<Level, string>();
  for (const [rank, lower] of LEVEL_NAMES.entries()) {
    if (!groups[lower]) continue;
    if (rank >= LEVEL_NAMES.indexOf(level)) throw damaged();
    previous.set(lower, groups[lower]);
  }
  const aliases = new Map<string, string>();
  for (const part of groups.aliases.split(":alias=").slice(1)) {
    const [alias, aliasHash] = part.split(".") as [string, string];
    if (alias === name || aliases.has(alias)) throw damaged();
    aliases.set(alias, aliasHash);
  }
  try {
    const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
    const plaintext = groups.plaintext && decoder.decode(hexToBytes(groups.plaintext));
    return { purpose, text, id, level, name, hash, previous, aliases, plaintext };
  } catch {
    throw damaged();
  }
}
