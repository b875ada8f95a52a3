import t from 'tap';
import { SERVICES } from '../../../lib/stages/apis/index.ts';
import { Client } from '../../../lib/stages/apis/client.ts';
import { openDoor } from '../../../lib/http/session.ts';
import {
  BUDGET_SPENT,
  crossref,
  crossrefWork,
  except,
  json,
  openalex,
  range,
  scopus,
  serveApi,
  TOO_FAST,
} from '../../support/apis.ts';
import { ndjson, tempDir } from '../../support/run.ts';

const common = ({ id, doi, title, authors, year, url, pdf_url }: Record<string, unknown>) => [
  id,
  doi,
  title,
  authors,
  year,
  url,
  pdf_url,
];
const dois = (count: number) => range(0, count).map((n) => `10.5555/w${n}`);
const SCOPUS = { env: { ELSEVIER_API_KEY: 'scopus-key-123\r' } };

t.test('crossref: a search to its last page, past a 429, with every parameter repeated', async (t) => {
  const api = await serveApi(t, except(crossref(5), { 2: TOO_FAST }));
  const { status, stderr, records } = await api.sh(
    "fetch-api crossref --search 'a & b' --filter type:book --filter has-orcid:true --select publisher --sort score:desc --page-size 2",
    { env: { CROSSREF_MAILTO: 'me@example.org' } },
  );
  t.same([status, stderr, records.map(({ doi }) => doi)], [0, '', dois(5)]);
  t.same(common(records[0]), [
    '10.5555/w0',
    '10.5555/w0',
    'Work 0',
    ['Ada Byron', 'The Consortium'],
    2020,
    'https://doi.org/10.5555/w0',
    'https://example.org/0.pdf',
  ]);
  t.equal(records[0].publisher, 'Press');
  t.equal(api.asked.length, 4, 'a short page at the total is the last');
  t.same(Object.fromEntries(api.asked[3]!.params), {
    mailto: 'me@example.org',
    query: 'a & b',
    filter: 'type:book,has-orcid:true',
    select: 'publisher,DOI,title,author,issued,URL,link',
    sort: 'score',
    order: 'desc',
    rows: '2',
    cursor: 'a+b/c==4',
  });
  t.match(api.asked[3]!.target, /cursor=a%2Bb%2Fc%3D%3D4$/, 'the cursor is escaped exactly once');
});

t.test('crossref: no match, a refusal, and a sort that cannot have a cursor', async (t) => {
  const none = await serveApi(t, crossref(0));
  t.match(await none.sh('fetch-api crossref --search x'), { status: 0, stdout: /^$/, stderr: /^$/ });
  t.match(await none.sh('fetch-api crossref --param colour=red'), {
    status: 1,
    stderr: /HTTP 400.*unknown-parameter here/,
  });
  const deep = await serveApi(t, crossref(10_050));
  const { status, lines, stderr } = await deep.sh(
    'fetch-api crossref --search x --sort published --page-size 900 --plain --quiet',
  );
  t.same([status, lines.length], [1, 10_000]);
  t.match(stderr, /got 10000 results of the 10050 announced: the service stops after 10000/);
});

t.test('crossref: DOIs however they are typed', async (t) => {
  const api = await serveApi(t, crossref(0));
  const typed = [
    '10.5555/ABC',
    'doi:10.5555/abc',
    'DOI: 10.5555/abc',
    ' https://doi.org/10.5555%2Fabc',
    'http://dx.doi.org/10.5555/abc',
    '<doi.org/10.5555/abc>',
    '10.5555/abc.',
  ];
  const input = [
    ...typed,
    '10.5555/a;b#c/',
    '10.5555/../x',
    '10.5555/missing',
    'nonsense',
    '10.5555/alias',
  ].join('\r\n');
  const { status, stderr, records } = await api.sh('fetch-api crossref', { input });
  t.same(
    records.map(({ doi }) => doi),
    [...typed.map(() => '10.5555/abc'), '10.5555/a;b#c/', '10.5555/../x', '10.5555/missing', '10.5555/prime'],
  );
  t.ok(
    api.asked.some(({ target }) => target === '/works/10.5555/a%3Bb%23c/'),
    'a DOI is escaped exactly once',
  );
  t.match(records[9], { status: 404, error: { code: 'not_found' } });
  t.equal(records[10].input_doi, '10.5555/alias');
  t.match([status, stderr], [1, /line 11: not a DOI: "nonsense"\n.*1 failed: 1 not_found/]);

  const table = await api.sh('fetch-api crossref', {
    input: 'id;DOI;note\n7;https://doi.org/10.5555/Z;mine\n',
  });
  t.match(table.records, [{ id: '10.5555/z', input_id: '7', note: 'mine' }], "a user's fields travel");
});

