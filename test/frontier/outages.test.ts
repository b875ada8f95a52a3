/** What a revisit must not take for news: a site that goes down under it, or a change of the user's own mind. */
import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { noteOf } from '../../lib/frontier/entry.ts';
import { withFrontier } from '../../lib/frontier/open.ts';
import { outSettingName } from '../../lib/frontier/out-name.ts';
import { blog, named, ONLY_POSTS } from '../support/blog.ts';
import { loopOn } from '../support/loops.ts';
import { parseNdjson } from '../support/run.ts';
import { NOT_FOUND, redirect, type Handler, type Reply } from '../support/server.ts';
import { page } from '../support/site.ts';

t.jobs = 2;

const MAINTENANCE = page('maintenance');

/** A crawled blog, and a way to take it down at one path and bring it up at another. */
async function crawledBlog(t, runner: Parameters<typeof loopOn>[1] = 'crawl', extract = ONLY_POSTS) {
  const model = blog(9);
  let outage: { reply?: Reply; from?: string; until?: string } = {};
  const handler: Handler = (request, ...rest) => {
    if (request.url === outage.from) model.state.outage = outage.reply;
    if (request.url === outage.until) [model.state.outage, outage] = [undefined, {}];
    return request.url === '/maintenance' && model.state.outage
      ? MAINTENANCE
      : model.handler(request, ...rest);
  };
  const loop = await loopOn(t, runner, handler);
  await loop.frontier('add', `${loop.site.origin}/ ${loop.site.origin}/sitemap.xml`);
  async function night(age: string, trouble: typeof outage = {}, options = {}) {
    [outage, model.state.outage, loop.site.requests.length] = [trouble, undefined, 0];
    const { stderr } = await loop.run({
      loop: `--revisit ${age}`,
      fetch: '--per-host 1',
      extract,
      ...options,
    });
    return /\d+ new.*/.exec(stderr)?.[0];
  }
  await night('0');
  return { ...loop, model, night, hasHistory: () => existsSync(join(loop.cwd, 'c.ndjson.history')) };
}

t.test('an outage that begins in the middle of a run replaces nothing', async (t) => {
  const { night, read, hasHistory } = await crawledBlog(t, 'crawl', '');
  const before = read();
  for (const outage of [
    { reply: MAINTENANCE, from: '/post4' },
    { reply: MAINTENANCE, from: '/post0' },
    { reply: MAINTENANCE, from: '/post6', until: '/post2' },
    { reply: NOT_FOUND, from: '/post2' },
    { reply: NOT_FOUND, from: '/post5', until: '/post2' },
    { reply: redirect('/maintenance'), from: '/post4' },
  ]) {
    const news = await night('0', outage);
    t.strictSame([news, read(), hasHistory()], ['0 new, 0 changed, 0 gone', before, false], { outage });
  }
});

t.test('nor does one whose failures overtake the last good page', async (t) => {
  const { night, read, hasHistory } = await crawledBlog(t, 'frontier run');
  const before = read();
  const then = `{ cat > all; grep -v '^{"url":"[^"]*/post3"' all; grep '^{"url":"[^"]*/post3"' all || true; }`;
  const news = await night('0', { reply: NOT_FOUND, from: '/post2' }, { then });
  t.strictSame([news, read(), hasHistory()], ['0 new, 0 changed, 0 gone', before, false]);
});

t.test('a maintenance page that names its path, the time and an id replaces nothing', async (t) => {
  const names = ['moths', 'newts', 'reeds', 'terns', 'voles'];
  let [from, isDown, requests] = ['', false, 0];
  const { run, read } = await loopOn(t, 'crawl', ({ url }) => {
    if (url === '/robots.txt') return NOT_FOUND;
    isDown ||= url === from;
    if (isDown)
      return `<p>Sorry, ${url} is down for maintenance at 02:${++requests}. Request ${'x'.repeat(requests)}</p>`;
    return `<p>All about ${url!.slice(1)}</p>${names.map((name) => `<a href="/${name}"></a>`).join('')}`;
  });
  const options = { loop: '--revisit 0', fetch: '--per-host 1' };
  await run(options);
  const before = read();
  for (from of ['/reeds', '/']) t.strictSame([(await run(options)).status, read()], [75, before], from);
});

