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

  /** Throws `read-failed`, `damaged` or `newer-version`, and then has changed nothing. */
  async function load(settings: Settings): Promise<State> {
    const [held, envelope] = await Promise.all([session.read(), loadEnvelope()]);
    const hasKey = v.is(SessionKeySchema, held);

    if (!envelope) {
      if (held === undefined || hasKey) return { name: "session", contents: emptyContents() };
      const { contents } = parse(SessionContentsSchema, held, "damaged");
      return { name: "session", contents: decodeContents(contents) };
    }
    const fits = hasKey && held.salt === envelope.kdf.salt;
    if (fits && !isOverdue(held.activeAt, settings, platform.now())) {
      const key = keyFor(envelope, hexToBytes(held.key));
      const contents = decodeContents(await unseal(key, envelope));
      return { name: "open", contents, key, activeAt: held.activeAt };
    }
    // What is left is past its deadline, or from before a new passphrase whose last step was lost.
    // It opens nothing even if it cannot be cleared.
    if (held !== undefined) await session.clear().catch(() => undefined);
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