t.test('crossref: the pace is the one that responses announce', async (t) => {
  const api = await serveApi(t, crossref(0, { perSecond: 10 }));
  const door = await openDoor({ stateDir: tempDir() });
  t.teardown(() => door.close());
  const client = new Client(SERVICES.crossref, door, { baseUrl: api.origin, env: {} });
  const ask = (doi: string) => client.ask({ path: `/works/${doi}` }, () => {}, {});
  await ask('10.5555/first');
  t.same(client.pace, { delay: 0.1, perHost: 3 });
  const startedAt = performance.now();
  await Promise.all(dois(4).map(ask));
  t.ok(performance.now() - startedAt >= 290);
  t.notOk(api.asked.some(({ path }) => path === '/robots.txt'));
});

t.test('one DOI on two pages is written once, and the count is reported', async (t) => {
  const page = (total: number, numbers: number[], cursor: string) =>
    json({
      status: 'ok',
      message: { 'total-results': total, items: numbers.map(crossrefWork), 'next-cursor': cursor },
    });
  const walk = async (laterTotal: number) => {
    const pages = { 1: page(4, [0, 1], 'a'), 2: page(laterTotal, [1, 2], 'b'), 3: page(laterTotal, [], 'c') };
    return (
      await serveApi(
        t,
        except(() => pages[3], pages),
      )
    ).sh('fetch-api crossref --search x --page-size 2 --plain');
  };
  const short = await walk(4);
  t.same([short.status, short.lines], [1, dois(3)], 'an empty page that still has a cursor is the end');
  t.match(short.stderr, 'got 3 results of the 4 announced');
  t.match(
    await walk(2),
    { status: 0, stderr: 'got 3 results of the 2 announced' },
    'a total that moves is an excuse',
  );
});

t.test('openalex: a search, with abstracts as text and the budget', async (t) => {
  const tooFast = json({ error: 'Rate limit exceeded', message: '100 requests per second' }, 429, {
    'retry-after': '0',
  });
  const api = await serveApi(t, except(openalex(250), { 2: tooFast }));
  const { status, stderr, records } = await api.sh('fetch-api openalex --search bank --verbose', {
    env: { OPENALEX_API_KEY: 'key-12345' },
  });
  t.same([status, records.map(({ doi }) => doi)], [0, dois(250)]);
  t.same(common(records[0]), [
    'https://openalex.org/W0',
    '10.5555/w0',
    'Work 0',
    ['Ada Byron', 'C. Babbage'],
    2021,
    'https://doi.org/10.5555/w0',
    `${api.origin}/pdf/0.pdf`,
  ]);
  t.strictSame(
    [records[1].pdf_url, records[1].abstract, records[1].abstract_inverted_index],
    [null, 'the bank sets the rate', undefined],
  );
  t.equal(api.asked[0]!.headers.authorization, 'Bearer key-12345');
  t.match(stderr, /973 left of the quota, which renews at 2/);
});

t.test('openalex: other entities, samples, no match, and a 429 that waiting does not cure', async (t) => {
  const api = await serveApi(t, openalex(4));
  const authors = await api.sh('fetch-api openalex --entity authors --page-size 2');
  t.same(
    authors.records,
    range(0, 4).map((n) => ({ id: `https://openalex.org/A${n}` })),
  );
  const sample = await api.sh('fetch-api openalex --param sample=4 --param seed=1 --page-size 3 --plain');
  t.same(
    [sample.lines.length, api.asked.at(-1)!.params.get('page'), api.asked.at(-1)!.params.has('cursor')],
    [4, '2', false],
  );
  t.match(await (await serveApi(t, openalex(0))).sh('fetch-api openalex --search x'), {
    status: 0,
    stdout: /^$/,
    stderr: /^$/,
  });
  const paid = await serveApi(t, () =>
    json({ error: 'Plan upgrade required', message: 'That filter is for paid plans' }, 429),
  );
  t.match(await paid.sh('fetch-api openalex --filter from_updated_date:2020'), {
    status: 1,
    stderr: 'for paid plans',
  });
  t.equal(paid.asked.length, 1);
});

