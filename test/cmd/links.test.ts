import t from 'tap';
import { ndjson, sh } from '../support/run.ts';

const urlsOf = async (page: object, options = '') =>
  (await sh(`links --plain ${options}`, { input: ndjson([{ url: 'http://example.org/a/b/c', ...page }]) }))
    .lines;

t.test('writes a link record for each distinct link', async (t) => {
  const body =
    '<a href="x#top" rel=next> An <b>oak</b>\n tree</a><a href="x#end">again</a><a href=#self>up</a>';
  const page = {
    url: 'http://example.org/old',
    final_url: 'http://example.org/dir/new',
    ip: '93.184.216.34',
    depth: 2,
    id: 7,
    body,
  };
  const { records, status } = await sh('links', { input: ndjson([page]) });
  t.equal(status, 0);
  t.strictSame(records, [
    {
      url: 'http://example.org/dir/x',
      anchor: 'An oak tree',
      rel: 'next',
      parent: page.final_url,
      parent_ip: page.ip,
      depth: 3,
      id: 7,
    },
  ]);
});

t.test('resolves against <base>, wherever it stands', async (t) => {
  t.same(await urlsOf({ body: '<a href=oak>x</a><base href="/flora/"><base href=/fauna/>' }), [
    'http://example.org/flora/oak',
  ]);
});

t.test('passes over what is no web address', async (t) => {
  const body =
    '<a href=/a>1</a><a href="http://[x">2</a><a href=mailto:a@b.c>3</a><a href=file:///etc/passwd>4</a><a href=/b>5</a>';
  t.same(await urlsOf({ body }), ['http://example.org/a', 'http://example.org/b']);
});

t.test('keeps the bytes of a query, and encodes the rest as the page would', async (t) => {
  const paths = ['/s?g=7;p=2', '/w?Beetles', '/q?w=caf%E9', '/keys/', '/c?a=1&copy=2'];
  const body = [...paths, '/é?w=é'].map((path) => `<a href="${path}">x</a>`).join('');
  t.same(
    await urlsOf({ body, charset: 'windows-1252' }),
    [...paths, '/%C3%A9?w=%E9'].map((path) => `http://example.org${path}`),
  );
});

t.test('follows frames, image maps and meta refresh', async (t) => {
  const body = `<meta http-equiv=Refresh content="5; URL='/r'"><link rel=stylesheet href=/s><link rel=next href=/n>
    <frame src=/f><iframe src=/i></iframe><area href=/m><script>'<a href=/no>'</script><!-- <a href=/no> -->`;
  t.same(
    await urlsOf({ body }),
    ['r', 'n', 'f', 'i', 'm'].map((path) => `http://example.org/${path}`),
  );
});

t.test('obeys nofollow', async (t) => {
  const body = '<a href=/a rel="ugc NOFOLLOW">a</a><a href=/b>b</a>';
  t.same(await urlsOf({ body }), ['http://example.org/b']);
  t.same(await urlsOf({ body: `<meta name=ROBOTS content="noindex,nofollow">${body}` }), []);
  t.same(await urlsOf({ body, headers: { 'x-robots-tag': 'none' } }), []);
  t.same(await urlsOf({ body, headers: { 'x-robots-tag': 'otherbot: nofollow' } }), ['http://example.org/b']);
  t.same(await urlsOf({ body: `<meta name=robots content="max-image-preview: none">${body}` }), [
    'http://example.org/b',
  ]);
  t.equal((await urlsOf({ body }, '--ignore-nofollow')).length, 2);
});

t.test('scope', async (t) => {
  const all = [
    'https://www.example.org/1',
    'http://docs.example.org/2',
    'http://example.org:81/3',
    'http://example.com/4',
  ];
  const body = all.map((url) => `<a href=${url}>x</a>`).join('');
  t.same(await urlsOf({ body }, '--same-host'), all.slice(0, 1));
  t.same(await urlsOf({ body }, '--same-site'), all.slice(0, 3));
  t.same(await urlsOf({ body }, "--include '[12]$' --include 3 --exclude docs"), [all[0], all[2]]);
  t.same(await urlsOf({ body, depth: 1 }, '--max-depth 1'), []);
  const moved = { body, final_url: 'http://example.com/' };
  t.same(await urlsOf(moved, '--same-host'), [all[0], all[3]], 'a start URL may move to another host');
  t.same(await urlsOf({ ...moved, depth: 1 }, '--same-host'), [all[0]], 'a later page may not');
});

