import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { outcomes, testDoor } from '../../support/door.ts';
import { parseNdjson, tempDir } from '../../support/run.ts';
import { redirect, serve } from '../../support/server.ts';

const entriesOf = (folder: string) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());

t.test('hits need no network and cost no delay', async (t) => {
  const site = await serve(t, {
    '/old': redirect('/new'),
    '/new': '<p>new',
    '/no': { status: 403 },
    '/down': { status: 500 },
  });
  const [cacheDir, log] = [tempDir(), join(tempDir(), 'log')];
  const urls = ['/old', '/gone', '/no', '/down'].map((path) => site.origin + path);
  const first = await (await testDoor(t, { cache: 'use', cacheDir })).fetchAll(urls);
  const asked = site.requests.length;
  const again = await (
    await testDoor(t, { cache: 'use', cacheDir, delay: 3600, log })
  ).fetchAll(urls.slice(0, 2));
  t.same(again[0], first[0]);
  t.same(
    parseNdjson(readFileSync(log, 'utf8')).map(({ cache }) => cache),
    ['hit', 'hit', 'hit'],
  );
  const { door, fetchAll } = await testDoor(t, { cache: 'only', cacheDir });
  t.same(outcomes(await fetchAll(urls)), [200, 'not_found', 'not_cached', 'not_cached']);
  t.match(await door.robots(site.origin), { error: { code: 'not_cached' } });
  t.equal(site.requests.length, asked);
});

t.test('refresh asks with validators', async (t) => {
  let version = 'one';
  const modified = 'Mon, 01 Jan 2001 00:00:00 GMT';
  const site = await serve(t, ({ headers }) =>
    headers['if-none-match'] === version
      ? { status: 304 }
      : { headers: { etag: version, 'last-modified': modified }, body: version },
  );
  const log = join(tempDir(), 'log');
  const { fetchOne } = await testDoor(t, { cache: 'refresh', cacheDir: tempDir(), log });
  await fetchOne(site.origin);
  t.match(await fetchOne(site.origin), { status: 200, body: 'one' });
  t.equal(site.requests.at(-1).headers['if-modified-since'], modified);
  version = 'two';
  t.match(await fetchOne(site.origin), { status: 200, body: 'two' });
  t.same(
    parseNdjson(readFileSync(log, 'utf8')).map(({ cache }) => cache),
    [undefined, 'miss', 'revalidated', 'miss'],
  );
  t.match(await fetchOne({ url: site.origin, revisit: { etag: 'two' } }), {
    status: 304,
    skip: true,
    body: undefined,
  });
});

t.test('a retry reaches the server, and a damaged entry is a miss', async (t) => {
  let count = 0;
  const site = await serve(t, { '/': () => (count++ === 0 ? { status: 503 } : 'x'.repeat(2000)) });
  const cacheDir = tempDir();
  const { fetchOne } = await testDoor(t, { cache: 'use', cacheDir, maxTries: 2 });
  t.equal((await fetchOne(site.origin)).status, 200);
  const [entry] = entriesOf(cacheDir);
  for (const length of [1500, 20, 0]) {
    truncateSync(entry, length);
    t.equal((await fetchOne(site.origin)).body.length, 2000);
  }
  await fetchOne(site.origin);
  t.equal(count, 5);
  writeFileSync(entry, '{"version":2}\n');
  await t.rejects(fetchOne(site.origin), /format version is 2/);
});

t.test('a body that was refused or cut is not stored', async (t) => {
  const site = await serve(t, { '/': 'x'.repeat(2000) });
  const cacheDir = tempDir();
  t.same(
    outcomes([await (await testDoor(t, { cache: 'use', cacheDir, maxBytes: 1999 })).fetchOne(site.origin)]),
    ['too_large'],
  );
  t.same(entriesOf(cacheDir), []);
});

t.test("a stranger's answer is not served to a visitor with cookies", async (t) => {
  const site = await serve(t, ({ headers }) => `<p>${headers.cookie ?? 'please log in'}`);
  const [cacheDir, cookies] = [tempDir(), join(tempDir(), 'cookies.txt')];
  writeFileSync(cookies, '127.0.0.1\tFALSE\t/\tFALSE\t0\tid\t7\n');
  const bodyWith = async (options) =>
    (await (await testDoor(t, { cacheDir, ...options })).fetchOne(site.origin)).body;
  t.equal(await bodyWith({ cache: 'use' }), '<p>please log in');
  t.equal(await bodyWith({ cache: 'use', cookies }), '<p>id=7');
  t.equal(await bodyWith({ cache: 'only', cookies }), '<p>id=7');
});
