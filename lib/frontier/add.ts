/** Queues URLs: those of a long list in bulk, and those that trickle in as they come. */
import { setTimeout as sleep } from 'node:timers/promises';
import { withoutUserinfo } from '../http/rules/secrets.ts';
import { createDoubter } from '../records/depth.ts';
import type { UrlRecord } from '../records/types.ts';
import { entryOf } from './entry.ts';
import type { Bulk, Entry, FrontierStore } from './store.ts';

/** Small batches are cheap for the garbage collector. */
const BATCH_SIZE = 2000;
/** Adding this many keeps other writers waiting for some seconds. */
const MAX_STAGED = 2_000_000;
/** Staged URLs are added once the input has kept us waiting this long in all. */
const PATIENCE_MS = 500;

/** A frontier keeps no password, so this says once how else to give one. It also tells of fields in doubt. */
export async function* checkedForAdding(
  batches: AsyncIterable<UrlRecord[]>,
  warn: (message: string) => void,
): AsyncGenerator<UrlRecord[]> {
  let hasWarned = false;
  const doubt = createDoubter(['depth', 'layer'], warn);
  for await (const records of batches) {
    for (const record of records) {
      doubt(record);
      const url = withoutUserinfo(record.url);
      if (url === record.url) continue;
      record.url = url;
      const options = `--basic-auth USER:PASSWORD (or CRAWLPIPE_BASIC_AUTH) and --auth-origin ${URL.parse(url)?.origin}`;
      if (!hasWarned) warn(`a URL's password is not kept; give the pipeline's fetcher ${options}`);
      hasWarned = true;
    }
    yield records;
  }
}

/** Returns the number of URLs that were new. */
export async function addUrls(
  store: FrontierStore,
  batches: AsyncIterable<UrlRecord[]>,
  onNoHost: (record: UrlRecord) => void,
): Promise<number> {
  const entries = entriesOf(batches, onNoHost);
  if (store.bulk) return addInBulk(store.bulk(), entries);
  let added = 0;
  for await (const batch of entries) added += await store.commit({ entries: batch });
  return added;
}

async function* entriesOf(
  batches: AsyncIterable<UrlRecord[]>,
  onNoHost: (record: UrlRecord) => void,
): AsyncGenerator<Entry[], void> {
  for await (const records of batches) {
    for (let start = 0; start < records.length; start += BATCH_SIZE) {
      const entries: Entry[] = [];
      for (const record of records.slice(start, start + BATCH_SIZE)) {
        const entry = entryOf(record);
        if (entry.host === '') onNoHost(record);
        else entries.push(entry);
      }
      yield entries;
    }
  }
}

async function addInBulk(bulk: Bulk, batches: AsyncIterator<Entry[], void>): Promise<number> {
  let [added, staged] = [0, 0];
  let idleAtStart = 0;
  const idleMs = (): number => performance.eventLoopUtilization().idle;
  const flush = (): void => {
    if (staged === 0) return;
    staged = 0;
    added += bulk.flush();
  };
  try {
    for (;;) {
      const next = batches.next();
      if (staged > 0) {
        const patienceMs = PATIENCE_MS - (idleMs() - idleAtStart);
        const timer = new AbortController();
        const hasCome = await Promise.race([next, sleep(patienceMs, false, timer)]).finally(() =>
          timer.abort(),
        );
        if (!hasCome || patienceMs <= 0 || staged >= MAX_STAGED) flush();
      }
      const { done, value } = await next;
      if (done) break;
      if (staged === 0) idleAtStart = idleMs();
      bulk.stage(value);
      staged += value.length;
    }
  } finally {
    // What was read before a bad input is kept.
    flush();
  }
  return added;
}
