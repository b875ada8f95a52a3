import { codeOf } from '../../base/errors.ts';
import type { ServerAddress } from '../../store/address.ts';
import { DEADLOCK, newClient } from '../../store/postgres.ts';
import {
  doubleQuoted as quote,
  inTransaction,
  columnKindOf,
  onConflict,
  type Column,
  type SqlConnection,
} from './types.ts';

const TYPES = {
  boolean: 'boolean',
  integer: 'bigint',
  real: 'double precision',
  json: 'jsonb',
  text: 'text',
};

const asText = (column: string): string => `${quote(column)}::text`;

export async function connectPostgres(address: ServerAddress): Promise<SqlConnection> {
  const client = await newClient(address);
  await client.connect();
  const rows = async <Row extends object>(sql: string, table: string): Promise<Row[]> =>
    (await client.query<Row>(sql, [quote(table)])).rows;
  // An index entry holds at most 2,704 bytes, so the index is on a digest. `convert_to` is not allowed in one.
  const indexedKey = (key: Column[]): string[] =>
    key.map(({ name }) => `sha256(decode(replace(${asText(name)}, chr(92), repeat(chr(92), 2)), 'escape'))`);
  const target = (key: Column[]): string => indexedKey(key).join();
  const connection: SqlConnection = {
    name: address.name,
    rowLimit: { bytes: 500_000_000, advice: 'PostgreSQL takes no more' },
    begin: 'BEGIN',
    run: (sql, values) => client.query(sql, values),
    select: async (text, values) => (await client.query<unknown[]>({ text, values, rowMode: 'array' })).rows,
    quote,
    asText,
    indexedKey,
    placeholder: (position) => `$${position}`,
    // PostgreSQL has no place for NUL, in text or in JSON.
    bind: ({ kind, text }) =>
      kind === 'json'
        ? text.replace(/\\(?:\\|u0000)/g, (escape) => (escape === '\\\\' ? escape : '\ufffd'))
        : text.replaceAll('\0', '\ufffd'),
    types: TYPES,
    async columns(table) {
      const sql = `SELECT attname AS name, format_type(atttypid, atttypmod) AS type FROM pg_attribute
        WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped`;
      const found = await rows<{ name: string; type: string }>(sql, table);
      return found.map(({ name, type }) => ({ name, kind: columnKindOf(TYPES, type) }));
    },
    async indexes(table) {
      const sql =
        'SELECT relname FROM pg_index JOIN pg_class ON oid = indexrelid WHERE indrelid = to_regclass($1)';
      return (await rows<{ relname: string }>(sql, table)).map(({ relname }) => relname);
    },
    exclusively: (table, change) =>
      inTransaction(connection, async () => {
        await rows('SELECT pg_advisory_xact_lock(hashtext($1))', table);
        await change();
      }),
    createTable: (table, columns) => `CREATE TABLE ${quote(table)} (${columns})`,
    widening: {
      retype: (table, column, type) =>
        Promise.resolve(
          `ALTER TABLE ${quote(table)} ALTER ${quote(column)} TYPE ${type} USING ${quote(column)}::${type}`,
        ),
      hasRows: async (select) => (await client.query(select)).rows.length > 0,
    },
    addKey: (table, index, key) => `CREATE UNIQUE INDEX ${quote(index)} ON ${quote(table)} (${target(key)})`,
    upsert: (key, columns) => onConflict(target(key), columns),
    isConflict: (error) => codeOf(error) === DEADLOCK,
    close: () => client.end(),
  };
  return connection;
}
