import { UsageError } from '../../../base/errors.ts';
import type { JsonRecord } from '../../../records/types.ts';
import { atMost, depthLimit, search, sortFields } from '../plans.ts';
import { ApiError, countOf, explain, fail, listAt, many, textAt } from '../reply.ts';
import type { Ask, ResultPage, Quota, ApiReply, Service } from '../types.ts';
import { fieldsToAsk, workRecord } from '../works.ts';

const SUBSCRIBERS_COUNT = 200;
/** For everyone else, and for the complete view. */
const SMALL_COUNT = 25;
const MAX_OFFSET = 5000;
const COMMON_SOURCES = ['eid', 'prism:doi', 'dc:title', 'dc:creator', 'author', 'prism:coverDate', 'link'];

/** The first page finds out what the key is entitled to, and later ones keep to that. */
interface Position {
  count: number;
  cursor?: string;
  start?: number;
}

export const scopus: Service = {
  baseUrl: 'https://api.elsevier.com',
  pace: { delay: 1 / 9, perHost: 1 },
  reserved: {
    query: '--search',
    field: '--select',
    sort: '--sort',
    count: '--page-size or --limit',
    start: '--page',
    cursor: '',
  },
  quotaOf,

  credentials(env) {
    if (!env.ELSEVIER_API_KEY) throw new UsageError('scopus needs a key in ELSEVIER_API_KEY');
    return { 'x-els-apikey': env.ELSEVIER_API_KEY, 'x-els-insttoken': env.ELSEVIER_INSTTOKEN };
  },

  check(reply) {
    if (reply.status === 429 && reply.header('x-els-status')?.includes('QUOTA_EXCEEDED')) {
      fail('quota_spent', "the week's quota is spent", quotaOf(reply).renewsAt);
    }
    if (reply.status < 400 && (reply.json?.['service-error'] ?? reply.json?.['error-response'])) {
      fail('api_error', explain(reply));
    }
  },

  plan({ search: query, select, sort: typedSort, page, pageSize, param = [] }) {
    if (!query) throw new UsageError('scopus needs --search');
    const isComplete = param.some(([name, value]) => name === 'view' && /complete/i.test(value));
    const most = isComplete ? SMALL_COUNT : SUBSCRIBERS_COUNT;
    // A limit does not shrink it: a resumed run keeps to it, and the quota counts requests.
    const count = atMost(most, pageSize ?? (page ? SMALL_COUNT : most));
    const field = select && fieldsToAsk(select, COMMON_SOURCES);
    // Its documents disagree on the order of a field without a sign, so each gets one.
    const sort =
      typedSort &&
      sortFields(typedSort)
        .map(({ field, order }) => (/^[+-]/.test(field) ? '' : order === 'asc' ? '+' : '-') + field)
        .join();
    const order = sort === typedSort ? undefined : sort;
    const fetchPage = (ask: Ask, position: Position): Promise<ResultPage<Position>> =>
      ask({ path: '/content/search/scopus', params: { query, field, sort, ...position } }, (reply) =>
        read(reply, position),
      );
    const keyOf = (result: JsonRecord): unknown => result.id;

    if (page) {
      if (page * count > MAX_OFFSET) throw new UsageError(`--page: scopus stops after ${MAX_OFFSET} results`);
      const first = { count, start: (page - 1) * count };
      return search({
        first,
        keyOf,
        async page(ask) {
          const { results, total = 0 } = await fetchPage(ask, first);
          return { results, total: Math.max(0, Math.min(count, total - first.start)) };
        },
      });
    }
    return search<Position>({
      first: { count, cursor: '*' },
      keyOf,
      order,
      async page(ask, position, received) {
        for (;;) {
          try {
            const found = await fetchPage(ask, position);
            // A full page may have more behind it in spite of the total, if earlier results have been deleted.
            const mayLeadOn = position.cursor && received > 0 && found.results.length === position.count;
            const isLast = !mayLeadOn && received + found.results.length >= (found.total ?? Infinity);
            return isLast ? { ...found, next: undefined } : found;
          } catch (error) {
            if (!(error instanceof ApiError) || received > 0) throw error;
            const { status } = error.outcome;
            // The cache keeps no refusal, so a walk by offset has left none there.
            if ((status === 403 || error.code === 'not_cached') && position.cursor)
              position = { count: position.count, start: 0 };
            else if (status === 400 && position.count > SMALL_COUNT)
              position = { ...position, count: SMALL_COUNT };
            else throw error;
          }
        }
      },
    });
  },
};

/** The time of renewal has been seen both in seconds and in milliseconds. */
function quotaOf(reply: ApiReply): Quota {
  const reset = countOf(reply.header('x-ratelimit-reset'));
  return {
    remaining: countOf(reply.header('x-ratelimit-remaining')),
    renewsAt: reset && (reset < 1e11 ? reset * 1000 : reset),
  };
}

function read(reply: ApiReply, { count, cursor, start = 0 }: Position): ResultPage<Position> {
  const total = countOf(textAt(reply.json, 'search-results.opensearch:totalResults'));
  // An empty result has one entry, which says so.
  if (total === 0 || reply.header('x-els-status')?.startsWith('NO_SEARCH_RESULTS'))
    return { results: [], total };
  const entries =
    total !== undefined && !textAt(reply.json, 'search-results.entry.length')
      ? []
      : listAt(reply, 'search-results.entry');
  const results = entries.filter((entry) => !entry.error).map(work);
  if (cursor) {
    const next = textAt(reply.json, 'search-results.cursor.@next');
    return { results, total, next: next && next !== cursor ? { count, cursor: next } : undefined };
  }
  const reached = start + results.length;
  if (reached >= MAX_OFFSET) return { results, total, shortfall: depthLimit(reached, total) };
  return { results, total, next: { count: Math.min(count, MAX_OFFSET - reached), start: reached } };
}

function work(entry: JsonRecord): JsonRecord {
  const page = many(entry.link as JsonRecord[]).find((link) => link['@ref'] === 'scopus');
  const authors = many(entry.author as JsonRecord[]).map((author) => textAt(author, 'authname'));
  return workRecord(
    {
      id: textAt(entry, 'eid') ?? textAt(entry, 'dc:identifier'),
      doi: textAt(entry, 'prism:doi'),
      title: textAt(entry, 'dc:title'),
      authors: authors.length > 0 ? authors : [textAt(entry, 'dc:creator')],
      date: textAt(entry, 'prism:coverDate'),
      url: textAt(page, '@href') ?? textAt(entry, 'prism:url'),
      pdfUrl: undefined,
    },
    entry,
  );
}
