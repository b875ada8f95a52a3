import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import t from 'tap';
import {
  BUDGET_SPENT,
  crossref,
  except,
  json,
  oai,
  openalex,
  range,
  scopus,
  serveApi,
  type Api,
} from '../../support/apis.ts';
import { linesOf, parseNdjson, tempDir } from '../../support/run.ts';

const dois = (count: number) => range(0, count).map((n) => `10.5555/w${n}`);
const linesIn = ({ cwd }: { cwd: string }) => linesOf(readFileSync(`${cwd}/out`, 'utf8'));

/** Kills a run just as the service has answered each of these requests, leaving half a line, then lets one finish. */
async function killedAt(numbers: number[], service: Api, command: string, input = '') {
  let running: ReturnType<typeof api.start>;
  const kill: Api = async (asked) => {
    const reply = await service(asked);
    running.child.kill('SIGKILL');
    return reply;
  };
  const api = await serveApi(t, except(service, Object.fromEntries(numbers.map((number) => [number, kill]))));
  for (;;) {
    running = api.start(`exec ${command} --out out`);
    running.child.stdin.end(input);
    const { status, signal, stderr } = await running.finished;
    if (!signal) return { api, status, stderr, lines: linesIn(api) };
    appendFileSync(`${api.cwd}/out`, '{"half');
  }
}

t.test('after kill -9, a search carries on from its cursor', async (t) => {
  const { api, status, lines } = await killedAt(
    [1, 4, 6],
    crossref(9),
    'fetch-api crossref --search x --page-size 2 --format csv --fields doi',
  );
  t.same([status, lines, api.asked.length], [0, ['\ufeffdoi', ...dois(9)], 5 + 3]);
  t.match(await api.sh('fetch-api crossref --search x --page-size 2 --format csv --fields doi --out out'), {
    status: 0,
    stderr: /^$/,
  });
  t.same([linesIn(api), api.asked.length], [lines, 8], 'a finished harvest asks nothing');
});

t.test('a cursor whose position the server holds has moved on, so the walk starts over', async (t) => {
  for (const request of [2, 4]) {
    const { status, lines, stderr } = await killedAt(
      [request],
      crossref(7, { holdsPosition: true }),
      'fetch-api crossref --search x --page-size 2 --plain',
    );
    t.same([status, lines], [0, dois(7)]);
    t.match(stderr, 'paging again from the start');
  }
});

t.test('after kill -9, each input is answered once, a repeated one each time', async (t) => {
  const inputs = [...dois(6), '10.5555/missing', '10.5555/w0', '10.5555/w0'];
  const { api, status, lines } = await killedAt([3, 8], crossref(0), 'fetch-api crossref', inputs.join('\n'));
  t.same([status, lines.map((line) => JSON.parse(line).doi)], [0, inputs]);
  const before = api.asked.length;
  await api.sh('fetch-api crossref --out out', { input: ['10.5555/new', ...inputs].join('\n') });
  t.same([linesIn(api).length, api.asked.length], [inputs.length + 1, before + 1], 'a list may grow');
});

t.test('a spent quota exits 75 and says when it renews', async (t) => {
  const api = await serveApi(t, except(openalex(250), { 2: BUDGET_SPENT }));
  const run = () => api.sh('fetch-api openalex --search x --out out --fields doi --plain', { env });
  const env = { CRAWLPIPE_STATE_DIR: tempDir() };
  const { status, stderr } = await run();
  t.same([status, api.asked.length], [75, 2]);
  const renewal = /after 100 of 250 records: the day's budget is spent; it renews at (\S+Z)/.exec(
    stderr,
  )![1]!;
  t.ok(Math.abs(Date.parse(renewal) - Date.now() - 7200_000) < 60_000);
  t.same(
    [(await run()).status, linesIn(api), api.asked.length],
    [0, dois(250), 4],
    'with a new key there is no wait',
  );
});

t.test('a list that ended short is not taken for finished', async (t) => {
  const glitch = json({ meta: { count: 250, next_cursor: null }, results: [] });
  const api = await serveApi(t, except(openalex(250), { 2: glitch, 3: glitch }));
  const run = () => api.sh('fetch-api openalex --search x --out out --fields doi --plain');
  t.match(await run(), { status: 1, stderr: 'got 100 results of the 250' });
  t.same([(await run()).status, linesIn(api)], [0, dois(250)]);
});