t.test('leaves out media unless they are asked for', async (t) => {
  const body = ['/d/a.JPG', '/d/b.tar.gz', '/d/c.pdf'].map((path) => `<a href=${path}>x</a>`).join('');
  t.same(await urlsOf({ body }, '--include /d/'), ['http://example.org/d/c.pdf']);
  t.same(await urlsOf({ body }, "--include 'gz$'"), ['http://example.org/d/b.tar.gz']);
  t.equal((await urlsOf({ body }, '--media')).length, 3);
});

t.test('leaves out private addresses on a public page', async (t) => {
  const body = ['127.1', '10.0.0.1', '[::1]', 'localhost']
    .map((host) => `<a href=http://${host}/>x</a>`)
    .join('');
  t.same(await urlsOf({ body, ip: '93.184.216.34' }), []);
  t.same(await urlsOf({ body }), []);
  t.equal((await urlsOf({ body, ip: '127.0.0.1' })).length, 4);
});

t.test('--keep accounts for every record, and ready-made links are passed on', async (t) => {
  const failed = { url: 'http://example.org/gone', error: { kind: 'permanent', code: 'http_404' } };
  const input = ndjson([{ url: 'http://example.org/', body: '<a href=/a>a</a>' }, failed]);
  const { records } = await sh('links --keep', { input });
  t.match(records[0], { body: String, links: [{ url: 'http://example.org/a' }] });
  t.strictSame(records[1], failed);
  t.same((await sh('links --keep | extract | links --plain', { input })).lines, ['http://example.org/a']);
});

t.test('keeps the order of a large input across threads', async (t) => {
  const filler = '<p>filler text</p>'.repeat(1500);
  const pages = Array.from({ length: 1500 }, (_, n) => ({
    url: `http://example.org/${n}/`,
    body: `${filler}<a href=x>é</a>`,
  }));
  const { lines } = await sh('links --plain', { input: ndjson(pages) });
  t.strictSame(
    lines,
    pages.map(({ url }) => `${url}x`),
  );
});

t.test('--keep leaves a record as it came, and replaces links that it had', async (t) => {
  const fields = '"url":"http://a.example/","id":12345678901234567890,"body":"<a href=é>x</a>"';
  const input = `{${fields}}\n{${fields}}\r\n{${fields},"links":[]}\n`;
  const { lines, records } = await sh('links --keep', { input });
  t.ok(lines[0]!.startsWith(`{${fields},"links":[`));
  t.strictSame(
    records.map(({ links }) => links.map(({ url }) => url)),
    Array(3).fill(['http://a.example/%C3%A9']),
  );
  t.equal(lines[2]!.split('"links"').length, 2);
});

t.test("a link has the user's fields, and none of those that extract gave its page", async (t) => {
  const page = { url: 'https://example.org/', body: '<a href=/a>a</a>', id: 7 };
  const ours = {
    genre: 'listing',
    noindex: true,
    markdown: '# A',
    blocks: [{ type: 'heading' }],
    canonical: page.url,
    citation: { title: 'A' },
    undecoded_pages: [1],
    jsonld: [],
    microdata: [],
  };
  const users = { genre: 'novel', blocks: 3, citation: 'Byron 1819', canonical: 'Arctia caja' };
  const { records } = await sh('links', {
    input: ndjson([ours, users].map((fields) => ({ ...page, ...fields }))),
  });
  const link = { url: 'https://example.org/a', anchor: 'a', parent: page.url, depth: 1, id: 7 };
  t.strictSame(records, [link, { ...link, ...users }]);
});
