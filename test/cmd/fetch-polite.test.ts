import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { closedOrigin, gapsOf, numbered, outcomes } from '../support/door.ts';
import { linesOf, sh, start, tempDir, until } from '../support/run.ts';
import { redirect, serve } from '../support/server.ts';
import { soak } from '../support/soak.ts';

t.test('a page, with the fields of a CSV row, and nothing on stderr', async (t) => {
  const { origin } = await serve(t, { '/old': redirect('/dir/new'), '/dir/new': '<a href=x>x</a>' });
  const input = `\ufeffid,name,url\r\n007,"Morus, L.",${origin}/old\r\n`;
  const { records, status, stderr } = await sh('fetch-polite | links --keep', { input });
  t.match(records, [
    {
      id: '007',
      name: 'Morus, L.',
      url: `${origin}/old`,
      final_url: `${origin}/dir/new`,
      status: 200,
      content_type: 'text/html',
      ip: '127.0.0.1',
      fetched_at: /Z$/,
      links: [{ url: `${origin}/dir/x` }],
    },
  ]);
  t.same([status, stderr], [0, '']);
});

t.test('fed its own output, it redoes only what can still succeed', async (t) => {
  let isDown = true;
  const site = await serve(t, { '/a': 'a', '/b': () => (isDown ? { status: 500 } : 'b') });
  const first = await sh(`fetch-polite --max-tries 1 ${site.origin}/{a,b,c}`);
  t.same([first.status, first.stderr], [75, 'fetch-polite: 2 failed: 1 server_error, 1 not_found\n']);
  isDown = false;
  const second = await sh('fetch-polite --verbose', { input: first.stdout });
  t.same([second.status, outcomes(second.records).sort()], [0, [200, 200, 'not_found']]);
  t.same(site.paths().slice(3), ['/b']);
  t.match(second.stderr, `fetch-polite: ${site.origin}/b\n`);
});

t.test('mistakes get one clear message', async (t) => {
  const { origin } = await serve(t, () => 'page');
  const cases = [
    ['fetch-polite http://a.invalid/', 2, /^fetch-polite: no user agent: set --user-agent.*\n$/],
    [`fetch-polite --header nonsense ${origin}`, 2, /^fetch-polite: --header: expected.*\n$/],
    [
      `touch f; fetch-polite --state-dir f/x ${origin}`,
      1,
      /^fetch-polite: cannot use the state folder "f\/x": .*\n$/,
    ],
    [
      `fetch-polite --log no/log.csv ${origin}`,
      1,
      /^fetch-polite: cannot write the log "no\/log.csv": .*\n$/,
    ],
    [`printf '%s\\n' ${origin} '{"url' | fetch-polite`, 1, /^fetch-polite: line 2: not JSON.*\n$/],
    [
      `fetch-polite --max-tries 1 ${await closedOrigin()}`,
      75,
      /^fetch-polite: 1 failed: 1 connection_failed\n$/,
    ],
  ] as const;
  for (const [script, status, stderr] of cases) t.match(await sh(script), { status, stderr }, script);
});

t.test('it streams, and a signal ends it on a whole line', async (t) => {
  const { origin } = await serve(t, () => 'page');
  const { child, output, finished } = start('exec fetch-polite');
  child.stdin.write(`${origin}\n`);
  await until(() => output.stdout.endsWith('\n'));
  child.kill('SIGTERM');
  t.match(await finished, { status: 143, stderr: /^$/, records: [{ body: 'page' }] });
});

t.test('a reader that stalls holds it back, and one that leaves stops it', async (t) => {
  const site = await serve(t, () => 'x'.repeat(100_000));
  const cwd = tempDir();
  const { child, finished } = start(
    'fetch-polite --per-host 4 | (until [ -e go ]; do sleep 0.05; done; head -1)',
    { cwd },
  );
  child.stdin.end(numbered(site.origin, 5000).join('\n'));
  await until(() => site.requests.length > 5);
  await sleep(500);
  writeFileSync(join(cwd, 'go'), '');
  const { status, stderr, records } = await finished;
  t.same([status, stderr, records.length], [141, '', 1]);
  t.ok(site.requests.length < 100, `${site.requests.length} requests`);
});

t.test('50,000 URLs of one host do not hold up another', async (t) => {
  const [a, b] = [await serve(t, () => 'a'), await serve(t, () => 'b')];
  const { child, finished } = start('exec fetch-polite --delay 30');
  child.stdin.end([...numbered(a.origin, 50_000), b.origin].join('\n'));
  await until(() => b.requests.length > 0);
  t.same(a.paths(), []);
  child.kill();
  await finished;
});

