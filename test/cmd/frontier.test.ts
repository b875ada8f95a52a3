import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { filter, ndjson, sh, start, tempDir, until } from '../support/run.ts';
import { redirect, serve, type Site } from '../support/server.ts';
import { newFrontier } from '../support/stores.ts';
import { page, pathsOf, PIPELINE, recordsIn, treePaths, treeSite } from '../support/site.ts';

t.jobs = 3;

async function frontierOf(t, pages: Site = treeSite(21), startPath = '/p/0') {
  const site = await serve(t, pages);
  const [cwd, db] = [tempDir(), await newFrontier()];
  await sh(`frontier add ${db} ${site.origin}${startPath}`, { cwd });
  return {
    site,
    cwd,
    db,
    run: (pipeline: string, env = {}) =>
      sh(`frontier run ${db} --out c.ndjson "$P"`, { cwd, env: { P: pipeline, ...env } }),
    status: async () => (await sh(`frontier status ${db}`, { cwd })).records[0],
    written: () => pathsOf(recordsIn(cwd, 'c.ndjson')),
  };
}

const QUIET_SUCCESS = { status: 0, stderr: /^$/ };

for (const pipeline of [
  `${PIPELINE} --fields title`,
  `${PIPELINE} | ${filter('{ url: r.url, title: r.title, links: r.links }')}`,
  `${filter('r')} | ${PIPELINE}`,
  `fetch-polite | grep About | links --keep | extract | sort`,
]) {
  t.test(`collects every page with ${pipeline}`, async (t) => {
    const { site, run, written } = await frontierOf(t);
    t.match(await run(pipeline), QUIET_SUCCESS);
    t.strictSame(written(), treePaths(21));
    t.strictSame(site.paths().sort(), treePaths(21));
  });
}

t.test('records that a filter drops are counted, and can be brought back', async (t) => {
  const { cwd, db, run, status, written } = await frontierOf(t);
  t.match(await run(`${PIPELINE} | grep nothing-has-this`), {
    status: 0,
    stderr: /^frontier: 1 dropped .*frontier retry/,
  });
  t.match((await sh(`frontier retry ${db}`, { cwd })).records, [{ requeued: 1 }]);
  t.match(await run(`${PIPELINE} | ${filter('r.title !== "page 1" && r')}`), {
    status: 0,
    stderr: /1 dropped/,
  });
  t.match(await status(), { done: 16, dropped: 1, todo: 0 });
  await sh(`frontier retry ${db}`, { cwd });
  t.match(await run(PIPELINE), QUIET_SUCCESS);
  t.strictSame(written(), treePaths(21));
});

t.test('skip follows the links of a page without writing it', async (t) => {
  const { run, written } = await frontierOf(t, treeSite(5));
  t.match(await run(`${PIPELINE} | ${filter('{ ...r, skip: !r.depth }')}`), QUIET_SUCCESS);
  t.strictSame(written(), treePaths(5).slice(1));
});

t.test('no filter can hide a failure or a redirect', async (t) => {
  const pages = {
    '/': page('start', '/gone', '/broken', '/old', '/new'),
    '/broken': { status: 500 },
    '/old': redirect('/new'),
    '/new': page('new'),
  };
  const { cwd, db, run, status } = await frontierOf(t, pages, '/');
  const result = await run(`${PIPELINE} | grep -v not_found | ${filter('{ url: r.url, links: r.links }')}`, {
    CRAWLPIPE_MAX_TRIES: '1',
  });
  t.match(result, { status: 75, stderr: /^frontier: 2 failed: [^\n]*\n$/ });
  t.match(await status(), { done: 2, alias: 1, failed: 2, retryable: 1, dropped: 0 });
  t.match((await sh(`frontier status ${db} --failures`, { cwd })).records, [
    { url: /gone$/, status: 404, error: { kind: 'permanent' } },
    { url: /broken$/, state: 'retryable', tries: 1 },
  ]);
  t.equal((await sh(`frontier status ${db} --check`, { cwd })).status, 75);
});

t.test('a cap holds across restarts of the pipeline', async (t) => {
  const { site, run, status, written } = await frontierOf(t);
  t.match(await run('fetch-polite --max-requests 8 | links --keep | extract | grep title | sort'), {
    status: 0,
  });
  t.same([site.paths().length, written().length], [8, 8]);
  t.match(await status(), { done: 8, todo: 13, dropped: 0, failed: 0 });
  await run(`${PIPELINE} | sort`, { CRAWLPIPE_TEST_MODE: '1' });
  t.equal(site.paths().length, 18);
});

t.test('a fetcher that waits its turn is not taken for idle', async (t) => {
  const { cwd, run, written } = await frontierOf(t, treeSite(2));
  await run(`echo >> starts; ${PIPELINE}`, { CRAWLPIPE_DELAY: '0.8' });
  t.equal(written().length, 2);
  t.ok(Number((await sh('wc -l < starts', { cwd })).stdout) <= 2, 'a busy machine may cost one restart');
});

t.test('a fetcher that starts only at the end of its input gets all of it', async (t) => {
  const { run, written } = await frontierOf(t);
  await run(`cat > urls; < urls ${PIPELINE}`);
  t.equal(written().length, 21);
});