t.test('an input that fails for now is left for the next run', async (t) => {
  const api = await serveApi(t, except(crossref(0), { 2: { status: 500 } }));
  const run = () =>
    api.sh('fetch-api crossref --out out --max-tries 1 --per-host 1', { input: dois(3).join('\n') });
  t.match(await run(), { status: 75, stderr: '1 server_error' });
  t.same(
    [
      (await run()).status,
      parseNdjson(linesIn(api).join('\n'))
        .map(({ doi }) => doi)
        .sort(),
    ],
    [0, dois(3)],
  );
});

t.test(
  'a limit can be raised, even after the token has expired, and the cache does not bring it back',
  async (t) => {
    const tokens = { era: 0 };
    const api = await serveApi(t, oai(7, tokens));
    const ids = range(0, 7).map((n) => `oai:x:${n}`);
    const run = (more: string) =>
      api.sh(`fetch-api oai --out out --plain --cache use --cache-dir cache ${more}`);
    t.same([(await run('--limit 3')).status, linesIn(api)], [0, ids.slice(0, 3)]);
    tokens.era++;
    t.same([(await run('')).status, linesIn(api)], [0, ids]);
  },
);

t.test('results without an id are counted off when an old cursor is refused', async (t) => {
  let era = 0;
  const api = await serveApi(t, ({ params }) => {
    const [issued, from] = params.get('cursor')?.split(':').map(Number) ?? [era, 0];
    if (issued !== era) return json({ error: 'expired' }, 410);
    return json({
      items: range(from!, from! + 3).map((n) => n >> 1),
      next: from! < 6 ? `${era}:${from! + 3}` : null,
    });
  });
  const run = (more: string) =>
    api.sh(
      `fetch-api json --items items --paging cursor --next next --fields value --plain --out out ${more}`,
    );
  await run('--limit 5');
  era++;
  t.same([(await run('')).status, linesIn(api).join('')], [0, '001122334']);
});

t.test('a cursor that is always refused is not tried for ever', async (t) => {
  const tokens = { era: 0 };
  const repository = oai(7, tokens);
  const api = await serveApi(t, (asked) => (tokens.era++, repository(asked)));
  const { status, lines } = await api.sh('fetch-api oai');
  t.same([status, lines.length, api.asked.length], [75, 2, 4]);
});

t.test('the cache replays a whole walk, though every page had the same URL', async (t) => {
  const api = await serveApi(t, crossref(7, { holdsPosition: true }));
  const run = (more: string) =>
    api.sh(`fetch-api crossref --search x --page-size 2 --plain --cache-dir cache ${more}`);
  t.same((await run('--cache use --max-requests 2')).lines, dois(4));
  t.same((await run('--cache use')).lines, dois(7));
  const before = api.asked.length;
  t.same([(await run('--cache only')).lines, api.asked.length], [dois(7), before]);
});

t.test('a file is never mixed with another query, or overwritten', async (t) => {
  const api = await serveApi(t, crossref(2));
  const { stdout, stderr } = await api.sh(`
    echo mine > other; fetch-api crossref --search a --out other; echo $? $(cat other)
    fetch-api crossref --search a --out out
    fetch-api crossref --search b --out out; echo $?
    fetch-api crossref --search b --out out --restart; echo $? $(wc -l < out)`);
  t.equal(stdout, '1 mine\n1\n0 2\n');
  t.match(stderr, /no state.*--restart\n.*another query.*--restart\n$/);
});

t.test('a batch that a limit cut short is finished, though the list has changed inside it', async (t) => {
  const api = await serveApi(t, openalex(9));
  const { lines } = await api.sh(`fetch-api openalex W1 W2 W3 --limit 2 --plain --out ids &&
    for run in 1 2; do fetch-api openalex W0 W1 W7 W2 W3 --plain --out ids; done; cat ids`);
  t.same(
    lines,
    [1, 2, 3, 0, 7].map((n) => `https://openalex.org/W${n}`),
  );
});

