/** A harvest that is short never ends with status 0, whichever service cuts it and however. */
import t from 'tap';
import {
  crossref,
  except,
  json,
  oai,
  oaiAnswer,
  openalex,
  openalexTimeout,
  range,
  scopus,
  serveApi,
  type Api,
} from '../../support/apis.ts';
import type { Reply } from '../../support/server.ts';

const TOTAL = 300;
const env = { ELSEVIER_API_KEY: 'a-good-key' };
const idsFrom = (from: number) => range(from, Math.min(from + 100, TOTAL));
const nextOf = (from: number) => (from + 100 < TOTAL ? `${from + 100}` : undefined);

const archive: Api = ({ params }) => {
  const from = Number(params.get('cursor'));
  return json({
    items: idsFrom(from).map((n) => ({ identifier: `i${n}` })),
    total: TOTAL - from,
    cursor: nextOf(from),
  });
};
const wayback: Api = ({ params }) => {
  const from = Number(params.get('resumeKey'));
  const rows = idsFrom(from).map((n) => `k 20010401120000 http://example.org/${n} text/html 200 D 5\n`);
  return { body: rows.join('') + (nextOf(from) ? `\n${nextOf(from)}\n` : '') };
};
const plain: Api = ({ params }) => {
  const from = Number(params.get('cursor'));
  return json({ items: idsFrom(from).map((id) => ({ id })), count: TOTAL, next: nextOf(from) });
};

const OPENALEX = 'openalex --search x';
const SCOPUS = 'scopus --search x --page-size 100';
const CROSSREF = 'crossref --search x --page-size 100';
const JSON_API = 'json --items items --id id --paging cursor --next next';
const crossrefEnd = (total: number) =>
  json({ status: 'ok', message: { 'total-results': total, items: [], 'next-cursor': 'c' } });
const scopusEnd = (total: number) =>
  json({
    'search-results': { 'opensearch:totalResults': `${total}`, entry: [{ error: 'Result set was empty' }] },
  });

/** The request with this number gets the false end, and if that lasts, the run ends with this status. */
const CASES: [name: string, command: string, service: Api, request: number, end: Reply, status: number][] = [
  ['openalex times out', OPENALEX, openalex(TOTAL), 2, openalexTimeout(295, range(100, 140)), 75],
  [
    'openalex times out on its first page',
    OPENALEX,
    openalex(TOTAL),
    1,
    openalexTimeout(40, range(0, 40)),
    75,
  ],
  ["openalex's count collapses", OPENALEX, openalex(TOTAL), 2, openalexTimeout(140, range(100, 140), 9), 75],
  ['crossref ends early', CROSSREF, crossref(TOTAL), 2, crossrefEnd(TOTAL), 1],
  ["crossref's count collapses", CROSSREF, crossref(TOTAL), 3, crossrefEnd(100), 75],
  ['scopus ends early', SCOPUS, scopus(TOTAL), 2, scopusEnd(TOTAL), 1],
  ['scopus finds nothing any more', SCOPUS, scopus(TOTAL), 2, scopusEnd(0), 75],
  ['archive fails on its first page', 'archive --search x', archive, 1, json({ items: [], total: null }), 75],
  ['archive fails later', 'archive --search x', archive, 2, json({ items: [], count: 0, total: null }), 75],
  ['wayback appends an error', 'wayback example.org', wayback, 2, { body: '\n<h1>Timeout</h1>' }, 75],
  ['oai finds nothing any more', 'oai', oai(TOTAL), 146, oaiAnswer('<error code="noRecordsMatch"/>'), 1],
  ['oai stops without its empty token', 'oai', oai(TOTAL), 146, oaiAnswer('<ListRecords></ListRecords>'), 1],
  [
    'oai ends far below its estimate',
    'oai',
    oai(TOTAL),
    2,
    oaiAnswer('<ListRecords><resumptionToken completeListSize="2"/></ListRecords>'),
    1,
  ],
  ["json's count collapses", `${JSON_API} --total count`, plain, 2, json({ items: [], count: 100 }), 75],
  ['json has more, but no cursor', JSON_API, plain, 2, json({ items: [], has_more: true }), 1],
  ['json timed out', JSON_API, plain, 2, json({ items: [], timed_out: true }), 75],
];

t.jobs = 4;
for (const [name, command, service, request, end, status] of CASES) {
  t.test(name, async (t) => {
    let isMended = false;
    const api = await serveApi(t, (asked) => (isMended || api.asked.length < request ? service(asked) : end));
    const script = `fetch-api ${command} --plain --out out --max-tries 1 --cache use --cache-dir cache; status=$?; sort out; exit $status`;
    const short = await api.sh(script, { env });
    t.same([short.status, short.stderr !== ''], [status, true]);
    isMended = true;
    const whole = await api.sh(script, { env });
    t.same([whole.status, whole.lines.length, new Set(whole.lines).size], [0, TOTAL, TOTAL]);
  });
}

t.test('a false end that passes is mended within the run', async (t) => {
  for (const end of [
    openalexTimeout(140, range(100, 140)),
    openalexTimeout(140, [], 9),
    openalexTimeout(TOTAL, [100], 9),
  ]) {
    const api = await serveApi(t, except(openalex(TOTAL), { 2: end }));
    const { status, stderr, lines } = await api.sh(`fetch-api ${OPENALEX} --plain`);
    t.same([status, stderr, lines], [0, '', range(0, TOTAL).map((n) => `https://openalex.org/W${n}`)]);
  }
});

t.test('a list that shrinks a little, or counts what is left, is complete', async (t) => {
  const run = async (api: Api) => {
    const { status, lines } = await (await serveApi(t, api)).sh(`fetch-api ${JSON_API} --total count`);
    return [status, lines.length];
  };
  const page = (from: number, count: number, skip = 0) =>
    json({
      items: idsFrom(from)
        .slice(skip)
        .map((id) => ({ id })),
      count,
      next: nextOf(from),
    });
  const fromIn = (params: URLSearchParams) => Number(params.get('cursor'));
  t.same(
    await run(({ params }) => (fromIn(params) < 200 ? page(fromIn(params), TOTAL) : page(200, TOTAL - 5, 5))),
    [0, TOTAL - 5],
  );
  t.same(await run(({ params }) => page(fromIn(params), TOTAL - fromIn(params))), [0, TOTAL]);
});

t.test('json: empty pages that lead on are followed, but not for ever', async (t) => {
  const run = async (answer: (page: number) => object) => {
    const api = await serveApi(t, ({ params }) => json(answer(Number(params.get('cursor')))));
    const { status, lines } = await api.sh(`fetch-api ${JSON_API} --plain`);
    return [status, lines, api.asked.length];
  };
  const items = (page: number) => (page === 0 || page === 3 ? [{ id: page }] : []);
  t.same(await run((page) => ({ items: items(page), next: page < 3 ? page + 1 : null })), [0, ['0', '3'], 4]);
  t.same(await run((page) => ({ items: items(page), next: 1 })), [0, ['0'], 2]);
  t.same(await run((page) => ({ items: items(page), next: page + 1, has_more: page < 3 })), [
    0,
    ['0', '3'],
    5,
  ]);
  t.same(await run((page) => ({ items: items(page), next: page + 1 })), [0, ['0', '3'], 15]);
  t.same(await run((page) => ({ items: items(page), next: page + 1, has_more: true })), [1, ['0', '3'], 15]);
});