t.test('openalex: ids in batches, answered in their order', async (t) => {
  const api = await serveApi(t, openalex(500));
  const long = range(0, 100).map((n) => `10.5555/w${n}${';'.repeat(40)}`);
  const ids = [...dois(150), 'w3', 'https://openalex.org/W4', 'A5', 'W999', 'W700', '10.5555/w6,7'];
  const { status, records } = await api.sh('fetch-api openalex', { input: ids.join('\n') });
  t.equal(status, 0);
  t.same(
    records.slice(0, 150).map(({ doi }) => doi),
    dois(150),
  );
  t.same(
    records.slice(150).map(({ id, error }) => error?.code ?? id.slice(21)),
    ['W3', 'W4', 'A5', 'W1', 'not_found', 'W6'],
  );
  t.equal(api.asked.length, 3 + 5, 'three lists, and single requests for the rest');
  const mine = await api.sh('fetch-api openalex', {
    input: ndjson([{ id: 'A1', doi: '10.5555/w2', note: 'x' }]),
  });
  t.match(mine.records, [{ title: 'Work 2', input_id: 'A1', note: 'x' }]);
  t.match(
    await api.sh('fetch-api openalex --plain', { input: long.join('\n') }),
    { status: 0 },
    'no request line is too long',
  );
});

t.test('openalex: once the budget is spent, the other inputs come back untried', async (t) => {
  const api = await serveApi(t, except(openalex(500), { 2: BUDGET_SPENT }));
  const { status, records } = await api.sh('fetch-api openalex', { input: dois(400).join('\n') });
  t.same([status, records.length, api.asked.length], [75, 400, 2]);
  t.match(records[399], {
    doi: '10.5555/w399',
    error: { code: 'quota_spent', retryable: true },
    retry_at: /^2/,
  });
});

t.test('scopus: by cursor for a subscriber, or one page', async (t) => {
  const api = await serveApi(t, except(scopus(450), { 2: TOO_FAST }));
  const { status, stderr, records } = await api.sh("fetch-api scopus --search 'TITLE(bank)'", SCOPUS);
  t.same([status, stderr, records.map(({ doi }) => doi), api.asked.length], [0, '', dois(450), 4]);
  t.strictSame(common(records[0]), [
    '2-s2.0-0',
    '10.5555/w0',
    'Work 0',
    ['Byron A.'],
    2019,
    'https://example.org/0',
    null,
  ]);
  t.equal(api.asked[0]!.headers['x-els-apikey'], 'scopus-key-123');
  const page = await api.sh('fetch-api scopus --search x --page 3 --fields doi --plain', SCOPUS);
  t.same([page.status, page.lines], [0, dois(75).slice(50)]);
});

t.test('scopus: by offset for anyone else, as deep as that goes', async (t) => {
  const api = await serveApi(t, scopus(5010, { isSubscriber: false }));
  const { status, stderr, lines } = await api.sh('fetch-api scopus --search x --plain', SCOPUS);
  t.same([status, new Set(lines).size, api.asked.length], [1, 5000, 202]);
  t.match(stderr, 'got 5000 results of the 5010 announced: the service stops after 5000');
});

t.test('scopus: no match, and a spent quota in either unit of time', async (t) => {
  const spent = (reset: string) => ({
    status: 429,
    headers: { 'x-els-status': 'QUOTA_EXCEEDED - Quota Exceeded', 'x-ratelimit-reset': reset },
  });
  const api = await serveApi(t, except(scopus(0), { 2: spent('1900000000'), 3: spent('1900000000000') }));
  const run = () => api.sh('fetch-api scopus --search x', SCOPUS);
  t.match(await run(), { status: 0, stdout: /^$/, stderr: /^$/ });
  for (const result of [await run(), await run()])
    t.match(result, { status: 75, stderr: 'it renews at 2030-03-17T17:46:40Z' });
});

t.test('an address for the polite pool does not turn a look-up into a list of everything', async (t) => {
  for (const [name, service] of Object.entries({ crossref: crossref(9), openalex: openalex(9) })) {
    const api = await serveApi(t, service);
    const { records } = await api.sh(`fetch-api ${name} --param mailto=me@example.org --fields doi`, {
      input: '10.5555/w1\n',
    });
    t.same(records, [{ doi: '10.5555/w1' }]);
  }
});

t.test("openalex: a DOI with its sentence's full stop", async (t) => {
  const api = await serveApi(t, (asked) => (asked.path.endsWith('.') ? { status: 404 } : openalex(9)(asked)));
  t.match((await api.sh('fetch-api openalex 10.5555/w1.')).records, [{ title: 'Work 1' }]);
});

t.test('the common fields can be selected, though no service knows them', async (t) => {
  const api = await serveApi(t, crossref(1));
  await api.sh('fetch-api crossref --search x --select doi,year,volume');
  t.equal(api.asked[0]!.params.get('select'), 'volume,DOI,title,author,issued,URL,link');
});
