/** Each worker of a frontier in PostgreSQL shows that it is alive, and frees the URLs of those that are not. */
import type { Postgres, Sql } from '../../store/postgres.ts';
import { FOLD_COUNTS } from './schema.ts';

const HEARTBEAT_MS = 2000;
const LOCK_SPACE = `'workers'::regclass::oid::integer`;

/**
 * A worker's session holds a lock, which is free as soon as its process dies. One that hangs or is cut off
 * is dead after 20 s of silence. A restart of the server frees every lock, so the 20 s count from then.
 * A worker behind a pooler has no session of its own. It takes a negative id, and only its silence counts.
 */
const IS_DEAD = `CASE
  WHEN greatest(seen, pg_postmaster_start_time()) < now() - interval '20s' THEN true
  WHEN id > 0 AND seen > pg_postmaster_start_time() THEN pg_try_advisory_xact_lock(${LOCK_SPACE}, id) END`;

export class Worker {
  private timer?: NodeJS.Timeout;

  private constructor(
    private readonly database: Postgres,
    readonly id: number,
  ) {}

  static async join(database: Postgres): Promise<Worker> {
    const [row] = await database.query<{ id: number }>(`SELECT nextval('workers_id_seq') AS id`);
    const worker = new Worker(database, database.isPooled ? -row!.id : row!.id);
    await worker.beat();
    // What keeps a heartbeat from the server also stops the run's next statement, which reports it.
    worker.timer = setTimeout(
      () => void worker.beat().catch(() => worker.timer?.refresh()),
      HEARTBEAT_MS,
    ).unref();
    return worker;
  }

  /** This also brings back a worker that was wrongly taken for dead. */
  async markAlive(sql: Sql): Promise<void> {
    await sql(
      `INSERT INTO workers VALUES ($1) ON CONFLICT (id) DO UPDATE SET seen = now()
      RETURNING CASE WHEN id > 0 THEN pg_advisory_lock_shared(${LOCK_SPACE}, id) END`,
      this.id,
    );
  }

  async leave(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    await this.database.transaction((sql) => remove(sql, [this.id]));
  }

  private async beat(): Promise<void> {
    await this.database.transaction(async (sql) => {
      await this.markAlive(sql);
      await removeDead(sql, this.id);
      await sql(FOLD_COUNTS);
    });
    this.timer?.refresh();
  }
}

export async function removeDead(sql: Sql, ownId = 0): Promise<void> {
  const dead = await sql<{ id: number }>(
    `SELECT id FROM workers WHERE id <> $1 AND ${IS_DEAD} FOR UPDATE SKIP LOCKED`,
    ownId,
  );
  const ids = dead.map(({ id }) => id);
  if (ids.length > 0) await remove(sql, ids);
}

async function remove(sql: Sql, ids: number[]): Promise<void> {
  await sql('DELETE FROM workers WHERE id = ANY($1)', ids);
  await sql(
    `UPDATE urls SET state = 'todo', worker = NULL, deaths = greatest(deaths, 1) WHERE worker IS NOT NULL AND worker = ANY($1)`,
    ids,
  );
}
