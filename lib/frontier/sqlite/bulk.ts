/** Adds long lists of URLs to an SQLite frontier host by host, so that each page of an index is written once. */
import type { Database } from '../../store/sqlite.ts';
import type { Bulk, Entry } from '../store.ts';

/** For a URL that is known, the shallower record wins while it is todo, and any while it is skipped. Once written it stays, as a part of the page's digest. */
export const ON_KNOWN_KEY = `ON CONFLICT (key) DO UPDATE SET state = 'todo', depth = excluded.depth, record = excluded.record
  WHERE (state = 'todo' AND depth > excluded.depth OR state = 'skipped') AND NOT instr(coalesce(note, ''), '"digest":')`;

const CACHE_KIB = 24_000;
const ROWS_PER_STATEMENT = 100;
/** Fewer gain nothing by sorting, and keep their order. */
const MIN_SORTED = 50_000;

/** `add` runs a change as a transaction, and returns the number of new rows. */
export function sqliteBulk(database: Database, add: (change: () => void) => number): Bulk {
  // The sorter takes as much memory again as the cache. The staging table would keep its number of cached pages at
  // sixteen times their size.
  database.exec(`
    PRAGMA cache_size = -${CACHE_KIB}; PRAGMA temp.page_size = 65536; PRAGMA temp.journal_mode = MEMORY;
    CREATE TEMP TABLE IF NOT EXISTS staged (key, host, depth, record); PRAGMA temp.cache_size = -2000`);
  const [insertOne, insertMany] = [1, ROWS_PER_STATEMENT].map((rows) =>
    database.prepare(`INSERT INTO staged VALUES ${Array(rows).fill('(unhex(?), ?, ?, ?)').join()}`),
  );
  let staged = 0;
  return {
    stage: database.transaction((entries: readonly Entry[]) => {
      let values: unknown[] = [];
      for (const { key, host, depth, record } of entries) {
        if (values.push(key, host, depth, record) < 4 * ROWS_PER_STATEMENT) continue;
        insertMany!.run(...values);
        values = [];
      }
      while (values.length > 0) insertOne!.run(values.splice(0, 4));
      staged += entries.length;
    }),
    flush() {
      const order = staged < MIN_SORTED ? 'rowid' : 'host, rowid';
      staged = 0;
      return add(() =>
        database.exec(`
          INSERT INTO urls (key, host, depth, record) SELECT * FROM staged ORDER BY ${order} ${ON_KNOWN_KEY};
          DELETE FROM staged`),
      );
    },
  };
}
