/** MariaDB and MySQL. */
import type { RowDataPacket } from 'mysql2/promise';
import { codeOf } from '../../base/errors.ts';
import { CONNECT_TIMEOUT_MS, type ServerAddress } from '../../store/address.ts';
import { nameDigest } from './names.ts';
import { columnKindOf, type SqlConnection } from './types.ts';

const TYPES = { boolean: 'bigint', integer: 'bigint', real: 'double', json: 'longtext', text: 'longtext' };
/** Room in a packet for what is not values. */
const PACKET_OVERHEAD = 1 << 14;
const YEAR_SECONDS = 31_536_000;

const quote = (name: string): string => `\`${name.replaceAll('`', '``')}\``;
/** The table may be the user's, with a default that has no room for emoji. */
const inFull = (type: string): string => (type === TYPES.text ? `${type} CHARACTER SET utf8mb4` : type);

export async function connectMariadb({ url, name }: ServerAddress): Promise<SqlConnection> {
  const { default: mysql } = await import('mysql2/promise');
  const client = await mysql.createConnection({
    uri: url,
    charset: 'utf8mb4',
    connectTimeout: CONNECT_TIMEOUT_MS,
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
    name,
    rowLimit: {
      bytes: Number(limits!.packet) - PACKET_OVERHEAD,
      advice: "raise the server's max_allowed_packet",
    },
    begin: 'BEGIN',
    run: (sql, values) => (values ? rows(sql, values as string[]) : client.query(sql)),
    quote,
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
    tableOptions: 'CHARACTER SET utf8mb4',
    retype: (table, column, type) => `ALTER TABLE ${quote(table)} MODIFY ${quote(column)} ${type}`,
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