t.test('eight processes keep one delay, one robots.txt and one log', async (t) => {
  const site = await serve(t, () => ({ headers: { connection: 'close' } }));
  const cwd = tempDir();
  const { records } = await sh(
    `for n in {1..8}; do fetch-polite --delay 0.2 --per-host 4 --log log.csv ${site.origin}/$n/{a,b} & done; wait`,
    { cwd },
  );
  t.same(outcomes(records), Array(16).fill(200));
  const [header, ...rows] = linesOf(readFileSync(join(cwd, 'log.csv'), 'utf8'));
  t.equal(header, 'time,url,method,host,purpose,status,kind,code,bytes,latency_ms,cache,user_agent');
  t.equal(rows.length, site.requests.length);
  t.ok(rows.filter((row) => row.includes(',robots,')).length < 8);
  const written = rows.map((row) => ({ at: Date.parse(row.split(',')[0]) })).sort((a, b) => a.at - b.at);
  t.ok(Math.min(...gapsOf(written)) >= 200, `written ${gapsOf(written)}`);
  // On a loaded machine the server itself can be late to see a request.
  t.ok(Math.min(...gapsOf(site.requests)) > 100, `seen ${gapsOf(site.requests).map(Math.round)}`);
});

t.test('a slot holds across processes, until its holder is killed', async (t) => {
  const site = await serve(t, { '/hang': () => undefined, '/next': 'page' });
  const env = { CRAWLPIPE_STATE_DIR: tempDir(), CRAWLPIPE_DELAY: '0.01' };
  const holder = start(`exec fetch-polite ${site.origin}/hang`, { env });
  await until(() => site.paths().length === 1);
  t.same(outcomes((await sh(`fetch-polite --for 0.7 ${site.origin}/next`, { env })).records), ['capped']);
  holder.child.kill('SIGKILL');
  await holder.finished;
  t.same(outcomes((await sh(`fetch-polite --for 5 ${site.origin}/next`, { env })).records), [200]);
});

t.test('test mode comes from the environment, and a cap is no error', async (t) => {
  const site = await serve(t, () => 'page');
  const { status, records } = await sh('fetch-polite', {
    input: numbered(site.origin, 500).join('\n'),
    env: { CRAWLPIPE_TEST_MODE: '1' },
  });
  t.same([status, records.length, site.paths().length], [0, 500, 10]);
});

t.test('--for ends it although its input stays open', async (t) => {
  const { origin } = await serve(t, () => 'page');
  const { child, finished } = start('exec fetch-polite --for 0');
  child.stdin.write(`${origin}\n`);
  t.match(await finished, { status: 0, records: [{ error: { code: 'capped' } }] });
});

t.test('in a loop, cookies, logins and caps outlast restarts of the pipeline', async (t) => {
  const site = await serve(t, ({ url }) => ({
    headers: url === '/0' ? { 'set-cookie': 'id=7' } : {},
    body: `<a href=/${Number(url.slice(1)) + 1}>on</a>`,
  }));
  // tac holds every record back until its input ends.
  const pipeline = 'fetch-polite --max-requests 3 --basic-auth a:b | links --keep | tac';
  const { status } = await sh(
    `echo ${site.origin}/0 | frontier add f.db; frontier run f.db --out out '${pipeline}'`,
  );
  t.same([status, site.paths()], [0, ['/0', '/1', '/2']]);
  t.match(site.requests.at(-1).headers, { cookie: 'id=7', authorization: 'Basic YTpi' });
});

t.test('a login goes only where the user clearly meant it, and the user is told', async (t) => {
  const other = await serve(t, () => ({ status: 401 }));
  const own = await serve(t, {
    '/': `<a href=${other.origin}/x>x</a><a href=/a>a</a>`,
    '/a': 'a',
    '/away': redirect(other.origin),
  });
  const env = { CRAWLPIPE_BASIC_AUTH: 'a:b' };
  const loginsAt = ({ requests }) => requests.splice(0).filter(({ headers }) => headers.authorization).length;
  const several = /^[\w-]+: the URLs have several origins: .*--auth-origin.*\n$/;
  const cases = [
    [`fetch-polite ${own.origin} | links --plain | fetch-polite`, 2, several],
    [`fetch-polite ${own.origin} | links --plain | crawl`, 2, several],
    [`fetch-polite ${own.origin} | links | fetch-polite`, 2, /the URLs are links: .*--auth-origin/],
    [
      `fetch-polite ${own.origin} | links --plain | fetch-polite --auth-origin ${own.origin}`,
      0,
      /not sent to/,
    ],
    [`echo ${own.origin}/away | fetch-polite`, 0, `were not sent to ${other.origin};`],
  ] as const;
  for (const [script, status, stderr] of cases) {
    t.match(await sh(script, { env }), { status, stderr }, script);
    t.same([loginsAt(own) > 0, loginsAt(other)], [true, 0], script);
  }
  await sh(`fetch-polite ${own.origin}/a ${other.origin}`, { env });
  t.same([loginsAt(own), loginsAt(other)], [2, 2]);
});

t.test('one page 10,000 times fits in a small heap', async (t) => {
  const { origin } = await serve(t, () => 'x'.repeat(10_000));
  const { status, stdout } = await sh('fetch-polite --per-host 8 --plain | wc -c', {
    input: `${origin}/\n`.repeat(10_000),
    env: { NODE_OPTIONS: '--max-old-space-size=40' },
  });
  t.same([status, Number(stdout)], [0, 10_000 * 10_001]);
});

t.test('a small soak', async (t) => void (await soak(t, { urls: 1500, hosts: 50, tries: 1 })));
