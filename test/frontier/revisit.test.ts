import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { blog, named, ONLY_POSTS } from '../support/blog.ts';
import { loopOn, RUNNERS } from '../support/loops.ts';
import { parseNdjson, sh } from '../support/run.ts';
import { NOT_FOUND, serve } from '../support/server.ts';
import { page, pathsOf } from '../support/site.ts';

t.jobs = 2;

for (const runner of RUNNERS) {
  t.test(`${runner}: after each night the file is the site`, async (t) => {
    const model = blog(12);
    const { run, read, cwd, site, frontier } = await loopOn(t, runner, model.handler);
    await frontier('add', `${site.origin}/sitemap.xml`);
    async function night(news: string) {
      const { status, stderr } = await run({ loop: '--revisit 7d', extract: ONLY_POSTS });
      t.strictSame(
        [status, /\d+ new.*/.exec(stderr)?.[0] ?? '', named(read())],
        [0, news, model.now()],
        news,
      );
    }
    await night('');
    const { ino } = statSync(join(cwd, 'c.ndjson'));
    model.write('new1');
    await night('1 new, 0 changed, 0 gone');
    t.strictSame(
      [statSync(join(cwd, 'c.ndjson')).ino, existsSync(join(cwd, 'c.ndjson.history'))],
      [ino, false],
    );
    model.write('post3', 'rewritten');
    model.withdraw('post4');
    model.rename('post5', 'new5');
    await night('1 new, 1 changed, 1 gone');
    model.write('post4', 'restored');
    model.write('post3', 'again');
    await night('1 new, 1 changed, 0 gone');
    const history = parseNdjson(read('c.ndjson.history'));
    t.strictSame(
      history.map(({ title, replaced_at, gone_at }) => [
        title,
        Date.parse(replaced_at) > 0,
        Date.parse(gone_at) > 0,
      ]),
      [
        ['post5', true, false],
        ['post4', false, true],
        ['post3', true, false],
        ['rewritten', true, false],
      ],
    );
    const words = await sh(
      'words --fields word,count --plain c.ndjson | grep -e ^post3 -e ^rewritten -e ^parts',
      { cwd },
    );
    t.equal(words.stdout, 'parts\t13\n');
  });
}

t.test('without a sitemap, pagination is followed as far as there is news', async (t) => {
  const model = blog(1000, { hasSitemap: false });
  const { run, read, site } = await loopOn(t, 'crawl', model.handler);
  async function night() {
    site.requests.length = 0;
    const { stderr } = await run({ loop: '--sitemaps --revisit 7d', extract: ONLY_POSTS });
    t.match(stderr, /has no sitemap in robots.txt or at \/sitemap.xml, and its start page names no feed/);
    t.strictSame(named(read()), model.now());
    return site.paths();
  }
  await night();
  t.ok((await night()).length <= 9);
  for (let n = 0; n < 25; n++) model.write(`new${n}`);
  model.rename('post500', 'new500');
  t.strictSame(
    (await night()).filter((path) => path.startsWith('/page')),
    ['/page/2', '/page/3', '/page/4'],
  );
});

t.test('a site that is down for a night loses nothing', async (t) => {
  const model = blog(12);
  const { run, read, cwd } = await loopOn(t, 'crawl', model.handler);
  await run({ loop: '--sitemaps' });
  const before = read();
  for (const [outage, age] of [
    [page('maintenance'), '7d'],
    [page('maintenance'), '0'],
    [NOT_FOUND, '0'],
  ] as const) {
    model.state.outage = outage;
    await run({ loop: `--sitemaps --revisit ${age}` });
    t.equal(read(), before);
    model.state.outage = undefined;
    t.match(await run({ loop: '--sitemaps --revisit 7d' }), {
      status: 0,
      stderr: /^crawl: 0 new, 0 changed, 0 gone\n$/,
    });
  }
  model.state.outage = { status: 500 };
  await run({ loop: '--sitemaps --revisit 0' });
  t.strictSame([read(), existsSync(join(cwd, 'c.ndjson.history'))], [before, false]);
});

t.test('rows of a CSV file without URLs are replaced page by page, whatever the cache holds', async (t) => {
  const model = blog(3);
  const { run, read } = await loopOn(t, 'crawl', model.handler);
  const extract = `${ONLY_POSTS} --each i --select 'row=::html' --format csv --fields row`;
  const options = { loop: '--revisit 0', fetch: '--cache use --cache-dir cache', extract };
  model.write('post1', 'two\n"lines"');
  await run(options);
  model.write('post1', 'one');
  model.withdraw('post2');
  await run(options);
  t.equal(read().replace(/<\/?i>/g, ''), '\ufeffrow\n1 post0\n2 post0\n1 one\n2 one\n');
  t.equal(
    read('c.ndjson.history')
      .replace(/<\/?i>/g, '')
      .replace(/\d{4}-[^Z]+Z/g, 'T'),
    '\ufeffrow,replaced_at,gone_at\n1 post2,,T\n2 post2,,T\n"1 two\n""lines""",T,\n"2 two\n""lines""",T,\n',
  );
});

t.test('--sitemaps falls back on the feeds that the start page names', async (t) => {
  const site = await serve(t, {
    '/': `<link rel=alternate type=application/rss+xml href=/feed>${page('start')}`,
    '/feed': {
      headers: { 'content-type': 'text/xml' },
      body: '<rss><channel><item><link>/lone</link></item></channel></rss>',
    },
    '/lone': page('lone'),
  });
  const { records, stderr } = await sh(`crawl ${site.origin}/ --sitemaps`);
  t.strictSame([pathsOf(records), stderr], [['/', '/lone'], '']);
});

for (const runner of RUNNERS) {
  t.test(`${runner}: a page with the text of its canonical is an alias, whichever comes first`, async (t) => {
    const copyOf = (name: string, title = name) => `<link rel=canonical href="/${name}">${page(title)}`;
    const { run, read } = await loopOn(t, runner, {
      '/': page('start', '/a?1', '/a', '/a?2', '/b?1', '/c?1', '/d?1', '/more'),
      '/more': page('more', '/b', '/c', '/a?3'),
      ...Object.fromEntries(
        ['/a?1', '/a', '/a?2', '/a?3', '/b?1', '/b', '/c', '/d?1'].map((path) => [path, copyOf(path[1]!)]),
      ),
      '/c?1': copyOf('c', 'another text'),
    });
    for (const loop of ['', '--revisit 0']) {
      await run({ loop });
      t.strictSame(pathsOf(parseNdjson(read())), ['/', '/a', '/b', '/c', '/c?1', '/d?1', '/more']);
    }
  });
}
