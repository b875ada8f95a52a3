/** A frontier's changes as a few statements, each for a whole batch. All lock rows in the order of their keys. */
import { NOW, type Sql } from '../../store/postgres.ts';
import { isFinished, Overtaken, type Entry, type State, type Update } from '../store.ts';

/** The named fields of these rows, each as an array for `unnest`. */
export function columns<Item>(rows: readonly Item[], ...names: (keyof Item)[]): unknown[][] {
  return names.map((name) => rows.map((row) => row[name]));
}

/** SQL for a time on this machine's clock as the server would tell it. */
export function serverTime(time: string): string {
  return `${time} - ${Date.now()} + (SELECT ${NOW})`;
}

const ENTRIES = `(SELECT decode(key, 'hex') AS key, host, depth, record
  FROM unnest($1::text[], $2::text[], $3::integer[], $4::text[]) AS given (key, host, depth, record))`;

/** Returns the number of new rows. */
export async function addEntries(sql: Sql, entries: readonly Entry[]): Promise<number> {
  const byKey = new Map<string, Entry>();
  for (const entry of entries)
    if (entry.depth < (byKey.get(entry.key)?.depth ?? Infinity)) byKey.set(entry.key, entry);
  if (byKey.size === 0) return 0;
  const values = columns([...byKey.values()], 'key', 'host', 'depth', 'record');
  // Ids are drawn before the sort, to follow the order in which the links were found.
  const { length: added } = await sql(
    `WITH numbered AS MATERIALIZED (SELECT nextval('urls_id_seq'), * FROM ${ENTRIES} AS new)
    INSERT INTO urls (id, key, host, depth, record) SELECT * FROM numbered ORDER BY key
    ON CONFLICT (key) DO NOTHING RETURNING 1`,
    ...values,
  );
  if (added < byKey.size) {
    await sql(
      `UPDATE urls SET state = 'todo', depth = new.depth, record = new.record FROM ${ENTRIES} AS new
      WHERE urls.key = new.key AND (state = 'todo' AND urls.depth > new.depth OR state = 'skipped')
      AND strpos(coalesce(note, ''), '"digest":') = 0`,
      ...values,
    );
  }
  return added;
}

/** A row that another worker holds can be finished, but not given back or failed. */
export async function applyUpdates(
  sql: Sql,
  updates: readonly Update[],
  unfinished: readonly string[],
  worker: number | undefined,
): Promise<void> {
  if (updates.length + unfinished.length === 0) return;
  const locked = await sql<{ key: string; state: State }>(
    `SELECT encode(key, 'hex') AS key, state FROM urls WHERE key = ANY($1) ORDER BY urls.key FOR UPDATE`,
    [...updates.map(({ key }) => key), ...unfinished].map((key) => Buffer.from(key, 'hex')),
  );
  const finished = new Set(locked.filter(isFinished).map(({ key }) => key));
  if (unfinished.some((key) => finished.has(key))) throw new Overtaken();
  await sql(
    `UPDATE urls SET state = new.state, time = ${serverTime('new.time')}, same_as = new.same_as, note = new.note,
      due = ${serverTime('new.due')}, deaths = coalesce(new.deaths, 0), record = coalesce(new.record, urls.record), worker = NULL
    FROM unnest($1::text[], $2::state[], $3::bigint[], $4::bigint[], $5::text[], $6::bigint[], $7::smallint[], $8::text[], $9::bigint[])
      AS new (key, state, time, same_as, note, due, deaths, record, owner)
    WHERE urls.key = decode(new.key, 'hex') AND urls.state <> 'done' AND (urls.state <> 'alias' OR urls.same_as = owner)
    AND (new.state IN ('done', 'alias') OR worker IS NULL OR worker = $10)`,
    ...columns(updates, 'key', 'state', 'time', 'sameAs', 'note', 'due', 'deaths', 'record', 'owner'),
    worker,
  );
}
