/** Stand-ins for the scholarly services, on loopback. They follow the services' documentation, with made-up data. */
import type { IncomingHttpHeaders } from 'node:http';
import { text } from 'node:stream/consumers';
import { pdfOf } from './pdf.ts';
import { sh, start, tempDir, type RunOptions } from './run.ts';
import { serve, type Reply } from './server.ts';

/** OpenAlex gives only one page without a key. The library finds this one too. */
const KEYS = { OPENALEX_API_KEY: 'an-openalex-key' };
Object.assign(process.env, KEYS);

export interface Asked {
  /** As it was on the wire. */
  target: string;
  path: string;
  params: URLSearchParams;
  method: string;
  headers: IncomingHttpHeaders;
  body: string;
  origin: string;
  at: number;
}
export type Api = (asked: Asked) => Reply | undefined | Promise<Reply | undefined>;

export const json = (value: unknown, status = 200, headers: Record<string, string> = {}) => ({
  status,
  headers: { 'content-type': 'application/json', ...headers },
  body: JSON.stringify(value),
});

export const range = (from: number, to: number) =>
  Array.from({ length: Math.max(to - from, 0) }, (_, i) => from + i);

/** Serves an API. In the scripts that it runs, every `fetch-api` is pointed at it, and they share a folder. */
export async function serveApi(t: Parameters<typeof serve>[0], api: Api, path = '') {
  const asked: Asked[] = [];
  const { origin } = await serve(t, async (request) => {
    const at = performance.now();
    const { pathname, searchParams: params } = new URL(request.url!, origin);
    const { url: target, method, headers } = request;
    const one = {
      target: target!,
      path: pathname,
      params,
      method: method!,
      headers,
      origin,
      at,
      body: await text(request),
    };
    asked.push(one);
    return api(one);
  });
  const cwd = tempDir();
  const pointed = (script: string) =>
    script.replace(/fetch-api(?= |$)/g, `fetch-api --base-url '${origin}${path}'`);
  const set = (options?: RunOptions) => ({ cwd, ...options, env: { ...KEYS, ...options?.env } });
  return {
    origin,
    asked,
    cwd,
    sh: (script: string, options?: RunOptions) => sh(pointed(script), set(options)),
    start: (script: string, options?: RunOptions) => start(pointed(script), set(options)),
  };
}

/** Answers the requests with these numbers, from 1, in another way. */
export function except(api: Api, others: Record<number, Reply | Api>): Api {
  let count = 0;
  return (asked) => {
    const other = others[++count] ?? api;
    return typeof other === 'function' ? other(asked) : other;
  };
}

export const TOO_FAST = { status: 429, headers: { 'retry-after': '0' }, body: 'Too Many Requests' };

/** Cursors hold every character that needs escaping. */
const cursorAt = (offset: number) => `a+b/c==${offset}`;
const offsetOf = (cursor: string | null) =>
  cursor === '*' ? 0 : Number(/^a\+b\/c==(\d+)$/.exec(cursor ?? '')?.[1]);

export const crossrefWork = (n: number | string) => ({
  DOI: typeof n === 'string' ? n : `10.5555/W${n}`,
  URL: `https://doi.org/10.5555/w${n}`,
  title: [`Work ${n}`],
  author: [{ given: 'Ada', family: 'Byron' }, { name: 'The Consortium' }],
  issued: { 'date-parts': [[2020, 5]] },
  link: [
    { URL: 'https://example.org/x.xml', 'content-type': 'text/xml' },
    { URL: `https://example.org/${n}.pdf`, 'content-type': 'application/pdf' },
  ],
  publisher: 'Press',
});

/** `holdsPosition` is Crossref as it was until August 2026, with one cursor for a whole walk. */
export function crossref(total: number, { holdsPosition = false, perSecond = 1000 } = {}): Api {
  const held: number[] = [];
  const limits = {
    'x-rate-limit-limit': `${perSecond}`,
    'x-rate-limit-interval': '1s',
    'x-concurrency-limit': '3',
  };
  const failed = (status: number, type: string) =>
    json({ status: 'failed', message: [{ type, message: `${type} here` }] }, status);
  return ({ path, params }) => {
    if (path.startsWith('/works/')) {
      const doi = decodeURIComponent(path.slice(7));
      if (doi.includes('alias')) return { status: 301, headers: { location: '/works/10.5555/prime' } };
      if (/missing|\.$/.test(doi)) return { status: 404, body: 'Resource not found.' };
      return json({ status: 'ok', message: crossrefWork(doi) }, 200, limits);
    }
    const cursor = params.get('cursor');
    if (params.has('colour')) return failed(400, 'unknown-parameter');
    if (params.has('sample')) {
      if (['rows', 'offset', 'cursor'].some((name) => params.has(name)))
        return failed(400, 'sample-with-rows-or-offset');
      const items = range(0, Math.min(total, Number(params.get('sample')))).map(crossrefWork);
      return json({ status: 'ok', message: { 'total-results': total, items } });
    }
    if (cursor && params.get('sort') === 'published')
      return failed(400, 'sort-criteria-incompatible-with-cursor');
    const walk = holdsPosition && (cursor === '*' ? held.push(0) - 1 : offsetOf(cursor));
    const from = !cursor ? Number(params.get('offset')) : walk === false ? offsetOf(cursor) : held[walk]!;
    if (!(from >= 0)) return failed(404, 'cursor-invalid');
    const to = Math.min(from + Number(params.get('rows') ?? 20), total);
    if (!cursor && to > 10_000) return failed(400, 'offset-too-deep');
    if (walk !== false) held[walk] = to;
    const next = cursor && to > from && { 'next-cursor': cursorAt(walk === false ? to : walk) };
    const isDescending = params.get('sort') === 'published' && params.get('order') !== 'asc';
    const items = range(from, to)
      .map((n) => (isDescending ? total - 1 - n : n))
      .map((n) => (total > 5000 ? { DOI: `10.5555/${n}` } : crossrefWork(n)));
    return json({ status: 'ok', message: { 'total-results': total, items, ...next } }, 200, limits);
  };
}