t.test('a pipeline that is slow to start is not taken for stuck', async (t) => {
  const { cwd, run, written } = await frontierOf(t);
  await run(`echo >> starts; sleep 0.6; ${PIPELINE}`);
  t.equal(written().length, 21);
  t.ok(Number((await sh('wc -l < starts', { cwd })).stdout) <= 2, 'a busy machine may cost one restart');
});

for (const [pipeline, message] of [
  [`${PIPELINE} | (head -n 2; exit 3)`, /failed with status 3/],
  [`fetch-polite | (read -r line; kill -9 $BASHPID) | links --keep`, /failed with status 1(37|41)/],
  [`${PIPELINE} | no-such-filter`, /failed with status 127/],
  [`${PIPELINE} | grep '['`, /failed with status 2/],
  ['true', /ended before its input did/],
  ['fetch-polite | links | grep -v p/0.,.anchor', /links needs --keep/],
  [`${PIPELINE} | ${filter('r', 2)}`, /spread over many lines.*jq -c/],
  [`${PIPELINE} | ${filter('({ url: r.url, title: r.title })')}`, /came back without its links/],
] as const) {
  t.test(`a run ends, and nothing is lost, with ${pipeline}`, async (t) => {
    const { run, status, written } = await frontierOf(t);
    t.match(await run(pipeline), { status: 1, stderr: message });
    t.match(await status(), { taken: 0, dropped: 0, failed: 0 });
    await run(PIPELINE);
    t.strictSame(written(), treePaths(21));
  });
}

t.test('a pipeline whose parent is killed stops fetching', async (t) => {
  const { site, cwd, db } = await frontierOf(t, treeSite(100));
  const run = start(`exec frontier run ${db} 'fetch-polite --delay 0.1 | links --keep'`, { cwd });
  await until(() => site.paths().length >= 7);
  run.child.kill('SIGKILL');
  const asked = site.paths().length;
  t.equal((await run.finished).stderr, '');
  t.ok(site.paths().length <= asked + 2);
});

t.test('add keeps each URL once for each layer, with its fields; take leases them', async (t) => {
  const [cwd, db] = [tempDir(), await newFrontier()];
  const input = `${ndjson([
    { url: 'http://a.test/1', id: 7 },
    { url: 'http://a.test/1', layer: 2 },
  ])}HTTP://A.test:80/1#top\n{"url\nhttp://a.test/2\nb.test/1\n`;
  t.match(await sh(`frontier add ${db}`, { cwd, input }), {
    status: 1,
    stderr: /^frontier: line 4: not JSON: .*\n$/,
  });
  t.strictSame((await sh(`frontier take ${db} --limit 2 --lease 0`, { cwd })).records, [
    { url: 'http://a.test/1', id: 7 },
    { url: 'https://b.test/1' },
  ]);
  t.equal((await sh(`frontier take ${db}`, { cwd })).records.length, 4, 'a lease that has run out is void');
  t.equal((await sh(`frontier take ${db}`, { cwd })).stdout, '');
  const done = ndjson([
    { url: 'http://a.test/1', links: [{ url: 'http://a.test/2' }, { url: 'http://a.test/3' }] },
  ]);
  t.strictSame((await sh(`frontier done ${db}`, { cwd, input: done + done })).records, [
    { url: 'http://a.test/1' },
  ]);
  t.match((await sh(`frontier status ${db}`, { cwd })).records, [{ todo: 1, taken: 3, done: 1, total: 5 }]);
});

t.test('add keeps the order within each host of a long list, and queues a trickle as it comes', async (t) => {
  const db = await newFrontier();
  const urls = Array.from({ length: 60_000 }, (_, n) => `http://h${n % 3}.test/${n % 57_000}\n`);
  const { child, finished } = start(`frontier add ${db}`);
  child.stdin.write(urls.join(''));
  await until(async () => (await sh(`frontier status ${db}`)).records[0]?.todo === 57_000, 120_000);
  child.stdin.end('http://h0.test/0\nhttp://late.test/\n');
  t.match(await finished, QUIET_SUCCESS);
  t.strictSame(
    (await sh(`frontier take ${db} --limit 8 --plain`)).lines.sort(),
    [
      'h0.test/0',
      'h0.test/3',
      'h0.test/6',
      'h1.test/1',
      'h1.test/4',
      'h2.test/2',
      'h2.test/5',
      'late.test/',
    ].map((url) => `http://${url}`),
  );
  t.match((await sh(`frontier status ${db}`)).records, [{ total: 57_001 }]);
});

t.test('refuses what is not a frontier, and wrong usage', async (t) => {
  const cwd = tempDir();
  writeFileSync(join(cwd, 'notes.txt'), 'some notes of mine\n'.repeat(50));
  t.match(await sh('frontier status s.db', { cwd }), { status: 1, stderr: /no frontier at "s.db"/ });
  t.match(await sh('frontier add notes.txt http://a.test/', { cwd }), {
    status: 1,
    stderr: /cannot open the frontier .*not a database/,
  });
  t.match(await sh('frontier stats s.db'), { status: 2, stderr: /did you mean status/ });
  t.match(await sh('frontier take s.db --out x'), { status: 2, stderr: /--out does not go with take/ });
});
