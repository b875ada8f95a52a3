import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import Database from 'better-sqlite3';
import t from 'tap';
import { except, json, openalex, range, scopus, serveApi, TOO_FAST, type Api } from '../support/apis.ts';

const from = (offset: number) => range(offset, Math.min(offset + 2, 5)).map((n) => ({ n }));
const nextAfter = (offset: number) => (offset + 2 < 5 ? offset + 2 : undefined);

const STYLES: Record<string, Api> = {
  '--items data --paging cursor --next meta.after --page-param after': ({ params }) => {
    const offset = Number(params.get('after')?.replace('a+b/c==', '') ?? 0);
    return json({ data: from(offset), meta: { after: `a+b/c==${offset + from(offset).length}` } });
  },
  '--paging page --start 0 --total X-Total-Count': ({ params }) =>
    json(from(2 * Number(params.get('page'))), 200, { 'x-total-count': '5' }),
  '--items r --paging offset --id n': ({ params }) =>
    json({ r: from(Number(params.get('offset'))), error: null }),
  '--items r --paging url --next more': ({ params }) => {
    const offset = Number(params.get('o'));
    return json({ r: from(offset), more: nextAfter(offset) && `?keep=%7e;&o=${offset + 2}` });
  },
  '': ({ params, origin }) => {
    const offset = Number(params.get('o'));
    const next = nextAfter(offset)
      ? `, <${origin}/v1?keep=%7e;&o=${offset + 2}&a,b>; title="x"; rel="last next"`
      : '';
    return json(from(offset), 200, { link: `<${origin}/v1>; rel=prev${next}` });
  },
  [`--body '{"query":"q"}' --items data --paging cursor --next end --page-param variables.after --header 'X-Mine: 1'`]:
    ({ body, method, headers }) => {
      const offset = JSON.parse(body).variables?.after ?? 0;
      const isRight =
        method === 'POST' && headers['content-type'] === 'application/json' && headers['x-mine'] === '1';
      return json({ data: isRight ? from(offset) : [], end: nextAfter(offset) });
    },
  '--method put --body a=1 --paging offset': ({ body, method }) =>
    json(method === 'PUT' ? from(Number(new URLSearchParams(body).get('offset'))) : []),
};

for (const [options, style] of Object.entries(STYLES)) {
  t.test(`json ${options}`, async (t) => {
    const api = await serveApi(t, options ? style : except(style, { 2: TOO_FAST }), '/v1?keep=%7e;');
    const { status, stderr, records } = await api.sh(`fetch-api json ${options}`);
    t.same([status, stderr, records], [0, '', range(0, 5).map((n) => ({ n }))]);
    t.ok(api.asked.every(({ target }) => target.startsWith('/v1?keep=%7e;')));
  });
}

t.test('json: what goes wrong is said', async (t) => {
  const cases: [string, Api, object][] = [
    ['', () => json({ errors: [{ message: 'no such field' }] }), { status: 1, stderr: 'no such field' }],
    ['', () => '<html>Log in</html>', { status: 1, stderr: 'not JSON' }],
    ['--items data', () => json({ items: [] }), { status: 1, stderr: 'no list at "data"' }],
    ['--items items', () => json({ items: [1], has_more: true }), { status: 1, stderr: 'more pages' }],
    [
      '--paging page',
      () => json([{ n: 1 }]),
      { status: 1, stdout: /^{"n":1}\n$/, stderr: 'does not advance' },
    ],
    [
      '',
      () => json([1], 200, { link: '<http://127.0.0.1:1/>; rel=next' }),
      { status: 1, stderr: 'on another site' },
    ],
    [
      '',
      () => ({ body: '{"id": 12345678901234567890}' }),
      { status: 0, stdout: '{"id":"12345678901234567890"}' },
    ],
  ];
  for (const [options, service, outcome] of cases)
    t.match(await (await serveApi(t, service)).sh(`fetch-api json ${options}`), outcome);
});

t.test("any other path, with the service's key", async (t) => {
  const api = await serveApi(t, ({ target, headers }) =>
    json({ target, isKnown: headers.authorization === 'Bearer key-12345' }),
  );
  const { records } = await api.sh("fetch-api openalex --path 'autocomplete/works?q=a+b' --param n=1", {
    env: { OPENALEX_API_KEY: 'key-12345' },
  });
  t.same(records, [{ target: '/autocomplete/works?q=a+b&n=1', isKnown: true }]);
});

