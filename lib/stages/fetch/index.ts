import type { Door } from '../../http/types.ts';
import { wasFetched } from '../../records/fields.ts';
import { isFailure, type PageRecord, type UrlRecord } from '../../records/types.ts';
import { forEachByHost, type Batches } from './by-host.ts';
import { failureRecord, pageRecord, type RawPage } from '../../page/from-response.ts';
import { requestFor, withoutLogin } from './request.ts';

export { forEachByHost };

export interface FetchOptions {
  /** Also fetch the records that are pages already, or failures that no retry can cure. */
  refetch?: boolean;
}

/** Makes the record of a response. */
export type Decoder = (raw: RawPage) => PageRecord;

/** One page or failure for each input, as they come. */
export function fetchPages(
  batches: Batches<UrlRecord>,
  door: Door,
  { refetch = false }: FetchOptions = {},
  isInCrawl = false,
  decode: Decoder = pageRecord,
): AsyncGenerator<PageRecord[], void> {
  return forEachByHost(batches, door, async (item, reservation) => {
    const input = withoutLogin(item, door);
    if (!refetch && isSettled(input)) return input;
    const response = await door.request({ ...requestFor(input, door), isInCrawl, reservation });
    return response.error ? failureRecord(input, response) : decode({ input, response });
  });
}

function isSettled(record: UrlRecord): boolean {
  if (isFailure(record)) return record.error.retryable === false;
  return wasFetched(record) && typeof (record.body ?? record.body_base64) === 'string';
}
