/** The shared state of many machines, in PostgreSQL, by its locks and its clock. */
import type { ServerAddress } from '../../store/address.ts';
import { NOW, Postgres, type SchemaFormat, type Sql } from '../../store/postgres.ts';
import { HOST_LIFETIME_MS, ROBOTS_LIFETIME_MS } from '../options.ts';
import { readState, type HostState } from './pace.ts';
import type { Change, HostStore, StoredHost, StoredRobots } from './store.ts';

const FORMAT: SchemaFormat = {
  name: 'host state',
  schema: 'crawlpipe_hosts',
  version: 1,
  tables: `
    CREATE TABLE hosts (host text COLLATE "C" PRIMARY KEY, state text NOT NULL, updated bigint NOT NULL)
      WITH (fillfactor = 50);
    CREATE TABLE robots (origin text PRIMARY KEY, host text COLLATE "C" NOT NULL, fetched bigint NOT NULL, text bytea NOT NULL);
    CREATE INDEX ON robots (host, fetched);
    CREATE TABLE swept AS SELECT 0::bigint AS time;`,
};

const IS_FRESH = `fetched > ${NOW} - ${ROBOTS_LIFETIME_MS}`;

/** Drops what has expired, at most once a day. */
const SWEEP = `
  WITH due AS (UPDATE swept SET time = ${NOW} WHERE time < ${NOW} - ${ROBOTS_LIFETIME_MS} RETURNING time),
  old AS (DELETE FROM robots USING due WHERE NOT ${IS_FRESH})
  DELETE FROM hosts USING due WHERE updated < time - ${HOST_LIFETIME_MS}`;

const LIST = `
  SELECT host, coalesce(state, '{}') AS state, ${NOW} AS now,
    (SELECT max(fetched) FROM robots WHERE robots.host = known.host AND ${IS_FRESH}) AS "robotsFetchedAt"
  FROM ((SELECT host FROM hosts WHERE host > $1 ORDER BY host LIMIT $2)
    UNION (SELECT DISTINCT host FROM robots WHERE host > $1 ORDER BY host LIMIT $2) ORDER BY host LIMIT $2) AS known
  LEFT JOIN hosts USING (host) ORDER BY host`;

/** An index entry has a limited size. No real host has a name this long. */
const clip = (name: string): string => (name.length > 500 ? name.slice(0, 250) + name.slice(-250) : name);

interface Update {
  host: string;
  groups: string[];
  change: Change<unknown>;
}

export async function openPostgresStore(address: ServerAddress, signal?: AbortSignal): Promise<HostStore> {
  const database = (await Postgres.open(address, FORMAT, { create: true, signal }))!;
  const { query } = database;
  await query(SWEEP);
  /** The updates that come while the connection is busy share its next transaction. */
  let next: { updates: Update[]; results: Promise<unknown[]> } | undefined;

  function beginBatch(): NonNullable<typeof next> {
    const updates: Update[] = [];
    const seal = (): void => void (next?.updates === updates && (next = undefined));
    const results = database.transaction((sql) => (seal(), apply(sql, updates)));
    return { updates, results: results.finally(seal) };
  }

  return {
    async update<Result>(host: string, change: Change<Result>, groups: string[] = []) {
      const { updates, results } = (next ??= beginBatch());
      const index = updates.push({ host: clip(host), groups: groups.map(clip), change }) - 1;
      return (await results)[index] as Result;
    },
    async readRobots(origin): Promise<StoredRobots | undefined> {
      const [row] = await query<{ text: Buffer; age: number }>(
        `SELECT text, ${NOW} - fetched AS age FROM robots WHERE origin = $1 AND ${IS_FRESH}`,
        clip(origin),
      );
      return row && { text: row.text.toString(), ageMs: row.age };
    },
    async writeRobots(origin, host, text) {
      await query(
        `INSERT INTO robots VALUES ($1, $2, ${NOW}, $3)
        ON CONFLICT (origin) DO UPDATE SET fetched = excluded.fetched, text = excluded.text`,
        clip(origin),
        clip(host),
        Buffer.from(text),
      );
    },
    forgetRobots: async (host) =>
      (await query('DELETE FROM robots WHERE host = $1 RETURNING 1', clip(host))).length > 0,
    list: (after, limit) => query<StoredHost>(LIST, after, limit),
    close: () => database.close(),
  };
}

/** This is safe to repeat after a lost COMMIT: at worst a slot goes unused until it expires. */
async function apply(sql: Sql, updates: Update[]): Promise<unknown[]> {
  const hosts = [...new Set(updates.flatMap(({ host, groups }) => [host, ...groups]))].sort();
  // This locks the rows, known or not, in an order that is the same for everyone. Only then is the clock read.
  await sql(
    `INSERT INTO hosts SELECT unnest($1::text[]), '{}', ${NOW} ON CONFLICT (host) DO UPDATE SET updated = 0 WHERE false`,
    hosts,
  );
  const rows = await sql<{ host: string; state: string; updated: number; now: number }>(
    `SELECT host, state, updated, (SELECT ${NOW}) AS now FROM hosts WHERE host = ANY($1)`,
    hosts,
  );
  const { now } = rows[0]!;
  const states = new Map(rows.map(({ host, state, updated }) => [host, readState(state, updated, now)]));
  const stateOf = (key: string): HostState => states.get(key)!;
  const results = updates.map(({ host, groups, change }) => change(stateOf(host), now, groups.map(stateOf)));
  const changed = rows.filter((row) => row.state !== (row.state = JSON.stringify(states.get(row.host))));
  if (changed.length > 0) {
    await sql(
      `UPDATE hosts SET state = new.state, updated = $3
      FROM unnest($1::text[], $2::text[]) AS new (host, state) WHERE hosts.host = new.host`,
      changed.map(({ host }) => host),
      changed.map(({ state }) => state),
      now,
    );
  }
  return results;
}
