// SQLite for Node, as a Kysely dialect. From Node 22 on, better-auth takes `node:sqlite` as it is.
import { SqliteDialect, type SqliteStatement } from "kysely";
import sqlite, { type BindValues } from "node-sqlite3-wasm";

export function openDatabase(path: string) {
  const db = new sqlite.Database(path);
  const prepare = (sql: string): SqliteStatement => ({
    reader: /^\s*(select|with|pragma)\b|\breturning\b/i.test(sql),
    all: (values) => db.all(sql, values as BindValues),
    run: (values) => db.run(sql, values as BindValues),
    iterate: (values) => db.all(sql, values as BindValues).values(),
  });
  const dialect = new SqliteDialect({ database: { prepare, close: () => db.close() } });
  return { dialect, type: "sqlite" as const };
}
