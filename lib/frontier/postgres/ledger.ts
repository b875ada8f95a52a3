/** The ledger of a frontier in PostgreSQL. */
import type { Postgres, Sql } from '../../store/postgres.ts';
import type { Claim, Ledger, LedgerChanges, StoredVersion } from '../ledger.ts';
import type { SqliteLedger } from '../sqlite/ledger.ts';
import { columns, serverTime } from './commit.ts';

export const LEDGER_TABLES = `
    CREATE TABLE versions (
      file bigint, position bigint, length bigint NOT NULL, page bytea NOT NULL,
      ended bigint, ending text, is_leaving boolean NOT NULL DEFAULT false,
      PRIMARY KEY (file, position)
    );
    CREATE INDEX current ON versions (page) WHERE ended IS NULL;
    CREATE INDEX ended ON versions (file) WHERE ended IS NOT NULL;
    CREATE TABLE claims (canonical bytea, key bytea, PRIMARY KEY (canonical, key));
    CREATE TABLE feeds (key bytea PRIMARY KEY, entries text NOT NULL)`;
export const FORGET_LEDGER = 'TRUNCATE versions, claims, feeds';

const CURRENT = `versions.page = decode(new.page, 'hex') AND ended IS NULL`;
const COPY_LENGTH = 1e6;

export async function applyToLedger(sql: Sql, changes: LedgerChanges): Promise<void> {
  async function forEach<Item>(
    items: readonly Item[] = [],
    names: (keyof Item)[],
    text: string,
  ): Promise<void> {
    if (items.length > 0) await sql(text, ...columns(items, ...names));
  }
  await forEach(
    changes.ended,
    ['page', 'ending'],
    `UPDATE versions SET ended = ${Date.now()}, ending = new.ending
    FROM unnest($1::text[], $2::text[]) AS new (page, ending) WHERE ${CURRENT}`,
  );
  await forEach(
    changes.moved,
    ['page', 'to'],
    `UPDATE versions SET page = decode(target, 'hex')
    FROM unnest($1::text[], $2::text[]) AS new (page, target) WHERE ${CURRENT}`,
  );
  await forEach(
    changes.added,
    ['file', 'position', 'length', 'page'],
    `INSERT INTO versions SELECT file, position, length, decode(page, 'hex')
    FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::text[]) AS new (file, position, length, page)
    ON CONFLICT DO NOTHING`,
  );
  await forEach(
    changes.claims,
    ['canonical', 'key'],
    `INSERT INTO claims SELECT decode(canonical, 'hex'), decode(key, 'hex')
    FROM unnest($1::text[], $2::text[]) AS new (canonical, key) ON CONFLICT DO NOTHING`,
  );
  await forEach(
    changes.amended,
    ['key', 'state', 'sameAs', 'note', 'due'],
    `UPDATE urls SET state = new.state, same_as = new.same_as, note = new.note, due = ${serverTime('new.due')}
    FROM unnest($1::text[], $2::state[], $3::bigint[], $4::text[], $5::bigint[]) AS new (key, state, same_as, note, due)
    WHERE urls.key = decode(new.key, 'hex') AND urls.state <> 'taken'`,
  );
  if (changes.leftFile)
    await sql('DELETE FROM versions WHERE file = $1 AND ended IS NOT NULL AND is_leaving', changes.leftFile);
}

export async function copyLedger(sql: Sql, source: SqliteLedger): Promise<void> {
  for (const table of ['versions', 'claims', 'feeds'] as const) {
    let [rows, length]: [string[], number] = [[], 0];
    const flush = (): Promise<unknown> =>
      sql(
        `INSERT INTO ${table} SELECT * FROM json_populate_recordset(NULL::${table}, $1::text::json)`,
        `[${rows.join()}]`,
      );
    for (const row of source.rowsOf(table)) {
      rows.push(
        JSON.stringify(row, (name, value: string) =>
          /^(?:page|key|canonical)$/.test(name) ? `\\x${value}` : value,
        ),
      );
      if ((length += rows.at(-1)!.length) < COPY_LENGTH) continue;
      await flush();
      [rows, length] = [[], 0];
    }
    await flush();
  }
}

export class PostgresLedger implements Ledger {
  constructor(private readonly database: Postgres) {}

  async markLeaving(file: number): Promise<number> {
    const mark = `
      WITH marked AS (UPDATE versions SET is_leaving = true WHERE file = $1 AND ended IS NOT NULL RETURNING 1)
      SELECT count(*) FROM marked`;
    return (await this.database.query<{ count: number }>(mark, file))[0]!.count;
  }

  versions(file: number, after: number, limit: number): Promise<StoredVersion[]> {
    return this.database.query<StoredVersion>(
      `SELECT file, position, length, encode(page, 'hex') AS page, ended, ending, is_leaving AS "isLeaving"
      FROM versions WHERE file = $1 AND position > $2 ORDER BY position LIMIT $3`,
      file,
      after,
      limit,
    );
  }

  async endSuperseded(file: number): Promise<void> {
    await this.database.query(
      `UPDATE versions SET ended = $2, ending = 'replaced'
      FROM (SELECT page, max(position) AS position FROM versions WHERE file = $1 GROUP BY page) AS last
      WHERE file = $1 AND versions.page = last.page AND versions.position < last.position`,
      file,
      Date.now(),
    );
  }

  claimsOn(canonicals: readonly string[]): Promise<Claim[]> {
    return this.database.query<Claim>(
      `SELECT encode(canonical, 'hex') AS canonical, encode(key, 'hex') AS key FROM claims WHERE claims.canonical = ANY($1)`,
      canonicals.map((key) => Buffer.from(key, 'hex')),
    );
  }

  async feed(key: string): Promise<string | undefined> {
    const select = `SELECT entries FROM feeds WHERE key = decode($1, 'hex')`;
    return (await this.database.query<{ entries: string }>(select, key))[0]?.entries;
  }

  async saveFeed(key: string, entries: string): Promise<void> {
    await this.database.query(
      `INSERT INTO feeds VALUES (decode($1, 'hex'), $2) ON CONFLICT (key) DO UPDATE SET entries = $2`,
      key,
      entries,
    );
  }
}
