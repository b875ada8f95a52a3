/** Several workers on one frontier in PostgreSQL, sharing nothing else. */
import { copyFileSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { startPostgres } from '../support/databases.ts';
import { sh, start, tempDir, until } from '../support/run.ts';
import { NOT_FOUND, redirect, serve } from '../support/server.ts';
import {
  page,
  pathsOf,
  PIPELINE,
  QUIET_AFTER_KILL,
  recordsIn,
  treePaths,
  treeSite,
} from '../support/site.ts';

const QUIET_SUCCESS = { status: 0, stderr: /^$/ };
const server = await startPostgres(t);

/** Each has its own folder, home and state folder. */
function worker(t, line: string, env: Record<string, string>) {
  const cwd = tempDir();
  const { child, finished } = start(`exec ${line}`, { cwd, env });
  t.teardown(() => child.kill('SIGKILL'));
  const pages = () => recordsIn(cwd, 'out.ndjson');
  return { cwd, child, finished, pages };
}

const CRAWL = 'crawl --state "$DB" --out out.ndjson $STARTS';
const RUN = `frontier run "$DB" --out out.ndjson '${PIPELINE}'`;

t.test('four workers crawl 50 hosts while one is killed and the database restarts', async (t) => {
  const [PAGES, DELAY_MS] = [16, 1000];
  const sites = await Promise.all(Array.from({ length: 50 }, () => serve(t, treeSite(PAGES))));
  // On a busy machine a request is noticed late. It came no sooner than four turns of the event loop before.
  const turns = [];
  const timer = setInterval(() => turns.push(performance.now()), 1);
  t.teardown(() => clearInterval(timer));
  const earliest = (at: number) => turns[turns.findIndex((turn) => turn > at) - 4];
  const asked = () => sites.reduce((sum, site) => sum + site.paths().length, 0);
  const { url: DB } = await server.newDatabase();
  const STARTS = sites.map(({ origin }) => `${origin}/p/0`).join(' ');
  const env = { DB, STARTS, CRAWLPIPE_DELAY: `${DELAY_MS}ms` };
  await sh('frontier add "$DB" $STARTS', { env });
  const workers = [CRAWL, CRAWL, RUN, RUN].map((line) => worker(t, line, env));
  const [victim, ...survivors] = workers;

  const hasWritten = ({ cwd }) => statSync(join(cwd, 'out.ndjson'), { throwIfNoEntry: false })?.size;
  await until(() => asked() >= 150 && hasWritten(victim), 120_000);
  victim.child.kill('SIGKILL');
  await server.restart();
  t.ok(asked() < 50 * PAGES, 'both came in mid-crawl');
  for (const { finished } of survivors) t.match(await finished, QUIET_SUCCESS);

  // This cuts off what the dead worker wrote but had not committed.
  t.match(await sh('frontier done "$DB" --out out.ndjson', { cwd: victim.cwd, env }), QUIET_AFTER_KILL);
  t.strictSame(
    workers.flatMap(({ pages }) => pages().map(({ url }) => url)).sort(),
    sites.flatMap(({ origin }) => treePaths(PAGES).map((path) => origin + path)).sort(),
    'each page is in one of the files, once',
  );
  t.ok(workers.every(hasWritten), 'all took part');
  const gaps = sites.flatMap(({ requests }) =>
    requests.slice(1).map(({ at }, n) => at - earliest(requests[n].at)),
  );
  t.ok(Math.min(...gaps) >= DELAY_MS, `no gap at a host is under the delay: ${Math.min(...gaps)} ms`);
  const robots = sites.flatMap(({ requests }) => requests.filter(({ path }) => path === '/robots.txt'));
  t.ok(robots.length < 2 * 50, `robots.txt is shared: ${robots.length} requests`);
});

for (const signal of ['SIGKILL', 'SIGSTOP'] as const) {
  t.test(
    `after ${signal}, a waiting worker gets the URLs within 30 seconds, and none is written twice`,
    async (t) => {
      const held = [];
      const site = await serve(t, {
        '/': (_, response) => (held.push(response) === 1 ? undefined : page('start', '/next')),
        '/next': page('next'),
      });
      const { url: DB, query } = await server.newDatabase();
      const env = { DB, STARTS: `${site.origin}/` };
      const first = worker(t, CRAWL, env);
      await until(() => held.length === 1);
      const second = worker(t, CRAWL, env);
      await until(async () => (await query('SELECT FROM crawlpipe_frontier.workers')).length === 2);
      first.child.kill(signal);
      await until(() => held.length === 2, 30_000);
      t.match(await second.finished, QUIET_SUCCESS);
      t.strictSame(pathsOf(second.pages()), ['/', '/next']);
      if (signal === 'SIGKILL') return;
      held[0].writeHead(200, { 'content-type': 'text/html' }).end(page('start', '/next'));
      first.child.kill('SIGCONT');
      t.match(await first.finished, QUIET_SUCCESS);
      t.strictSame(first.pages(), []);
    },
  );
}

t.test('a page that workers reach by different redirects is written once', async (t) => {
  const numbers = Array.from({ length: 300 }, (_, n) => n);
  const site = await serve(t, ({ url }) =>
    url.startsWith('/to/') ? redirect(`/p/${Math.floor(Number(url.slice(4)) / 6)}`) : page(url),
  );
  const { url: DB } = await server.newDatabase();
  const env = { DB, STARTS: numbers.map((n) => `${site.origin}/to/${n}`).join(' ') };
  const workers = [1, 2, 3].map(() => worker(t, CRAWL, env));
  const stderr = /^(?:crawl: \d+ URLs? w\w+ redirected to \S+ for the time being; .*\n)?$/;
  for (const { finished } of workers) t.match(await finished, { status: 0, stderr });
  const targets = workers.flatMap(({ pages }) => pages().map(({ final_url }) => ({ url: final_url })));
  t.strictSame(pathsOf(targets), treePaths(50));
});

t.test('a host that refuses one worker is left alone by the next', async (t) => {
  const refusal = { status: 429, headers: { 'retry-after': '3600' } };
  const site = await serve(t, ({ url }) => (url === '/robots.txt' ? NOT_FOUND : refusal));
  const { url: DB } = await server.newDatabase();
  await sh(`frontier add ${DB} ${site.origin}/1 ${site.origin}/2 ${site.origin}/3`);
  for (const line of [RUN, CRAWL, RUN])
    t.equal((await worker(t, line, { DB, STARTS: site.origin }).finished).status, 75);
  t.equal(site.requests.length, 2);
  t.match((await sh(`fetch-hosts --state-dir ${DB}`)).records, [{ state: 'waiting', reason: /429/ }]);
});

t.test('no worker can restart the crawl under another, or write on in a copy of its output', async (t) => {
  let answer;
  const site = await serve(t, {
    '/': page('start', '/slow'),
    '/slow': () => new Promise((resolve) => (answer = resolve)),
    '/other': page('other'),
  });
  const { url: DB } = await server.newDatabase();
  const env = { DB, STARTS: site.origin };
  const first = worker(t, CRAWL, env);
  await until(() => answer);
  t.match(await sh(`${CRAWL} --restart`, { env }), { status: 75, stderr: /other runs are working/ });

  first.child.kill('SIGSTOP');
  const cwd = tempDir();
  for (const file of ['out.ndjson', 'out.ndjson.worker'])
    copyFileSync(join(first.cwd, file), join(cwd, file));
  await sh(`fetch-polite ${site.origin}/other | frontier done "$DB" --out out.ndjson`, { cwd, env });
  first.child.kill('SIGCONT');
  answer(page('slow'));
  t.match(await first.finished, { status: 1, stderr: /another worker is writing a copy/ });
  t.match((await sh('frontier status "$DB"', { env })).records, [{ done: 2, todo: 1 }]);
});

t.test('a crawl is moved to PostgreSQL after a kill, and goes on there', async (t) => {
  const site = await serve(t, treeSite(300));
  const refusing = await serve(t, { '/': { status: 429, headers: { 'retry-after': '3600' } } });
  const { url: DB } = await server.newDatabase();
  const env = { DB, STARTS: `${site.origin}/p/0`, CRAWLPIPE_STATE_DIR: tempDir() };
  await sh(`fetch-polite ${refusing.origin}`, { env });
  const local = worker(t, 'crawl --out out.ndjson --delay 20ms $STARTS', env);
  const { cwd } = local;
  const move = () => sh('frontier move out.ndjson.state "$DB"', { cwd, env });
  await until(() => site.paths().length >= 30);
  local.child.kill('SIGSTOP');
  t.match(await move(), { status: 75, stderr: /another run is working/ });
  local.child.kill('SIGKILL');
  await local.finished;

  const [status] = (await sh('frontier status out.ndjson.state', { cwd })).records;
  t.match(await move(), { ...QUIET_AFTER_KILL, records: [{ moved: status.total }] });
  t.strictSame((await sh('frontier status "$DB"', { env })).records, [status]);
  t.same((await sh('fetch-hosts --state-dir "$DB" --stopped --plain', { env })).lines, [
    new URL(refusing.origin).host,
  ]);
  const other = worker(t, `${CRAWL} --max-pages 20`, env);
  t.match(await other.finished, QUIET_SUCCESS);
  t.match(await sh(CRAWL, { cwd, env }), QUIET_AFTER_KILL);
  t.strictSame(pathsOf([...local.pages(), ...other.pages()]), treePaths(300));

  t.match(await sh('crawl --out out.ndjson $STARTS', { cwd, env }), {
    status: 1,
    stderr: /has moved to postgres/,
  });
  t.equal(local.pages().length, 280);
  t.notMatch(readFileSync(join(cwd, 'out.ndjson.state'), 'latin1'), 's3cret');
  t.match(await sh('frontier add b.db $STARTS; frontier move b.db "$DB"', { cwd, env }), {
    stderr: /not empty/,
  });
  t.match(await sh('frontier status b.db', { cwd }), QUIET_SUCCESS);
});

t.test('where latency is the limit, four workers need under a third of the round trips of one', async (t) => {
  const [HOSTS, PAGES, CONCURRENCY] = [50, 16, 4];
  /** The sites answer in rounds: when every worker has as many requests out as it may, or no more come. */
  async function roundsFor(count: number) {
    const waiting = [];
    let [rounds, timer] = [0, undefined];
    const answerAll = () => {
      rounds++;
      for (const answer of waiting.splice(0)) answer();
    };
    const tree = treeSite(PAGES);
    const inRounds = async (request, response) => {
      await new Promise((resolve) => {
        clearTimeout(timer);
        if (waiting.push(resolve) === count * CONCURRENCY) answerAll();
        else timer = setTimeout(answerAll, 3000);
      });
      return tree(request, response);
    };
    const sites = await Promise.all(Array.from({ length: HOSTS }, () => serve(t, inRounds)));
    const STARTS = sites.map(({ origin }) => `${origin}/p/0`).join(' ');
    const env = { DB: (await server.newDatabase()).url, STARTS, CRAWLPIPE_DELAY: '1ms' };
    const workers = Array.from({ length: count }, () =>
      worker(t, `${CRAWL} --concurrency ${CONCURRENCY}`, env),
    );
    for (const { finished } of workers) t.match(await finished, QUIET_SUCCESS);
    t.equal(workers.flatMap(({ pages }) => pages()).length, HOSTS * PAGES);
    return rounds;
  }
  const [one, four] = [await roundsFor(1), await roundsFor(4)];
  // The last rounds are not full, and how many of them there are depends on how the hosts fell to the workers.
  t.ok(one >= 3 * four, `${one} rounds against ${four}`);
});
