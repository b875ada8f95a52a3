/** How many URLs were left out for each reason, as records and as lines for people. */
import { parseOwn } from '../records/exact-json.ts';
import { LINK_REASONS, type JsonRecord, type UrlRecord } from '../records/types.ts';
import { entryOf } from './entry.ts';
import { unpackChunk } from './skipped.ts';
import type { FrontierStore } from './store.ts';

export interface SkippedCount extends JsonRecord {
  reason: string;
  count: number;
  example: string;
}

/** The failures that are our own choice. */
const REASON_OF_CODE = new Map([
  ['robots_disallowed', 'robots'],
  ['trap', 'trap'],
  ['out_of_scope', 'other_host'],
]);

/** What would follow the links, for the reasons that come nearest to being followed first. */
const WAYS_ON = [
  ['depth', 'too deep', 'a larger --max-depth'],
  ['nofollow', 'marked nofollow', '--ignore-nofollow'],
  ['include', 'outside --include', 'another --include'],
  ['exclude', 'under --exclude', 'a narrower --exclude'],
  ['other_host', 'to other hosts', ''],
  ['action', 'to actions', '--actions'],
  ['media', 'to media', '--media'],
  ['private_address', 'to private addresses', 'starting from there'],
] as const;

/** The largest count comes first. */
export async function countSkipped(store: FrontierStore): Promise<SkippedCount[]> {
  const counts = new Map<string, SkippedCount>();
  function add(reason: string, count: number, example: string): void {
    counts.getOrInsert(reason, { reason, count: 0, example }).count += count;
  }
  for (const { reason, count, key, chunk } of await store.skipped.countLinks()) {
    const [found] = await store.skipped.chunks(chunk, 1);
    const example = unpackChunk(found!.links).find(({ link }) => entryOf(link).key === key);
    add(LINK_REASONS[reason]!, count, example!.link.url);
  }
  for (const { state, reason, count, record } of await store.skipped.countUrls()) {
    const name = state === 'failed' ? REASON_OF_CODE.get(reason) : reason;
    if (name) add(name, count, parseOwn<UrlRecord>(record).url);
  }
  return [...counts.values()].sort((a, b) => b.count - a.count || a.reason.localeCompare(b.reason, 'en'));
}

/** What to say at the end of a run: why it ended at its start, if it did, or else the counts if they are wanted. */
export async function describeSkipped(
  store: FrontierStore,
  otherHostsOption: string,
  wantsCounts: boolean,
): Promise<string | undefined> {
  const isAtStart = !(await store.skipped.hasLeftStart()) && (await store.counts()).todo === 0;
  if (!isAtStart && !wantsCounts) return undefined;
  const counts = await countSkipped(store);
  const causes = WAYS_ON.flatMap(([name, what, way]) => {
    const { count, example } = counts.find(({ reason }) => reason === name) ?? {};
    const links = count === 1 ? '1 link' : `${count} links`;
    const them = count === 1 ? 'it' : 'them';
    return count ? { example, text: `${links} ${what} (${way || otherHostsOption} follows ${them})` } : [];
  });
  if (isAtStart && causes[0]) {
    const [first, ...rest] = causes.map(({ text }) => text);
    const example = first!.replace(' (', () => `, such as ${causes[0]!.example} (`);
    return `ended at its start pages, leaving out ${[example, ...rest].join('; ')}`;
  }
  if (!wantsCounts || counts.length === 0) return undefined;
  const list = counts.map(({ count, reason }) => `${count} ${reason}`).join(', ');
  return `left out: ${list}; frontier status --skipped has examples`;
}