t.test('wrong usage is refused before any request', async (t) => {
  const api = await serveApi(t, () => json({}));
  const cases = {
    crosref: 'did you mean crossref?',
    'crossref --search x --set a': '--set does not apply to this request to crossref',
    'crossref --select title 10.5555/a': '--select does not apply',
    'archive --include pdf item': '--include does not apply',
    'json --paging page --next n': '--next does not apply',
    "openalex --search ''": 'expected some text',
    'openalex --search x --param api_key=k': 'would put a key in URLs',
    "openalex --path 'works?api_key=k'": 'would put a key in URLs',
    'crossref --filter a:b --param filter=c:d': 'use --filter',
    'oai --param metadataPrefix=mods': 'use --prefix',
    'wayback example.org --param output=json': 'use --format',
    'json --paging page --param page=3': 'use --start',
    'openalex --search x --page-size 101': 'at most 100',
    'scopus --search x': 'ELSEVIER_API_KEY',
    'oai extra': 'takes no operand',
    "json --key-header 'X-Key: $NOT_THERE'": 'NOT_THERE is not set',
  };
  for (const [words, stderr] of Object.entries(cases))
    t.match(await api.sh(`fetch-api ${words}`), { status: 2, stderr });
  const pasted = await serveApi(t, () => json({}), '/oai?verb=Identify');
  t.match(await pasted.sh('fetch-api oai'), { status: 2, stderr: 'use --verb' });
  t.equal(api.asked.length + pasted.asked.length, 0);
});

t.test('from a search to its open PDFs, and to a database', async (t) => {
  const api = await serveApi(t, openalex(5));
  const { status, records } = await api.sh(
    'fetch-api openalex --search x | dedupe --by doi | fetch-files --dir pdf --expect pdf',
  );
  t.equal(status, 0);
  t.same(
    records
      .filter(({ error }) => error)
      .map(({ doi }) => doi)
      .sort(),
    ['10.5555/w1', '10.5555/w3'],
  );
  t.equal(records.filter(({ path }) => path && existsSync(join(api.cwd, path))).length, 3);

  t.match(await api.sh('fetch-api openalex --search x | to-sql sqlite:works.db --table works --key id'), {
    status: 0,
  });
  const rows = new Database(join(api.cwd, 'works.db')).prepare('SELECT doi, year, abstract FROM works').all();
  t.same(
    rows,
    range(0, 5).map((n) => ({ doi: `10.5555/w${n}`, year: 2021, abstract: 'the bank sets the rate' })),
  );
});

t.test('no file or stream of a run holds the key', async (t) => {
  const key = 'k3y0f7he7e57';
  const services = { '/content': scopus(3), '/works': openalex(3) };
  const api = await serveApi(t, (asked) => {
    const service = Object.entries(services).find(([path]) => asked.path.startsWith(path))?.[1];
    return service
      ? service(asked)
      : json({ echo: asked.headers, alone: asked.headers.authorization?.split(/[ :]/).at(-1) });
  });
  const kept = '--log log.ndjson --cache use --cache-dir cache --state-dir state --verbose';
  const { stdout, stderr } = await api.sh(
    `fetch-api scopus --search x --out scopus.ndjson ${kept} --warc scopus.warc.gz &&
     fetch-api openalex --search x --out openalex.ndjson ${kept} --warc openalex.warc &&
     fetch-api json --key-header 'Authorization: Token $MINE' ${kept} --warc json.warc &&
     fetch-api archive --path echo ${kept} --warc archive.warc &&
     ELSEVIER_API_KEY=wrong${key} fetch-api scopus --search y ${kept} --warc refused.warc`,
    {
      env: {
        ELSEVIER_API_KEY: key,
        OPENALEX_API_KEY: key,
        MINE: key,
        IA_ACCESS_KEY_ID: 'access',
        IA_SECRET_ACCESS_KEY: key,
      },
    },
  );
  t.match(stderr, /APIKey \*+ is unrecognized/);
  t.same(
    api.asked.map(({ headers }) => JSON.stringify(headers).includes(key)),
    [true, true, true, true, true],
  );
  const files = readdirSync(api.cwd, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const texts = files.map(({ parentPath, name }) => {
    const bytes = readFileSync(join(parentPath, name));
    return [name, String(name.endsWith('.gz') ? gunzipSync(bytes) : bytes)] as const;
  });
  const everywhere = [
    ...texts,
    ['streams', stdout + stderr],
    ['URLs', api.asked.map(({ target }) => target).join()],
  ];
  t.same(
    everywhere.filter(([, text]) => text!.includes(key)).map(([name]) => name),
    [],
  );
  t.ok(
    texts.filter(([, text]) => text.includes('apiKey=*')).length >= 3,
    'the echo was in the output, the cache and the WARC',
  );
});

t.test('a million results stream through a small heap', async (t) => {
  const api = await serveApi(t, ({ params }) => {
    const offset = Number(params.get('offset'));
    return {
      body: `{"total":1000000,"items":[${range(offset, offset + 10_000).map((n) => `{"id":"https://example.org/works/${1e6 + n}"}`)}]}`,
    };
  });
  const script = 'fetch-api json --items items --id id --total total --paging offset | wc -l';
  const { status, stdout } = await api.sh(script, { env: { NODE_OPTIONS: '--max-old-space-size=40' } });
  t.same([status, stdout.trim()], [0, '1000000']);
});
