import { UsageError } from '../../../base/errors.ts';
import { isObject, type JsonRecord } from '../../../records/types.ts';
import { escapePath } from '../client.ts';
import { atMost, depthLimit, isSearch, lookUp, paramOf, search, sortFields, withInput } from '../plans.ts';
import { countOf, explain, fail, jsonOf, listAt, many, textAt } from '../reply.ts';
import type { ResultPage, Params, Plan, Query, ApiReply, Service } from '../types.ts';
import { DOI_LIST, fieldsToAsk, findAsCited, workRecord } from '../works.ts';

const MAX_ROWS = 1000;
/** A thousand works with their references can pass the door's limit on a body. */
const USUAL_ROWS = 500;
const MAX_OFFSET = 10_000;
const SORTS_WITHOUT_CURSOR = /^(?:issued|published(?:-print|-online)?)$/;
const COMMON_SOURCES = ['DOI', 'title', 'author', 'issued', 'URL', 'link'];

export const crossref: Service = {
  baseUrl: 'https://api.crossref.org',
  // The slowest of its pools, until a response says which one we are in.
  pace: { delay: 1, perHost: 1 },
  reserved: {
    query: '--search',
    filter: '--filter',
    select: '--select',
    sort: '--sort',
    order: '--sort',
    rows: '--page-size or --limit',
    cursor: '',
    offset: '',
  },
  params: (env) => ({ mailto: env.CROSSREF_MAILTO || undefined }),
  credentials: ({ CROSSREF_PLUS_TOKEN: token }) => ({
    'crossref-plus-api-token': token && `Bearer ${token}`,
  }),

  paceOf(reply) {
    const limit = countOf(reply.header('x-rate-limit-limit'));
    const seconds = countOf(reply.header('x-rate-limit-interval')?.replace(/s$/, ''));
    const perHost = countOf(reply.header('x-concurrency-limit')) || 1;
    return limit && seconds ? { delay: seconds / limit, perHost } : undefined;
  },

  check(reply) {
    if (textAt(reply.json, 'message.0.type') === 'cursor-invalid') fail('cursor_expired', explain(reply));
    if (reply.status < 400 && /^(?:failed|error)$/.test(textAt(reply.json, 'status') ?? '')) {
      fail('api_error', explain(reply));
    }
  },

  plan(query, { hasInputs, limit }) {
    if (!hasInputs && isSearch(query)) return list(query, limit);
    return lookUp(DOI_LIST, async (ask, input) => {
      const found = await findAsCited(input.doi as string, (doi) =>
        ask({ path: `/works/${escapePath(doi)}` }, readWork),
      );
      return [withInput(found, input)];
    });
  },
};

function list(query: Query, limit: number): Plan {
  const { entity = 'works', select } = query;
  const [{ field: sort, order, isStated } = {}, ...otherSorts] = query.sort ? sortFields(query.sort) : [];
  if (otherSorts.length > 0) throw new UsageError('--sort: crossref sorts by one field');
  const isWorks = /(?:^|\/)works$/.test(entity);
  const path = `/${escapePath(entity)}`;
  const params: Params = {
    query: query.search,
    filter: query.filter?.join(','),
    select: select && (isWorks ? fieldsToAsk(select, COMMON_SOURCES) : select.join(',')),
    sort,
    order,
  };
  const keyOf = (result: JsonRecord): unknown => result.id;

  function itemsOf(reply: ApiReply): ResultPage<string> {
    const items = listAt(reply, 'message.items');
    return {
      results: isWorks ? items.map(work) : items,
      total: countOf(textAt(reply.json, 'message.total-results')),
    };
  }

  // A sample is one page, and is refused beside `rows`, `offset` or `cursor`.
  const sampleSize = countOf(paramOf(query, /^sample$/));
  if (sampleSize !== undefined) {
    return search({
      first: null,
      keyOf,
      async page(ask) {
        const { results, total = sampleSize } = await ask({ path, params }, itemsOf);
        return { results, total: Math.min(total, sampleSize) };
      },
    });
  }

  const rows = atMost(MAX_ROWS, query.pageSize ?? Math.min(USUAL_ROWS, limit));
  const hasCursor = !SORTS_WITHOUT_CURSOR.test(sort ?? '');

  function read(reply: ApiReply, received: number): ResultPage<string> {
    const page = itemsOf(reply);
    const { results, total } = page;
    const reached = received + results.length;
    // The last page still has a cursor.
    if (results.length < rows && reached >= (total ?? Infinity)) return page;
    if (hasCursor) return { ...page, next: textAt(reply.json, 'message.next-cursor') };
    return reached < MAX_OFFSET
      ? { ...page, next: '' + reached }
      : { ...page, shortfall: depthLimit(reached, total) };
  }

  return search({
    first: hasCursor ? '*' : '0',
    keyOf,
    order: order === 'asc' && !isStated ? order : undefined,
    page(ask, position, received) {
      const paging = hasCursor
        ? { rows, cursor: position }
        : { offset: position, rows: Math.min(rows, MAX_OFFSET - received) };
      return ask({ path, params: { ...params, ...paging } }, (reply) => read(reply, received));
    },
  });
}

function readWork(reply: ApiReply): JsonRecord {
  const { message } = jsonOf(reply);
  return isObject(message) && message.DOI
    ? work(message)
    : fail('api_error', `no work in the answer: ${explain(reply)}`);
}

/** `DOI` and `URL` go, since a database would take them for `doi` and `url`. */
function work(item: JsonRecord): JsonRecord {
  const { DOI, URL, ...own } = item;
  const nameOf = ({ given, family, name }: JsonRecord): string =>
    [given, family, name].filter(Boolean).join(' ');
  const pdf = many(item.link as JsonRecord[]).find((link) => link['content-type'] === 'application/pdf');
  const record = workRecord(
    {
      id: textAt(item, 'DOI'),
      doi: textAt(item, 'DOI'),
      title: many(item.title as string[])[0],
      authors: many(item.author as JsonRecord[]).map(nameOf),
      date: textAt(item, 'issued.date-parts.0.0') ?? textAt(item, 'published.date-parts.0.0'),
      url: textAt(item, 'URL'),
      pdfUrl: textAt(pdf, 'URL'),
    },
    own,
  );
  record.id = record.doi ?? record.id;
  return record;
}
