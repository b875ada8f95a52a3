/** Any JSON API, and any other path of a service that we know. */
import { quote, UsageError } from '../../../base/errors.ts';
import { DEFAULTS } from '../../../http/options.ts';
import type { Pace } from '../../../http/types.ts';
import { fieldOf } from '../../../records/write/encode.ts';
import { isObject, isRecord, type JsonRecord } from '../../../records/types.ts';
import { search } from '../plans.ts';
import { countOf, explain, fail, jsonOf, listAt, many, parseJson, textAt } from '../reply.ts';
import type { ApiRequest, ResultPage, Plan, Query, ApiReply, Service } from '../types.ts';

/** A service that states no limits gets those of any website. */
export const UNKNOWN_PACE: Pace = { delay: DEFAULTS.delay, perHost: DEFAULTS.perHost };

/** On a first page that seems to be the only one, these show that the paging is set wrongly. */
const SIGNS_OF_MORE = [
  'next',
  'next_cursor',
  'nextCursor',
  'next_page',
  'nextPageToken',
  'links.next',
  'meta.next_cursor',
];

/** Fields that say, by true or false, whether there is another page. */
const FLAGS_OF_MORE = ['has_more', 'hasMore', 'meta.has_more', 'pagination.has_more'];
/** A filter that is applied after paging leaves some pages empty, but an API may also name next pages for ever. */
const MAX_EMPTY_PAGES = 10;

export const json: Service = {
  pace: UNKNOWN_PACE,
  check(reply) {
    if (reply.status >= 300 || reply.status === 204) return;
    const { error, errors, timed_out, incomplete_results } = jsonOf(reply, 'api_error');
    if (timed_out === true || incomplete_results === true)
      fail('bad_response', 'the answer says that it is incomplete');
    const isError = (value: unknown): boolean =>
      isObject(value) ? Object.keys(value).length > 0 : Boolean(value);
    if (isError(error) || (isObject(errors) && isError(errors))) fail('api_error', explain(reply));
  },
  plan: anyPath,
};

type Position = string | number | null;

