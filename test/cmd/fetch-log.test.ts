import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { ndjson, sh, tempDir } from '../support/run.ts';

const time = (ms: number) => new Date(Date.UTC(2026, 0, 1) + ms).toISOString();
const row = (ms: number, fields = {}) => ({
  time: time(ms),
  host: 'a.org',
  purpose: 'page',
  status: 200 as number | undefined,
  kind: undefined,
  code: undefined,
  bytes: 100,
  latency_ms: 10,
  cache: undefined,
  user_agent: 'moths, (me@example.org)',
  ...fields,
});
const rows = [
  row(9000, { status: 503, kind: 'transient', code: 'unavailable', purpose: 'retry', latency_ms: 900 }),
  row(0, { purpose: 'robots' }),
  row(1, { host: 'b.org:81' }),
  row(2001, { cache: 'hit' }),
  row(5000, { status: 404, kind: 'permanent', code: 'not_found', latency_ms: 30 }),
  row(5001, { status: undefined, kind: 'transient', code: 'connection_failed', bytes: 0 }),
  row(2000, { purpose: 'redirect', latency_ms: 20 }),
];

t.test('sums up each site, from rows in any order and either format', async (t) => {
  const { records } = await sh('fetch-log', { input: ndjson(rows) });
  t.strictSame(records[0], {
    host: 'a.org',
    requests: 5,
    failures: 3,
    permanent: 1,
    blocked: 0,
    transient: 2,
    codes: { unavailable: 1, not_found: 1, connection_failed: 1 },
    robots: 1,
    redirects: 1,
    retries: 1,
    cache_hits: 1,
    bytes: 400,
    median_latency_ms: 20,
    p95_latency_ms: 900,
    min_gap_ms: 2000,
    median_gap_ms: 3000,
    first: time(0),
    last: time(9000),
    user_agents: ['moths, (me@example.org)'],
  });
  t.has(records[1], { host: 'b.org:81', requests: 1, min_gap_ms: null });

  const cwd = tempDir();
  const cells = rows.slice(0, 6).map((one) => Object.values(one).map((value) => `"${value ?? ''}"`));
  writeFileSync(join(cwd, 'a.csv'), [Object.keys(rows[0]!), ...cells].join('\r\n'));
  writeFileSync(join(cwd, 'b.ndjson'), ndjson(rows.slice(6)));
  t.strictSame((await sh('fetch-log a.csv b.ndjson', { cwd })).records, records);
});

t.test('names the rows that it cannot read, and counts the rest', async (t) => {
  const input = ndjson([
    row(0),
    { url: 'x' },
    row(0, { time: '1/2/2026' }),
    row(0, { kind: 'odd' }),
    row(0, { bytes: 'x' }),
  ]);
  const { records, stderr, status } = await sh('fetch-log', { input });
  t.match(stderr, /line 2: not a row.*\n.*line 3: its time.*\n.*line 4: its kind.*\n.*line 5: its bytes/);
  t.same([records[0].requests, status], [1, 1]);
});

t.test('--html shows the figures, needs nothing else, and keeps text as text', async (t) => {
  const text = '"><script>alert(1)</script>';
  const input = ndjson([...rows, row(0, { host: text, user_agent: text, kind: 'blocked', code: text })]);
  const { stdout } = await sh('fetch-log --html', { input });
  t.match(stdout, '<dt>Requests</dt><dd>7</dd>');
  t.match(stdout, 'The shortest was 2 s, at a.org');
  t.match(stdout, '<title>2026-01-01 00:00:05: 1 permanent, 1 transient</title>');
  t.match(stdout, 'moths, (me@example.org)');
  t.match(stdout, '&quot;&gt;&lt;script&gt;');
  t.notMatch(stdout, /<script|href=|src=|url\(|NaN|undefined/);
  t.match((await sh('fetch-log --html')).stdout, 'The log holds no requests.');
  t.notMatch((await sh('fetch-log --html', { input: ndjson([row(0)]) })).stdout, /NaN|undefined|Infinity/);
});
