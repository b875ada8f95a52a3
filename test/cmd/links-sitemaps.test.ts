import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import t from 'tap';
import { pageRecord } from '../../lib/page/from-response.ts';
import { ndjson, sh, tempDir } from '../support/run.ts';
import { serve } from '../support/server.ts';

const site = 'http://example.org';
const urlset = (...paths: string[]) =>
  `<?xml version="1.0"?>\n<urlset>${paths.map((path) => `<url><loc>${site}${path}</loc></url>`).join('')}</urlset>`;

const fetched = (body: string | Buffer, type = 'application/xml', input = {}) =>
  pageRecord({
    input: { url: `${site}/list`, ...input },
    response: { body: Buffer.from(body), headers: { 'content-type': type } },
  });
const links = (pages: object[], options = '') => sh(`links ${options}`, { input: ndjson(pages) });

t.test('a sitemap gives the same URLs under any layers of gzip and any type', async (t) => {
  const forms = [urlset('/a?x=1&amp;y=2', '/é'), `\ufeff${site}/a?x=1&y=2\r\n\r\n${site}/é`].flatMap(
    (text) => [Buffer.from(text), gzipSync(text), gzipSync(gzipSync(text))],
  );
  const expected = [`${site}/a?x=1&y=2`, `${site}/%C3%A9`];
  const types = ['text/xml', 'application/x-gzip', 'application/octet-stream', 'text/plain', ''];
  const pages = [
    ...types.flatMap((type) => forms.map((form) => fetched(form, type))),
    fetched(forms[0]!, 'text/html'),
  ];
  t.same(
    (await links(pages, '--plain')).lines,
    pages.flatMap(() => expected),
  );

  const cwd = tempDir();
  forms.forEach((form, index) => writeFileSync(join(cwd, `${index}.${index < 3 ? 'xml' : 'txt'}.gz`), form));
  t.same(
    (await sh('links --plain *', { cwd })).lines,
    forms.flatMap(() => expected),
  );
});

t.test('the sitemaps of an index take no step, and --include is for pages', async (t) => {
  const index = `<sitemapindex><sitemap><loc> ${site}/1.xml.gz </loc><lastmod>2024-05-01</lastmod></sitemap>
    <sitemap><loc>${site}/old.xml</loc></sitemap><sitemap><loc>http://other.org/s.xml</loc></sitemap></sitemapindex>`;
  const options = String.raw`--same-host --include '\.html$' --exclude old --max-depth 1`;
  const child = {
    url: `${site}/1.xml.gz`,
    anchor: '',
    rel: 'sitemap',
    parent: `${site}/list`,
    depth: 0,
    id: 7,
  };
  const [kept] = (await links([fetched(index, 'text/xml', { id: 7 })], `--keep ${options}`)).records;
  t.strictSame(kept.links, [{ ...child, lastmod: '2024-05-01' }]);

  const pages = [
    { url: kept.url, links: kept.links },
    fetched(urlset('/a.html', '/b.php'), 'text/xml', child),
    fetched(index, 'text/xml', child),
    fetched(urlset('/deep.html'), 'text/xml', { depth: 1 }),
  ];
  t.same((await links(pages, `${options} --fields url,depth`)).records, [
    { url: `${site}/1.xml.gz`, depth: 0 },
    { url: `${site}/a.html`, depth: 1 },
    { url: `${site}/1.xml.gz`, depth: 1 },
  ]);
});

