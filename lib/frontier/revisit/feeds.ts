/** What a sitemap or feed says has changed since it was last read. */
import { noteOf } from '../entry.ts';
import type { FrontierStore, Row } from '../store.ts';
import type { Visit } from '../visit.ts';

const BATCH_SIZE = 5000;

/** Notes what the feed lists now, once `ask` has been given the known pages that are worth asking for again. */
export async function compareFeed(
  store: FrontierStore,
  key: string,
  { listed = [], feed }: Visit,
  ask?: (rows: Row[]) => Promise<void>,
): Promise<void> {
  const stored = await store.ledger.feed(key);
  // The next revisit must compare with what the pages were fetched by.
  if (stored !== undefined && !ask) return;
  const [before, now] = [new Map(JSON.parse(stored ?? '[]') as typeof listed), new Map(listed)];
  function isWanted(row: Row): boolean {
    const [old, lastmod] = [before.get(row.key), now.get(row.key)];
    if (lastmod === undefined) return true;
    if (stored !== undefined && old === undefined && (row.state !== 'done' || noteOf(row).wasWritten))
      return true;
    const [start, end] = periodOf(lastmod);
    const visited = row.time ?? Infinity;
    if (old ? start > Date.parse(old) : visited < start && start <= Date.now()) return true;
    // A page that was read on the day of its date may have changed later that day.
    return start <= visited && visited < end && end <= Date.now();
  }
  function withDate(row: Row): Row {
    return { ...row, note: JSON.stringify({ ...noteOf(row), lastmod: now.get(row.key) || undefined }) };
  }
  // A feed drops its old items, and a sitemap that is cut short says nothing of the rest.
  const keys = [...new Set([...now.keys(), ...(feed === 'sitemap' ? before.keys() : [])])];
  for (let start = 0; ask && start < keys.length; start += BATCH_SIZE)
    await ask((await store.find(keys.slice(start, start + BATCH_SIZE))).filter(isWanted).map(withDate));
  const entries = JSON.stringify(feed === 'cut' ? [...new Map([...before, ...now])] : listed);
  if (entries !== stored) await store.ledger.saveFeed(key, entries);
}

/** The times that a date may stand for. They are NaN if there is none. */
function periodOf(date: string): [start: number, end: number] {
  const start = Date.parse(date);
  return [start, start + (date.includes('T') ? 0 : 86_400_000)];
}
