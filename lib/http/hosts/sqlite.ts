/** The shared state of one machine, in a file of the state folder. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf, reasonOf } from '../../base/errors.ts';
import { openDatabase, type Database, type FileFormat } from '../../store/sqlite.ts';
import { HOST_LIFETIME_MS, ROBOTS_LIFETIME_MS } from '../options.ts';
import { readState } from './pace.ts';
import type { Change, HostStore, StoredHost, StoredRobots } from './store.ts';

const FORMAT: FileFormat = {
  name: 'host state',
  mark: 'CPhs',
  version: 1,
  schema: `
    CREATE TABLE hosts (host TEXT PRIMARY KEY, state TEXT NOT NULL, updated INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE robots (origin TEXT PRIMARY KEY, host TEXT NOT NULL, fetched INTEGER NOT NULL, text TEXT NOT NULL);
    CREATE INDEX robots_by_host ON robots (host, fetched);
    CREATE TABLE swept (time INTEGER NOT NULL);
    INSERT INTO swept VALUES (0);`,
};

const LIST = `
  SELECT host, coalesce(state, '{}') AS state, :now AS now,
    (SELECT max(fetched) FROM robots WHERE robots.host = known.host AND fetched > :now - ${ROBOTS_LIFETIME_MS})
      AS robotsFetchedAt
  FROM (SELECT host FROM hosts WHERE host > :after UNION SELECT host FROM robots WHERE host > :after
    ORDER BY host LIMIT :limit) AS known
  LEFT JOIN hosts USING (host) ORDER BY host`;

export async function openSqliteStore(folder: string): Promise<HostStore> {
  const unusable = (reason: string): Error =>
    new InputError(`cannot use the state folder ${JSON.stringify(folder)}: ${reason}; see --state-dir`);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw unusable(reasonOf(error));
  }
  const database = await openDatabase(join(folder, 'hosts.db'), FORMAT);
  const transaction = database.transaction((work: () => unknown) => work());
  const readHost = database.prepare<[string], { state: string; updated: number }>(
    'SELECT state, updated FROM hosts WHERE host = ?',
  );
  const writeHost = database.prepare('REPLACE INTO hosts VALUES (?, ?, ?)');
  const writeRobots = database.prepare('REPLACE INTO robots VALUES (?, ?, ?, ?)');
  const readRobots = database.prepare<unknown[], StoredRobots>(
    'SELECT text, ? - fetched AS ageMs FROM robots WHERE origin = ? AND ageMs BETWEEN 0 AND ?',
  );

  function run<Result>(work: () => Result): Promise<Result> {
    try {
      return Promise.resolve(work());
    } catch (error) {
      return Promise.reject(unusable(messageOf(error)));
    }
  }

  await run(() => transaction.immediate(() => sweep(database)));
  return {
    update<Result>(host: string, change: Change<Result>, groups: string[] = []) {
      const apply = (): Result => {
        const now = Date.now();
        const rows = [host, ...groups].map((key) => ({ key, state: '{}', updated: 0, ...readHost.get(key) }));
        const states = rows.map(({ state, updated }) => readState(state, updated, now));
        const result = change(states[0]!, now, states.slice(1));
        for (const [index, { key, state }] of rows.entries()) {
          const after = JSON.stringify(states[index]);
          if (after !== state) writeHost.run(key, after, now);
        }
        return result;
      };
      return run(() => transaction.immediate(apply) as Result);
    },
    readRobots: (origin) => run(() => readRobots.get(Date.now(), origin, ROBOTS_LIFETIME_MS)),
    writeRobots: (origin, host, text) => run(() => void writeRobots.run(origin, host, Date.now(), text)),
    forgetRobots: (host) =>
      run(() => database.prepare('DELETE FROM robots WHERE host = ?').run(host).changes > 0),
    list: (after, limit) =>
      run(() => database.prepare<object, StoredHost>(LIST).all({ after, limit, now: Date.now() })),
    close: () => run(() => void database.close()),
  };
}

/** Drops what has expired, at most once a day. */
function sweep(database: Database): void {
  const now = Date.now();
  const dayAgo = now - ROBOTS_LIFETIME_MS;
  if (database.prepare('UPDATE swept SET time = ? WHERE time < ?').run(now, dayAgo).changes === 0) return;
  database.prepare('DELETE FROM robots WHERE fetched < ?').run(dayAgo);
  database.prepare('DELETE FROM hosts WHERE updated < ?').run(now - HOST_LIFETIME_MS);
}
