/** The actions of `frontier` other than `add`, `run` and `move`. */
import { withoutUserinfo } from '../http/rules/secrets.ts';
import { depthOf } from '../records/depth.ts';
import { parseOwn } from '../records/exact-json.ts';
import { createEncoder } from '../records/write/encode.ts';
import { withFields, clearedForResponse } from '../records/fields.ts';
import { isSentOnce } from '../records/request.ts';
import type { Failure, JsonRecord, UrlRecord } from '../records/types.ts';
import { hostOf } from '../url/key.ts';
import type { Destination } from './destination.ts';
import { blankRowFailure, leaseOf, entryOf, keyOf, SENT, type Lease } from './entry.ts';
import { Feeder } from './feeder.ts';
import { settle } from './commit.ts';
import { isFinished, STATES, type FrontierStore, type State } from './store.ts';
import { verdictOn } from './suspects.ts';
import { count, emptyTally, type Tally } from './tally.ts';
import { visitOf } from './visit.ts';

/** For failures, which are never written. */
const NOWHERE: Destination = {
  encoding: { format: 'ndjson', mainField: 'url' },
  write: () => Promise.resolve(undefined),
};

/**
 * Hands out up to `limit` URLs for so many seconds. Those that failed have their turn when nothing else is left.
 * Rows without a URL fail at once, and are counted in `tally`.
 */
export async function* takeUrls(
  store: FrontierStore,
  limit: number,
  seconds: number,
  tally = emptyTally(),
): AsyncGenerator<UrlRecord[]> {
  const now = Date.now();
  await store.requeue({ state: 'taken', until: now });
  if ((await store.counts()).todo === 0) {
    await store.requeue({ state: 'retryable', until: now });
    // A loop of takes has no runs, so a lease's length stands for one.
    await store.requeue({ state: 'due', until: now - seconds * 1000 });
  }
  for (let left = limit; left > 0;) {
    const leases = await new Feeder(store, Math.round(now + seconds * 1000)).next(left);
    if (leases.length === 0) return;
    const failed = leases.flatMap((lease) => {
      const error = refusalOf(lease);
      return error ? { lease, visit: { url: lease.record.url, error } } : [];
    });
    if (failed.length > 0)
      for (const result of (await settle(store, NOWHERE, failed)).settled) count(tally, result);
    const given = leases.filter((lease) => !refusalOf(lease));
    for (const { key, record } of given) if (isSentOnce(record)) await store.setDeaths(key, SENT);
    left -= given.length;
    yield given.map(({ record }) => record);
  }
}

const refusalOf = (lease: Lease): Failure | undefined =>
  lease.deaths >= SENT ? verdictOn(lease) : blankRowFailure(lease);

/** The first link records that were added, as they were then. */
export async function firstUrlsOf(store: FrontierStore): Promise<UrlRecord[]> {
  for await (const rows of store.list(STATES)) return rows.map(({ record }) => parseOwn<UrlRecord>(record));
  return [];
}

/** Accounts for records that have come back. One that the frontier never held is added as done. `empty` precedes the first. */
export async function markDone(
  store: FrontierStore,
  destination: Destination,
  batches: AsyncIterable<UrlRecord[]>,
  empty?: () => Promise<void>,
): Promise<Tally> {
  const { encode } = await createEncoder(destination.encoding);
  const tally = emptyTally();
  for await (const batch of batches) {
    const records = batch
      .filter(({ url }) => hostOf(url) !== '')
      .map((record): UrlRecord => ({ ...record, url: withoutUserinfo(record.url) }));
    if (records.length === 0) continue;
    await empty?.();
    empty = undefined;
    await store.commit({
      entries: records.map((record) => {
        const { url, layer, request } = record;
        return entryOf({ url, depth: depthOf(record) || undefined, layer, request });
      }),
    });
    const byKey = new Map(records.map((record) => [keyOf(record.url, record), record]));
    const rows = (await store.find([...byKey.keys()])).filter((row) => !isFinished(row));
    const results = rows.map((row) => ({ lease: leaseOf(row), visit: visitOf(byKey.get(row.key)!, encode) }));
    for (const result of (await settle(store, destination, results)).settled) count(tally, result);
  }
  await empty?.();
  return tally;
}

export interface FrontierStatus extends Record<Exclude<State, 'skipped'>, number>, JsonRecord {
  total: number;
}

/** Here `failed` includes the `retryable`, and the `skipped` count no more than links that were never queued. */
export async function statusOf(store: FrontierStore): Promise<FrontierStatus> {
  const { skipped, ...counts } = await store.counts();
  const { todo, taken, done, alias, failed, retryable, dropped } = counts;
  const total = Object.values(counts).reduce((sum, rows) => sum + rows);
  return { todo, taken, done, alias, failed: failed + retryable, retryable, dropped, total };
}

/** The link records in these states, each with what is known of it. */
export async function* listUrls(
  store: FrontierStore,
  states: readonly State[],
): AsyncGenerator<JsonRecord[]> {
  for await (const rows of store.list(states)) {
    yield rows.map((row) => {
      const { record, note } = leaseOf(row);
      const { final_url, status, error, tries } = note;
      return withFields(clearedForResponse(record), { state: row.state, final_url, status, error, tries });
    });
  }
}

/** Makes todo again what was dropped, is leased, failed or was redirected for the time being; returns how many. */
export async function retryUrls(store: FrontierStore, code?: string): Promise<number> {
  let requeued = 0;
  for (const state of ['dropped', 'taken', 'retryable', 'failed', 'due'] as const)
    requeued += await store.requeue({ state, code });
  return requeued;
}
