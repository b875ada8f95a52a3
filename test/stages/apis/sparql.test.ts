import t from 'tap';
import { checkPageable, emptyValues, termMaker } from '../../../lib/stages/apis/services/sparql-query.ts';
import { except, json, range, serveApi, TOO_FAST, type Api, type Asked } from '../../support/apis.ts';
import { seeded } from '../../support/random.ts';
import { ndjson } from '../../support/run.ts';

const queryOf = ({ params, body }: Asked) => params.get('query') ?? new URLSearchParams(body).get('query')!;
const table = (vars: string[], rows: object[], status = 200, headers = {}) => {
  const cells = (row: object) =>
    Object.entries(row).map(([name, value]) => [name, { type: 'literal', value }]);
  return json(
    { head: { vars }, results: { bindings: rows.map((row) => Object.fromEntries(cells(row))) } },
    status,
    headers,
  );
};

/** Cuts every result at `cap` rows, as Virtuoso does. */
const endpoint =
  (rowsFor: (query: string) => object[], vars: string[], cap = Infinity): Api =>
  (asked) => {
    const [, limit = Infinity, offset = 0] = /\nLIMIT (\d+) OFFSET (\d+)$/.exec(queryOf(asked)) ?? [];
    const rows = rowsFor(queryOf(asked)).slice(+offset, +offset + Math.min(+limit, cap));
    return table(vars, rows, 200, rows.length === cap ? { 'x-sparql-maxrows': `${cap}` } : {});
  };

t.test('flat rows, a row cap, and paging past it', async (t) => {
  const rows = [...range(0, 6).map(() => ({ a: 'same' })), { a: '1', b: 'x' }];
  const api = await serveApi(
    t,
    except(
      endpoint(() => rows, ['a', 'b'], 3),
      { 3: TOO_FAST },
    ),
    '/sparql',
  );
  const cut = await api.sh("fetch-api sparql --query 'SELECT * { ?a ?p ?b }' --quiet");
  t.match([cut.status, cut.lines.length, cut.stderr], [1, 3, 'cut the result at 3 rows']);
  const paged = await api.sh(
    "echo 'SELECT * { ?a ?p ?b } ORDER BY ?a # all' > q.rq; fetch-api sparql --query @q.rq --page-size 5",
  );
  t.strictSame(
    [paged.status, paged.stderr, paged.records],
    [0, '', rows.map((row) => ({ b: null, ...row }))],
  );
});

t.test('no rows, ASK, and failures whatever their status', async (t) => {
  const cases: [ReturnType<Api>, object][] = [
    [table(['a'], []), { status: 0, stdout: /^$/, stderr: /^$/ }],
    [json({ head: {}, boolean: false }), { status: 0, stdout: '{"boolean":false}' }],
    [
      { status: 400, body: 'Encountered "}" at line 1' },
      { status: 1, stderr: 'Encountered "}" at line 1' },
    ],
    [{ body: 'Virtuoso 37000 Error SP030: syntax error' }, { status: 1, stderr: 'SP030' }],
    [
      { body: '{"results":{"bindings":[{"a"SPARQL-QUERY: queryStr=x\njava.util.concurrent.TimeoutException' },
      { status: 1, stderr: 'timed out' },
    ],
    [
      { headers: { 'content-type': 'application/xml' }, body: '<sparql><head/></sparql>' },
      { status: 1, stderr: 'has no results' },
    ],
    [table(['a'], [{ a: '1' }], 200, { 'x-sql-state': 'S1TAT' }), { status: 1, stderr: 'only a part' }],
  ];
  const api = await serveApi(t, () => cases[api.asked.length - 1]![0]);
  for (const [, outcome] of cases) t.match(await api.sh("fetch-api sparql --query 'ASK {}'"), outcome);
  t.equal(api.asked.length, cases.length, 'none is tried again');
});

