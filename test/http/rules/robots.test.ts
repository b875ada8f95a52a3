import t from 'tap';
import { productToken, RobotsTxt } from '../../../lib/http/rules/robots-txt.ts';
import { closedOrigin, gapsOf, numbered, outcomes, testDoor } from '../../support/door.ts';
import { sh, tempDir } from '../../support/run.ts';
import { redirect, serve } from '../../support/server.ts';

const FORBID_X = 'User-agent: *\nDisallow: /x\n';

t.test("a redirect's target is held to its own robots.txt", async (t) => {
  const b = await serve(t, { '/robots.txt': FORBID_X, '/x': 'secret' });
  const a = await serve(t, { '/': redirect(`${b.origin}/x`) });
  const record = await (await testDoor(t)).fetchOne(a.origin);
  t.match(record, {
    final_url: `${b.origin}/x`,
    error: { kind: 'blocked', code: 'robots_disallowed', retryable: false },
  });
  t.same(
    b.requests.map(({ path }) => path),
    ['/robots.txt'],
  );
});

t.test('what each answer to robots.txt means', async (t) => {
  const cases = [
    [{ status: 503 }, 'robots_unreachable'],
    [{ status: 429 }, 'robots_unreachable'],
    [(request) => void request.socket.destroy(), 'connection_lost'],
    [{ status: 403 }, 200],
    [redirect('/robots.txt'), 200],
    [redirect('/rules'), 'robots_disallowed'],
    [`\ufeff${FORBID_X}`, 'robots_disallowed'],
    [{ body: Buffer.from(`\ufeff${FORBID_X}`, 'utf16le') }, 'robots_disallowed'],
    [FORBID_X + '# padding\n'.repeat(200_000), 'robots_disallowed'],
  ] as const;
  const strict = await testDoor(t);
  const lenient = await testDoor(t, { robotsUnreachable: 'allow' });
  for (const [reply, expected] of cases) {
    const site = await serve(t, { '/robots.txt': reply, '/rules': FORBID_X, '/x': 'page' });
    t.same(outcomes(await strict.fetchAll([`${site.origin}/x`, `${site.origin}/x`])), [expected, expected]);
    t.equal(site.paths().includes('/x'), expected === 200);
    t.same(outcomes([await lenient.fetchOne(`${site.origin}/x`)]), [
      expected === 'robots_disallowed' ? expected : 200,
    ]);
  }
  t.match(await strict.fetchOne(await closedOrigin()), {
    error: { kind: 'transient', code: 'connection_failed' },
  });
});

t.test('robots.txt is shared between doors, and its Crawl-delay is kept', async (t) => {
  const site = await serve(t, ({ url }) =>
    url === '/robots.txt'
      ? 'User-agent: other\nCrawl-delay: 50\n\nUser-agent: mothlist\nCrawl-delay: 0.15'
      : 'page',
  );
  const stateDir = tempDir();
  await (await testDoor(t, { stateDir })).fetchAll(numbered(site.origin, 2));
  await (await testDoor(t, { stateDir })).fetchAll(numbered(site.origin, 2));
  t.equal(site.requests.length, 5);
  t.ok(Math.min(...gapsOf(site.requests.slice(1))) > 100);
  const { door } = await testDoor(t, { stateDir, userAgent: 'third', delay: 0.01 });
  t.match(await door.robots(site.origin), { allowed: true, delay: 0.01 });
});

t.test('a Crawl-delay of over a minute leaves the rest to a later run', async (t) => {
  const site = await serve(t, ({ url }) =>
    url === '/robots.txt' ? 'User-agent: *\nCrawl-delay: 3600' : 'page',
  );
  const records = await (await testDoor(t)).fetchAll(numbered(site.origin, 3));
  t.same(outcomes(records), [200, 'host_waiting', 'host_waiting']);
  t.ok(Date.parse(records[2].retry_at) > Date.now() + 3_500_000);
});

t.test('a group of many agents and many rules stays small', async (t) => {
  const text = 'User-agent: *\nUser-agent: a\n'.repeat(20_000) + 'Disallow: /x\n'.repeat(30_000);
  t.equal(new RobotsTxt(text, 'foo').check(new URL('http://a.test/x')).allowed, false);
});

