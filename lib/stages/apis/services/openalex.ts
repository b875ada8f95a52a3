import type { JsonRecord } from '../../../records/types.ts';
import { escapePath } from '../client.ts';
import { atMost, failedInput, isSearch, onePage, search, withInput } from '../plans.ts';
import { ApiError, countOf, explain, fail, isObject, jsonOf, listAt, many, textAt } from '../reply.ts';
import type { Ask, ResultPage, Plan, Query, Quota, ApiReply, Service } from '../types.ts';
import { fieldsToAsk, findAsCited, workRecord } from '../works.ts';
import { filterGroups, ID_LIST, idOf, parseId } from './openalex-ids.ts';

/** Of results on a page, and of values in a filter. */
const MOST = 100;
const MAX_ABSTRACT_WORDS = 100_000;
const COMMON_SOURCES = [
  'id',
  'doi',
  'title',
  'authorships',
  'publication_year',
  'best_oa_location',
  'locations',
];

export const openalex: Service = {
  baseUrl: 'https://api.openalex.org',
  pace: { delay: 0.01, perHost: 1 },
  credentials: ({ OPENALEX_API_KEY: key }) => ({ authorization: key && `Bearer ${key}` }),
  reserved: {
    search: '--search',
    filter: '--filter',
    select: '--select',
    sort: '--sort',
    per_page: '--page-size or --limit',
    'per-page': '--page-size or --limit',
    cursor: '',
    page: '',
  },
  quotaOf,

  check(reply) {
    const error = textAt(reply.json, 'error');
    if (reply.status === 429 && explain(reply).startsWith('Insufficient budget')) {
      const nextMidnight = new Date().setUTCHours(24, 0, 0, 0);
      fail('quota_spent', "the day's budget is spent", quotaOf(reply).renewsAt ?? nextMidnight);
    }
    if (error && (reply.status < 400 || error === 'Plan upgrade required')) fail('api_error', explain(reply));
  },

  plan(query, { hasInputs, limit }) {
    if (!hasInputs && isSearch(query)) return list(query, limit);
    const { select } = query;
    return {
      inputs: ID_LIST,
      batchSize: MOST,
      listing: (inputs) => onePage((ask) => find(ask, inputs, select)),
    };
  },
};

function quotaOf(reply: ApiReply): Quota {
  const seconds = countOf(textAt(reply.json, 'retryAfter') ?? reply.header('x-ratelimit-reset'));
  const renewsAt = seconds === undefined ? undefined : Date.now() + seconds * 1000;
  return { remaining: countOf(reply.header('x-ratelimit-remaining')), renewsAt };
}

function list(query: Query, limit: number): Plan {
  const { entity = 'works', pageSize = Math.min(MOST, limit), param = [] } = query;
  const [isGrouped, isSample] = [/^group[_-]by$/, /^sample$/].map((wanted) =>
    param.some(([name]) => wanted.test(name)),
  );
  const params = {
    search: query.search,
    filter: query.filter?.join(','),
    select: selection(entity, query.select),
    sort: query.sort,
    // A sample is paged by number, which must mean the same to a later run with another limit.
    per_page: atMost(MOST, isSample ? (query.pageSize ?? MOST) : pageSize),
  };

  function read(reply: ApiReply, position: string, received: number): ResultPage<string> {
    const cursor = textAt(reply.json, 'meta.next_cursor');
    // The count is that of the works, not of their groups.
    if (isGrouped) return { results: listAt(reply, 'group_by'), next: cursor };
    const results = listAt(reply, 'results').map((item) => result(entity, item));
    const total = countOf(textAt(reply.json, 'meta.count'));
    const nextNumber = received + results.length < (total ?? 0) ? String(Number(position) + 1) : undefined;
    return { results, total, next: isSample ? nextNumber : cursor };
  }

  return search({
    first: isSample ? '1' : '*',
    keyOf: (item) => item.id ?? item.key,
    page: (ask, position, received) =>
      ask(
        { path: `/${escapePath(entity)}`, params: { ...params, [isSample ? 'page' : 'cursor']: position } },
        (reply) => read(reply, position, received),
      ),
  });
}

function selection(entity: string, select: string[] | undefined): string | undefined {
  const own = select?.map((field) => (field === 'abstract' ? 'abstract_inverted_index' : field));
  return (
    own && (entity === 'works' ? fieldsToAsk(own, COMMON_SOURCES) : [...new Set([...own, 'id'])].join(','))
  );
}

/** One list for many ids. What that misses is asked for alone, which is free and follows merged records. */
async function find(ask: Ask, inputs: JsonRecord[], select: string[] | undefined): Promise<JsonRecord[]> {
  const ids = inputs.map((input) => idOf(input)!);
  const found = new Map<string | undefined, JsonRecord>();
  for (const group of filterGroups(ids)) {
    const { entity, scheme } = group[0]!;
    const filter = `${scheme}:${group.map(({ value }) => value).join('|')}`;
    const params = { filter, select: selection(entity, select), per_page: MOST };
    for (const item of await ask({ path: `/${entity}`, params }, (reply) => listAt(reply, 'results'))) {
      const key = parseId(item[scheme === 'doi' ? 'doi' : 'id'])?.value;
      if (!found.has(key)) found.set(key, result(entity, item));
    }
  }
  const records: JsonRecord[] = [];
  for (const [index, { entity, scheme, value }] of ids.entries()) {
    const start = `/${entity}/${scheme === 'openalex' ? '' : `${scheme}:`}`;
    const params = { select: selection(entity, select) };
    const findAlone = (id: string): Promise<JsonRecord> =>
      ask({ path: start + escapePath(id), params }, (reply) => result(entity, jsonOf(reply)));
    try {
      records.push(withInput(found.get(value) ?? (await findAsCited(value, findAlone)), inputs[index]!));
    } catch (error) {
      if (!(error instanceof ApiError) || error.code !== 'not_found') throw error;
      records.push(failedInput(inputs[index]!, error.outcome));
    }
  }
  return records;
}

function result(entity: string, item: JsonRecord): JsonRecord {
  if (entity !== 'works') return item;
  const { abstract_inverted_index: index, ...own } = item;
  if (index !== undefined)
    own.abstract = isObject(index) ? abstractText(index as Record<string, number[]>) : null;
  const locations = [item.best_oa_location, item.primary_location, ...many(item.locations)].filter(isObject);
  const open = locations.filter((location) => location.is_oa || location === item.best_oa_location);
  const nameOf = (entry: JsonRecord): string | undefined =>
    textAt(entry, 'author.display_name') ?? textAt(entry, 'raw_author_name');
  return workRecord(
    {
      id: textAt(item, 'id'),
      doi: textAt(item, 'doi'),
      title: textAt(item, 'title') ?? textAt(item, 'display_name'),
      authors: many(item.authorships as JsonRecord[]).map(nameOf),
      date: textAt(item, 'publication_year'),
      url: textAt(item, 'doi') ?? textAt(locations[0], 'landing_page_url') ?? textAt(item, 'id'),
      pdfUrl: open.map((location) => textAt(location, 'pdf_url')).find(Boolean),
    },
    own,
  );
}

function abstractText(positionsByWord: Record<string, number[]>): string {
  const words: string[] = [];
  for (const word in positionsByWord) {
    for (const position of many(positionsByWord[word]))
      if (position < MAX_ABSTRACT_WORDS) words[position] = word;
  }
  return words.filter(Boolean).join(' ');
}
