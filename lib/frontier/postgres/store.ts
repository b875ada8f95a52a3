/** A frontier in PostgreSQL, for any number of runs at once. */
import { setTimeout } from 'node:timers/promises';
import { InputError, TryLaterError } from '../../base/errors.ts';
import type { ServerAddress } from '../../store/address.ts';
import { Postgres, type Sql } from '../../store/postgres.ts';
import { addEntries, applyUpdates, columns, serverTime } from './commit.ts';
import { FOLD_COUNTS, FORMAT } from './schema.ts';
import { addSkipped, PostgresSkipped } from './skipped.ts';
import { applyToLedger, copyLedger, FORGET_LEDGER, PostgresLedger } from './ledger.ts';
import type { SqliteLedger } from '../sqlite/ledger.ts';
import { removeDead, Worker } from './heartbeat.ts';
import { STATES, type Changes, type WorkerStats, type Demand, type FrontierStore } from '../store.ts';
import type { OpenOptions, Requeue, Row, Setting, State } from '../store.ts';

const ROW = `id, encode(key, 'hex') AS key, host, depth, state, time, same_as AS "sameAs", record, note, due, deaths`;
const LIST_BATCH = 1000;
const OTHERS_WAIT_MS = 200;

const HOSTS_WITH_WORK = `
  WITH RECURSIVE walk (host) AS (
    SELECT $1::text COLLATE "C"
    UNION ALL
    SELECT (SELECT host FROM urls WHERE state = 'todo' AND host > walk.host ORDER BY host LIMIT 1)
    FROM walk WHERE host IS NOT NULL)
  SELECT host FROM walk WHERE host > $1 LIMIT $2`;

const OF_HOST = 'FROM urls WHERE host = demand.host';
const CHOOSE = `
  SELECT chosen.id
  FROM unnest($1::text[], $2::integer[], $3::integer[], $4::boolean[]) AS demand (host, count, held_depth, skip_if_held),
  LATERAL (
    SELECT id ${OF_HOST} AND state = 'todo'
    AND depth <= 1 + least(
      held_depth,
      (SELECT depth ${OF_HOST} AND state = 'todo' ORDER BY depth LIMIT 1),
      (SELECT depth ${OF_HOST} AND worker IS NOT NULL ORDER BY depth LIMIT 1))
    AND (skip_if_held IS NOT TRUE OR (SELECT 1 ${OF_HOST} AND worker <> $5 LIMIT 1) IS NULL)
    ORDER BY depth, id LIMIT demand.count FOR UPDATE SKIP LOCKED) AS chosen`;

export class PostgresFrontier implements FrontierStore {
  readonly skipped: PostgresSkipped;
  readonly ledger: PostgresLedger;
  private worker?: Worker;
  /** Each setting as this process last read or wrote it. */
  private readonly settings = new Map<string, string>();

  private constructor(private readonly database: Postgres) {
    this.skipped = new PostgresSkipped(database);
    this.ledger = new PostgresLedger(database);
  }

  /** Undefined if there is none, and none is to be created. */
  static async open(
    address: ServerAddress,
    { create = false, signal }: OpenOptions,
  ): Promise<PostgresFrontier | undefined> {
    const database = await Postgres.open(address, FORMAT, { create, signal });
    await database?.transaction(removeDead);
    await database?.query(FOLD_COUNTS);
    return database && new PostgresFrontier(database);
  }

  async beginRun(): Promise<void> {
    this.worker = await Worker.join(this.database);
  }

  async outlastOthers(signal?: AbortSignal): Promise<void> {
    await this.worker?.leave();
    while (!signal?.aborted) {
      const { workers } = await this.workerStats();
      if (workers === 0) return;
      await setTimeout(OTHERS_WAIT_MS);
      await this.database.transaction((sql) => removeDead(sql));
    }
  }

  async workerStats(): Promise<WorkerStats> {
    const [stats] = await this.database.query<WorkerStats>(`
      SELECT (SELECT count(*) FROM workers) AS workers,
        coalesce(sum(count) FILTER (WHERE state = 'todo'), 0)::bigint AS todo,
        coalesce(sum(count) FILTER (WHERE is_held), 0)::bigint AS held
      FROM state_counts`);
    return stats!;
  }

