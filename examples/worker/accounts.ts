// The accounts, in a Durable Object's SQLite. Clipaha needs one text column: `record`.
import type { SqlStorage, SqlStorageValue } from "@cloudflare/workers-types";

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
    return this.#first("SELECT * FROM accounts WHERE username = ?", username);
  }

  /** Returns nothing if the name is taken. */
  add(username: string, record: string): Account | undefined {
    return this.#first(
      "INSERT OR IGNORE INTO accounts VALUES (?, ?, 0) RETURNING *",
      username,
      record,
    );
  }

  /** Returns nothing if another request has changed the password since `old` was read. */
  update(old: Account, record: string, version = old.version): Account | undefined {
    const query =
      "UPDATE accounts SET record = ?, version = ? WHERE username = ? AND version = ? RETURNING *";
    return this.#first(query, record, version, old.username, old.version);
  }

  #first(query: string, ...values: SqlStorageValue[]): Account | undefined {
    return this.#sql.exec(query, ...values).toArray()[0] as Account | undefined;
  }
}
