// The accounts, in a Durable Object's SQLite. Clipaha needs one text column: `record`.
import type { SqlStorage } from "@cloudflare/workers-types";

export interface Account {
  username: string;
  record: string;
  /** Rises with each password change, which ends the sessions that began before it. */
  version: number;
}

export class Accounts {
  readonly #sql: SqlStorage;

  constructor(sql: SqlStorage) {
    this.#sql = sql;
    sql.exec(`CREATE TABLE IF NOT EXISTS accounts (
      username TEXT PRIMARY KEY, record TEXT NOT NULL, version INTEGER NOT NULL
    )`);
  }

  find(username: string): Account | undefined {
    const query = "SELECT * FROM accounts WHERE username = ?";
    return this.#sql.exec(query, username).toArray()[0] as Account | undefined;
  }

  /** Does nothing if the name is taken. */
  add(username: string, record: string): void {
    this.#sql.exec("INSERT OR IGNORE INTO accounts VALUES (?, ?, 0)", username, record);
  }

  /** Writes only over the record that was read, so that a login cannot undo a password change. */
  update(old: Account, record: string, version = old.version): void {
    const query = "UPDATE accounts SET record = ?, version = ? WHERE username = ? AND record = ?";
    this.#sql.exec(query, record, version, old.username, old.record);
  }
}
