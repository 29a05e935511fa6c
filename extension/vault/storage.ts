// Keeps the vault's state in two stores: the session store and the disk. The background can be
// stopped between any two writes, so `load` handles every pair of records that this can leave.

import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import { type IDBPDatabase, openDB } from "idb";
import * as v from "valibot";
import { type Level, LEVEL_NAMES, utf8 } from "../../lib/scheme/index.ts";
import { keyFor, type OpenKey, seal, unseal } from "./cipher.ts";
import {
  type Envelope,
  hexOf,
  KEY_BYTES,
  parseEnvelope,
  SALT_BYTES,
  WrappedKeySchema,
} from "./envelope.ts";
import { parse, parseJson, VaultError } from "./errors.ts";
import { LIMITS } from "./limits.ts";
import { migrate } from "./migration.ts";
import { type Contents, ContentsSchema, PAYLOAD_VERSION } from "./records.ts";
import { type Settings, settingsFrom } from "./settings.ts";
import type { Store, VaultPlatform } from "./types.ts";

export const FORMAT = "clipaha-vault";

export type VaultState =
  | { name: "session"; contents: Contents }
  | { name: "open"; contents: Contents; key: OpenKey; activeAt: number }
  | { name: "locked" };

export type UsableState = Exclude<VaultState, { name: "locked" }>;

// The session store holds either of these under the same key, so one write replaces the other.
const SessionContentsSchema = v.object({ contents: v.string() });
const SessionKeySchema = v.object({
  key: hexOf(KEY_BYTES),
  /** The salt of the envelope that the key opens. */
  salt: hexOf(SALT_BYTES),
  activeAt: v.number(),
});

const PasskeySchema = v.object({
  version: v.literal(1),
  credentialId: v.string(),
  salt: v.string(),
  /** The salt of the envelope whose key is wrapped here. */
  vaultSalt: hexOf(SALT_BYTES),
  wrappedKey: WrappedKeySchema,
});
type PasskeyRecord = v.InferOutput<typeof PasskeySchema>;

export type VaultStorage = ReturnType<typeof createStorage>;

export function createStorage(platform: VaultPlatform) {
  const session = storeKey(platform.session, "vault");
  const disk = storeKey(platform.disk, "vault");
  const preferences = storeKey(platform.disk, "settings");
  const passkey = storeKey(platform.disk, "passkey");
  const highestLevel = storeKey(platform.disk, "highestLevel");

  async function loadEnvelope(): Promise<Envelope | undefined> {
    const stored = await disk.read();
    return stored === undefined ? undefined : parseEnvelope(stored, FORMAT);
  }

  /** Clears a stale session record. A failure is ignored, since `load` will refuse it again. */
  const discard = () => session.clear().catch(() => undefined);

  /** Throws `read-failed`, `damaged` or `newer-version`, and then has changed no contents. */
  async function load(settings: Settings): Promise<VaultState> {
    let held = await session.read();
    // An overdue key is dropped before the disk is read, so that a failing disk cannot keep it.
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
    // Any other session record is stale: the background stopped while a new passphrase was set.
    if (held !== undefined) await discard();
    return { name: "locked" };
  }

  /** Stores the contents with a single write. Throws `full` or `write-failed`. */
  async function saveContents(contents: Contents, key: OpenKey | undefined): Promise<void> {
    const { text, bytes } = encodeContents(contents);
    const beside = { highestLevel: highestLevelIn(contents) };
    await (key ? disk.write(await seal(key, bytes), beside) : session.write({ contents: text }));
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
      await passkey.clear();
      await disk.clear();
      await highestLevel.clear();
    },
    loadHighestLevel: async () => v.parse(v.picklist(LEVEL_NAMES), await highestLevel.read()),
    /** A record that is damaged, or left from an earlier passphrase, counts as none. */
    async loadPasskey(): Promise<(PasskeyRecord & { envelope: Envelope }) | undefined> {
      const { success, output: record } = v.safeParse(PasskeySchema, await passkey.read());
      if (!success) return undefined;
      const envelope = await loadEnvelope();
      return envelope?.kdf.salt === record.vaultSalt ? { ...record, envelope } : undefined;
    },
    savePasskey: (record: PasskeyRecord) => passkey.write(record),
    removePasskey: () => passkey.clear(),
    loadSettings: async () => settingsFrom(await preferences.read()),
    saveSettings: (settings: Settings) => preferences.write(settings),
  };
}

