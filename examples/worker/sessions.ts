// Sessions are rows, so that signing out also ends every copy of the cookie.
import type { SqlStorage } from "@cloudflare/workers-types";
import type { Account } from "./accounts.ts";

/** Who signed in, and with which version of their password. */
type Session = Pick<Account, "username" | "version">;

export class Sessions {
  readonly #sql: SqlStorage;

  constructor(sql: SqlStorage) {
    this.#sql = sql;
    sql.exec(`CREATE TABLE IF NOT EXISTS sessions (
      id TEXT PRIMARY KEY, username TEXT NOT NULL, version INTEGER NOT NULL, ends INTEGER NOT NULL
    ); CREATE INDEX IF NOT EXISTS sessions_by_end ON sessions (ends)`);
  }

  /** Returns the session's id. The cookie that holds it is signed, so a stolen row opens nothing. */
  start({ username, version }: Session): string {
    const id = crypto.randomUUID();
    this.#sql.exec("DELETE FROM sessions WHERE ends < unixepoch()");
    const query = "INSERT INTO sessions VALUES (?, ?, ?, unixepoch('now', '14 days'))";
    this.#sql.exec(query, id, username, version);
    return id;
  }

  find(id: string): Session | undefined {
    const query = "SELECT username, version FROM sessions WHERE id = ? AND ends >= unixepoch()";
    return this.#sql.exec(query, id).toArray()[0] as Session | undefined;
  }

  end(id: string): void {
    this.#sql.exec("DELETE FROM sessions WHERE id = ?", id);
  }
}
