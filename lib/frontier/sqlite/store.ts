/* eslint-disable @typescript-eslint/require-await -- SQLite answers at once; the interface allows for a server */
import type { Statement } from 'better-sqlite3';
import { codeOf, InputError, messageOf, TryLaterError } from '../../base/errors.ts';
import { openDatabase, type Database, type FileFormat } from '../../store/sqlite.ts';
import { tryLock, type Unlock } from '../../store/lock.ts';
import { ON_KNOWN_KEY, sqliteBulk } from './bulk.ts';
import {
  Overtaken,
  STATES,
  type Bulk,
  type Changes,
  type Demand,
  type FrontierStore,
  type Requeue,
  type Row,
  type Setting,
  type State,
} from '../store.ts';

/** SQLite uses a partial index only for a query that repeats its condition. NOT IN would build a table for each write. */
const IS_RARE = `state <> 'todo' AND state <> 'done' AND state <> 'alias'`;

const FORMAT: FileFormat = {
  name: 'frontier',
  mark: 'cpFR',
  version: 1,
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
      note TEXT
    );
    CREATE INDEX todo ON urls (host, depth) WHERE state = 'todo';
    CREATE INDEX rare ON urls (state) WHERE ${IS_RARE};
    CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

    -- How many rows each state has gained. Rows begin as todo and are never deleted, so max(id) gives the rest.
    CREATE TABLE gains (state TEXT PRIMARY KEY, count INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;
    INSERT INTO gains (state) VALUES ${STATES.map((state) => `('${state}')`).join(', ')};
    CREATE TRIGGER count_gains AFTER UPDATE OF state ON urls BEGIN
      UPDATE gains SET count = count - 1 WHERE state = old.state;
      UPDATE gains SET count = count + 1 WHERE state = new.state;
    END;`,
};

const ROW = 'id, lower(hex(key)) AS key, host, depth, state, time, same_as AS sameAs, record, note';
const HELD_BY_A_RUN = `${IS_RARE} AND state = 'taken' AND time IS NULL`;
const LIST_BATCH = 1000;
const CACHE_KIB = 64_000;
/** Each new link dirties a page of the index, so SQLite's 1,000 would checkpoint and sync at every other commit. */
const CHECKPOINT_PAGES = 8000;
/** Another command may hold the lock for a moment, to see whether a run is alive. */
const LOCK_WAIT_MS = 200;

/** A frontier in one SQLite file. An empty path makes one that vanishes with the process. */
export class SqliteFrontier implements FrontierStore {
  private readonly statements = new Map<string, Statement>();
  private unlock?: Unlock;

  private constructor(
    private readonly path: string,
    private readonly database: Database,
  ) {}

  static async open(path: string): Promise<SqliteFrontier> {
    const store = new SqliteFrontier(path, await openDatabase(path, FORMAT));
    store.database.pragma(`cache_size = -${CACHE_KIB}`);
    store.database.pragma(`wal_autocheckpoint = ${CHECKPOINT_PAGES}`);
    if (store.sql(`SELECT 1 FROM urls WHERE ${HELD_BY_A_RUN}`).get()) (await store.replaceDeadRun(0))?.();
    return store;
  }

  async beginRun(): Promise<void> {
    if (this.path === '') return;
    this.unlock = await this.replaceDeadRun(LOCK_WAIT_MS);
    if (!this.unlock) throw new TryLaterError(`another run is working on ${JSON.stringify(this.path)}`);
  }

  async commit({ entries = [], updates = [], unfinished = [], setting }: Changes): Promise<number> {
    const insert = this.sql(
      `INSERT INTO urls (key, host, depth, record) VALUES (unhex(?), ?, ?, ?) ${ON_KNOWN_KEY}`,
    );
    const update = this.sql(`
      UPDATE urls SET state = ?, time = ?, same_as = ?, note = ?
      WHERE key = unhex(?) AND state NOT IN ('done', 'alias')`);
    const finished = this.sql(`SELECT 1 FROM urls WHERE key = unhex(?) AND state IN ('done', 'alias')`);
    return this.add(() => {
      if (unfinished.some((key) => finished.get(key))) throw new Overtaken();
      for (const { key, host, depth, record } of entries) insert.run(key, host, depth, record);
      for (const { key, state, time, sameAs, note } of updates) update.run(state, time, sameAs, note, key);
      if (setting) this.sql('REPLACE INTO settings VALUES (?, ?)').run(setting.name, setting.value);
    });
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

  async requeue({ state, until, code }: Requeue): Promise<number> {
    const requeue = this.sql(`
      UPDATE urls SET state = 'todo', time = NULL
      WHERE ${state === 'done' ? '' : `${IS_RARE} AND`} state = @state AND time <= coalesce(@until, time)
      AND (@code IS NULL OR note ->> '$.error.code' = @code)`);
    return this.write(() => requeue.run({ state, until: until ?? null, code: code ?? null }).changes);
  }

  async counts(): Promise<Record<State, number>> {
    const counts = this.sql(
      `SELECT state, count + iif(state = 'todo', (SELECT coalesce(max(id), 0) FROM urls), 0) FROM gains`,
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
        `UPDATE urls SET state = 'todo', time = NULL, same_as = NULL, note = NULL; DELETE FROM settings`,
      ),
    );
  }

  async clear(): Promise<void> {
    this.write(() =>
      this.database.exec('DELETE FROM urls; DELETE FROM settings; UPDATE gains SET count = 0'),
    );
  }

  async close(): Promise<void> {
    this.database.close();
    this.unlock?.();
  }

  /** If no run is alive, takes its lock and makes its rows todo again. */
  private async replaceDeadRun(waitMs: number): Promise<Unlock | undefined> {
    const unlock = await tryLock(this.path, waitMs);
    if (unlock) this.write(() => this.sql(`UPDATE urls SET state = 'todo' WHERE ${HELD_BY_A_RUN}`).run());
    return unlock;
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
      const result = change();
      this.sql('COMMIT').run();
      return result;
    } catch (error) {
      if (this.database.inTransaction) this.sql('ROLLBACK').run();
      if (!codeOf(error)?.startsWith('SQLITE')) throw error;
      throw new InputError(`cannot write to the frontier ${JSON.stringify(this.path)}: ${messageOf(error)}`);
    }
  }
}