/** Words that differ from one seed to another. */
const prose = (seed: string, count: number): string =>
  Array.from({ length: count }, (_, at) =>
    hash('sha1', seed + at)
      .replace(/\d/g, '')
      .slice(0, 6),
  ).join(' ');

for (const [runner, name, header, length] of [
  ['crawl', 'is long', '', 900],
  ['crawl', 'begins as the pages do', prose('menu', 150), 20],
  ['frontier run', 'is long and begins as the pages do', prose('menu', 600), 20],
] as const) {
  t.test(`${runner}: nor does one that ${name}`, async (t) => {
    const names = ['moths', 'newts', 'reeds', 'terns', 'voles'];
    let [from, isDown, requests, news] = ['', false, 0, ''];
    const { run, read } = await loopOn(t, runner, ({ url }) => {
      if (url === '/robots.txt') return NOT_FOUND;
      isDown ||= url === from;
      const text = isDown
        ? `Sorry, ${url} is down at 02:${++requests}. ${prose('notice', length)} Request ${'x'.repeat(requests)}`
        : prose(url!, 100) + names.map((name) => `<a href="/${name}"></a>`).join('');
      return `<p>${header}<p>${text}<p>${news}`;
    });
    const options = { loop: '--revisit 0', fetch: '--per-host 1', extract: '--text full' };
    await run(options);
    const before = read();
    for (from of ['/reeds', '/']) t.strictSame([(await run(options)).status, read()], [75, before], from);
    [from, isDown, news] = ['', false, prose('footer', 30)];
    t.match((await run(options)).stderr, '0 new, 6 changed, 0 gone', 'a change to every page is no outage');
  });
}

const SECTIONS = ['birds', 'fish', 'plants'];
const PATHS = [1, 2, 3].flatMap((number) => SECTIONS.map((section) => `/${section}/${number}`));
const LINKS = PATHS.map((path) => `<a href="${path}"></a>`).join('');
const menuOf = (url: string): string => prose(`menu of ${url.split('/')[1]}`, 40);
const article = (url: string, edition = ''): string => prose(url + edition, 250 + 30 * PATHS.indexOf(url));
const NOTICE = prose('notice', 25);

/** A crawled site whose pages are `before`, and become `after` from the path that a night is given. */
async function turningSite(t, before: (url: string) => string, after: typeof before, extract = '') {
  let [from, hasTurned] = ['', false];
  const loop = await loopOn(t, 'crawl', ({ url }) => {
    if (url === '/robots.txt') return NOT_FOUND;
    hasTurned ||= url === from;
    return `<p>${(hasTurned ? after : before)(url!)}</p>${LINKS}`;
  });
  function night(path: string) {
    [from, hasTurned] = [path, false];
    return loop.run({ loop: '--revisit 0', fetch: '--per-host 1', extract });
  }
  await night('');
  return { ...loop, night };
}

/** That release noted a digest of other fields, and nothing of the text. */
const noteAsFirstRelease = (db: string) =>
  withFrontier(db, {}, async (store) => {
    const rows = (await Array.fromAsync(store.list(['done']))).flat().filter((row) => noteOf(row).digest);
    await store.commit({ ledger: { amended: rows.map((row) => ({ ...row, note: '{"digest":"old"}' })) } });
  });

const tip = (url: string, count: number): string => prose(`tip at ${url}`, count);
const framed = (text: (url: string) => string) => (url: string) =>
  `${prose('header', 150)}<p>${menuOf(url)}<p>${text(url)}<p>${prose('footer', 50)}`;

for (const [name, before, after, extract] of [
  ['has a tip that is longer than itself', article, (url) => `${NOTICE} ${tip(url, 60)}`],
  ['begins with its URL and a tip', article, (url) => `${url} ${tip(url, 70)}<p>${prose('notice', 400)}`],
  ['has the menu of its section', (url) => menuOf(url) + article(url), (url) => menuOf(url) + NOTICE],
  [
    'has both, within the frame',
    framed(article),
    framed((url) => `${NOTICE} ${tip(url, 20)}`),
    '--text full',
  ],
] as const) {
  t.test(`nor does one that ${name}`, async (t) => {
    const { night, read } = await turningSite(t, before, after, extract);
    const written = read();
    for (const from of ['/', '/fish/2'])
      t.strictSame([(await night(from)).status, read()], [75, written], from);
  });
}

