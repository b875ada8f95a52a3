import t from 'tap';
import { failure } from '../../../lib/records/failures.ts';
import { claim, learn, LEASE_MS, startClock, type HostState } from '../../../lib/http/hosts/pace.ts';
import { gapsOf, leastGap, numbered, outcomes, testDoor } from '../../support/door.ts';
import { tempDir, until } from '../../support/run.ts';
import { redirect, serve } from '../../support/server.ts';

const pages =
  (reply) =>
  ({ url }) =>
    url === '/robots.txt' ? { status: 404 } : reply(url);
// These mostly wait.
t.jobs = 8;

t.test('Retry-After holds the whole host, and no other', async (t) => {
  const { fetchAll } = await testDoor(t, { maxTries: 2 });
  // The server's clock is years out.
  const asDate = { date: 'Mon, 01 Jan 2001 00:00:00 GMT', 'retry-after': 'Mon, 01 Jan 2001 00:00:02 GMT' };
  const sites = await Promise.all(
    [{ 'retry-after': '2' }, asDate].map((headers) => {
      let count = 0;
      return serve(
        t,
        pages(() => (count++ === 0 ? { status: 429, headers } : 'page')),
      );
    }),
  );
  const other = await serve(t, () => 'page');
  const records = await fetchAll([...sites, other].flatMap(({ origin }) => numbered(origin, 2)));
  t.same(outcomes(records), Array(6).fill(200));
  for (const { requests } of sites) {
    t.ok(requests[2].at - requests[1].at > 1950);
    t.ok(other.requests.at(-1).at < requests[2].at);
  }
});

t.test('a Retry-After of hours is left to a later run', async (t) => {
  const site = await serve(
    t,
    pages(() => ({ status: 503, headers: { 'retry-after': '7200' } })),
  );
  const records = await (await testDoor(t, { maxTries: 3 })).fetchAll(numbered(site.origin, 3));
  t.same(outcomes(records), ['unavailable', 'host_waiting', 'host_waiting']);
  for (const record of records) t.ok(Date.parse(record.retry_at) > Date.now() + 7_000_000);
});

for (const status of [429, 403, 500]) {
  t.test(`a host that answers only ${status} is stopped, for later runs too`, async (t) => {
    const site = await serve(
      t,
      pages(() => ({ status })),
    );
    const stateDir = tempDir();
    const records = await (await testDoor(t, { stateDir })).fetchAll(numbered(site.origin, 100));
    t.equal(site.paths().length, 5);
    const gaps = gapsOf(site.requests.slice(1));
    t.ok(gaps[1] > 240 && gaps[2] > 490 && gaps[3] > 990, `gaps grow: ${gaps}`);
    t.match(
      records.slice(5),
      Array(95).fill({ error: { code: 'host_stopped', retryable: true }, retry_at: /Z$/ }),
    );
    t.same(outcomes([await (await testDoor(t, { stateDir })).fetchOne(site.origin)]), ['host_stopped']);
    t.equal(site.paths().length, 5);
  });
}

t.test('a few forbidden or broken pages do not stop a healthy site', async (t) => {
  const statuses = [403, 403, 200, 500, 500, 200, 403, 404, 404, 404, 404, 404, 403, 200];
  const site = await serve(
    t,
    pages((url) => ({ status: statuses[url.slice(1)] })),
  );
  const records = await (await testDoor(t, { maxTries: 3 })).fetchAll(numbered(site.origin, statuses.length));
  t.same(
    records.map(({ status }) => status),
    statuses,
  );
  t.equal(site.paths().filter((path) => path === '/3').length, 3);
});

t.test('requests that fail together are one strike', async (t) => {
  const held = [];
  const site = await serve(t, ({ url }, response) => {
    if (url === '/robots.txt' || held.length === 8) return 'page';
    if (held.push(response) === 8) for (const one of held) one.writeHead(503).end();
  });
  const records = await (await testDoor(t, { perHost: 8, maxTries: 2 })).fetchAll(numbered(site.origin, 12));
  t.same(outcomes(records), Array(12).fill(200));
});

t.test('one clock for every spelling of a host, robots.txt and redirects included', async (t) => {
  const site = await serve(t, ({ url }) => (url === '/old' ? redirect('/new') : 'page'));
  const { port } = new URL(site.origin);
  const log = `${tempDir()}/log`;
  const { fetchAll } = await testDoor(t, { delay: 0.3, perHost: 4, allowPrivate: true, log });
  const urls = ['bücher.test', 'xn--bcher-kva.test', 'BÜCHER.test.'].map(
    (host, index) => `http://${host}:${port}/${index ? index : 'old'}`,
  );
  t.same(outcomes(await fetchAll(urls)), [200, 200, 200]);
  t.ok(leastGap(log) >= 300);
});