  async commit({
    entries = [],
    skipped = [],
    updates = [],
    unfinished = [],
    ledger,
    setting,
  }: Changes): Promise<number> {
    let tried: number | undefined;
    const added = await this.database.transaction(async (sql) => {
      if (setting && !(await writeSetting(sql, setting, this.settings.get(setting.name)))) {
        // The setting shows whether an earlier try was committed. Without one, a second try does no harm.
        if (tried !== undefined && (await readSetting(sql, setting.name)) === setting.value) return tried;
        throw new InputError(
          'another worker is writing a copy of this output; remove this copy and its .worker file',
        );
      }
      const added = await addEntries(sql, entries);
      await addSkipped(sql, skipped);
      await applyUpdates(sql, updates, unfinished, this.worker?.id);
      if (ledger) await applyToLedger(sql, ledger);
      return (tried = added);
    });
    if (setting) this.settings.set(setting.name, setting.value);
    return added;
  }

  async hostsWithWork(after: string, limit: number): Promise<string[]> {
    return (await this.database.query<{ host: string }>(HOSTS_WITH_WORK, after, limit)).map(
      ({ host }) => host,
    );
  }

  take(demands: readonly Demand[], leaseEnd?: number): Promise<Row[]> {
    const worker = leaseEnd === undefined ? this.worker : undefined;
    let tried: number[] = [];
    return this.database.transaction(async (sql) => {
      await worker?.markAlive(sql);
      // If an earlier try was committed, its rows would be held with nobody working on them.
      if (tried.length > 0) {
        await sql(
          `UPDATE urls SET state = 'todo', worker = NULL WHERE id = ANY($1) AND worker = $2`,
          tried,
          worker?.id,
        );
      }
      const rows = await sql<Row>(
        `WITH taken AS (
          UPDATE urls SET state = 'taken', worker = $5, time = ${serverTime('$6::bigint')}
          WHERE id = ANY(ARRAY(${CHOOSE})) RETURNING ${ROW})
        SELECT * FROM taken ORDER BY array_position($1, host), depth, id`,
        ...columns(demands, 'host', 'count', 'heldDepth', 'skipIfHeldByOthers'),
        worker?.id,
        leaseEnd,
      );
      tried = rows.map(({ id }) => id);
      return rows;
    });
  }

  find(keys: readonly string[]): Promise<Row[]> {
    const bytes = keys.map((key) => Buffer.from(key, 'hex'));
    return this.database.query<Row>(`SELECT ${ROW} FROM urls WHERE key = ANY($1)`, bytes);
  }

  async setDeaths(key: string, deaths: number): Promise<void> {
    await this.database.query(
      `UPDATE urls SET deaths = $1 WHERE key = decode($2, 'hex') AND state = 'taken' AND worker IS NOT DISTINCT FROM $3`,
      deaths,
      key,
      this.worker?.id,
    );
  }

  requeue({ state, until, code }: Requeue): Promise<number> {
    const [time, which] = state === 'due' ? ['due', 'due IS NOT NULL'] : ['time', `state = '${state}'`];
    // The note is searched as text, because PostgreSQL's JSON has no place for the NUL that a message may hold.
    return this.database.transaction(async (sql) => {
      const [row] = await sql<{ count: number }>(
        `WITH requeued AS (
          UPDATE urls SET state = 'todo', time = NULL, due = NULL
          WHERE ${which} AND ${time} <= coalesce(${serverTime('$1::bigint')}, ${time})
          AND (state <> 'alias' OR strpos(note, '"final_url":') > 0)
          AND ($2::text IS NULL OR strpos(note, $2) > 0) RETURNING 1)
        SELECT count(*) FROM requeued`,
        until === undefined ? undefined : Math.round(until),
        code === undefined ? undefined : `"code":${JSON.stringify(code)}`,
      );
      return row!.count;
    });
  }

  async counts(): Promise<Record<State, number>> {
    const sums = STATES.map(
      (state) => `coalesce(sum(count) FILTER (WHERE state = '${state}'), 0)::bigint AS ${state}`,
    );
    return (await this.database.query<Record<State, number>>(`SELECT ${sums.join()} FROM state_counts`))[0]!;
  }

