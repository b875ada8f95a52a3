/** The tables of a frontier in SQLite. */
import type { Database, FileFormat } from '../../store/sqlite.ts';
import { withoutLogins } from '../entry.ts';
import { STATES } from '../store.ts';
import { LEDGER_TABLES } from './ledger.ts';

/** SQLite uses a partial index only for a query that repeats its condition. NOT IN would build a table for each write. */
export const IS_RARE = `state <> 'todo' AND state <> 'done' AND state <> 'alias'`;

const DUE_INDEX = 'CREATE INDEX due ON urls (due) WHERE due IS NOT NULL';

const SKIPPED_TABLES = `
    CREATE TABLE skipped_links (
      key BLOB, marks INTEGER, depth INTEGER NOT NULL, reason INTEGER NOT NULL, chunk INTEGER NOT NULL,
      PRIMARY KEY (key, marks)
    ) WITHOUT ROWID;
    CREATE TABLE skipped_chunks (id INTEGER PRIMARY KEY, links BLOB NOT NULL)`;

export const FORMAT: FileFormat = {
  name: 'frontier',
  mark: 'cpFR',
  version: 2,
  schema: `
    CREATE TABLE urls (
      id INTEGER PRIMARY KEY,
      key BLOB NOT NULL UNIQUE,
      host TEXT NOT NULL,
      depth INTEGER NOT NULL,
      state TEXT NOT NULL DEFAULT 'todo',
      time INTEGER,
      same_as INTEGER,
      record TEXT NOT NULL,
      note TEXT,
      due INTEGER,
      deaths INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX todo ON urls (host, depth) WHERE state = 'todo';
    CREATE INDEX rare ON urls (state) WHERE ${IS_RARE};
    ${DUE_INDEX};
    ${SKIPPED_TABLES};
    ${LEDGER_TABLES};
    CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

    -- How many rows each state has gained. Rows begin as todo and are never deleted, so max(id) gives the rest.
    CREATE TABLE state_counts (state TEXT PRIMARY KEY, count INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;
    INSERT INTO state_counts (state) VALUES ${STATES.map((state) => `('${state}')`).join(', ')};
    CREATE TRIGGER count_gains AFTER UPDATE OF state ON urls BEGIN
      UPDATE state_counts SET count = count - 1 WHERE state = old.state;
      UPDATE state_counts SET count = count + 1 WHERE state = new.state;
    END;`,
  migrations: {
    1: {
      prepare: removeLogins,
      sql: `
        ALTER TABLE urls ADD COLUMN due INTEGER;
        ALTER TABLE urls ADD COLUMN deaths INTEGER NOT NULL DEFAULT 0;
        ${DUE_INDEX};
        ${SKIPPED_TABLES};
        ${LEDGER_TABLES};
        INSERT INTO gains (state) VALUES ('skipped');
        ALTER TABLE gains RENAME TO state_counts`,
    },
  },
};

/** Version 1 kept the password of a start URL. The pages that once held a row may hold it still. */
function removeLogins(database: Database): void {
  database.function('without_logins', withoutLogins);
  database.pragma('secure_delete = ON');
  const { changes } = database
    .prepare(
      `UPDATE urls SET record = without_logins(record) WHERE instr(record, '@') AND record <> without_logins(record)`,
    )
    .run();
  if (changes > 0 || database.pragma('freelist_count', { simple: true }) !== 0) database.exec('VACUUM');
  database.pragma('secure_delete = OFF');
}