t.test('feeds give each item with its title and date', async (t) => {
  const rss = `<rss><channel><link>${site}/</link><image><url>${site}/logo</url></image><item>
    <media:title>no</media:title><title><![CDATA[Oak & ash]]></title><link>/1</link>
    <pubDate>Sun, 06 Sep 2009 16:20:00 +0200</pubDate></item><item><guid>17</guid></item></channel></rss>`;
  const rdf = `<rdf:RDF><channel/><item><link>${site}/2</link><dc:date>2020-01-02</dc:date></item></rdf:RDF>`;
  const atom = `<!-- - --><feed xml:base="/blog/"><entry><source><link href="no"/><title>no</title></source>
    <link rel="edit" href="no"/><link href="3"/><published>2001-01-01</published><updated>2002-02-02</updated></entry></feed>`;
  const items = [{ url: `${site}/4`, title: 'Elm', date_published: 'soon' }, null, { id: 5 }];
  const json = JSON.stringify({ version: 'https://jsonfeed.org/version/1.1', items });
  const pages = [
    fetched(rss, 'application/rss+xml'),
    fetched(rdf),
    fetched(atom),
    fetched(json, 'application/feed+json'),
  ];
  t.same(
    (await links(pages, '--fields url,anchor,lastmod --format csv')).lines
      .slice(1)
      .map((row) => row.trim().split(',', 3)),
    [
      [`${site}/1`, 'Oak & ash', '2009-09-06T14:20:00Z'],
      [`${site}/2`, '', '2020-01-02'],
      [`${site}/blog/3`, '', '2002-02-02'],
      [`${site}/4`, 'Elm', ''],
    ],
  );
  t.same((await sh('links --plain', { input: json })).lines, [`${site}/4`]);
});

t.test('other text, XML, JSON and archives give nothing and no message', async (t) => {
  const pages = [
    fetched(`${site}/a\nis where\nthe oaks are`, 'text/plain'),
    fetched(`<shop><item><link>${site}/a</link></item></shop>`),
    fetched(`{"items":[{"url":"${site}/a"}]}`, 'application/json'),
    fetched(gzipSync(Buffer.alloc(1000)).subarray(0, 20), 'application/gzip'),
    fetched('<urlset/>'),
    fetched(urlset().replace('<urlset>', '<urlset><url><loc>http://10.0.0.1/</loc></url>')),
  ];
  t.match(await links(pages), { stdout: /^$/, stderr: /^$/, status: 0 });
});

t.test('a sitemap that cannot be read to its end is reported', async (t) => {
  const cut = urlset('/a', '/bcdef').slice(0, -24);
  const bomb = gzipSync(
    Buffer.concat([gzipSync('<urlset>'), ...Array(101).fill(gzipSync(' '.repeat(2 ** 20)))]),
  );
  const bodies = [
    cut,
    gzipSync(`${site}/b\n${site}/cdef`, { level: 0 }).subarray(0, -10),
    bomb,
    `<urlset>${'<a>'.repeat(1e5)}`,
  ];
  const result = await links(
    bodies.map((body, n) => fetched(body, 'text/xml', { url: `${site}/${n}` })),
    '--plain',
  );
  t.same(result.lines, [`${site}/a`, `${site}/b`]);
  t.match(
    result.stderr,
    /\/0: cut short.*\n.*\/1: cut short.*\n.*\/2: larger than 100 MiB.*\n.*\/3: nested more/,
  );
  t.equal(result.status, 0);
  t.match(await sh('cat > s.xml; links --plain s.xml', { input: cut }), {
    stdout: `${site}/a\n`,
    stderr: /s\.xml: cut short/,
    status: 1,
  });
});

t.test('a crawl goes through an index to the pages that are listed', async (t) => {
  const { origin } = await serve(t, {
    '/robots.txt': () => `Sitemap: ${origin}/index.xml`,
    '/': '<title>Home</title>',
    '/index.xml': {
      headers: { 'content-type': 'text/xml' },
      body: '<sitemapindex><sitemap><loc>/1.xml.gz</loc></sitemap><sitemap><lo',
    },
    '/1.xml.gz': () => ({
      headers: { 'content-type': 'application/gzip' },
      body: gzipSync(`${origin}/a.html\n${origin}/b.php`),
    }),
    '/a.html': '<title>Listed</title><a href=deep.html>on</a>',
  });
  const { records, stderr } = await sh(
    `crawl --sitemaps --max-depth 1 --include '[.]html$' --fields title ${origin}/`,
  );
  t.same(
    [records.map(({ title }) => title).sort(), stderr],
    [['Home', 'Listed'], `crawl: ${origin}/index.xml: cut short; links may be missing\n`],
  );
});
