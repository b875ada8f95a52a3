/** Nothing counts as seen before it is committed. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { RecentLinks } from '../../lib/frontier/recent-links.ts';
import { loopOn, RUNNERS } from '../support/loops.ts';
import { linesOf, root, sh, tempDir, until } from '../support/run.ts';
import { NOT_FOUND, redirect, serve, type Site } from '../support/server.ts';
import { page, pathsOf, recordsIn, treePaths, treeSite } from '../support/site.ts';

t.jobs = 3;

for (const runner of RUNNERS) {
  t.test(`${runner}: the links of a page that fails are still taken from another`, async (t) => {
    const items = [1, 2, 3, 4, 5].map((n) => `/item/${n}`);
    const pages = {
      '/': page('start', '/complex', '/good'),
      '/complex': page('complex', ...items) + '<div><i>'.repeat(30_000),
      '/good': page('good', ...items),
      ...Object.fromEntries(items.map((item) => [item, page(item)])),
    };
    const { run, titles } = await loopOn(t, runner, pages);
    t.match(await run({ extract: '--select title=title --select p=div+p' }), {
      status: 0,
      stderr: /1 too_complex/,
    });
    t.strictSame(titles(), [...items, 'good', 'start']);
  });
}

t.test('a link is not left out on account of a page that the loop does not have yet', async (t) => {
  const links = new RecentLinks();
  const isNewIn = (latest: number, delivered: number) => (
    links.advance({ latest, delivered }),
    links.isNew({ url: 'http://a.test/' })
  );
  t.strictSame(
    [isNewIn(1, 0), isNewIn(2, 0), links.has('http://a.test/'), isNewIn(3, 1)],
    [true, true, false, false],
  );
});

const DEDUPE = 'dedupe --near --state texts.db';
const TEXT = `<title>moths</title><p>${Array.from({ length: 50 }, (_, n) => `word${n}`).join(' ')}</p>`;

for (const [name, first, later] of [
  ['that redirects', redirect('/new', 301), redirect('/new', 301)],
  ['that is then withdrawn', TEXT, NOT_FOUND],
] as const) {
  t.test(
    `dedupe saw a URL ${name}, the run was killed, and another URL of the text comes first`,
    async (t) => {
      const pages: Site = { '/old': first, '/new': TEXT };
      const { site, cwd, run, launch, titles, frontier } = await loopOn(t, 'frontier run', pages, '/old');
      const killed = launch({ then: `${DEDUPE} | { cat > passed; touch ended; sleep 60; }` });
      await until(() => existsSync(join(cwd, 'ended')));
      process.kill(-killed.child.pid!, 'SIGKILL');
      await killed.finished;
      t.equal(recordsIn(cwd, 'passed').length, 1);

      pages['/old'] = later;
      await until(async () => (await frontier('take')).stdout);
      await frontier('add', `${site.origin}/new`);
      await run({ then: DEDUPE });
      await frontier('retry');
      await run({ then: DEDUPE });
      t.strictSame(titles(), ['moths']);
    },
  );
}

t.test('what the loop wrote stays seen, through a restart too', async (t) => {
  const pages: Site = { '/': page('start', '/one', '/two'), '/one': TEXT, '/two': TEXT };
  const { run, cwd } = await loopOn(t, 'frontier run', pages);
  await run({ then: DEDUPE, loop: '--max-pages 2' });
  await run({ then: DEDUPE });
  t.strictSame(pathsOf(recordsIn(cwd, 'c.ndjson')), ['/', '/one']);
  pages['/one'] = NOT_FOUND;
  await run({ then: DEDUPE, loop: '--restart' });
  t.strictSame(pathsOf(recordsIn(cwd, 'c.ndjson')), ['/']);
});

const [, PLAIN_LOOP] = /^```sh\n([^]*?)^```/m.exec(
  readFileSync(join(root, 'man/crawlpipe-examples.7.md'), 'utf8'),
)!;

t.test("the manual's loop on plain files gets every page once, under a cap and with redirects", async (t) => {
  const tree = treeSite(40);
  const site = await serve(t, (request, response) => {
    if (request.url === '/') return page('start', '/old', '/p/0', '/gone', '/older');
    return request.url!.startsWith('/old') ? redirect('/p/0') : tree(request, response);
  });
  const cwd = tempDir();
  const env = { CRAWLPIPE_MAX_REQUESTS: '6' };
  t.match(await sh(PLAIN_LOOP!.replace('https://example.org', site.origin), { cwd, env }), { status: 0 });
  const pages = recordsIn(cwd, 'pages.ndjson').map(({ final_url: url }) => ({ url }));
  t.strictSame([pathsOf(pages), recordsIn(cwd, 'todo.ndjson')], [['/', ...treePaths(40)], []]);
});

t.test('that loop ends on a dead host, with or without its last test', async (t) => {
  const site = await serve(t, {});
  await new Promise((resolve) => site.server.close(resolve));
  const script = PLAIN_LOOP!.replace('https://example.org', site.origin);
  const [cwd, env] = [tempDir(), { CRAWLPIPE_MAX_TRIES: '1' }];
  await sh(script, { cwd, env });
  t.strictSame(
    ['todo.ndjson', 'done.ndjson'].map((name) => linesOf(readFileSync(join(cwd, name), 'utf8')).length),
    [1, 1],
  );
  await sh(script.replace(/^.*\$fetched = 0.*$/m, ''), { cwd, env });
  t.strictSame(
    ['todo.ndjson', 'done.ndjson'].map((name) => linesOf(readFileSync(join(cwd, name), 'utf8')).length),
    [0, 5],
  );
});
