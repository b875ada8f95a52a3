/** MariaDB and MySQL. */
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import type { ConnectionOptions, RowDataPacket } from 'mysql2/promise';
import { codeOf } from '../../base/errors.ts';
import type { ServerAddress } from '../../store/address.ts';
import { nameDigest, ROW_NUMBER } from './names.ts';
import { columnKindOf, type SqlConnection } from './types.ts';

const TYPES = { boolean: 'bigint', integer: 'bigint', real: 'double', json: 'longtext', text: 'longtext' };
/** Room in a packet for what is not values. */
const PACKET_OVERHEAD = 1 << 14;
const YEAR_SECONDS = 31_536_000;

const quote = (name: string): string => `\`${name.replaceAll('`', '``')}\``;
/** The table may be the user's, with a default that has no room for emoji. */
const inFull = (type: string): string => (type === TYPES.text ? `${type} CHARACTER SET utf8mb4` : type);

/** The driver knows none of the usual options for TLS, so they move from the URL into its `ssl`. */
function connectionOptions({ url: given, connectTimeoutMs }: ServerAddress): ConnectionOptions {
  const url = new URL(given);
  const take = (name: string): string | undefined => {
    const value = url.searchParams.get(name) ?? undefined;
    url.searchParams.delete(name);
    return value;
  };
  const [ca, cert, key] = ['sslrootcert', 'sslcert', 'sslkey']
    .map(take)
    .map((path) => (path === undefined ? undefined : readFileSync(path)));
  const mode = take('sslmode') ?? 'disable';
  take('connect_timeout');
  const connectTimeout = Number(take('connectTimeout') ?? connectTimeoutMs);
  const verifyIdentity = mode === 'verify-full';
  // For an address, the driver would check the certificate against the name "localhost".
  if (verifyIdentity && isIP(url.hostname.replace(/[[\]]/g, '')))
    throw new Error(
      'a certificate can be checked only against a name; give the name of the host, or sslmode=verify-ca',
    );
  // As in MySQL's own client, `require` checks the certificate only if an authority is named.
  const ssl = { ca, cert, key, verifyIdentity, rejectUnauthorized: mode !== 'require' || ca !== undefined };
  return { uri: url.href, connectTimeout, ...(mode !== 'disable' && { ssl }) };
}

export async function connectMariadb(address: ServerAddress): Promise<SqlConnection> {
  const { default: mysql } = await import('mysql2/promise');
  const client = await mysql.createConnection({
    ...connectionOptions(address),
    charset: 'utf8mb4',
    // The server's limit on prepared statements is shared by all of its clients.
    maxPreparedStatements: 50,
  });
  // The next query reports a connection that was lost while idle.
  client.on('error', () => {});
  const rows = async (sql: string, values: string[] = []): Promise<RowDataPacket[]> =>
    (await client.execute<RowDataPacket[]>(sql, values))[0];
  // Without strict mode, a value that does not fit is cut short in silence.
  await client.query(`SET sql_mode = 'STRICT_ALL_TABLES', wait_timeout = ${YEAR_SECONDS}`);
  const [limits] = await rows('SELECT @@max_allowed_packet AS packet');
  const show = async (what: string, table: string): Promise<RowDataPacket[]> => {
    try {
      return (await client.query<RowDataPacket[]>(`SHOW ${what} FROM ${quote(table)}`))[0];
    } catch (error) {
      if (codeOf(error) === 'ER_NO_SUCH_TABLE') return [];
      throw error;
    }
  };
  return {
    name: address.name,
    rowLimit: {
      bytes: Number(limits!.packet) - PACKET_OVERHEAD,
      advice: "raise the server's max_allowed_packet",
    },
    begin: 'BEGIN',
    run: (sql, values) => (values ? rows(sql, values as string[]) : client.query(sql)),
    select: async (sql, values) =>
      (await client.execute<RowDataPacket[][]>({ sql, rowsAsArray: true }, values as string[]))[0],
    quote,
    asText: (column) => `CAST(${quote(column)} AS CHAR)`,
    indexedKey: () => ['_key'],
    placeholder: () => '?',
    bind: ({ kind, text }) => (kind === 'boolean' ? String(Number(text === 'true')) : text),
    types: { ...TYPES, json: inFull(TYPES.json), text: inFull(TYPES.text) },
    columns: async (table) =>
      (await show('COLUMNS', table)).map(({ Field, Type }) => ({
        name: String(Field),
        kind: columnKindOf(TYPES, String(Type).replace('bigint(20)', 'bigint')),
      })),
    indexes: async (table) => (await show('INDEX', table)).map((index) => String(index.Key_name)),
    async exclusively(table, change) {
      const lock = `crawlpipe ${nameDigest(table)}`;
      await rows(`SELECT GET_LOCK(?, ${YEAR_SECONDS})`, [lock]);
      await change();
      await rows('SELECT RELEASE_LOCK(?)', [lock]);
    },
    // Replicated servers refuse a table without a primary key, and our own key may be missing from a row.
    createTable: (table, columns) =>
      `CREATE TABLE ${quote(table)} (${columns}, ${ROW_NUMBER} bigint AUTO_INCREMENT INVISIBLE PRIMARY KEY) CHARACTER SET utf8mb4`,
    widening: {
      // MODIFY replaces the whole definition, so the user's NOT NULL, default and comment are repeated.
      async retype(table, column, type) {
        const [[shown]] = await client.query<RowDataPacket[]>(`SHOW CREATE TABLE ${quote(table)}`);
        const start = `  ${quote(column)} `;
        const line = String(shown!['Create Table'])
          .split('\n')
          .find((text) => text.startsWith(start))!;
        const settings = line.slice(start.length).replace(/^\S+|,$/g, '');
        return `ALTER TABLE ${quote(table)} MODIFY ${quote(column)} ${type}${settings}`;
      },
      hasRows: async (select) => (await rows(select)).length > 0,
    },
    // An index on the text itself would cover only its start, and ignore its case.
    addKey(table, index, key) {
      const digests = key.map(({ name }) => `SHA2(${quote(name)}, 256)`).join();
      return `ALTER TABLE ${quote(table)} ADD _key BINARY(32) AS (UNHEX(SHA2(CONCAT(${digests}), 256))) STORED INVISIBLE,
        ADD UNIQUE ${quote(index)} (_key)`;
    },
    upsert: (_, columns) =>
      `ON DUPLICATE KEY UPDATE ${columns.map((name) => `${quote(name)} = VALUES(${quote(name)})`).join()}`,
    isConflict: (error) => codeOf(error) === 'ER_LOCK_DEADLOCK' || codeOf(error) === 'ER_LOCK_WAIT_TIMEOUT',
    close: () => client.end(),
  };
}
