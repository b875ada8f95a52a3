/** `--restart`, which destroys nothing until a page has come through. */
import { InputError } from '../base/errors.ts';
import { isMissing } from '../records/read/lists.ts';
import type { UrlRecord } from '../records/types.ts';
import { entryOf, leaseOf, type Lease } from './entry.ts';
import type { Result } from './outcomes.ts';
import type { FrontierStore } from './store.ts';

export interface Restart {
  /** The URLs among which to look for that page. */
  urls: readonly UrlRecord[];
  /** Empties the output, and leaves a frontier in which these URLs are todo. */
  apply(): Promise<void>;
}

/** A restart is refused after so many failures. */
const MAX_TRIES = 20;

const isMissed = ({ visit }: Result): unknown => visit?.error ?? visit?.isDropped;

/**
 * Visits URLs until one gives a page. A mistake in an option, a pipeline or a start URL shows there, while the old
 * output is still whole. `visit` gives nothing if the run has been stopped, and then neither does this.
 */
export async function tryStart(
  given: readonly UrlRecord[],
  visit: (lease: Lease) => Promise<Result[] | undefined>,
): Promise<Result[] | undefined> {
  const tried: Result[] = [];
  const urls = given.filter(({ url }) => !isMissing(url));
  // The tries are spread over the list, since a long one may begin with dead URLs.
  const stride = Math.ceil(urls.length / MAX_TRIES);
  for (const record of urls.filter((_, index) => index % stride === 0)) {
    const results = await visit(leaseOf({ ...entryOf(record), id: 0, sameAs: null, note: null, deaths: 0 }));
    if (!results) return undefined;
    tried.push(...results);
    if (!tried.every(isMissed)) return tried;
  }
  if (!tried[0]) return tried;
  const reason = tried[0].visit?.error?.message ?? 'the pipeline dropped it';
  throw new InputError(`cannot start from ${tried[0].lease.record.url}: ${reason}; nothing was emptied`);
}

/** The results of the tries, as those of the rows that the new frontier has for them. */
export async function withNewLeases(tried: Result[], store: FrontierStore): Promise<Result[]> {
  const byKey = new Map(tried.map((result) => [result.lease.key, result]));
  const rows = await store.find([...byKey.keys()]);
  return rows.map((row) => ({ ...byKey.get(row.key), lease: leaseOf(row) }));
}
