import { appendFileSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { sh, start, tempDir, until } from '../support/run.ts';
import { NOT_FOUND, redirect, serve } from '../support/server.ts';
import { page, pathsOf, recordsIn, treePaths, treeSite } from '../support/site.ts';
import { newFrontier } from '../support/stores.ts';

t.jobs = 3;

t.test('collects every page once, silently, and has nothing to do the next time', async (t) => {
  const site = await serve(t, treeSite(400));
  const cwd = tempDir();
  const line = `crawl ${site.origin}/p/0 --per-host 8 --out corpus.ndjson`;
  t.match(await sh(line, { cwd }), { status: 0, stdout: /^$/, stderr: /^$/ });
  t.match(await sh(line, { cwd }), { status: 0, stderr: /^$/ });
  const records = recordsIn(cwd, 'corpus.ndjson');
  t.strictSame(pathsOf(records), treePaths(400));
  t.strictSame(site.paths().sort(), treePaths(400));
  t.match(records[1], {
    title: /^page/,
    text: /About page/,
    depth: 1,
    parent: `${site.origin}/p/0`,
    status: 200,
  });
  t.same(
    ['body', 'headers', 'links'].filter((field) => field in records[1]),
    [],
  );
  t.strictSame(readdirSync(cwd).sort(), ['corpus.ndjson', 'corpus.ndjson.state']);
});

t.test(
  'goes breadth first, and --max-depth counts the shortest way even when that is found late',
  async (t) => {
    const slowly = (body: string) => () => new Promise((resolve) => setTimeout(resolve, 400, body));
    const site = await serve(t, {
      '/': page('start', '/slow', '/a'),
      '/a': page('a', '/b'),
      '/b': page('b', '/x'),
      '/slow': slowly(page('slow', '/x')),
      '/x': page('x', '/y'),
      '/y': page('y', '/too-deep'),
    });
    const { records } = await sh(`crawl ${site.origin}/ --per-host 4 --max-depth 3`);
    t.strictSame(Object.fromEntries(records.map(({ title, depth }) => [title, depth])), {
      start: 0,
      slow: 1,
      a: 1,
      b: 2,
      x: 2,
      y: 3,
    });
  },
);

t.test('stays in scope, and follows a start URL that moves', async (t) => {
  const outside = await serve(t, () => page('outside'));
  const home = await serve(t, {
    '/': page('home', '/a', '/away', '/photo', '/photo.jpg', `${outside.origin}/linked`),
    '/a': page('a'),
    '/away': redirect(`${outside.origin}/redirected`),
    '/photo': { headers: { 'content-type': 'image/png' }, body: 'PNG' },
  });
  const old = await serve(t, { '/': redirect(`${home.origin}/`) });
  const result = await sh(`crawl ${old.origin}/`);
  t.strictSame(result.records.map(({ title }) => title).sort(), ['a', 'home']);
  t.match(result, { status: 0, stderr: /^crawl: 2 failed: (1 (out_of_scope|unsupported_type)(, )?){2}\n$/ });
  t.strictSame(outside.requests, []);
  t.notOk(home.paths().includes('/photo.jpg'));
  await sh(`crawl ${home.origin}/ --any-host`);
  t.strictSame(outside.paths().sort(), ['/linked', '/redirected']);
});

t.test('writes a page with several URLs once', async (t) => {
  const site = await serve(t, {
    '/': page('start', '/old', '/new', '/older', '/new?utm_source=x', '/late'),
    '/old': redirect('/new'),
    '/older': redirect('/old'),
    '/late': redirect('/later'),
    '/later': page('later', '/later'),
    '/new': page('new'),
  });
  const [cwd, db] = [tempDir(), await newFrontier()];
  const { records } = await sh(`crawl ${site.origin}/ --per-host 4 --state ${db}`, { cwd });
  t.strictSame(records.map(({ title }) => title).sort(), ['later', 'new', 'start']);
  t.equal(site.paths().filter((path) => path === '/later').length, 1);
  t.match((await sh(`frontier status ${db}`, { cwd })).records, [{ done: 3, alias: 3, todo: 0 }]);
});

t.test('gives each host its turn', async (t) => {
  const hrefs = Array.from({ length: 2000 }, (_, n) => `/${n}`);
  const large = await serve(t, ({ url }) => (url === '/' ? page('large', ...hrefs) : page('leaf')));
  const small = await serve(t, treeSite(5));
  const run = start(`crawl ${large.origin}/ ${small.origin}/p/0 --delay 20ms`);
  await until(() => small.paths().length === 5);
  t.ok(large.paths().length < 500);
  process.kill(-run.child.pid!, 'SIGTERM');
  await run.finished;
});

t.test('caps leave the rest todo', async (t) => {
  const site = await serve(t, treeSite(30));
  const cwd = tempDir();
  const line = `crawl ${site.origin}/p/0 --per-host 4 --out c.ndjson`;
  t.match(await sh(`${line} --max-pages 7`, { cwd }), { status: 0, stderr: /^$/ });
  t.same([recordsIn(cwd, 'c.ndjson').length, site.paths().length], [7, 7]);
  t.match(await sh(line, { cwd, env: { CRAWLPIPE_TEST_MODE: '1' } }), { status: 0 });
  t.same([recordsIn(cwd, 'c.ndjson').length, site.paths().length], [17, 17]);
  await sh(line, { cwd });
  t.strictSame(pathsOf(recordsIn(cwd, 'c.ndjson')), treePaths(30));
});

t.test('a later run retries what can still succeed, five times at most', async (t) => {
  let isWell = false;
  const broken = { status: 500 };
  const site = await serve(t, {
    '/': page('start', '/gone', '/flaky', '/broken'),
    '/flaky': () => (isWell ? page('flaky') : broken),
    '/broken': broken,
  });
  const cwd = tempDir();
  const crawl = () => sh(`crawl ${site.origin}/ --max-tries 1 --out c.ndjson`, { cwd });
  t.match(await crawl(), { status: 75, stderr: 'crawl: 3 failed: 2 server_error, 1 not_found\n' });
  isWell = true;
  const statuses = [];
  for (let run = 0; run < 5; run++) statuses.push((await crawl()).status);
  t.strictSame(statuses, [75, 75, 75, 0, 0]);
  t.strictSame(pathsOf(recordsIn(cwd, 'c.ndjson')), ['/', '/flaky']);
  const asked = (path: string) => site.paths().filter((each) => each === path).length;
  t.strictSame(['/gone', '/flaky', '/broken'].map(asked), [1, 2, 5]);
});

t.test('a host that refuses is left for a later run, and the others go on', async (t) => {
  const hrefs = Array.from({ length: 300 }, (_, n) => `/${n}`);
  const refusing = await serve(t, ({ url }) =>
    url === '/robots.txt' ? NOT_FOUND : url === '/' ? page('start', ...hrefs) : { status: 429 },
  );
  const willing = await serve(t, treeSite(20));
  const [cwd, db] = [tempDir(), await newFrontier()];
  const result = await sh(`crawl ${refusing.origin}/ ${willing.origin}/p/0 --state ${db}`, { cwd });
  t.same([result.status, result.records.length], [75, 21]);
  const [{ todo, retryable }] = (await sh(`frontier status ${db}`, { cwd })).records;
  t.equal(todo + retryable, 300);
  t.ok(refusing.paths().length <= 6);
});

t.test('ends in a trap, and says why', async (t) => {
  const folders = await serve(t, () => page('again', 'x/y/'));
  t.match(await sh(`crawl ${folders.origin}/`), {
    status: 0,
    stderr: /left a trap at .*x\/y\/: its path repeats itself/,
  });
  t.ok(folders.paths().length < 10);

  const years = await serve(t, ({ url }) => page('year', `?y=${Number(url!.split('=')[1] ?? 0) + 1}`));
  const [cwd, db] = [tempDir(), await newFrontier()];
  t.match(await sh(`crawl ${years.origin}/ --state ${db} --fields url`, { cwd }), {
    status: 0,
    stderr: /chain of 1001 links/,
  });
  t.equal((await sh(`crawl ${years.origin}/ --state ${db} --trap-depth 1005`, { cwd })).records.length, 5);
});

t.test('--revisit writes only what has changed', async (t) => {
  let [edition, served] = ['first', 0];
  const site = await serve(t, {
    '/': ({ headers }) =>
      headers['if-none-match'] === '"1"'
        ? { status: 304 }
        : { headers: { etag: '"1"' }, body: page('start', '/news', '/same') },
    '/news': () => page(edition, ...(edition === 'first' ? [] : ['/fresh'])),
    '/same': () => `${page('same')}<!-- ${served++} -->`,
    '/fresh': page('fresh'),
  });
  const [cwd, db] = [tempDir(), await newFrontier()];
  const titles = async (age: string) =>
    (await sh(`crawl ${site.origin}/ --state ${db} --revisit ${age}`, { cwd })).records.map(
      ({ title }) => title,
    );
  t.strictSame(await titles('0'), ['start', 'first', 'same']);
  edition = 'second';
  t.strictSame(await titles('1d'), []);
  t.strictSame(await titles('0'), ['second', 'fresh']);
  t.strictSame(await titles('0'), []);
  t.strictSame(
    site.requests.filter(({ path }) => path === '/').map(({ headers }) => headers['if-none-match']),
    [undefined, '"1"', '"1"', '"1"'],
  );
});

t.test('--sitemaps finds pages that nothing links to', async (t) => {
  const xml = (body: string) => ({ headers: { 'content-type': 'application/xml' }, body });
  const site = await serve(t, {
    '/robots.txt': () => ({
      headers: { 'content-type': 'text/plain' },
      body: `Sitemap: ${site.origin}/index.xml`,
    }),
    '/index.xml': () =>
      xml(`<sitemapindex><sitemap><loc>${site.origin}/part.xml</loc></sitemap></sitemapindex>`),
    '/part.xml': () => xml(`<urlset><url><loc>${site.origin}/lone.html</loc></url></urlset>`),
    '/lone.html': page('lone'),
    '/': page('start'),
  });
  const result = await sh(`crawl ${site.origin}/ --sitemaps --include 'html$'`);
  t.strictSame([pathsOf(result.records), result.stderr], [['/', '/lone.html'], '']);
});

t.test('never overwrites a file that it cannot account for', async (t) => {
  const site = await serve(t, treeSite(3));
  const cwd = tempDir();
  const file = join(cwd, 'c.ndjson');
  const crawl = (options = '') => sh(`crawl ${site.origin}/p/0 --out c.ndjson ${options}`, { cwd });
  const refuses = async (reason: RegExp, options = '') => {
    const before = readFileSync(file, 'utf8');
    const result = await crawl(options);
    t.match(result, { status: 1, stderr: reason });
    t.match(result.stderr, '--restart');
    t.equal(readFileSync(file, 'utf8'), before);
  };
  writeFileSync(file, 'precious\n');
  await refuses(/no state/);
  await crawl('--restart');
  await refuses(/begun as ndjson/, '--format csv --fields url');
  appendFileSync(file, '{"url":"half a li');
  await crawl();
  t.strictSame(pathsOf(recordsIn(cwd, 'c.ndjson')), treePaths(3));
  truncateSync(file, 10);
  await refuses(/shorter/);
  writeFileSync(file, 'another file\n'.repeat(1000));
  await refuses(/has changed/);
});

t.test('a CSV file gets its header once', async (t) => {
  const site = await serve(t, treeSite(3));
  const line = `crawl ${site.origin}/p/0 --out c.csv --format csv --fields title,depth`;
  t.equal(
    (await sh(`${line} --max-pages 1 && ${line} && cat c.csv`)).stdout,
    '\ufefftitle,depth\npage 0,0\npage 1,1\npage 2,1\n',
  );
});

t.test('a second run on the same file or frontier exits with 75', async (t) => {
  const site = await serve(t, { '/': () => undefined });
  const cwd = tempDir();
  const first = start(`exec crawl ${site.origin}/ --out c.ndjson`, { cwd });
  await until(() => site.paths().length > 0);
  t.match(await sh(`crawl ${site.origin}/ --out c.ndjson --restart`, { cwd }), {
    status: 75,
    stderr: /another run is writing/,
  });
  t.match(await sh('frontier run c.ndjson.state fetch-polite', { cwd }), {
    status: 75,
    stderr: /another run is working/,
  });
  t.match((await sh('frontier status c.ndjson.state', { cwd })).records, [{ taken: 1 }]);
  first.child.kill('SIGKILL');
  await first.finished;
  t.match((await sh('frontier status c.ndjson.state', { cwd })).records, [{ taken: 0, todo: 1 }]);
  t.equal(site.paths().length, 1);
});

t.test('says in one line why it cannot start', async (t) => {
  const site = await serve(t, {});
  const gone = await serve(t, {});
  await new Promise((resolve) => gone.server.close(resolve));
  t.match(await sh(`crawl ${site.origin}/ --quiet`), {
    status: 1,
    stderr: /^crawl: cannot start from .*404.*\n$/,
  });
  t.match(await sh(`crawl ${gone.origin}/ --max-tries 1 --quiet`), {
    status: 1,
    stderr: /^crawl: cannot start from .*\n$/,
  });
  t.match(await sh(`crawl ${site.origin}/ --same-hots`), {
    status: 2,
    stderr: /^crawl: unknown option "--same-hots"; did you mean --same-host\?.*\n$/,
  });
  t.match(await sh(`crawl ${site.origin}/ --out no/such/folder`), {
    status: 1,
    stderr: /^crawl: cannot write .*no such file.*\n$/,
  });
});

t.test('stops silently when its reader does', async (t) => {
  const site = await serve(t, treeSite(100_000));
  t.match(await sh(`crawl ${site.origin}/p/0 | head -1`), { status: 141, stderr: /^$/ });
  t.ok(site.paths().length < 2000);
});

t.test(
  'writes the pages of a host in the order of their links, however the answers overtake each other',
  async (t) => {
    const tree = treeSite(60);
    const site = await serve(t, async (request, response) => {
      await new Promise((resolve) => setTimeout(resolve, request.url!.endsWith('1') ? 40 : 0));
      return tree(request, response);
    });
    const { lines } = await sh(`crawl ${site.origin}/p/0 --per-host 8 --fields title --plain`);
    t.strictSame(
      lines,
      Array.from({ length: 60 }, (_, n) => `page ${n}`),
    );
  },
);

t.test('a page that hangs does not keep back those behind it', async (t) => {
  const site = await serve(t, { '/': page('start', '/hangs', '/a'), '/hangs': () => {}, '/a': page('a') });
  const run = start(`exec crawl ${site.origin}/ --per-host 2 --fields title --plain`);
  await until(() => run.output.stdout.includes('a\n'));
  run.child.kill();
  t.strictSame((await run.finished).lines, ['start', 'a']);
});

t.test('warns of a selector that matches nothing on any page', async (t) => {
  const site = await serve(t, treeSite(3));
  const { stderr } = await sh(`crawl ${site.origin}/p/0 --select about=p --select price=.price`);
  t.match(stderr, /^crawl: nothing on any page matched .*\.price.*\n$/);
});
