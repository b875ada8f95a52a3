/* eslint-disable @typescript-eslint/require-await -- SQLite answers at once; the interface allows for a server */
import type { Statement } from 'better-sqlite3';
import { codeOf, InputError, messageOf, TryLaterError } from '../../base/errors.ts';
import { durably, openDatabase, type Database } from '../../store/sqlite.ts';
import { tryLock, type Unlock } from '../../store/lock.ts';
import { ON_KNOWN_KEY, sqliteBulk } from './bulk.ts';
import { FORMAT, IS_RARE } from './schema.ts';
import { FORGET_LEDGER, SqliteLedger } from './ledger.ts';
import { SqliteSkipped } from './skipped.ts';
import {
  Overtaken,
  type Bulk,
  type Changes,
  type Demand,
  type FrontierStore,
  type Requeue,
  type Row,
  type Setting,
  type State,
} from '../store.ts';

const ROW =
  'id, lower(hex(key)) AS key, host, depth, state, time, same_as AS sameAs, record, note, due, deaths';
const HELD_BY_A_RUN = `${IS_RARE} AND state = 'taken' AND time IS NULL`;
const FREE_DEAD_RUN = `UPDATE urls SET state = 'todo', deaths = max(deaths, 1) WHERE ${HELD_BY_A_RUN}`;
const IN_STATE = 'state = @state AND time <= @until';
const TO_REQUEUE: Partial<Record<Requeue['state'], string>> = {
  due: 'due <= @until',
  done: IN_STATE,
  alias: `${IN_STATE} AND note ->> '$.final_url' IS NOT NULL`,
};
const FORGET_SKIPPED = 'DELETE FROM skipped_links; DELETE FROM skipped_chunks';
const LIST_BATCH = 1000;
const CACHE_KIB = 64_000;
/** Each new link dirties a page of the index, so SQLite's 1,000 would checkpoint and sync at every other commit. */
const CHECKPOINT_PAGES = 8000;
/** Another command may hold the lock for a moment, to see whether a run is alive. */
const LOCK_WAIT_MS = 200;

/** A frontier in one SQLite file. An empty path makes one that vanishes with the process. */
export class SqliteFrontier implements FrontierStore {
  readonly ledger = new SqliteLedger(
    (text) => this.sql(text),
    (change) => this.write(change),
  );
  readonly skipped = new SqliteSkipped(
    (text) => this.sql(text),
    (change) => this.write(change),
  );
  private readonly statements = new Map<string, Statement>();
  private unlock?: Unlock;
  /** A run frees those rows with its first write: if it is refused before that, a missing -wal file still fits. */
  private mayHaveDeadRun = false;

  private constructor(
    private readonly path: string,
    private readonly database: Database,
  ) {}

  static async open(path: string, isRun = false): Promise<SqliteFrontier> {
    const store = new SqliteFrontier(path, await openDatabase(path, FORMAT));
    store.database.pragma(`cache_size = -${CACHE_KIB}`);
    store.database.pragma(`wal_autocheckpoint = ${CHECKPOINT_PAGES}`);
    // Only a run that is alive holds the lock.
    const isHeld = !isRun && store.sql(`SELECT 1 FROM urls WHERE ${HELD_BY_A_RUN}`).get() !== undefined;
    const unlock = isHeld && (await tryLock(path));
    if (unlock) {
      store.write(() => store.sql(FREE_DEAD_RUN).run());
      unlock();
    }
    return store;
  }

  async beginRun(): Promise<void> {
    if (this.path === '') return;
    this.unlock = await tryLock(this.path, LOCK_WAIT_MS);
    if (!this.unlock) throw new TryLaterError(`another run is working on ${JSON.stringify(this.path)}`);
    this.mayHaveDeadRun = true;
  }

  async commit({
    entries = [],
    skipped = [],
    updates = [],
    unfinished = [],
    ledger,
    setting,
    isDurable,
  }: Changes): Promise<number> {
    const insert = this.sql(
      `INSERT INTO urls (key, host, depth, record) VALUES (unhex(?), ?, ?, ?) ${ON_KNOWN_KEY}`,
    );
    const update = this.sql(`
      UPDATE urls SET state = ?, time = ?, same_as = ?, note = ?, due = ?, deaths = ?, record = coalesce(?, record)
      WHERE key = unhex(?) AND state <> 'done' AND (state <> 'alias' OR same_as = ?)`);
    const finished = this.sql(`SELECT 1 FROM urls WHERE key = unhex(?) AND state IN ('done', 'alias')`);
    const change = (): void => {
      if (unfinished.some((key) => finished.get(key))) throw new Overtaken();
      for (const { key, host, depth, record } of entries) insert.run(key, host, depth, record);
      for (const { key, state, time, sameAs, note, due, deaths = 0, record, owner } of updates)
        update.run(state, time, sameAs, note, due, deaths, record, key, owner);
      this.skipped.add(skipped);
      if (ledger) this.ledger.apply(ledger);
      if (setting) this.sql('REPLACE INTO settings VALUES (?, ?)').run(setting.name, setting.value);
    };
    return isDurable ? durably(this.database, () => this.add(change)) : this.add(change);
  }

