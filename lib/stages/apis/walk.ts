/** The paging engine: follows a listing from any saved position to its end. */
import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Client, ApiSource } from './client.ts';
import { markPrivateLinks } from './private-links.ts';
import { ApiError, fail } from './reply.ts';
import type { Ask, Listing, ResultPage } from './types.ts';

/** Where a page starts, and how many pages and results lie before it. */
export interface Place {
  position: unknown;
  pages: number;
  received: number;
  order?: string;
}

export interface Step extends Omit<ResultPage, 'next'> {
  place: Place;
  /** It came from the cache, where an earlier run put it. */
  isStored: boolean;
  /** Undefined after the last page. */
  next?: Place;
}

const RESTART_NOTICE = 'the cursor is no longer good; paging again from the start, past what is written';
/** How services refuse a cursor that they no longer know. */
const EXPIRY_STATUSES = new Set([400, 404, 410, 422]);

/**
 * A cursor that was saved or cached may have expired, or have moved on without us if the server holds the
 * position. The walk then starts over, so it can yield a result more than once. Pass true to `next` to
 * have the same page again, from the service and not from the cache.
 */
export async function* walk(
  listing: Listing,
  client: Client,
  saved: Place | undefined,
  warn: (message: string) => void,
): AsyncGenerator<Step, void, boolean | undefined> {
  const start: Place = { position: listing.first, pages: 0, received: 0, order: listing.order };
  let place = saved && saved.order === listing.order ? saved : start;
  if (saved && place === start) warn(RESTART_NOTICE);
  let isPositionOld = place.pages > 0;
  /** How many pages the walk had behind it when it last started over. It must get further to do so again. */
  let restartedAt = 0;
  let checkForLoop = loopChecker(listing);
  let isRepeat = false;
  let emptyPages = 0;

  for (;;) {
    let isStored = false;
    let source: ApiSource | undefined;
    const ask: Ask = async (request, read) => {
      // One URL gives page after page when the server holds the position.
      const hints = { cacheVariant: String(place.pages), isFreshNeeded: isRepeat || restartedAt > 0 };
      const answer = await client.ask(request, read, hints);
      ({ isStored, source } = answer);
      return answer.result;
    };
    const canRestart = place.pages > restartedAt;
    const page = await listing.page(ask, place.position, place.received).catch((error: unknown) => {
      if (canRestart && isExpiry(error, isPositionOld)) return undefined;
      throw error;
    });

    if (!page || (canRestart && isPositionOld && !isStored && hasMovedOn(page, place))) {
      warn(RESTART_NOTICE);
      [restartedAt, place, isPositionOld] = [place.pages, start, false];
      checkForLoop = loopChecker(listing);
      continue;
    }
    emptyPages = page.results.length === 0 ? emptyPages + 1 : 0;
    const isLast = page.next === undefined || emptyPages > (listing.maxEmptyPages ?? 0);
    if (isLast && page.next !== undefined && listing.maxEmptyPages && !page.shortfall && !isRepeat)
      warn(`${emptyPages} empty pages in a row are taken for the end, though the last names another`);
    if (!isRepeat && (!isLast || page.results.length > 0)) checkForLoop(page);
    const received = place.received + page.results.length;
    const next = isLast ? undefined : { ...place, position: page.next, pages: place.pages + 1, received };
    if (source) markPrivateLinks(page.results, source);
    isRepeat = (yield { ...page, place, next, isStored }) ?? false;
    if (isRepeat) continue;
    if (!next) return;
    [place, isPositionOld] = [next, isStored];
  }
}

function isExpiry(error: unknown, isPositionOld: boolean): boolean {
  if (!(error instanceof ApiError)) return false;
  return error.code === 'cursor_expired' || (isPositionOld && EXPIRY_STATUSES.has(error.outcome.status!));
}

/** Where the server holds the position, an earlier run may have moved it past pages that were never written. */
function hasMovedOn({ results, next, total = 0 }: ResultPage, { position, received }: Place): boolean {
  return results.length === 0 ? received < total : isDeepStrictEqual(next, position);
}

/** Finds a cycle of any length in constant memory, by keeping the previous page and every 2ⁿth. */
function loopChecker({ keyOf, mayRepeat }: Listing): (page: ResultPage) => void {
  let count = 0;
  let previous: string | undefined;
  let landmark: string | undefined;
  return ({ results, next }) => {
    if (mayRepeat || (count === 0 && next === undefined)) return;
    const content = results.length === 0 ? next : results.map((result) => keyOf?.(result) ?? result);
    const digest = createHash('sha1').update(JSON.stringify(content)).digest('base64');
    if (digest === previous || digest === landmark) {
      fail('api_error', 'the service sent a page that it had sent before, so paging does not advance');
    }
    previous = digest;
    if (Number.isInteger(Math.log2(++count))) landmark = digest;
  };
}