t.test('VALUES from standard input, in batches, with each row joined to its input', async (t) => {
  const valuesIn = (query: string) =>
    [...query.matchAll(/"(?:[^"\\]|\\.)*"/g)].map(([text]) => JSON.parse(text));
  const rowsFor = (query: string) =>
    valuesIn(query)
      .filter((name) => name !== 'unknown')
      .flatMap((name) => [
        { name, n: '1' },
        { name, n: '2' },
      ]);
  const api = await serveApi(t, endpoint(rowsFor, ['name', 'n']));
  const names = ['" } DROP ALL #\n\\', 'unknown', '$& $1', ...range(0, 120).map((n) => `Pieris number ${n}`)];
  const input = ndjson(names.map((name, line) => ({ name, line })));
  for (const paging of ['', '--page-size 64']) {
    const { status, records } = await api.sh(
      `fetch-api sparql --query 'SELECT * { VALUES ?name {} } ORDER BY ?name' ${paging}`,
      { input },
    );
    t.same([status, records.length], [0, 2 * 122 + 1]);
    t.ok(records.every(({ name, line }) => names[line] === name));
    t.match(
      records.filter(({ error }) => error),
      [{ name: 'unknown', error: { code: 'not_found' } }],
    );
  }
  t.same(
    api.asked.slice(0, 2).map(({ method }) => method),
    ['POST', 'GET'],
  );
});

t.test('a blank cell is a failure that keeps its row, and NA is a value where it can be one', async (t) => {
  const api = await serveApi(
    t,
    endpoint(() => [{ code: 'NA' }], ['code']),
  );
  const run = async (options: string, input: string) => {
    const query = "--query 'SELECT * { VALUES ?code {} }' --fields id,error.code --plain";
    const { status, lines } = await api.sh(`fetch-api sparql ${query} ${options}`, { input });
    return [status, lines, api.asked.splice(0).length];
  };
  t.same(await run('', 'id,code\n1,\n2,NA\n'), [0, ['2\t', '1\tnot_found'], 1]);
  t.same(await run('--values-as iri', 'id,code\n1,\n2,NA\n'), [0, ['1\tnot_found', '2\tnot_found'], 0]);
});

t.test('terms', async (t) => {
  const random = seeded('sparql');
  const expand = (text: string) =>
    text.replace(/\\u([\da-f]{4})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  const texts = range(0, 500).map(() => random.text(['"', '\\', 'u0022', 'U', '\n', '\r', '}', 'é', "'"], 6));
  const survives = (text: string, source = termMaker('string')(text).source) =>
    JSON.parse(source) === text && JSON.parse(expand(source)) === text;
  t.same(
    texts.filter((text) => !survives(text)),
    [],
    'a literal stays itself, whenever its \\u is expanded',
  );
  t.equal(termMaker(undefined)('http://example.org/a').source, '<http://example.org/a>');
  t.equal(termMaker('@en-GB')('moth').source, '"moth"@en-GB');
  t.equal(termMaker('http://example.org/')('Q1').source, '<http://example.org/Q1>');
  for (const text of ['http://a/> } {', 'http://a/ b', 'http://a/\\u003e', 'relative'])
    t.throws(() => termMaker('iri')(text), /not an IRI/);
  t.throws(() => termMaker('wd:'), /the start of an IRI/);
});

t.test('keywords in comments, strings and subqueries are not taken for the real ones', async (t) => {
  t.equal(emptyValues('SELECT * { ?a ?b "VALUES ?x {}" } # VALUES ?y {}'), undefined);
  t.equal(
    emptyValues('{ <a:#> ?p ?x values (?x) { # here\n } }')!.filledWith(['1']),
    '{ <a:#> ?p ?x VALUES ?x { 1 } }',
  );
  t.throws(
    () => checkPageable('SELECT * { ?a ?b ?c { SELECT * {} ORDER BY ?a } } # ORDER BY ?a'),
    /needs a query with ORDER BY/,
  );
  t.doesNotThrow(() => checkPageable('SELECT * { { SELECT * {} ORDER BY ?a } }'));
  t.throws(() => checkPageable('SELECT * {} ORDER BY ?a limit 5'), /without LIMIT/);
  t.doesNotThrow(() => checkPageable('SELECT * { { SELECT * {} LIMIT 5 } } ORDER BY ?limit'));
});
