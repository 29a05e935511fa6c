// The accounts, in D1. Clipaha needs one text column: `record`.
import type { D1Database } from "@cloudflare/workers-types";

export interface Account {
  username: string;
  record: string;
  /** Rises with each password change, which ends the sessions that began before it. */
  version: number;
}

let tableExists = false;

export async function createTable(db: D1Database): Promise<void> {
  if (tableExists) return;
  const columns = "username TEXT PRIMARY KEY, record TEXT NOT NULL, version INTEGER NOT NULL";
  await db.exec(`CREATE TABLE IF NOT EXISTS accounts (${columns})`);
  tableExists = true;
}

export function findAccount(db: D1Database, username: string): Promise<Account | null> {
  return db.prepare("SELECT * FROM accounts WHERE username = ?").bind(username).first<Account>();
}

/** Resolves to false if the name is taken. */
export async function addAccount(db: D1Database, username: string, record: string) {
  const statement = db.prepare("INSERT OR IGNORE INTO accounts VALUES (?, ?, 0)");
  return (await statement.bind(username, record).run()).meta.changes === 1;
}

/** Resolves to null if another request has changed the password since `old` was read. */
export function updateAccount(db: D1Database, old: Account, changes: Partial<Account>) {
  const { record, version } = { ...old, ...changes };
  return db
    .prepare(
      "UPDATE accounts SET record = ?, version = ? WHERE username = ? AND version = ? RETURNING *",
    )
    .bind(record, version, old.username, old.version)
    .first<Account>();
}