t.test('rules as sites write them', async (t) => {
  const cases = [
    ['Mozilla/5.0 (compatible; foo/1.0; me@example.org)', 'User-agent: FOO\nDisallow: /', '/a', false],
    ['Mozilla/5.0 (compatible; foo/1.0; me@example.org)', 'User-agent: Mozilla\nDisallow: /', '/a', true],
    ['foo/2 (me@example.org)', 'User-agent: foo\nSitemap: /s\nUser-agent: bar\nDisallow: /', '/a', false],
    ['foo', 'User-agent: foobar\nDisallow: /', '/a', true],
    ['foo', 'User-agent: *\nDisallow: /%7Eann', '/~ann', false],
    ['foo', 'User-agent: *\nDisallow: /~ann', '/%7eann', false],
    ['foo', 'User-agent: *\nDisallow: /café', '/caf%c3%a9', false],
    ['foo', 'User-agent: *\nDisallow: /*?f[a]=|', '/s?f[a]=|', false],
    ['foo', "User-agent: *\nDisallow: /*?o'k", "/s?o'k", false],
    ['foo', 'User-agent: *\nDisallow: /*?', '/s?', false],
    ['foo', 'User-agent: *\nDisallow: /*?$', '/s?', false],
    ['foo', 'User-agent: *\nDisallow: /', '//a', false],
    ['foo', 'User-agent: *\nDisallow: /', '/robots.txt', true],
    ['foo', 'User-agent: *\rDisallow: /\rAllow: /a # yes', '/a', true],
  ] as const;
  for (const [userAgent, text, path, allowed] of cases) {
    t.equal(
      new RobotsTxt(text, productToken(userAgent)).check(new URL(`http://a.test${path}`)).allowed,
      allowed,
      JSON.stringify(text),
    );
  }
});

const manyRules = (count: number, rule: (index: number) => string) =>
  `User-agent: *\n${Array.from({ length: count }, (_, index) => `Disallow: ${rule(index)}\n`).join('')}`;

t.test('900 rules of 500 wildcards give an answer, or for a very long URL a refusal', async (t) => {
  const robots = manyRules(900, (index) => `/${'*a'.repeat(500)}b${index}`);
  const { origin } = await serve(t, ({ url }) => (url === '/robots.txt' ? robots : 'page'));
  const input = ['a'.repeat(8000), `${'a'.repeat(8000)}b7`, 'a'.repeat(60_000)]
    .map((path) => `${origin}/${path}\n`)
    .join('');
  const fetched = await sh('fetch-polite', { input });
  t.same(outcomes(fetched.records).sort(), [200, 'robots_disallowed', 'too_complex']);
  const checked = await sh('robots-check', { input });
  t.same(
    checked.records.map(({ allowed, error }) => error?.code ?? allowed),
    [true, false, 'too_complex'],
  );
});

t.test('slow checks do not hold a crawl past --for', async (t) => {
  const robots = manyRules(900, (index) => `/${'*a'.repeat(500)}b${index}`);
  const { origin } = await serve(t, { '/robots.txt': robots });
  const { door } = await testDoor(t, { for: 1 });
  const answers = await Promise.all(
    Array.from({ length: 5000 }, (_, n) => door.request({ url: `${origin}/${'a'.repeat(2000)}b7/${n}` })),
  );
  t.equal(answers.at(-1).error.code, 'capped');
});

t.test('a user agent whose name has a digit gets its own rules and no others', async (t) => {
  const robots = 'User-agent: other\nDisallow: /\n\nUser-agent: 4moths\nDisallow: /x\n';
  const { origin } = await serve(t, { '/robots.txt': robots, '/': 'page' });
  const { fetchAll } = await testDoor(t, { userAgent: '4moths (me@example.org)' });
  t.same(outcomes(await fetchAll([origin, `${origin}/x`])), [200, 'robots_disallowed']);
});

t.test('a Crawl-delay holds for the agents just before it, however many stand in one group', async (t) => {
  const groups = 'User-agent: *\nCrawl-delay: 1,5\nUser-agent: other\nCrawl-delay: 9\n'.repeat(5000);
  const robots = new RobotsTxt(groups + 'Disallow: /a\n'.repeat(20_000), 'mothlist');
  t.same([robots.crawlDelay, robots.check(new URL('http://127.0.0.1/a')).allowed], [1.5, false]);
  t.equal(new RobotsTxt(`${groups}User-agent: mothlist\nDisallow: /b`, 'mothlist').crawlDelay, 0);
});