t.test('nor does it replace the pages that 0.1.0 wrote', async (t) => {
  const { night, read, db, cwd } = await turningSite(t, article, (url) => `${NOTICE} ${tip(url, 30)}`);
  await noteAsFirstRelease(db);
  // Nor did it note which lines are which page.
  await withFrontier(db, {}, async (store) => {
    const name = outSettingName(join(cwd, 'c.ndjson'), db);
    const { length, ending } = JSON.parse((await store.setting(name))!);
    await store.commit({ setting: { name, value: JSON.stringify({ length, ending }) } });
  });
  const written = read();
  t.strictSame([(await night('/')).status, read()], [75, written]);
});

const ORDINARY = framed(article);
for (const [name, before, after] of [
  ['are all rewritten', ORDINARY, framed((url) => article(url, 'second'))],
  ['all lose half of their text', ORDINARY, framed((url) => article(url).slice(article(url).length / 2))],
  ['all gain a long banner', article, (url) => `${prose('banner', 300)} ${article(url)}`],
  ['get another frame', ORDINARY, (url) => `${prose('design', 120)} ${article(url)}`],
] as const) {
  t.test(`pages that ${name} are written`, async (t) => {
    const { night } = await turningSite(t, before, after, '--text full');
    t.equal((await night('/')).stderr, 'crawl: 0 new, 10 changed, 0 gone\n');
  });
}

t.test('pages of readings that all move on to the same new times are written', async (t) => {
  const readings = (day: number) => (url: string) =>
    Array.from({ length: 48 }, (_, at) => {
      const level = parseInt(hash('sha1', `${url} ${day} ${at}`).slice(0, 3), 16);
      return `${new Date(Date.UTC(2024, 4, day, 0, 30 * at)).toISOString()} ${level}`;
    }).join('<br>');
  const { night } = await turningSite(t, readings(1), readings(2), '--text full');
  t.equal((await night('/')).stderr, 'crawl: 0 new, 10 changed, 0 gone\n');
});

t.test('long pages that are alike, and all gain a footer or other figures, are written', async (t) => {
  let [days, footer] = [0, ''];
  const { run } = await loopOn(t, 'crawl', ({ url }) => {
    const links = [1, 2, 3, 4].map((number) => `<a href="/${number}"></a>`).join('');
    const levels = Array.from({ length: days }, (_, day) => hash('sha1', `${url}${day}`).replace(/\D/g, ''));
    return url === '/robots.txt'
      ? NOT_FOUND
      : `<p>${prose('river', 600)} at ${url} ${levels.join(' ')} ${footer}</p>${links}`;
  });
  await run();
  for ([days, footer] of [
    [1, ''],
    [1, prose('footer', 30)],
    [30, ''],
  ] as const)
    t.equal((await run({ loop: '--revisit 0' })).stderr, 'crawl: 0 new, 5 changed, 0 gone\n');
});

t.test('a maintenance page that is left out ends no page, though its length differs by URL', async (t) => {
  let isDown = false;
  const { run, read } = await loopOn(t, 'crawl', ({ url }) => {
    if (url === '/robots.txt') return NOT_FOUND;
    if (isDown) return `<html lang=de><p>Wegen Wartung ist ${url} nicht erreichbar.</p>`;
    const links = ['a', 'bb', 'ccc'].map((name) => `<a href="/${name}"></a>`).join('');
    return `<html lang=en><p>This is all about ${url} and the like.</p>${links}`;
  });
  const options = { loop: '--revisit 7d', extract: '--only-lang en' };
  await run(options);
  const before = read();
  isDown = true;
  t.strictSame([(await run(options)).status, read()], [75, before]);
});

t.test('short pages that are alike, and all change a little, are written', async (t) => {
  let reading = 'is 3';
  const { run } = await loopOn(t, 'crawl', ({ url }) => {
    const links = [1, 2, 3, 4].map((number) => `<a href="/${number}"></a>`).join('');
    return url === '/robots.txt' ? NOT_FOUND : `<p>The level of the river at ${url} ${reading} m</p>${links}`;
  });
  await run();
  reading = 'has risen to 4';
  t.equal((await run({ loop: '--revisit 0' })).stderr, 'crawl: 0 new, 5 changed, 0 gone\n');
});