function sessionContents(held: unknown): Contents {
  if (held === undefined || v.is(SessionKeySchema, held)) return emptyContents();
  return decodeContents(parse(SessionContentsSchema, held, "damaged").contents);
}

function highestLevelIn({ accounts }: Contents): Level {
  return LEVEL_NAMES.findLast((name) => accounts.some(({ level }) => level === name)) ?? "low";
}

function emptyContents(): Contents {
  return {
    version: PAYLOAD_VERSION,
    cache: [],
    accounts: [],
    pending: [],
    pairings: [],
    never: [],
  };
}

/** Returns the contents as JSON, in text and in bytes. Throws `full`. */
function encodeContents(contents: Contents): { text: string; bytes: Uint8Array } {
  const text = JSON.stringify(contents);
  const bytes = utf8(text);
  if (bytes.length > LIMITS.contentsBytes) {
    throw new VaultError("full", "The vault is full. Delete some accounts first.");
  }
  return { text, bytes };
}

/** Throws `damaged` or `newer-version`. */
export function decodeContents(text: string): Contents {
  return parse(ContentsSchema, migrate(parseJson(text)), "damaged");
}

const MINUTE = 60 * 1000;

/** When a vault last used at `activeAt` locks, or null if idle time never locks it. */
export function locksAt(activeAt: number, { autoLockMinutes }: Settings): number | null {
  return autoLockMinutes ? activeAt + autoLockMinutes * MINUTE : null;
}

/**
 * Whether the vault must lock. It also must if the clock reads over a minute before the last use,
 * since setting the clock back would otherwise put the deadline off.
 */
export function isOverdue(activeAt: number, settings: Settings, now: number): boolean {
  const deadline = locksAt(activeAt, settings);
  return deadline !== null && (now >= deadline || now < activeAt - MINUTE);
}

/** One key of one store. Its methods reject with `read-failed` or `write-failed`. */
interface StoreKey {
  /** Resolves with undefined only if the store answered and holds nothing. */
  read(): Promise<unknown>;
  /** What is `beside` goes under keys of its own, in the same transaction. */
  write(value: unknown, beside?: Record<string, unknown>): Promise<void>;
  clear(): Promise<void>;
}

function storeKey(store: Store, key: string): StoreKey {
  const failed = (verb: "read" | "write") => (cause: unknown) => {
    throw new VaultError(`${verb}-failed`, `The browser could not ${verb} "${key}".`, { cause });
  };
  return {
    read: () => store.get(key).then((items) => items[key], failed("read")),
    write: (value, beside) => store.set({ [key]: value, ...beside }).catch(failed("write")),
    clear: () => store.remove(key).catch(failed("write")),
  };
}

const DATABASE = "clipaha";
const RECORDS = "records";

/**
 * The store on disk. It is IndexedDB because content scripts cannot reach that, as they can
 * `storage.local`, and because a transaction that is cut short leaves the old record whole.
 */
export function openDisk(): Store {
  let connection: Promise<IDBPDatabase> | undefined;

  async function connected<T>(use: (database: IDBPDatabase) => Promise<T>): Promise<T> {
    connection ??= openDB(DATABASE, undefined, {
      upgrade: (database) => void database.createObjectStore(RECORDS),
      terminated: () => (connection = undefined),
    });
    try {
      return await use(await connection);
    } catch (error) {
      connection = undefined;
      throw error;
    }
  }

  // Without "strict", browsers report a commit that a power cut can still undo.
  const transaction = (database: IDBPDatabase) =>
    database.transaction(RECORDS, "readwrite", { durability: "strict" });

  return {
    get: (key) => connected(async (db) => ({ [key]: (await db.get(RECORDS, key)) as unknown })),
    set: (items) =>
      connected(async (db) => {
        const { store, done } = transaction(db);
        await Promise.all([done, ...Object.entries(items).map(([key, to]) => store.put(to, key))]);
      }),
    remove: (key) =>
      connected(async (db) => {
        const { store, done } = transaction(db);
        await Promise.all([done, store.delete(key)]);
      }),
  };
}
