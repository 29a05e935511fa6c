// How the vault's state lies in the two stores. The background can be stopped between any two
// writes, so each pair of records that a stop can leave behind has a meaning in `load`.

import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import * as v from "valibot";
import { keyFor, type OpenKey, seal, unseal } from "./cipher.ts";
import { decodeContents, emptyContents, encodeContents } from "./contents.ts";
import { isOverdue } from "./deadline.ts";
import { type Envelope, hexOf, KEY_BYTES, parseEnvelope, SALT_BYTES } from "./envelope.ts";
import { parse } from "./parse.ts";
import type { Contents } from "./records.ts";
import { type Settings, settingsFrom } from "./settings.ts";
import { slot } from "./slot.ts";
import type { VaultPlatform } from "./types.ts";

export const FORMAT = "clipaha-vault";

export type State =
  | { name: "session"; contents: Contents }
  | { name: "open"; contents: Contents; key: OpenKey; activeAt: number }
  | { name: "locked" };

export type Usable = Exclude<State, { name: "locked" }>;

// The session store holds one of these two under one key, so either replaces the other at a stroke.
const SessionContentsSchema = v.object({ contents: v.string() });
const SessionKeySchema = v.object({
  key: hexOf(KEY_BYTES),
  /** Of the envelope that the key opens. */
  salt: hexOf(SALT_BYTES),
  activeAt: v.number(),
});

export type VaultStorage = ReturnType<typeof createStorage>;

export function createStorage(platform: VaultPlatform) {
  const session = slot(platform.session, "vault");
  const disk = slot(platform.disk, "vault");
  const preferences = slot(platform.disk, "settings");

  async function loadEnvelope(): Promise<Envelope | undefined> {
    const stored = await disk.read();
    return stored === undefined ? undefined : parseEnvelope(stored, FORMAT);
  }

  /** For a record that opens nothing any more, even if it cannot be cleared. */
  const discard = () => session.clear().catch(() => undefined);

  /** Throws `read-failed`, `damaged` or `newer-version`, and then has changed no contents. */
  async function load(settings: Settings): Promise<State> {
    let held = await session.read();
    // Before the disk is read, so that no fault there keeps the key past its deadline.
    if (v.is(SessionKeySchema, held) && isOverdue(held.activeAt, settings, platform.now())) {
      held = undefined;
      await discard();
    }

    const envelope = await loadEnvelope();
    if (!envelope) return { name: "session", contents: sessionContents(held) };

    if (v.is(SessionKeySchema, held) && held.salt === envelope.kdf.salt) {
      const key = keyFor(envelope, hexToBytes(held.key));
      const contents = decodeContents(await unseal(key, envelope));
      return { name: "open", contents, key, activeAt: held.activeAt };
    }
    // Anything else is from before a new passphrase whose last write never came.
    if (held !== undefined) await discard();
    return { name: "locked" };
  }

  /** Stores the contents with a single write. Throws `full` or `write-failed`. */
  async function saveContents(contents: Contents, key: OpenKey | undefined): Promise<void> {
    const { text, bytes } = encodeContents(contents);
    await (key ? disk.write(await seal(key, bytes)) : session.write({ contents: text }));
  }

  return {
    load,
    loadEnvelope,
    saveContents,
    saveKey: ({ bytes, header }: OpenKey, activeAt: number) =>
      session.write({ key: bytesToHex(bytes), salt: header.kdf.salt, activeAt }),
    /** Takes the key away, but never the contents of a vault that has no passphrase. */
    async forgetKey() {
      if (v.is(SessionKeySchema, await session.read())) await session.clear();
    },
    async erase() {
      await session.clear();
      await disk.clear();
    },
    loadSettings: async () => settingsFrom(await preferences.read()),
    saveSettings: (settings: Settings) => preferences.write(settings),
  };
}

function sessionContents(held: unknown): Contents {
  if (held === undefined || v.is(SessionKeySchema, held)) return emptyContents();
  return decodeContents(parse(SessionContentsSchema, held, "damaged").contents);
}
