/** What a frontier in PostgreSQL has left out. */
import type { Postgres, Sql } from '../../store/postgres.ts';
import { packChunk } from '../skipped.ts';
import type { Chunk, Extent, LinkCount, Row, SkippedEntry, SkippedStore, UrlCount } from '../store.ts';
import { columns } from './commit.ts';

const GIVEN = `unnest($1::text[], $2::smallint[], $3::integer[], $4::smallint[]) AS given (key, marks, depth, reason)`;
/** The note is searched as text, because PostgreSQL's JSON has no place for the NUL that a message may hold. */
const REASON = `substring(note FROM '"' || CASE state WHEN 'skipped' THEN 'outside' WHEN 'done' THEN 'skip' ELSE 'code' END || '":"([^"]*)')`;

const valuesOf = (entries: readonly SkippedEntry[]): unknown[][] =>
  columns(entries, 'key', 'marks', 'depth', 'reason');

export async function addSkipped(sql: Sql, entries: readonly SkippedEntry[]): Promise<void> {
  const distinct = new Map<string, SkippedEntry>();
  for (const entry of entries) {
    const name = entry.key + entry.marks;
    if (entry.depth < (distinct.get(name)?.depth ?? Infinity)) distinct.set(name, entry);
  }
  if (distinct.size === 0) return;
  // Known links are passed over first, since a conflict would lock their rows and make other workers wait.
  const added = await sql<{ name: string; chunk: number }>(
    `INSERT INTO skipped_links AS old
    SELECT decode(key, 'hex'), marks, depth, reason, (SELECT nextval('skipped_chunks_id_seq')) FROM ${GIVEN}
    WHERE coalesce(depth < (SELECT depth FROM skipped_links WHERE key = decode(given.key, 'hex') AND marks = given.marks), true)
    ORDER BY 1, 2
    ON CONFLICT (key, marks) DO UPDATE SET depth = excluded.depth, reason = excluded.reason, chunk = excluded.chunk
    WHERE old.depth > excluded.depth RETURNING encode(key, 'hex') || marks AS name, chunk`,
    ...valuesOf([...distinct.values()]),
  );
  if (added.length === 0) return;
  const names = new Set(added.map(({ name }) => name));
  const links = packChunk([...distinct].filter(([name]) => names.has(name)).map(([, entry]) => entry));
  await sql('INSERT INTO skipped_chunks VALUES ($1, $2)', added[0]!.chunk, links);
}

export class PostgresSkipped implements SkippedStore {
  constructor(private readonly database: Postgres) {}

  chunks(from: number, limit: number): Promise<Chunk[]> {
    return this.database.query<Chunk>(
      'SELECT * FROM skipped_chunks WHERE id >= $1 ORDER BY id LIMIT $2',
      from,
      limit,
    );
  }

  rewrite(id: number, entries: readonly SkippedEntry[]): Promise<void> {
    return this.database.transaction(async (sql) => {
      await sql('UPDATE skipped_chunks SET links = $1 WHERE id = $2', packChunk(entries), id);
      await sql(
        `UPDATE skipped_links AS old SET reason = given.reason FROM ${GIVEN}
        WHERE old.key = decode(given.key, 'hex') AND old.marks = given.marks AND chunk = $5 AND old.reason <> given.reason`,
        ...valuesOf(entries),
        id,
      );
    });
  }

  countLinks(): Promise<LinkCount[]> {
    return this.database.query<LinkCount>(`
      WITH links AS (
        SELECT DISTINCT ON (key) key, reason, chunk FROM skipped_links
        WHERE NOT EXISTS (SELECT FROM urls WHERE urls.key = skipped_links.key) ORDER BY key, reason DESC),
      counts AS (SELECT reason, count(*), min(chunk) AS chunk FROM links GROUP BY reason)
      SELECT DISTINCT ON (reason) reason, count, chunk, encode(key, 'hex') AS key
      FROM counts JOIN links USING (reason, chunk) ORDER BY reason, links.key`);
  }

  countUrls(): Promise<UrlCount[]> {
    return this.database.query<UrlCount>(`
      SELECT counts.state, reason, count, record FROM (
        SELECT state, ${REASON} AS reason, count(*), min(id) AS id FROM urls
        WHERE state IN ('skipped', 'failed') OR (state = 'done' AND strpos(note, '"skip":') > 0 AND strpos(note, '"digest":') = 0)
        GROUP BY 1, 2) AS counts JOIN urls USING (id)`);
  }

  async extent(): Promise<Extent> {
    const select = 'SELECT coalesce(max(id), 0) AS "lastId", coalesce(max(depth), 0) AS depth FROM urls';
    return (await this.database.query<Extent>(select))[0]!;
  }

  async hasLeftStart(): Promise<boolean> {
    const select = `SELECT FROM urls WHERE depth > 0 AND state <> 'skipped' LIMIT 1`;
    return (await this.database.query(select)).length > 0;
  }

  async reopen(rows: readonly Pick<Row, 'id' | 'note'>[]): Promise<void> {
    await this.database.transaction((sql) =>
      sql(
        `UPDATE urls SET state = 'todo', time = NULL, due = NULL, note = new.note
        FROM unnest($1::bigint[], $2::text[]) AS new (id, note) WHERE urls.id = new.id AND state <> 'taken'`,
        ...columns(rows, 'id', 'note'),
      ),
    );
  }

  async saveScope(value: string): Promise<void> {
    await this.database.query(
      `INSERT INTO settings VALUES ('scope', $1) ON CONFLICT (name) DO UPDATE SET value = $1`,
      value,
    );
  }
}