t.test('--per-host and --concurrency bound what is in flight', async (t) => {
  const now = { all: 0 };
  const most = { all: 0 };
  const slow = async ({ headers: { host } }) => {
    for (const key of ['all', host]) most[key] = Math.max(most[key] ?? 0, (now[key] = (now[key] ?? 0) + 1));
    await new Promise((resolve) => setTimeout(resolve, 40));
    for (const key of ['all', host]) now[key]--;
    return 'page';
  };
  const sites = [await serve(t, slow), await serve(t, slow)];
  await (
    await testDoor(t, { perHost: 2, concurrency: 3 })
  ).fetchAll(sites.flatMap(({ origin }) => numbered(origin, 12)));
  const { all, ...byHost } = most;
  t.equal(all, 3);
  t.equal(Math.max(...Object.values(byHost)), 2);
});

t.test("an API has its own pace and no robots.txt, unless the user's delay overrules it", async (t) => {
  for (const [delay, apiDelay] of [
    [undefined, 0.2],
    [0.2, 3600],
  ]) {
    const site = await serve(t, () => 'page');
    const { door } = await testDoor(t, { delay });
    const request = { url: site.origin, api: { delay: apiDelay, perHost: 2 } };
    const responses = await Promise.all([door.request(request), door.request(request)]);
    t.same(outcomes(responses), [200, 200]);
    t.equal(site.requests.length, 2);
    t.ok(Date.parse(responses[1].fetchedAt) - Date.parse(responses[0].fetchedAt) >= 200);
  }
});

t.test('a cap leaves the rest untried, and asks no more hosts for robots.txt than it can use', async (t) => {
  const site = await serve(t, () => 'page');
  const urls = Array.from({ length: 30 }, (_, index) => site.origin.replace('127.0.0.1', `h${index}.test`));
  const { door, fetchAll } = await testDoor(t, {
    testMode: true,
    allowPrivate: true,
    soFar: { requests: 7, startedAt: 0 },
  });
  t.same(outcomes(await fetchAll(urls)), [200, 200, 200, ...Array(27).fill('capped')]);
  t.equal(site.requests.length, 6);
  t.match(door.status(), { pending: 0, requests: 3, isCapped: true });
});

t.test('--for ends waits, and then requests in flight', async (t) => {
  const site = await serve(
    t,
    pages(() => undefined),
  );
  t.same(
    outcomes(await (await testDoor(t, { for: 0.5 })).fetchAll(numbered(site.origin, 9))),
    Array(9).fill('capped'),
  );
});

t.test('a paused door sends nothing, and an aborted one rejects', async (t) => {
  const site = await serve(
    t,
    pages(() => undefined),
  );
  const stop = new AbortController();
  const { door } = await testDoor(t, { signal: stop.signal });
  door.setPaused(true);
  const answers = Promise.allSettled(numbered(site.origin, 3).map((url) => door.request({ url })));
  await new Promise((resolve) => setTimeout(resolve, 100));
  t.equal(site.requests.length, 0);
  door.setPaused(false);
  await until(() => site.paths().length === 1);
  stop.abort('enough');
  t.same(await answers, Array(3).fill({ status: 'rejected', reason: 'enough' }));
});

const pace = { delay: 1, perHost: 2 };

t.test('the clock starts at the write, and doors take turns', async (t) => {
  const state: HostState = {};
  const ask = (door: string, now: number) => claim([{ state, ...pace }], 1e9 + now, door, 60_000);
  const { slot } = ask('a', 0);
  t.match(ask('b', 5000), { waitMs: Number }, 'still connecting');
  startClock(state, 1e9 + 5000, slot);
  t.match(ask('b', 5001), { waitMs: 1000 });
  t.match(ask('a', 6001), { waitMs: Number }, 'b was first in line');
  t.match(ask('b', 6002), { slot: String });
  t.match(ask('c', 6002 + LEASE_MS + 1000), { slot: String }, 'leases run out');
});

t.test('stops grow until a success, and a slow server gets rest', async (t) => {
  const state: HostState = {};
  let now = 1e12;
  const stopMinutes = () => {
    for (let count = 0; count < 5; count++)
      learn(state, ++now, { error: failure('forbidden', '') }, now, pace);
    return (state.stoppedUntil - now) / 60_000;
  };
  t.same([stopMinutes(), stopMinutes(), stopMinutes()], [10, 20, 40]);
  learn(state, ++now, { latency: 100 }, now, pace);
  t.equal(stopMinutes(), 10);
  learn(state, ++now, { latency: 3000 }, now, pace);
  t.equal(state.slowdown, 6000);
});
