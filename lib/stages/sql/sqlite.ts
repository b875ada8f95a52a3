import { codeOf } from '../../base/errors.ts';
import {
  doubleQuoted as quote,
  inTransaction,
  onConflict,
  type Column,
  type SqlConnection,
} from './types.ts';

const BUSY_TIMEOUT_MS = 10_000;

/** The file is the user's, so it gets none of the marks and settings of the files that we keep. */
export async function connectSqlite(path: string): Promise<SqlConnection> {
  const { default: Database } = await import('better-sqlite3');
  const database = new Database(path, { timeout: BUSY_TIMEOUT_MS });
  const list = <Row>(sql: string, table: string): Row[] => database.prepare<[string], Row>(sql).all(table);
  // The number 7 and the text "7" are one key, as they are in the other databases.
  const asText = (column: string): string => `CAST(${quote(column)} AS TEXT)`;
  const indexedKey = (key: Column[]): string[] =>
    key.map(({ name, kind }) => (kind === 'text' ? quote(name) : asText(name)));
  const target = (key: Column[]): string => indexedKey(key).join();
  const connection: SqlConnection = {
    name: path,
    rowLimit: { bytes: 500_000_000, advice: 'SQLite takes no more' },
    begin: 'BEGIN IMMEDIATE',
    run: (sql, values = []) => new Promise((resolve) => resolve(database.prepare(sql).run(values))),
    select: (sql, values) =>
      new Promise((resolve) => resolve(database.prepare<unknown[], unknown[]>(sql).raw().all(values))),
    quote,
    asText,
    indexedKey,
    placeholder: () => '?',
    bind({ kind, text }, column) {
      if (kind === 'boolean') return BigInt(text === 'true');
      if (kind === 'integer') return BigInt(text);
      return kind === 'real' && column.kind !== 'text' ? Number(text) : text;
    },
    // A column's type cannot change here, and a numeric one would turn a later "007" into 7.
    types: { boolean: '', integer: '', real: '', json: 'TEXT', text: 'TEXT' },
    columns: (table) =>
      Promise.resolve(
        list<Column>(
          `SELECT name, iif(type = 'TEXT', 'text', 'foreign') AS kind FROM pragma_table_info(?)`,
          table,
        ),
      ),
    indexes: (table) =>
      Promise.resolve(
        list<{ name: string }>('SELECT name FROM pragma_index_list(?)', table).map(({ name }) => name),
      ),
    exclusively: (_, change) => inTransaction(connection, change),
    createTable: (table, columns) => `CREATE TABLE ${quote(table)} (${columns})`,
    addKey: (table, index, key) => `CREATE UNIQUE INDEX ${quote(index)} ON ${quote(table)} (${target(key)})`,
    upsert: (key, columns) => onConflict(target(key), columns),
    isConflict: (error) => codeOf(error) === 'SQLITE_BUSY',
    close: () => Promise.resolve(void database.close()),
  };
  return connection;
}
