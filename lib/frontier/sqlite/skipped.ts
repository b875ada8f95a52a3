/* eslint-disable @typescript-eslint/require-await -- SQLite answers at once; the interface allows for a server */
/** What a frontier in SQLite has left out. */
import type { Statement } from 'better-sqlite3';
import { packChunk } from '../skipped.ts';
import type { Chunk, Extent, LinkCount, Row, SkippedEntry, SkippedStore, UrlCount } from '../store.ts';

const REASON = `CASE state WHEN 'skipped' THEN note ->> '$.outside' WHEN 'done' THEN note ->> '$.skip' ELSE note ->> '$.error.code' END`;

export class SqliteSkipped implements SkippedStore {
  constructor(
    private readonly sql: (text: string) => Statement,
    private readonly write: (change: () => void) => void,
  ) {}

  /** Call within a transaction. */
  add(entries: readonly SkippedEntry[]): void {
    if (entries.length === 0) return;
    const chunk = this.sql('SELECT coalesce(max(id), 0) + 1 FROM skipped_chunks').pluck().get();
    const insert = this.sql(`
      INSERT INTO skipped_links VALUES (unhex(?), ?, ?, ?, ?) ON CONFLICT DO UPDATE
      SET depth = excluded.depth, reason = excluded.reason, chunk = excluded.chunk WHERE depth > excluded.depth`);
    const added = entries.filter(
      ({ key, marks, depth, reason }) => insert.run(key, marks, depth, reason, chunk).changes > 0,
    );
    if (added.length > 0) this.sql('INSERT INTO skipped_chunks VALUES (?, ?)').run(chunk, packChunk(added));
  }

  async chunks(from: number, limit: number): Promise<Chunk[]> {
    return this.sql('SELECT * FROM skipped_chunks WHERE id >= ? ORDER BY id LIMIT ?').all(
      from,
      limit,
    ) as Chunk[];
  }

  async rewrite(id: number, entries: readonly SkippedEntry[]): Promise<void> {
    const update = this.sql(
      'UPDATE skipped_links SET reason = ? WHERE key = unhex(?) AND marks = ? AND depth = ? AND chunk = ?',
    );
    this.write(() => {
      for (const { reason, key, marks, depth } of entries) update.run(reason, key, marks, depth, id);
      this.sql('UPDATE skipped_chunks SET links = ? WHERE id = ?').run(packChunk(entries), id);
    });
  }

  async countLinks(): Promise<LinkCount[]> {
    // Beside min or max, a plain column has the value of that very row.
    return this.sql(
      `SELECT reason, count(*) AS count, lower(hex(key)) AS key, min(chunk) AS chunk FROM (
        SELECT key, max(reason) AS reason, chunk FROM skipped_links
        WHERE NOT EXISTS (SELECT 1 FROM urls WHERE urls.key = skipped_links.key) GROUP BY key)
      GROUP BY reason`,
    ).all() as LinkCount[];
  }

  async countUrls(): Promise<UrlCount[]> {
    return this.sql(
      `SELECT state, ${REASON} AS reason, count(*) AS count, record, min(id) FROM urls
      WHERE state IN ('skipped', 'failed') OR (state = 'done' AND instr(note, '"skip":') AND NOT instr(note, '"digest":'))
      GROUP BY 1, 2`,
    ).all() as UrlCount[];
  }

  async extent(): Promise<Extent> {
    return this.sql(
      'SELECT coalesce(max(id), 0) AS lastId, coalesce(max(depth), 0) AS depth FROM urls',
    ).get() as Extent;
  }

  async hasLeftStart(): Promise<boolean> {
    const select = this.sql(`SELECT 1 FROM urls WHERE depth > 0 AND state <> 'skipped' LIMIT 1`);
    return select.get() !== undefined;
  }

  async reopen(rows: readonly Pick<Row, 'id' | 'note'>[]): Promise<void> {
    const update = this.sql(
      `UPDATE urls SET state = 'todo', time = NULL, due = NULL, note = ? WHERE id = ? AND state <> 'taken'`,
    );
    this.write(() => rows.forEach(({ id, note }) => update.run(note, id)));
  }

  async saveScope(value: string): Promise<void> {
    this.write(() => this.sql(`REPLACE INTO settings VALUES ('scope', ?)`).run(value));
  }
}