t.test('a trial with a small limit does not make the rest cost more of the quota', async (t) => {
  const api = await serveApi(t, scopus(300));
  const { lines } = await api.sh(
    'fetch-api scopus --search x --out o --limit 2 && fetch-api scopus --search x --out o && cat o',
    { env: { ELSEVIER_API_KEY: 'a-good-key' } },
  );
  t.same([lines.length, api.asked.length], [300, 3]);
});

t.test('a harvest that 0.1.0 began in the opposite order is finished whole', async (t) => {
  const api = await serveApi(t, crossref(7));
  const command =
    'fetch-api crossref --search x --sort published --page-size 2 --fields doi --plain --out out';
  // This is what 0.1.0 got for the command, since it sent no order.
  await api.sh(`${command.replace('published', 'published:desc')} --limit 4`);
  await api.sh(`${command.replace('--out out', '--out other')} --limit 1`);
  const state = new Database(`${api.cwd}/out.state`);
  state.exec(
    `ATTACH '${api.cwd}/other.state' AS other; REPLACE INTO notes SELECT * FROM other.notes WHERE name = 'question'`,
  );
  state.close();
  t.same([(await api.sh(command)).status, linesIn(api).sort()], [0, dois(7)]);
});

t.test('a file takes records of one shape', async (t) => {
  const api = await serveApi(t, crossref(4));
  const run = (more: string) => api.sh(`fetch-api crossref --search x --out out ${more}`);
  await run('--fields doi,title --limit 2');
  const before = linesIn(api);
  for (const shape of [
    '',
    '--fields doi',
    '--fields title,doi',
    '--fields doi,title --select volume',
    '--fields doi,title --format csv',
    '--plain',
  ])
    t.match(await run(shape), { status: 1, stderr: 'another query, format or fields' }, shape);
  t.same([linesIn(api), api.asked.length], [before, 1]);
});

t.test('--restart destroys nothing until the service has answered', async (t) => {
  const service = crossref(4);
  const api = await serveApi(t, (asked) =>
    asked.params.get('query') === 'down' ? { status: 503 } : service(asked),
  );
  await api.sh('fetch-api crossref --search x --out out --fields doi --plain --limit 2');
  for (const [mistake, status] of [
    ['crossref --param colour=red', 1],
    ['crossref --search down --max-tries 1', 75],
    ['crossref --search x --sort score:up', 2],
    ['crossref --search x --log missing/log', 1],
    ['crossref --search x --cookies missing', 1],
    ['crossref --search x --format csv', 2],
    ['crossref --search x --cache only --cache-dir none', 1],
    ['crossref not-a-doi', 1],
    ['crossref < /dev/null', 0],
    ['scopus --search x', 2],
  ] as const) {
    const result = await api.sh(`fetch-api ${mistake} --out out --restart`);
    t.same([result.status, linesIn(api), result.stderr !== ''], [status, dois(2), true], mistake);
  }
  await api.sh('fetch-api crossref --search x --out out --fields doi --plain');
  t.same(linesIn(api), dois(4), 'the old harvest carries on');

  const inputs = ['10.5555/w7', '10.5555/w7', '10.5555/w8', '10.5555/w7'];
  const lookUp = (more: string) =>
    api.sh(`fetch-api crossref --out out --plain --per-host 1 ${more}`, { input: inputs.join('\n') });
  t.match(await lookUp('--restart --max-requests 2'), {
    stderr: 'the same command without --restart carries on',
  });
  t.same([(await lookUp('')).status, linesIn(api)], [0, inputs]);
});

t.test('--restart starts over from a damaged state', async (t) => {
  const api = await serveApi(t, crossref(3));
  const run = (more = '') => api.sh(`fetch-api crossref --search x --out out --fields doi --plain ${more}`);
  await run('--limit 2');
  const state = readFileSync(`${api.cwd}/out.state`);
  for (const damaged of [
    Buffer.from('not a database, '.repeat(99)),
    state.subarray(0, 4200),
    Buffer.from(state).fill(7, 4096),
  ]) {
    writeFileSync(`${api.cwd}/out.state`, damaged);
    t.match(await run(), { status: 1, stderr: /^fetch-api: .*out.state.*--restart\n$/ });
    t.same([(await run('--restart')).status, linesIn(api)], [0, dois(3)]);
  }
});