  async *list(states: readonly State[]): AsyncGenerator<Row[]> {
    const select = `SELECT ${ROW} FROM urls WHERE id > $1 AND state = ANY($2) ORDER BY id LIMIT ${LIST_BATCH}`;
    for (
      let rows: Row[] = [];
      (rows = await this.database.query<Row>(select, rows.at(-1)?.id ?? 0, states)).length > 0;
    )
      yield rows;
  }

  async setting(name: string): Promise<string | undefined> {
    const value = await readSetting(this.database.query, name);
    if (value !== undefined) this.settings.set(name, value);
    return value;
  }

  reset(): Promise<void> {
    return this.alone((sql) =>
      sql(
        `UPDATE urls SET state = 'todo', time = NULL, same_as = NULL, note = NULL, due = NULL, deaths = 0, worker = NULL;
        DELETE FROM settings WHERE name <> 'scope'; TRUNCATE skipped_links, skipped_chunks; ${FORGET_LEDGER}`,
      ),
    );
  }

  clear(): Promise<void> {
    return this.alone((sql) =>
      sql(`TRUNCATE settings, urls, state_counts, skipped_links, skipped_chunks; ${FORGET_LEDGER}`),
    );
  }

  /** Fills an empty frontier with another's rows and settings, all or nothing. */
  load(
    batches: () => AsyncIterable<Row[]>,
    settings: readonly Setting[],
    ledger: SqliteLedger,
  ): Promise<void> {
    return this.alone(async (sql) => {
      await sql('LOCK urls IN EXCLUSIVE MODE');
      if ((await sql('SELECT FROM urls LIMIT 1')).length > 0)
        throw new InputError(`${this.database.name} is not empty`);
      for await (const rows of batches()) {
        await sql(
          `INSERT INTO urls (id, key, host, depth, state, time, same_as, record, note, due, deaths)
          SELECT id, decode(key, 'hex'), host, depth, state, ${serverTime('time')}, same_as, record, note, ${serverTime('due')}, deaths
          FROM unnest($1::bigint[], $2::text[], $3::text[], $4::integer[], $5::state[], $6::bigint[], $7::bigint[], $8::text[], $9::text[],
            $10::bigint[], $11::smallint[])
          AS moved (id, key, host, depth, state, time, same_as, record, note, due, deaths)`,
          ...columns(
            rows,
            'id',
            'key',
            'host',
            'depth',
            'state',
            'time',
            'sameAs',
            'record',
            'note',
            'due',
            'deaths',
          ),
        );
      }
      await copyLedger(sql, ledger);
      for (const setting of settings) await writeSetting(sql, setting);
      await sql(`SELECT setval('urls_id_seq', max(id)) FROM urls; ANALYZE urls`);
    });
  }

  async close(): Promise<void> {
    // If the server cannot be told, the next to ask finds this worker dead.
    await this.worker?.leave().catch(() => {});
    await this.database.close();
  }

  /** Does `work` if no other worker is alive, and lets none join meanwhile. */
  private alone(work: (sql: Sql) => Promise<unknown>): Promise<void> {
    return this.database.transaction(async (sql) => {
      await sql('LOCK workers IN EXCLUSIVE MODE');
      if ((await sql('SELECT FROM workers WHERE id <> $1', this.worker?.id ?? 0)).length > 0)
        throw new TryLaterError(`other runs are working on ${this.database.name}; stop them first`);
      await work(sql);
    });
  }
}

/** The lock waits for a commit that a killed run had already sent. */
async function readSetting(sql: Sql, name: string): Promise<string | undefined> {
  return (await sql<Setting>('SELECT value FROM settings WHERE name = $1 FOR SHARE', name))[0]?.value;
}

/** Returns false, and changes nothing, if its value is another than `expected`. */
async function writeSetting(sql: Sql, { name, value }: Setting, expected?: string): Promise<boolean> {
  const changed = await sql(
    `INSERT INTO settings VALUES ($1, $2)
    ON CONFLICT (name) DO UPDATE SET value = $2 WHERE settings.value = coalesce($3, settings.value) RETURNING 1`,
    name,
    value,
    expected,
  );
  return changed.length > 0;
}
