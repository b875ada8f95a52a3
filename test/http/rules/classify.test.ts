import t from 'tap';
import { outcomes } from '../../support/door.ts';
import { sh } from '../../support/run.ts';
import { serve } from '../../support/server.ts';

const PART = { status: 206, headers: { 'content-range': 'bytes 0-3/100' }, body: 'part' };

t.test('a 206 or 304 that nobody asked for is a failure, and is not cached', async (t) => {
  const site = await serve(t, {
    '/': '<a href=/206>a</a><a href=/304>b</a>',
    '/206': PART,
    '/304': { status: 304 },
  });
  const line = `fetch-polite --max-tries 1 --cache use ${site.origin}/{206,304}`;
  const { status, records } = await sh(`${line}; ${line}`);
  t.same([status, outcomes(records), site.paths().length], [75, Array(4).fill('bad_response'), 4]);
  const crawled = await sh(`crawl --max-tries 1 --out out ${site.origin}; frontier status out.state`);
  t.has(crawled.records[0], { done: 1, retryable: 2 });
});

t.test('they are answers to a user who asked', async (t) => {
  const { origin } = await serve(t, { '/206': PART, '/304': { status: 304 } });
  const { records } = await sh(
    `fetch-polite --header 'Range: bytes=0-3' ${origin}/206; fetch-polite --header 'If-None-Match: "a"' ${origin}/304`,
  );
  t.same(outcomes(records), [206, 304]);
});

t.test('a robots.txt that is a 304 is not taken for an empty one', async (t) => {
  const { origin } = await serve(t, { '/robots.txt': { status: 304 }, '/': 'page' });
  t.same(outcomes((await sh(`fetch-polite --max-tries 1 ${origin}`)).records), ['robots_unreachable']);
});