t.test('a maintenance page that is left out at one URL does not vouch for itself at another', async (t) => {
  const paths = ['/about', '/in?action=login', '/one', '/two'];
  let isDown = false;
  const { run, read } = await loopOn(t, 'crawl', ({ url }) => {
    if (url === '/robots.txt') return NOT_FOUND;
    if (isDown)
      return '<h1>Back soon</h1><p>We are working on the site, and thank you for your patience.</p>';
    return `<h1>${url}</h1><p>All about ${url}, at some length.</p>${paths.map((path) => `<a href="${path}"></a>`).join('')}`;
  });
  const options = { loop: '--revisit 0', fetch: '--per-host 1', extract: '--only-content' };
  await run(options);
  const before = read();
  isDown = true;
  t.strictSame([(await run(options)).status, read()], [75, before]);
});

for (const [runner, reply] of [
  ['crawl', NOT_FOUND],
  ['frontier run', MAINTENANCE],
] as const) {
  t.test(`${runner}: the news of a night on which the site went down comes the next night`, async (t) => {
    const { model, night, read } = await crawledBlog(t, runner);
    const before = read();
    model.write('new1');
    await night('7d', { reply, from: '/new1' });
    t.equal(read(), before);
    t.strictSame([await night('7d'), named(read())], ['1 new, 0 changed, 0 gone', model.now()]);
  });
}

t.test('a page that is written again has the date that called for it, or none', async (t) => {
  const { model, night, read, site } = await crawledBlog(t);
  const dateOf = (title: string) => parseNdjson(read()).find((record) => record.title === title).lastmod;
  model.write('post3', 'rewritten');
  await night('7d');
  t.equal(dateOf('rewritten'), '2020-01-01T09:00:00.000Z');
  t.equal(site.paths().length, 4, 'and costs one witness');
  model.write('post3', 'rewritten');
  t.equal(await night('7d'), '0 new, 0 changed, 0 gone', 'a new date alone is no change');
});

t.test('an excluded page is neither gone nor a witness', async (t) => {
  const { model, night, read, site } = await crawledBlog(t);
  const links = "--exclude 'post[3-8]'";
  t.strictSame([await night('0', {}, { links }), named(read())], ['0 new, 0 changed, 0 gone', model.now()]);
  model.withdraw('post1');
  t.strictSame([await night('7d', {}, { links }), named(read())], ['0 new, 0 changed, 1 gone', model.now()]);
  t.match(site.paths().sort().join(' '), /^\/ (\/post0 \/post1|\/post1 \/post2) \/sitemap.xml$/);
});

t.test('pages that a new --only- option leaves out are gone at once, however many', async (t) => {
  const text = (lang: string, name: string) => `<html lang=${lang}><title>${name}</title><p>${name}</p>`;
  const { run, titles } = await loopOn(t, 'crawl', ({ url, headers }) => {
    if (url === '/robots.txt') return NOT_FOUND;
    if (headers['if-none-match']) return { status: 304 };
    const links = ['de1', 'de2', 'de3', 'de4', 'en1'].map((name) => `<a href="/${name}"></a>`).join('');
    const body = url === '/' ? text('en', 'en') + links : text(url!.slice(1, 3), url!.slice(1));
    return { headers: { etag: '"1"' }, body };
  });
  await run();
  const { stderr } = await run({ loop: '--revisit 0', extract: '--only-lang en' });
  t.strictSame([stderr, titles()], ['crawl: 0 new, 0 changed, 4 gone\n', ['en', 'en1']]);
});

t.test('pages that 0.1.0 wrote are not counted as changed', async (t) => {
  const { run, read, db, model } = await crawledBlog(t);
  await noteAsFirstRelease(db);
  const { stderr } = await run({ loop: '--revisit 0', extract: ONLY_POSTS });
  t.match(stderr, /^crawl: 9 written anew .*\ncrawl: 0 new, 0 changed, 0 gone\n$/);
  t.strictSame(named(read()), model.now());
});
