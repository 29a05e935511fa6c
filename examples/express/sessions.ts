// Sessions are rows, so that signing out also ends every copy of the cookie.
import { hash, randomUUID } from "node:crypto";
import { db, type User } from "./users.ts";

/** Who signed in, and with which version of their password. */
type Session = Pick<User, "username" | "version">;

db.exec(`CREATE TABLE IF NOT EXISTS sessions (
  digest TEXT PRIMARY KEY, username TEXT NOT NULL, version INTEGER NOT NULL, ends INTEGER NOT NULL
); CREATE INDEX IF NOT EXISTS sessions_by_end ON sessions (ends)`);

/** Returns the token for the cookie. Only its digest is stored. */
export function startSession({ username, version }: Session): string {
  const token = randomUUID();
  db.run("DELETE FROM sessions WHERE ends < unixepoch()");
  const sql = "INSERT INTO sessions VALUES (?, ?, ?, unixepoch('now', '14 days'))";
  db.run(sql, [hash("sha256", token), username, version]);
  return token;
}

export function findSession(token = ""): Session | null {
  const sql = "SELECT username, version FROM sessions WHERE digest = ? AND ends >= unixepoch()";
  return db.get(sql, hash("sha256", token)) as Session | null;
}

export function endSession(token = ""): void {
  db.run("DELETE FROM sessions WHERE digest = ?", hash("sha256", token));
}