  bulk(): Bulk {
    return sqliteBulk(this.database, (change) => this.add(change));
  }

  async hostsWithWork(after: string, limit: number): Promise<string[]> {
    const next = this.sql(`SELECT min(host) FROM urls WHERE state = 'todo' AND host > ?`).pluck();
    const hosts: string[] = [];
    for (let host; hosts.length < limit && (host = next.get(hosts.at(-1) ?? after) as string | null);)
      hosts.push(host);
    return hosts;
  }

  async take(demands: readonly Demand[], leaseEnd?: number): Promise<Row[]> {
    const select = this.sql(`
      SELECT ${ROW} FROM urls WHERE state = 'todo' AND host = @host
      AND depth <= 1 + min(@heldDepth, (SELECT min(depth) FROM urls WHERE state = 'todo' AND host = @host))
      ORDER BY depth, id LIMIT @count + 0`);
    const mark = this.sql(`UPDATE urls SET state = 'taken', time = ? WHERE id = ?`);
    return this.write(() => {
      const rows = demands.flatMap(
        ({ host, count, heldDepth = Infinity }) => select.all({ host, count, heldDepth }) as Row[],
      );
      for (const { id } of rows) mark.run(leaseEnd ?? null, id);
      return rows;
    });
  }

  async find(keys: readonly string[]): Promise<Row[]> {
    const select = this.sql(`SELECT ${ROW} FROM urls WHERE key = unhex(?)`);
    return keys.flatMap((key) => (select.get(key) as Row | undefined) ?? []);
  }

  async setDeaths(key: string, deaths: number): Promise<void> {
    const update = this.sql(`UPDATE urls SET deaths = ? WHERE key = unhex(?) AND state = 'taken'`);
    this.write(() => update.run(deaths, key));
  }

  async requeue({ state, until = Number.MAX_SAFE_INTEGER, code }: Requeue): Promise<number> {
    const requeue = this.sql(`
      UPDATE urls SET state = 'todo', time = NULL, due = NULL
      WHERE ${TO_REQUEUE[state] ?? `${IS_RARE} AND ${IN_STATE}`} AND (@code IS NULL OR note ->> '$.error.code' = @code)`);
    return this.write(() => requeue.run({ state, until, code }).changes);
  }

  async counts(): Promise<Record<State, number>> {
    const counts = this.sql(
      `SELECT state, count + iif(state = 'todo', (SELECT coalesce(max(id), 0) FROM urls), 0) FROM state_counts`,
    );
    return Object.fromEntries(counts.raw().all() as [State, number][]) as Record<State, number>;
  }

  async *list(states: readonly State[]): AsyncGenerator<Row[]> {
    const select = this.sql(`
      SELECT ${ROW} FROM urls WHERE id > ? AND state IN (SELECT value FROM json_each(?)) ORDER BY id LIMIT ${LIST_BATCH}`);
    for (
      let rows: Row[] = [];
      (rows = select.all(rows.at(-1)?.id ?? 0, JSON.stringify(states)) as Row[]).length > 0;
    ) {
      yield rows;
    }
  }

  async setting(name: string): Promise<string | undefined> {
    return this.sql('SELECT value FROM settings WHERE name = ?').pluck().get(name) as string | undefined;
  }

  settings(): Setting[] {
    return this.sql('SELECT name, value FROM settings').all() as Setting[];
  }

  async reset(): Promise<void> {
    this.write(() =>
      this.database.exec(
        `UPDATE urls SET state = 'todo', time = NULL, same_as = NULL, note = NULL, due = NULL, deaths = 0;
        DELETE FROM settings WHERE name <> 'scope'; ${FORGET_SKIPPED}; ${FORGET_LEDGER}`,
      ),
    );
  }

  async clear(): Promise<void> {
    this.write(() =>
      this.database.exec(
        `DELETE FROM urls; DELETE FROM settings; UPDATE state_counts SET count = 0; ${FORGET_SKIPPED}; ${FORGET_LEDGER}`,
      ),
    );
  }

  async close(): Promise<void> {
    this.database.close();
    this.unlock?.();
  }

  /** Returns the number of rows that `change` adds. */
  private add(change: () => void): number {
    return this.write(() => {
      const before = this.total();
      change();
      return this.total() - before;
    });
  }

  private total(): number {
    return this.sql('SELECT coalesce(max(id), 0) FROM urls').pluck().get() as number;
  }

  private sql(text: string): Statement {
    if (!this.statements.has(text)) this.statements.set(text, this.database.prepare(text));
    return this.statements.get(text)!;
  }

  private write<Result>(change: () => Result): Result {
    try {
      this.sql('BEGIN IMMEDIATE').run();
      if (this.mayHaveDeadRun) this.sql(FREE_DEAD_RUN).run();
      const result = change();
      this.sql('COMMIT').run();
      this.mayHaveDeadRun = false;
      return result;
    } catch (error) {
      if (this.database.inTransaction) this.sql('ROLLBACK').run();
      if (!codeOf(error)?.startsWith('SQLITE')) throw error;
      throw new InputError(`cannot write to the frontier ${JSON.stringify(this.path)}: ${messageOf(error)}`);
    }
  }
}
