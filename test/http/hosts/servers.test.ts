/** Hosts that are one server share a pace. Every name under `localhost` is this machine. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { openStore } from '../../../lib/http/hosts/open.ts';
import { leastGap, outcomes, testDoor } from '../../support/door.ts';
import { sh, tempDir } from '../../support/run.ts';
import { serve } from '../../support/server.ts';
import { newStateDir } from '../../support/stores.ts';

const range = (length: number) => Array.from({ length }, (_, index) => index);

/** Counts the requests that it has at once. */
async function slowServer(t, ms: number) {
  const counts = { now: 0, most: 0 };
  const site = await serve(t, async () => {
    counts.most = Math.max(counts.most, ++counts.now);
    await sleep(ms);
    counts.now--;
    return 'page';
  });
  return { ...site, counts, at: (name: string) => site.origin.replace('127.0.0.1', name) };
}

/** Deals the URLs out to two processes that share a state. */
async function inTwoProcesses(urls: string[], options: string) {
  const cwd = tempDir();
  for (const half of [0, 1])
    writeFileSync(join(cwd, `${half}`), urls.filter((_, at) => at % 2 === half).join('\n'));
  const env = { CRAWLPIPE_STATE_DIR: await newStateDir() };
  const runs = await Promise.all(
    [0, 1].map((half) => sh(`fetch-polite ${options} --log log < ${half}`, { cwd, env })),
  );
  const hosts = (await sh('fetch-hosts --plain', { env })).lines;
  return { codes: outcomes(runs.flatMap(({ records }) => records)), log: join(cwd, 'log'), hosts };
}

t.test('a name and its www. spelling keep one clock, on two addresses too', async (t) => {
  const { origin } = await serve(t, () => 'page');
  const { port } = new URL(origin);
  const log = join(tempDir(), 'log');
  const resolve = async (name: string) => [
    {
      address: name.startsWith('www.') ? '::ffff:127.0.0.1' : '127.0.0.1',
      family: name.startsWith('www.') ? 6 : 4,
    },
  ];
  const { fetchAll } = await testDoor(t, {
    delay: 0.1,
    allowPrivate: true,
    log,
    resolve,
    stateDir: await newStateDir(),
  });
  const urls = ['moths.test', 'www.moths.test'].flatMap((name) =>
    [1, 2].map((page) => `http://${name}:${port}/${page}`),
  );
  t.same(outcomes(await fetchAll(urls)), Array(4).fill(200));
  t.ok(leastGap(log) >= 100);
});

t.test("a site's names on one address keep one clock, across processes", async (t) => {
  const { at, counts } = await slowServer(t, 5);
  const origins = [
    'moths.localhost',
    'www.moths.localhost',
    ...range(8).map((n) => `s${n}.moths.localhost`),
  ].map(at);
  const { codes, log, hosts } = await inTwoProcesses(origins, '--delay 0.1');
  t.same(codes, Array(10).fill(200));
  t.ok(leastGap(log) >= 100);
  t.equal(counts.most, 1);
  t.same(hosts, origins.map((origin) => new URL(origin).host).sort(), 'only hosts are listed');
});

t.test('a crawl of 300 subdomains keeps --per-host with no delay', async (t) => {
  let [now, most] = [0, 0];
  const { origin } = await serve(t, async ({ headers: { host } }) => {
    most = Math.max(most, ++now);
    await sleep(2);
    now--;
    return host.startsWith('moths')
      ? range(300)
          .map((n) => `<a href="//s${n}.${host}/">a</a>`)
          .join('')
      : host;
  });
  const env = { CRAWLPIPE_STATE_DIR: await newStateDir() };
  const { records } = await sh(
    `crawl --same-site --per-host 2 ${origin.replace('127.0.0.1', 'moths.localhost')}`,
    { env },
  );
  t.same(outcomes(records), Array(301).fill(200));
  t.equal(most, 2);
});

for (const delay of [0, 0.08]) {
  t.test(`unrelated sites on one address get eight times the pace, at --delay ${delay}`, async (t) => {
    const { at, counts } = await slowServer(t, 400);
    const urls = range(20).map((n) => at(`site${n}.localhost`));
    const codes = delay
      ? (await inTwoProcesses(urls, `--delay ${delay}`)).codes
      : outcomes((await sh('fetch-polite', { input: urls.join('\n') })).records);
    t.same(codes, Array(20).fill(200));
    t.equal(counts.most, 8);
  });
}

t.test('an address starts no more than eight requests in one delay', async (t) => {
  const { at, requests } = await slowServer(t, 0);
  const began = performance.now();
  await inTwoProcesses(
    range(12).map((n) => at(`site${n}.localhost`)),
    '--delay 1',
  );
  t.equal(requests.length, 24);
  for (const [index, { at }] of requests.entries()) t.ok(at - began >= (index * 1000) / 8);
});

t.test("one name's trouble stops no sibling, but its 429 makes them wait", async (t) => {
  const { origin } = await serve(t, ({ url, headers: { host } }) => {
    if (url === '/robots.txt') return { status: 404 };
    if (host.startsWith('down')) return { status: 503, headers: { 'retry-after': '7200' } };
    return host.startsWith('busy') ? { status: 429, headers: { 'retry-after': '1' } } : 'page';
  });
  const { fetchOne } = await testDoor(t, { stateDir: await newStateDir() });
  const fetch = (name: string) => fetchOne(origin.replace('127.0.0.1', `${name}.moths.localhost`));
  t.same(outcomes([await fetch('down'), await fetch('down'), await fetch('a')]), [
    'unavailable',
    'host_waiting',
    200,
  ]);
  const { retry_at: retryAt } = await fetch('busy');
  t.ok(Date.parse((await fetch('b')).fetched_at) >= Date.parse(retryAt) - 5);
});

t.test('after the clock is set back an hour, a host is asked with the usual delay', async (t) => {
  const site = await serve(t, () => 'page');
  const stateDir = await newStateDir();
  // What a process on another machine left when it was killed, an hour from now.
  await using opened = new AsyncDisposableStack();
  const store = opened.adopt(await openStore({ stateDir }), (store) => store.close());
  await store.update(new URL(site.origin).host, (state, now) => {
    const then = now + 3_600_000;
    state.lastStart = then;
    state.notBefore = then + 200;
    state.line = [{ door: 'gone', expires: then + 300 }];
    state.slots = [{ id: 'gone.1', machine: 'elsewhere', pid: 1, expires: then + 400, isWritten: true }];
  });
  const { records } = await sh(`fetch-polite --delay 0.1 --for 20 ${site.origin}`, {
    env: { CRAWLPIPE_STATE_DIR: stateDir },
  });
  t.same(outcomes(records), [200]);
});
