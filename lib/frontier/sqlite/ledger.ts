/* eslint-disable @typescript-eslint/require-await -- SQLite answers at once; the interface allows for a server */
/** The ledger of a frontier in SQLite. */
import type { Statement } from 'better-sqlite3';
import type { Claim, Ledger, LedgerChanges, StoredVersion } from '../ledger.ts';

export const LEDGER_TABLES = `
    CREATE TABLE versions (
      file INTEGER, position INTEGER, length INTEGER NOT NULL, page BLOB NOT NULL,
      ended INTEGER, ending TEXT, is_leaving INTEGER NOT NULL DEFAULT 0,
      PRIMARY KEY (file, position)
    ) WITHOUT ROWID;
    CREATE INDEX current ON versions (page) WHERE ended IS NULL;
    CREATE INDEX ended ON versions (file) WHERE ended IS NOT NULL;
    CREATE TABLE claims (canonical BLOB, key BLOB, PRIMARY KEY (canonical, key)) WITHOUT ROWID;
    CREATE TABLE feeds (key BLOB PRIMARY KEY, entries TEXT NOT NULL)`;
export const FORGET_LEDGER = 'DELETE FROM versions; DELETE FROM claims; DELETE FROM feeds';

const VERSION = 'file, position, length, lower(hex(page)) AS page, ended, ending, is_leaving AS isLeaving';
const CLAIM = 'lower(hex(canonical)) AS canonical, lower(hex(key)) AS key';
const CURRENT = 'page = unhex(?) AND ended IS NULL';

export class SqliteLedger implements Ledger {
  constructor(
    private readonly sql: (text: string) => Statement,
    private readonly write: <Result>(change: () => Result) => Result,
  ) {}

  /** Call within a transaction. */
  apply({ ended = [], moved = [], added = [], claims = [], amended = [], leftFile }: LedgerChanges): void {
    const { sql } = this;
    for (const { page, ending } of ended)
      sql(`UPDATE versions SET ended = ?, ending = ? WHERE ${CURRENT}`).run(Date.now(), ending, page);
    for (const { page, to } of moved)
      sql(`UPDATE versions SET page = unhex(?) WHERE ${CURRENT}`).run(to, page);
    const insert = sql('INSERT INTO versions (file, position, length, page) VALUES (?, ?, ?, unhex(?))');
    for (const { file, position, length, page } of added) insert.run(file, position, length, page);
    for (const { canonical, key } of claims)
      sql('REPLACE INTO claims VALUES (unhex(?), unhex(?))').run(canonical, key);
    for (const { key, state, sameAs, note, due } of amended) {
      sql(
        `UPDATE urls SET state = ?, same_as = ?, note = ?, due = ? WHERE key = unhex(?) AND state <> 'taken'`,
      ).run(state, sameAs, note, due, key);
    }
    if (leftFile)
      sql('DELETE FROM versions WHERE file = ? AND ended IS NOT NULL AND is_leaving').run(leftFile);
  }

  async markLeaving(file: number): Promise<number> {
    const mark = this.sql(
      'UPDATE versions INDEXED BY ended SET is_leaving = 1 WHERE file = ? AND ended IS NOT NULL',
    );
    return this.write(() => mark.run(file).changes);
  }

  async versions(file: number, after: number, limit: number): Promise<StoredVersion[]> {
    return this.sql(
      `SELECT ${VERSION} FROM versions WHERE file = ? AND position > ? ORDER BY position LIMIT ?`,
    ).all(file, after, limit) as StoredVersion[];
  }

  async endSuperseded(file: number): Promise<void> {
    const end = this.sql(`
      UPDATE versions SET ended = @now, ending = 'replaced' WHERE file = @file
      AND position NOT IN (SELECT max(position) FROM versions WHERE file = @file GROUP BY page)`);
    this.write(() => end.run({ now: Date.now(), file }));
  }

  async claimsOn(canonicals: readonly string[]): Promise<Claim[]> {
    return this.sql(
      `SELECT ${CLAIM} FROM claims WHERE canonical IN (SELECT unhex(value) FROM json_each(?))`,
    ).all(JSON.stringify(canonicals)) as Claim[];
  }

  async feed(key: string): Promise<string | undefined> {
    return this.sql('SELECT entries FROM feeds WHERE key = unhex(?)').pluck().get(key) as string | undefined;
  }

  async saveFeed(key: string, entries: string): Promise<void> {
    this.write(() => this.sql('REPLACE INTO feeds VALUES (unhex(?), ?)').run(key, entries));
  }

  /** The rows of a table, for a move to a server. */
  rowsOf(table: 'versions' | 'claims' | 'feeds'): Iterable<object> {
    const columns = {
      versions: 'file, position, length, hex(page) AS page, ended, ending, is_leaving',
      claims: CLAIM,
      feeds: 'hex(key) AS key, entries',
    };
    return this.sql(`SELECT ${columns[table]} FROM ${table}`).iterate() as Iterable<object>;
  }
}
