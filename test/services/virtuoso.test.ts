/** Virtuoso sorts at most 10,000 rows for a page, and sends at most as many. */
import { execFileSync, spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import t from 'tap';
import { range } from '../support/apis.ts';
import { freePort, keepRunning, makeHome } from '../support/databases.ts';
import { sh, tempDir } from '../support/run.ts';

const ROWS = 12_050;
const { folder, port, account } = await makeHome();
const sqlAddress = `127.0.0.1:${await freePort()}`;
const url = `http://127.0.0.1:${port}/sparql`;
writeFileSync(
  `${folder}/virtuoso.ini`,
  [
    ...['[Database]', 'DatabaseFile = v.db', 'TransactionFile = v.trx', 'ErrorLogFile = v.log'],
    ...['[Parameters]', `ServerPort = ${sqlAddress}`, 'DisableUnixSocket = 1'],
    ...[
      '[HTTPServer]',
      `ServerPort = 127.0.0.1:${port}`,
      'ServerThreads = 4',
      '[SPARQL]',
      'ResultSetMaxRows = 10000\n',
    ],
  ].join('\n'),
);
const query = async (input: string) => (
  execFileSync('isql-vt', [sqlAddress, 'dba', 'dba'], { input, stdio: 'pipe' }),
  []
);
await keepRunning(t, folder, { url, query }, () => spawn('virtuoso-t', ['-f'], account), 'SIGKILL');
await query(`create procedure fill() { declare i int; for (i := 0; i < ${ROWS}; i := i + 1)
  DB.DBA.RDF_QUAD_URI_L('urn:g', sprintf('urn:s%d', i), 'urn:n', mod(i * 7919, ${ROWS})); };\nfill();\n`);

const ALL = range(0, ROWS).map(String);
const ask = (QUERY: string, options: string, cwd?: string) =>
  sh(`fetch-api sparql --base-url ${url} --query "$QUERY" --fields n --plain ${options}`, {
    cwd,
    env: { QUERY },
  });
const ORDERED = 'PREFIX select: <urn:> SELECT ?n FROM <urn:g> { ?s select:n ?n } ORDER BY ?n # all';

t.test('paging goes on past the limit on sorting', async (t) => {
  for (const [text, size] of [
    [ORDERED, 3000],
    [ORDERED, 20_000],
    ['SELECT * { { SELECT ?n { ?s <urn:n> ?n } ORDER BY ?n } }', 3000],
  ] as const) {
    const { status, stderr, lines } = await ask(text, `--page-size ${size}`);
    t.same([status, stderr, lines], [0, '', ALL]);
  }
});

t.test('it can be resumed there, and replayed', async (t) => {
  const cwd = tempDir();
  const options = '--page-size 1000 --cache-dir cache';
  await ask(ORDERED, `${options} --cache use --out rows --limit 11500`, cwd);
  t.match(await ask(ORDERED, `${options} --cache use --out rows`, cwd), { status: 0, stderr: /^$/ });
  t.same((await sh('cat rows', { cwd })).lines, ALL);
  t.same((await ask(ORDERED, `${options} --cache only`, cwd)).lines, ALL);
});

t.test('without paging, the cut is reported', async (t) => {
  t.match(await ask(ORDERED, ''), { status: 1, stderr: 'cut the result at 10000 rows' });
});