/** Every other work has an open PDF. */
export const openalexWork = (n: number, origin: string) => ({
  id: `https://openalex.org/W${n}`,
  doi: `https://doi.org/10.5555/w${n}`,
  title: `Work ${n}`,
  publication_year: 2021,
  authorships: [{ author: { display_name: 'Ada Byron' } }, { author: {}, raw_author_name: 'C. Babbage' }],
  primary_location: { is_oa: false, pdf_url: `${origin}/paywall.pdf` },
  best_oa_location: n % 2 === 0 ? { is_oa: true, pdf_url: `${origin}/pdf/${n}.pdf` } : null,
  abstract_inverted_index: { the: [0, 3], bank: [1], sets: [2], rate: [4] },
});

export const BUDGET_SPENT = json(
  {
    error: 'Rate limit exceeded',
    message: 'Insufficient budget. This request costs 1.',
    retryAfter: 7200,
    creditsRemaining: 0,
  },
  429,
  { 'retry-after': '7200' },
);

/** After 5 s a search answers with what it has. Only the time shows that: `timed_out` does not reach the client. */
export const openalexTimeout = (count: number, numbers: number[], took = 5003) =>
  json({
    meta: { count, db_response_time_ms: took, next_cursor: null },
    results: numbers.map((n) => openalexWork(n, '')),
  });

const openalexRefusal = (message: string) => json({ error: 'Invalid query parameters error.', message }, 400);

/** Groups page by cursor only when they are of one field and unsorted. Any other list of them is cut at one page. */
function openalexGroups(params: URLSearchParams, total: number, size: number) {
  const [isNested, cursor] = [params.get('group_by')!.includes(','), params.get('cursor')];
  if (isNested && cursor) return openalexRefusal('No cursor with a multi-dimensional group_by.');
  const from = cursor && !params.has('sort') ? offsetOf(cursor) : 0;
  const groups = range(from, Math.min(from + size, total)).map((n) => ({ key: `${n}`, count: 1 }));
  const next_cursor =
    cursor && !params.has('sort') && groups.length > 0 ? cursorAt(from + groups.length) : null;
  const group_by = isNested ? [{ key: 'outer', count: total, groups }] : groups;
  return json({ meta: { count: 9999, groups_count: groups.length, next_cursor }, group_by });
}

export function openalex(total: number): Api {
  const budget = { 'x-ratelimit-remaining': '973', 'x-ratelimit-reset': '3600' };
  return ({ path, params, origin, target, headers }) => {
    if (path.startsWith('/pdf/'))
      return { headers: { 'content-type': 'application/pdf' }, body: pdfOf([[path]]) };
    const [, entity, id] = /^\/(\w+)(?:\/(.+))?/.exec(decodeURIComponent(path))!;
    const make = (n: number) =>
      entity === 'works' ? openalexWork(n, origin) : { id: `https://openalex.org/A${n}` };
    const numberOf = (text: string) => Number(/^(?:[WA]|(?:doi:)?10\.5555\/w)(\d+)/.exec(text)?.[1]);
    if (id === 'W999') return { status: 301, headers: { location: '/works/W1' } };
    if (id)
      return numberOf(id) < total ? json(make(numberOf(id))) : { status: 404, body: '<h1>Not Found</h1>' };
    const size = Number(params.get('per_page') ?? 25);
    const values = /^(?:doi|openalex):(.*)/.exec(params.get('filter') ?? '')?.[1]!.split('|');
    if (size > 100 || (values?.length ?? 0) > 100 || target.length > 8190 || values?.join('').includes(',')) {
      return openalexRefusal('too much');
    }
    const cursor = params.get('cursor');
    if (cursor && cursor !== '*' && !headers.authorization)
      return json({ error: 'API key required for cursor paging', message: 'Get one.' }, 401);
    if (params.has('group_by')) return openalexGroups(params, total, size);
    const isSemantic = params.has('search.semantic');
    if (isSemantic && (cursor || size > 50))
      return openalexRefusal('A semantic search has 50 results, and no cursor.');
    if (params.has('sample') && Number(params.get('page')) > 1 && !params.has('seed'))
      return openalexRefusal('A later page of a sample needs a seed.');
    const count = Math.min(total, isSemantic ? 50 : Number(params.get('sample') ?? total));
    const shift = Number(params.get('seed') ?? 0) % (total || 1);
    const all = values
      ? values
          .map(numberOf)
          .filter((n) => n < total)
          .reverse()
      : range(0, count).map((n) => (n + shift) % total);
    const from = params.has('cursor')
      ? offsetOf(params.get('cursor'))
      : size * (Number(params.get('page') ?? 1) - 1);
    const results = all.slice(from, from + size).map(make);
    const next = cursor && results.length === size ? cursorAt(from + size) : null;
    return json(
      { meta: { count: all.length, db_response_time_ms: 40, next_cursor: next }, results },
      200,
      budget,
    );
  };
}

