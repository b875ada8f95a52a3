/** A page's scripts may need the cookies that it came with, which another process had or a new login has replaced. */
import { Recent } from '../../base/lru.ts';
import type { Door, WebFailure, WebRequest, WebResponse } from '../../http/types.ts';
import type { PageRecord } from '../../records/types.ts';
import { hostOf } from '../../url/key.ts';
import { plainRequestFor } from '../fetch/request.ts';

const HOSTS_KEPT = 10_000;
/** By door and host: the visit that was made for the host's cookies. */
const visits = new WeakMap<Door, Recent<Promise<unknown>>>();

const urlOf = ({ url, final_url }: PageRecord): string => final_url ?? url;

export function isStale(record: PageRecord, door: Door): boolean {
  const url = urlOf(record);
  return Boolean(record.cookie_jar) && URL.canParse(url) && door.jarOf(url) !== record.cookie_jar;
}

/** The answer to a form is not ours to ask for again. */
export const canFetchAgain = (record: PageRecord, door: Door): boolean =>
  record.request === undefined && isStale(record, door);

export function fetchAgain(
  record: PageRecord,
  door: Door,
  extra?: Partial<WebRequest>,
): Promise<WebResponse | WebFailure> {
  const request = plainRequestFor({ ...record, revisit: undefined });
  return door.request({ ...request, isLink: true, isFreshNeeded: true, ...extra });
}

/**
 * Visits one page of a site that gave cookies to the fetcher and none to us. The cache may answer the visit, and has no
 * cookies, until a request `isGoingOut`.
 */
export async function getCookies(record: PageRecord, door: Door, isGoingOut = false): Promise<undefined> {
  if (!canFetchAgain(record, door) || door.jarOf(urlOf(record)) !== undefined) return;
  const made = visits.getOrInsertComputed(door, () => new Recent(HOSTS_KEPT));
  const key = `${hostOf(record.url)} ${isGoingOut}`;
  const how = isGoingOut ? { isStep: true } : { isFreshNeeded: false };
  await (made.get(key) ?? made.set(key, fetchAgain(record, door, how)));
}
