import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { ndjson, sh } from '../support/run.ts';
import { serve } from '../support/server.ts';

const RULES = 'User-agent: *\nDisallow: /x\nAllow: /x/open\nCrawl-delay: 5\nSitemap: /map.xml\n';

t.test('it answers in input order, with the rule and the sitemaps', async (t) => {
  const slow = await serve(t, { '/robots.txt': () => sleep(200, RULES) });
  const [none, down] = [await serve(t, {}), await serve(t, () => ({ status: 503 }))];
  const urls = [`${slow.origin}/x`, `${none.origin}/x`, `${down.origin}/x`, `${slow.origin}/x/open`];
  const { records, status } = await sh('robots-check --max-tries 1', {
    input: ndjson(urls.map((url, id) => ({ url, id }))),
  });
  const sitemaps = [`${slow.origin}/map.xml`];
  t.same(records.toSpliced(2, 1), [
    { url: urls[0], id: 0, allowed: false, delay: 5, rule: 'Disallow: /x', sitemaps },
    { url: urls[1], id: 1, allowed: true, delay: 0, sitemaps: [] },
    { url: urls[3], id: 3, allowed: true, delay: 5, rule: 'Allow: /x/open', sitemaps },
  ]);
  t.match(records[2], { allowed: false, error: { code: 'robots_unreachable' } });
  t.same([status, slow.requests.length], [75, 1]);
});

t.test('--file needs no network', async (t) => {
  const script = 'cat > r.txt; robots-check --file r.txt --plain https://a.invalid/x https://b.invalid/y';
  t.same((await sh(script, { input: RULES })).lines, ['false', 'true']);
  t.match(await sh('robots-check --file nothing'), { status: 1, stderr: /cannot read "nothing"/ });
});
