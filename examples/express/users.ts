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
const db = new sqlite.Database(".data/users.sqlite");
db.exec(`CREATE TABLE IF NOT EXISTS users (
  username TEXT PRIMARY KEY, record TEXT NOT NULL, version INTEGER NOT NULL DEFAULT 0
)`);

export function findUser(username: string): User | null {
  return db.get("SELECT * FROM users WHERE username = ?", username) as User | null;
}

/** Returns false if the name is taken. */
export function addUser(username: string, record: string): boolean {
  const sql = "INSERT OR IGNORE INTO users (username, record) VALUES (?, ?)";
  return db.run(sql, [username, record]).changes === 1;
}

/** Returns false if another request has changed the password since `user` was read. */
export function replaceRecord(user: User, record: string, version = user.version): boolean {
  const sql = "UPDATE users SET record = ?, version = ? WHERE username = ? AND version = ?";
  return db.run(sql, [record, version, user.username, user.version]).changes === 1;
}
