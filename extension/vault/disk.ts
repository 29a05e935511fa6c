import { type IDBPDatabase, openDB } from "idb";
import type { Store } from "./types.ts";

const DATABASE = "clipaha";
const RECORDS = "records";

/**
 * The lasting store. IndexedDB belongs to the extension's origin, so content scripts cannot reach it
 * as they can `storage.local`, and a transaction cut short leaves the old record whole.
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
