// The user table, in SQLite. Clipaha needs one text column of it: `record`.
import { mkdirSync } from "node:fs";
import sqlite from "node-sqlite3-wasm";

export interface User {
  username: string;
  record: string;
  /** Rises with each password change, which ends the sessions that began before it. */
  version: number;
}

mkdirSync(".data", { recursive: true });
export const db = new sqlite.Database(".data/users.sqlite");
db.exec(`CREATE TABLE IF NOT EXISTS users (
  username TEXT PRIMARY KEY, record TEXT NOT NULL, version INTEGER NOT NULL DEFAULT 0
)`);

export function findUser(username: string): User | null {
  return db.get("SELECT * FROM users WHERE username = ?", username) as User | null;
}

/** Does nothing if the name is taken. */
export function addUser(username: string, record: string): void {
  db.run("INSERT OR IGNORE INTO users (username, record) VALUES (?, ?)", [username, record]);
}

/** Writes only over the record that was read, so that a login cannot undo a password change. */
export function replaceRecord(user: User, record: string, version = user.version): void {
  const sql = "UPDATE users SET record = ?, version = ? WHERE username = ? AND record = ?";
  db.run(sql, [record, version, user.username, user.record]);
}