export function anyPath(query: Query): Plan {
  const {
    path,
    body,
    method = body === undefined ? 'GET' : 'POST',
    items,
    id,
    total: totalPath,
    paging,
  } = query;
  const isNumbered = paging === 'page' || paging === 'offset';
  const parameter = isNumbered || paging === 'cursor' ? (query.pageParam ?? paging) : undefined;
  const start = parameter && query.start;
  const nextPath = paging === 'cursor' || paging === 'url' ? query.next : '';
  if (nextPath === undefined) throw new UsageError(`--paging ${paging} needs --next`);
  if (isNumbered && start && countOf(start) === undefined)
    throw new UsageError(`--start: expected a number, not ${quote(start)}`);
  if (isNumbered && query.param?.some(([name]) => name === parameter))
    throw new UsageError(`--paging ${paging} sets the parameter ${quote(parameter!)}; use --start`);
  const isJsonBody = body !== undefined && /^\s*[{[]/.test(body);
  if (isJsonBody && !parseJson(body)) throw new UsageError(`--body: not JSON: ${quote(body)}`);
  const type = isJsonBody ? 'application/json' : 'application/x-www-form-urlencoded';
  const base: ApiRequest = {
    path: path && `/${path.replace(/^\//, '')}`,
    method: method.toUpperCase(),
    headers: body === undefined ? {} : { 'content-type': type },
    body,
  };

  function requestAt(position: Position): ApiRequest {
    if (position === null) return base;
    if (!parameter) return { ...base, url: String(position) };
    if (isJsonBody) return { ...base, body: withField(body, parameter, position) };
    if (body === undefined) return { ...base, params: { [parameter]: position } };
    const form = new URLSearchParams(body);
    form.set(parameter, String(position));
    return { ...base, body: form.toString() };
  }

  function read(reply: ApiReply, position: Position, received: number): ResultPage<Position> {
    const results = resultsOf(reply, items);
    const total = totalPath === undefined ? undefined : totalOf(reply, totalPath, received);
    if (isNumbered) {
      const next = Number(position) + (paging === 'page' ? 1 : results.length);
      return { results, total, next: received + results.length >= (total ?? Infinity) ? undefined : next };
    }
    const next = nextIn(reply);
    const flag = FLAGS_OF_MORE.map((path) => reply.json && fieldOf(reply.json, path)).find(
      (value) => typeof value === 'boolean',
    );
    if (next === undefined) {
      const sign = (flag ? FLAGS_OF_MORE : received === 0 ? SIGNS_OF_MORE : []).find(
        (path) => reply.json && fieldOf(reply.json, path),
      );
      return {
        results,
        total,
        shortfall:
          sign && `the answer's ${quote(sign)} says that there are more pages; see --paging and --next`,
      };
    }
    const isEnd = flag === false || next === position || received >= (total ?? Infinity);
    if (results.length > 0) return { results, total, next };
    return {
      results,
      total,
      next: isEnd ? undefined : next,
      shortfall: flag ? 'the answer is empty, but says that there are more pages' : undefined,
    };
  }

  function nextIn(reply: ApiReply): Position | undefined {
    if (paging === 'cursor')
      return textAt(reply.json, nextPath!) && (fieldOf(reply.json!, nextPath!) as Position);
    const link = paging === 'url' ? textAt(reply.json, nextPath!) : nextLink(reply.header('link'));
    if (link === undefined) return undefined;
    return URL.parse(link, reply.url)?.href ?? fail('api_error', `not a URL: ${quote(link)}`);
  }

  return search<Position>({
    first: isNumbered ? Number(start ?? (paging === 'page' ? 1 : 0)) : (start ?? null),
    keyOf: id === undefined ? undefined : (result) => fieldOf(result, id),
    maxEmptyPages: isNumbered ? undefined : MAX_EMPTY_PAGES,
    page: (ask, position, received) => ask(requestAt(position), (reply) => read(reply, position, received)),
  });
}

function resultsOf(reply: ApiReply, itemsPath: string | undefined): JsonRecord[] {
  const { url, status, text, json } = reply;
  if (status === 204) return [];
  if (itemsPath === undefined && !json && !/json/.test(reply.header('content-type') ?? '')) {
    return [{ url, status, content_type: reply.header('content-type')?.split(';')[0], body: text }];
  }
  const items: unknown[] = itemsPath === undefined ? many(jsonOf(reply)) : listAt(reply, itemsPath);
  return items.map((value) => (isRecord(value) ? value : { value }));
}

/** A path that is mistyped would turn the check on the count off. Some APIs count on the first page alone. */
function totalOf(reply: ApiReply, path: string, received: number): number | undefined {
  const total = countOf(
    textAt(reply.json, path) ?? (/^[\w-]+$/.test(path) ? reply.header(path.toLowerCase()) : undefined),
  );
  return total === undefined && received === 0
    ? fail('api_error', `the answer has no count at ${quote(path)}`)
    : total;
}

function nextLink(header = ''): string | undefined {
  for (const [, target, params = ''] of header.matchAll(/<([^<>]*)>([^<]*)/g)) {
    const [, quoted, bare] = /;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]+))/i.exec(params) ?? [];
    const relations = (quoted ?? bare ?? '').toLowerCase().split(/\s+/);
    // A web archive's next capture is no next page.
    if (relations.includes('next') && !relations.includes('memento')) return target;
  }
  return undefined;
}

/** Sets a field of a JSON body, by a path with dots. */
function withField(body: string, path: string, value: Position): string {
  const root = parseJson(body)!;
  const steps = path.split('.');
  const parent = steps.slice(0, -1).reduce((object, step) => (object[step] ??= {}) as JsonRecord, root);
  parent[steps.at(-1)!] = value;
  return JSON.stringify(root);
}
