import type { JsonRecord } from '../../../records/types.ts';
import { escapePath } from '../client.ts';
import { blankRowFailure, failedInput, isSearch, onePage, withBlankRows, withInput } from '../plans.ts';
import { ApiError, countOf, explain, fail, jsonOf, listAt, textAt } from '../reply.ts';
import type { Ask, Quota, ApiReply, Service } from '../types.ts';
import { findAsCited } from '../works.ts';
import { filterGroups, ID_LIST, idOf, parseId } from './openalex-ids.ts';
import { list } from './openalex-lists.ts';
import { MOST, result, selection } from './openalex-works.ts';

/** Its searches stop after this long, and answer with what they have found so far. */
const SEARCH_TIMEOUT_MS = 5000;

export const openalex: Service = {
  baseUrl: 'https://api.openalex.org',
  pace: { delay: 1 / 10, perHost: 1 },
  paceWithKey: { delay: 1 / 30, perHost: 1 },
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

  /** Costly searches have lower limits of their own, which a refusal names. */
  paceOf(reply) {
    const perSecond = reply.status === 429 && countOf(textAt(reply.json, 'perSecondLimit'));
    return perSecond ? { delay: 1 / perSecond, perHost: 1 } : undefined;
  },

  check(reply) {
    const error = textAt(reply.json, 'error');
    if (reply.status === 429 && explain(reply).startsWith('Insufficient budget')) {
      const nextMidnight = new Date().setUTCHours(24, 0, 0, 0);
      fail('quota_spent', "the day's budget is spent", quotaOf(reply).renewsAt ?? nextMidnight);
    }
    if (error && (reply.status < 400 || error === 'Plan upgrade required')) fail('api_error', explain(reply));
    if (error === 'API key required for cursor paging')
      fail(
        'api_error',
        'openalex gives one page without a key; set OPENALEX_API_KEY to a free one from https://openalex.org/settings/api',
      );
    // The service sets `timed_out`, but its serializer drops it, so the time is what shows.
    const { timed_out, db_response_time_ms: took } = (reply.json?.meta ?? {}) as JsonRecord;
    if (timed_out === true || Number(took) >= SEARCH_TIMEOUT_MS)
      fail('bad_response', 'the search timed out at the service, which sent only a part of the result');
  },

  plan(query, { hasInputs, limit }) {
    if (!hasInputs && isSearch(query)) return list(query, limit);
    const { select } = query;
    return {
      inputs: withBlankRows(ID_LIST),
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

/** One list for many ids. What that misses is asked for alone, which is free and follows merged records. */
async function find(ask: Ask, inputs: JsonRecord[], select: string[] | undefined): Promise<JsonRecord[]> {
  const ids = inputs.map(idOf);
  const found = new Map<string | undefined, JsonRecord>();
  for (const group of filterGroups(ids.filter((id) => id !== undefined))) {
    const { entity, scheme } = group[0]!;
    const filter = `${scheme}:${group.map(({ value }) => value).join('|')}`;
    const params = { filter, select: selection(entity, select), per_page: MOST };
    for (const item of await ask({ path: `/${entity}`, params }, (reply) => listAt(reply, 'results'))) {
      const key = parseId(item[scheme === 'doi' ? 'doi' : 'id'])?.value;
      if (!found.has(key)) found.set(key, result(entity, item));
    }
  }
  const records: JsonRecord[] = [];
  for (const [index, id] of ids.entries()) {
    if (!id) {
      records.push(blankRowFailure(ID_LIST, inputs[index]!)!);
      continue;
    }
    const { entity, scheme, value } = id;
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
