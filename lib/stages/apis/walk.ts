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
}

export interface Step extends Omit<ResultPage, 'next'> {
  place: Place;
  /** Undefined after the last page. */
  next?: Place;
}

/** How services refuse a cursor that they no longer know. */
const EXPIRY_STATUSES = new Set([400, 404, 410, 422]);

/**
 * A cursor that was saved or cached may have expired, or have moved on without us if the server holds the
 * position. The walk then starts over, so it can yield a result more than once.
 */
export async function* walk(
  listing: Listing,
  client: Client,
  saved: Place | undefined,
  onRestart: () => void,
): AsyncGenerator<Step, void> {
  const start: Place = { position: listing.first, pages: 0, received: 0 };
  let place = saved ?? start;
  let isPositionOld = place.pages > 0;
  /** How many pages the walk had behind it when it last started over. It must get further to do so again. */
  let restartedAt = 0;
  let checkForLoop = loopChecker(listing);

  for (;;) {
    let isStored = false;
    let source: ApiSource | undefined;
    const ask: Ask = async (request, read) => {
      // One URL gives page after page when the server holds the position.
      const hints = { cacheVariant: String(place.pages), isFreshNeeded: restartedAt > 0 };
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
      onRestart();
      [restartedAt, place, isPositionOld] = [place.pages, start, false];
      checkForLoop = loopChecker(listing);
      continue;
    }
    const isLast = page.next === undefined || (page.results.length === 0 && !listing.hasGaps);
    if (!isLast || page.results.length > 0) checkForLoop(page);
    const received = place.received + page.results.length;
    const next = isLast ? undefined : { position: page.next, pages: place.pages + 1, received };
    if (source) markPrivateLinks(page.results, source);
    yield { ...page, place, next };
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
