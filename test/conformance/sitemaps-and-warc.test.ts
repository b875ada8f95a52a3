import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { pageRecord } from '../../lib/page/from-response.ts';
import { ndjson, sh } from '../support/run.ts';

const corpus = (name: string) => join(process.env.SHARED!, 'corpora', name);
const filesIn = (folder: string) =>
  readdirSync(folder).filter((name) => !/^(LICENSE|SOURCES.md)$/.test(name));

/** How many entries each file has, and how the last one's address ends. */
const SITEMAPS: Record<string, [number, string]> = {
  'atom.xml': [1, '/atom03'],
  'feed.json': [25, '_campaign=technology'],
  'feed.rss': [4, '/foo?q=a&l=fr'],
  'feed1.atom': [2, '/1000'],
  'feed2.rss': [1, '/blog/post/1'],
  'hebdenbridgetimes-articles-sitemap.xml': [74, 'f-the-wall-1-7229940'],
  'shinpaideshou-news-sitemap.xml': [3, 'university-of-leeds/'],
  'sitemap-hreflang.xml': [4, '.com/sitemap2.xml.gz'],
  'sitemap-images.xml': [1, 'ge_landing_page.html'],
  'sitemap-with-bom.txt': [2, '/page2.html'],
  'sitemap.index.xml': [15, 'alCode=10570&lang=en'],
  'sitemap.ns.xml': [2, '://www.example.com/2'],
  'sitemap.xml': [84, 'org/zh_TW/terms.html'],
  'sitemap2.xml': [2, '.com/sitemap2.xml.gz'],
  'xmlSitemap.gz': [5, '83&desc=vacation_usa'],
};

t.test('sitemaps and feeds', async (t) => {
  const cwd = corpus('sitemaps');
  t.same(filesIn(cwd).sort(), Object.keys(SITEMAPS).sort());
  for (const [name, [count, ending]] of Object.entries(SITEMAPS)) {
    const saved = await sh(`links --plain ${name}`, { cwd });
    t.same(
      [saved.lines.length, saved.lines.at(-1)?.slice(-ending.length), saved.stderr],
      [count, ending, ''],
      name,
    );
    const page = pageRecord({
      input: { url: 'http://example.org/' },
      response: { body: readFileSync(join(cwd, name)) },
    });
    t.same((await sh('links --plain', { input: ndjson([page]) })).lines, saved.lines, `${name}, as fetched`);
  }
});

const EXAMPLE = [{ url: 'http://example.com/', title: 'Example Domain' }];
const WARCS: Record<string, object[]> = {
  'cc.warc.gz': [{ url: 'http://commoncrawl.org/', title: /Common Crawl/ }],
  'example-iana.org-chunked.warc': [
    { url: 'http://www.iana.org/', title: 'Internet Assigned Numbers Authority' },
  ],
  'example-resource.warc.gz': EXAMPLE,
  'example-trunc.warc': [],
  'example-wget-bad-target-uri.warc.gz': EXAMPLE,
  'example.warc': EXAMPLE,
  'example.warc.gz': EXAMPLE,
  'post-test.warc.gz': ['', '', '?foo=bar'].map((query) => ({
    url: `http://httpbin.org/post${query}`,
    content_type: 'application/json',
  })),
};

t.test('WARC files', async (t) => {
  const cwd = corpus('warc');
  t.same(filesIn(cwd).sort(), Object.keys(WARCS).sort());
  for (const [name, expected] of Object.entries(WARCS)) {
    const { records, stderr, status } = await sh(`extract --quiet ${name}`, { cwd });
    t.equal(records.length, expected.length, name);
    t.match(records, expected);
    const isDamaged = name === 'example-trunc.warc';
    t.match(stderr, isDamaged ? /record 3: it does not end where its Content-Length says/ : /^$/);
    t.equal(status, isDamaged ? 1 : 0);
  }
});
