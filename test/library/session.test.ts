import { join } from 'node:path';
import Database from 'better-sqlite3';
import t from 'tap';
import { crawl, extract, fetchPolite, links, openSession, toSql } from '../../dist/library/index.js';
import { tempDir } from '../support/run.ts';
import { serve } from '../support/server.ts';
import { pathsOf, treePaths, treeSite } from '../support/site.ts';

const all = Array.fromAsync;
const options = { delay: 0, perHost: 4, stateDir: tempDir() };
const members = {
  '/': { headers: { 'set-cookie': 'id=7' }, body: '<a href="/in">in</a>' },
  '/in': ({ headers }) => `<title>${headers.cookie ?? 'a stranger'}</title>`,
};
const titles = async (pages) => (await all(extract(pages))).map(({ title }) => title);

t.test('chained calls share their cookies, and separate calls do not', async (t) => {
  const { origin } = await serve(t, members);
  t.same(await titles(fetchPolite(links(fetchPolite(`${origin}/`, options)), options)), ['id=7']);
  t.same(await titles(fetchPolite(`${origin}/in`, options)), ['a stranger']);
});

t.test('the calls of a session share cookies, caps, robots.txt and connections', async (t) => {
  const { origin, server, requests } = await serve(t, members);
  let connections = 0;
  server.on('connection', () => connections++);
  // An earlier server may have had this port, and left its robots.txt in the shared state.
  const session = await openSession({ ...options, stateDir: tempDir(), perHost: 1, maxRequests: 3 });
  await all(fetchPolite(`${origin}/`, { session }));
  t.same(await titles(fetchPolite(`${origin}/in`, { session })), ['id=7']);
  t.same(await titles(crawl(`${origin}/in`, { session })), ['id=7']);
  t.equal((await all(fetchPolite(`${origin}/in`, { session })))[0].error.code, 'capped');
  t.same(
    requests.map(({ path }) => path),
    ['/robots.txt', '/', '/in', '/in'],
  );
  t.equal(connections, 1);
  await t.rejects(all(fetchPolite(origin, { session, delay: 5 })), {
    name: 'UsageError',
    message: /"delay"/,
  });
  await session.close();
  await t.rejects(all(fetchPolite(origin, { session })), /the session is closed/);
});

t.test('aborting one call leaves its session open', async (t) => {
  const stopper = new AbortController();
  const { origin } = await serve(t, { '/slow': () => stopper.abort(), '/': '<title>Home</title>' });
  await using session = await openSession(options);
  await t.rejects(all(fetchPolite(`${origin}/slow`, { session, signal: stopper.signal })), {
    name: 'AbortError',
  });
  t.same(await titles(fetchPolite(`${origin}/`, { session })), ['Home']);
});

t.test("a program's stages change and drop documents, whose links are still followed", async (t) => {
  const { origin } = await serve(t, treeSite(7));
  const stages = [
    (document) => (document.url.endsWith('/0') ? undefined : document),
    async ({ url }) => ({ url, mine: true }),
  ];
  const documents = await all(crawl(`${origin}/p/0`, { ...options, stages }));
  t.strictSame(
    documents.toSorted((a, b) => a.url.localeCompare(b.url)),
    treePaths(7)
      .slice(1)
      .map((path) => ({ url: origin + path, mine: true })),
  );
});

t.test('a page whose stage throws is not done', async (t) => {
  const { origin } = await serve(t, treeSite(30));
  const resumable = { ...options, state: join(tempDir(), 'state') };
  const picky = (document) => {
    if (document.url.endsWith('/p/9')) throw new Error('not this one');
    return document;
  };
  const documents = [];
  await t.rejects(async () => {
    for await (const document of crawl(`${origin}/p/0`, { ...resumable, stages: [picky] }))
      documents.push(document);
  }, /not this one/);
  documents.push(...(await all(crawl(`${origin}/p/0`, resumable))));
  t.strictSame(pathsOf(documents), treePaths(30));
});

t.test('a resumable crawl counts nothing as done that toSql has not stored', async (t) => {
  const { origin } = await serve(t, treeSite(200));
  const folder = tempDir();
  const resumable = { ...options, state: join(folder, 'state') };
  const database = new Database(join(folder, 'pages.db'));
  database.exec(`CREATE TABLE records (url TEXT PRIMARY KEY);
    CREATE TRIGGER refuse BEFORE INSERT ON records WHEN NEW.url LIKE '%/p/50' BEGIN SELECT RAISE(ABORT, 'full'); END`);
  const load = () => toSql(crawl(`${origin}/p/0`, resumable), `sqlite:${folder}/pages.db`);
  await t.rejects(load(), /full/);
  database.exec('DROP TRIGGER refuse');
  await load();
  t.strictSame(pathsOf(database.prepare('SELECT url FROM records').all()), treePaths(200));
});