/** It repeats the key in a header, in its links and in its refusals. */
export function scopus(total: number, { isSubscriber = true } = {}): Api {
  return ({ params, headers }) => {
    const key = String(headers['x-els-apikey']);
    const echo = { 'x-els-apikey': key, 'x-ratelimit-remaining': '19000', 'x-ratelimit-reset': '1900000000' };
    const refuse = (status: number, statusText: string) =>
      json({ 'service-error': { status: { statusText } } }, status, echo);
    const [cursor, count] = [params.get('cursor'), Number(params.get('count'))];
    if (key.includes('wrong')) return refuse(401, `APIKey ${key} is unrecognized`);
    if (cursor && !isSubscriber) return refuse(403, 'Use of the cursor parameter is restricted');
    if (count > (isSubscriber ? 200 : 25)) return refuse(400, 'Exceeds the maximum number allowed');
    const from = cursor ? offsetOf(cursor) : Number(params.get('start'));
    if (!cursor && from + count > 5000) return refuse(400, 'Exceeds the number of search results');
    const entry = range(from, Math.min(from + count, total)).map((n) => ({
      eid: `2-s2.0-${n}`,
      'dc:title': `Work ${n}`,
      'dc:creator': 'Byron A.',
      'prism:doi': `10.5555/W${n}`,
      'prism:coverDate': '2019-12-31',
      link: [
        { '@ref': 'self', '@href': `https://example.org/self?apiKey=${key}` },
        { '@ref': 'scopus', '@href': `https://example.org/${n}` },
      ],
    }));
    const results = {
      'opensearch:totalResults': `${total}`,
      ...(cursor && { cursor: { '@next': cursorAt(from + entry.length) } }),
      entry: total === 0 ? [{ error: 'Result set was empty' }] : entry,
    };
    return json({ 'search-results': results }, 200, echo);
  };
}

export const oaiAnswer = (content: string, status = 200) => ({
  status,
  headers: { 'content-type': 'text/xml' },
  body: `<?xml version="1.0"?><OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">${content}</OAI-PMH>`,
});

/** Pages of two records. Tokens last as long as `tokens.era` stays the same. */
export function oai(total: number, tokens = { era: 0 }): Api {
  return ({ params }) => {
    const token = params.get('resumptionToken');
    const [era, from] = token?.split('+/').map(Number) ?? [tokens.era, 0];
    if (token ? params.size > 2 : !params.has('metadataPrefix'))
      return oaiAnswer('<error code="badArgument">no</error>');
    if (era !== tokens.era) return oaiAnswer('<error code="badResumptionToken">expired</error>', 422);
    if (total === 0) return oaiAnswer('<error code="noRecordsMatch"/>');
    const to = Math.min(from! + 2, total);
    const records = range(from!, to).map((n) =>
      n === 3
        ? `<record><header status="deleted"><identifier>oai:x:3</identifier></header></record>`
        : `<record><header><identifier>oai:x:${n}</identifier><datestamp>2024-01-01</datestamp><setSpec>a</setSpec></header>
          <metadata><oai_dc:dc><dc:title>Bees &amp; <![CDATA[<wasps>]]></dc:title><dc:creator>Müller, A.</dc:creator>
          <dc:date>2023-11-13T19:57:16Z</dc:date><dc:date>1998</dc:date><dc:identifier>https://example.org/${n}.pdf</dc:identifier>
          <dc:identifier>https://doi.org/10.5555/W${n}</dc:identifier></oai_dc:dc></metadata></record>`,
    );
    const next = `<resumptionToken completeListSize="${total}">${to < total ? `${era}+/${to}` : ''}</resumptionToken>`;
    return oaiAnswer(`<ListRecords>${records.join('')}${next}</ListRecords>`);
  };
}
