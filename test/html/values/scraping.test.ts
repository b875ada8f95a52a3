import { parse as parseCsv } from 'csv-parse/sync';
import t from 'tap';
import { extract, links } from '../../../dist/library/index.js';
import { exampleSite } from '../../support/example-site.ts';
import { ndjson, root, sh } from '../../support/run.ts';
import { serve } from '../../support/server.ts';
import { shellBlocks } from '../../support/shell-blocks.ts';

const ORIGIN = 'http://127.0.0.1';
const pageOf = (body) => [{ url: `${ORIGIN}/`, content_type: 'text/html', body }];
const read = async (body, options) =>
  (await Array.fromAsync(extract(pageOf(body), { onWarning() {}, ...options }))).map(
    ({ url, content_type, ...fields }) => fields,
  );
const rowsBy = async (layer, body) =>
  (await read(body, { spec: { content: JSON.stringify({ layers: [layer, { fields: { a: 'a' } }] }) } }))[0]
    .rows;

t.test('endings, alone and chained, on CSS and XPath', async (t) => {
  const body = `<html lang=de><table><tr><th>Preis<td>1.299 €<tr><th>Jahr<td>1975<sup>[1]</sup><sup><a href=#n>2</a></sup></table>
    <a href=/x id=k class="x y">x</a><a href="/p?id=7">one <b>b</b> two</a><time datetime=2020-03-04>gestern</time><p>am 5. März 2021, (a) (b)
    <script type=application/ld+json>{"offers":[{"price":"9.5"},{"price":8}],"tags":["a","b"],"img":"/i.png"}</script>`;
  const CASES = [
    ['a=th:contains(Preis) + td::number', 1299],
    ['a=th:icontains(jahr) + td', '1975'],
    ['a=a::attr(href)::re(id=(\\d+))::number', 7],
    ['a[]=p::re(\\((\\w)[)])', ['a', 'b']],
    ['a=p::re((?i)MÄRZ)', 'März'],
    ['a[]=time, p::date', ['2020-03-04', '2021-03-05']],
    ['a[]=th::number', [null, null]],
    ['a[]=script::json($.offers.price)', ['9.5', 8]],
    ['a=script::json(offers[-1].price)::number', 8],
    ['a[]=script::json(tags)', ['a', 'b']],
    ['a=script::json(img)::url', `${ORIGIN}/i.png`],
    ['a=script::json(constructor)', null],
    ['a=//th[.="Preis"]/following-sibling::td::number', 1299],
    ['a[]=/html/body/a/@href::url', [`${ORIGIN}/x`, `${ORIGIN}/p?id=7`]],
    ['a[]=//a[contains(text(), "one")]/text()', ['one', 'two']],
    ['a=//b/following-sibling::text()', 'two'],
    ['a=(count(//a))::number', 3],
    ['a=normalize-space(//b)', 'b'],
    ['a=//tr[td/text() > 1000 or th = "> 5"]/th', 'Jahr'],
    ['a[]=//td[text()=1975]/preceding::th[position() <= 1]', ['Jahr']],
    ['a[]=//*[has-class("y")]', ['x']],
    ['a=id("k")/@href', '/x'],
    ['a=(//a)[3]::html', '<a href="/p?id=7">one <b>b</b> two</a>'],
  ];
  for (const [select, a] of CASES) t.strictSame(await read(body, { select: [select] }), [{ a }], select);
  t.strictSame(await read(body, { each: '//tr', select: ['name=./th', 'all=//b'] }), [
    { name: 'Preis', all: 'b' },
    { name: 'Jahr', all: 'b' },
  ]);
  t.equal((await read(body, { select: ['a=//tr[th + 1]'] }))[0].error.code, 'selector_failed');
  for (const bad of [
    'a::re(()',
    'a::re(*)',
    'a::re',
    'a::number::attr(x)',
    'a::attr(x)::nmber',
    '//a[',
    '//a[nosuch()]',
  ])
    await t.rejects(read(body, { select: [`a=${bad}`] }), { name: 'UsageError' }, bad);
});

t.test('a first row in bold is the header of a table that marks none', async (t) => {
  const rowsOf = (rows: string) => read(`<table>${rows}</table>`, { table: 'table' });
  const header = '<tr><td><font><b>Name</b></font> <td><span style="font-weight:700">Span</span>';
  t.strictSame(await rowsOf(`${header}<tr><td>caja<td>45${header}<tr><td>villica<td>50`), [
    { table: 1, Name: 'caja', Span: '45' },
    { table: 1, Name: 'villica', Span: '50' },
  ]);
  for (const rows of [
    '<tr><td><b>a</b><td>b<tr><td>c<td>d',
    '<tr><td><b>a</b><td><b>b</b><tr><td><b>c</b><td>d',
    '<tr><td><b>a</b><td><b>b</b><tr><td><b>c</b><td><b>d</b>',
  ])
    t.strictSame(await rowsOf(rows), [
      { table: 1, column_1: 'a', column_2: 'b' },
      { table: 1, column_1: 'c', column_2: 'd' },
    ]);
});

const TABLE = `<table><tr><th colspan=4>Moths<tr><th rowspan=2>Family<th rowspan=2>Name<th colspan=2>Span<sup>[a]</sup><tr><th>min<th>max
  <tr><td rowspan=2>Erebidae<td><a href=/caja>caja</a><td>45<td>65<tr><td>villica<td colspan=2>50</table>`;

t.test(
  'a table has named columns and filled spans, and one that lays out a page is passed over',
  async (t) => {
    const body = `<table><tr><td>menu<td>${TABLE}<table><tr><td>a<td>b<tr><td>c</table></table><table role=presentation><tr><th>x<th>y<tr><td>1<td>2</table>`;
    t.strictSame(await read(body, { table: 'body', select: ['link=a::url'] }), [
      {
        table: 1,
        Family: 'Erebidae',
        Name: 'caja',
        'Span min': '45',
        'Span max': '65',
        link: `${ORIGIN}/caja`,
      },
      { table: 1, Family: 'Erebidae', Name: 'villica', 'Span min': '50', 'Span max': '50', link: null },
      { table: 2, column_1: 'a', column_2: 'b', link: null },
      { table: 2, column_1: 'c', column_2: '', link: null },
    ]);
    const twice = '<table><tr><th>n<th>n<th><tr><td>1<td>2<td>3<tr><th>n<th>n<th><tr><td><td></table>';
    t.strictSame(await read(twice, { table: 'table' }), [{ table: 1, n: '1', n_2: '2', column_3: '3' }]);
    const { lines } = await sh("extract --table table --fields 'Name,Span max' --format csv", {
      input: ndjson(pageOf(TABLE)),
    });
    t.same(lines, ['Name,Span max', 'caja,65', 'villica,50']);
  },
);

t.test('a price is read as a shopper reads it', async (t) => {
  const CASES = [
    ['$19<sup>99</sup>', 19.99],
    ['<sup>$</sup>1,219.<sup>05</sup>', 1219.05],
    ['<b>24</b> <i class=cents>95</i> €', 24.95],
    ['$<b>24</b><b>05</b>', 24.05],
    ['$19.99<sup>12</sup>', 19.99],
    ['$19 <b>20</b> left', 19],
    ['1<span>234</span>', 1234],
    ['10<sup>3</sup>', null],
    ['<del>$30</del><span class=screen-reader-text>Was $30.</span> <ins>$25</ins>', 25],
    ['<s>$30</s>', 30],
    ['<span>$9.50</span><span aria-hidden=true>$<b>9</b>.<b>50</b></span>', 9.5],
    ['$5 or $6', null],
  ];
  for (const [html, a] of CASES)
    t.strictSame(await read(`<html lang=en><p>${html}`, { select: ['a=p::number'] }), [{ a }], html);
});

t.test('::url gives the image that a script would load, not its stand-in', async (t) => {
  const body = `<img src=/wait.gif data-src=/1><img src="data:,x" data-srcset="/s 1x, /2 2x"><img src=/3 srcset="/l 2x">`;
  t.strictSame(await read(body, { select: ['a[]=img::url', 'b=img::url(src)'] }), [
    { a: [1, 2, 3].map((name) => `${ORIGIN}/${name}`), b: `${ORIGIN}/wait.gif` },
  ]);
});

t.test("years keep their place among a table's columns, and the first group its heading", async (t) => {
  const body =
    '<table><tr><th>Land<th>2020<th>1990<th>Note<tr><th colspan=4>Asia<tr><td>Laos<td>7<td>4<td>"{';
  const { origin } = await serve(t, (_, response) =>
    response.setHeader('content-type', 'text/html').end(body),
  );
  const { lines } = await sh(
    `PAGE=$(cat)
    echo "$PAGE" | extract --table table --format csv | cut -d, -f3-
    crawl --table table ${origin}/ --format csv | sed -n 1p | grep -o 'table,.*'
    echo "$PAGE" | extract --table table --fields Note,2020,Land,1990 | tail -1`,
    { input: ndjson(pageOf(body)) },
  );
  t.same(lines, [
    'table,Land,2020,1990,Note',
    '1,Asia,Asia,Asia,Asia',
    '1,Laos,7,4,"""{"',
    'table,Land,2020,1990,Note',
    '{"Note":"\\"{","2020":"7","Land":"Laos","1990":"4"}',
  ]);
});

t.test('blocks and Markdown fill the same spans, and the text has each cell once', async (t) => {
  const [{ blocks, markdown }] = await read(TABLE, { text: 'full', blocks: true, markdown: true });
  t.same(blocks[0].rows.at(-1), ['Erebidae', 'villica', '50', '50']);
  t.equal(markdown.split('\n').at(-1), '| Erebidae | villica | 50 | 50 |');
  t.equal(blocks[0].text.split('\n').at(-1), '\tvillica\t50');
});

t.test('in a spec, a value ends with its row or card, in whatever order the fields are listed', async (t) => {
  const cards = `<h1>Shop</h1><div><span class=p>1</span><h2>A</h2></div><div><h2>B</h2></div>
    <div><b><span class=p>3</span></b><h2>C</h2></div><div><span class=p>4</span></div><div><h2>E</h2></div>`;
  const expected = [
    { price: 1, title: 'A' },
    { title: 'B' },
    { price: 3, title: 'C' },
    { price: 4 },
    { title: 'E' },
  ].map((row) => ({ shop: 'Shop', ...row }));
  t.strictSame(await rowsBy({ fields: { shop: 'h1', price: '.p::number', title: 'h2' } }, cards), expected);
  t.strictSame(await rowsBy({ fields: { shop: 'h1', title: 'h2', price: '.p::number' } }, cards), expected);
  const table =
    '<table><tr><td class=st>rare<td class=sp>Aus a<tr><td class=st><td class=sp>Aus b<tr><td class=st rowspan=2>gone<td class=sp>Aus c<tr><td class=sp>Aus d<tr><td><td class=sp>Aus e';
  t.strictSame(
    (await rowsBy({ fields: { status: '.st', species: '.sp' } }, table)).map(({ status }) => status),
    ['rare', undefined, 'gone', 'gone', undefined],
  );
  const years = '<h2>1999</h2><ul><li>a<li>b</ul><h2>2000</h2><ul><li>c</ul><ul><li>d</ul>';
  t.same(
    (await rowsBy({ fields: { year: 'h2', title: 'li' } }, years)).map(({ year }) => year),
    ['1999', '1999', '2000', '2000'],
  );
});

t.test('each, lists, and endings on follow', async (t) => {
  const body = '<li data-to=/a><i>x</i><b>A</b><i>y</i><li data-to=/b><b>B</b><li><i>z</i><b>C</b>';
  const fields = { 'tags[]': 'i', name: 'b' };
  const expected = [
    { name: 'A', tags: ['x', 'y'], urls: [`${ORIGIN}/a`] },
    { name: 'B', tags: [], urls: [`${ORIGIN}/b`] },
    { name: 'C', tags: ['z'] },
  ];
  t.strictSame(await rowsBy({ each: 'li', fields, follow: '::attr(data-to)' }, body), expected);
  for (const follow of ['li::attr(data-to)', '//li/@data-to'])
    t.strictSame(await rowsBy({ fields, follow }, body), expected, follow);
  t.strictSame(await rowsBy({ fields: { 'tags[]': 'i' } }, body), [{ tags: ['x', 'y', 'z'] }]);
});

t.test('JSON-LD may have a comma after its last item', async (t) => {
  const body = '<script type=application/ld+json>{"a":["x, ]","\\", }",\n],}</script>';
  t.strictSame(await read(body, { fields: ['jsonld'] }), [{ jsonld: [{ a: ['x, ]', '", }'] }] }]);
});

t.test('jsonld and microdata come on request', async (t) => {
  const body = `<script type=application/ld+json>{"@context":"c","@graph":[{"@type":"A"},{"@type":"B"}]}</script><script type=application/ld+json>{</script>
    <div itemscope itemtype=P itemref=more><b itemprop=name>Net</b><img itemprop=image src=/1><img itemprop=image src=/2>
    <p itemprop=offers itemscope id=o itemref=o><meta itemprop=price content=9></div><time id=more itemprop=made datetime=2020>then</time>`;
  t.strictSame(await read(body, { fields: ['jsonld', 'microdata'] }), [
    {
      jsonld: [
        { '@context': 'c', '@type': 'A' },
        { '@context': 'c', '@type': 'B' },
      ],
      microdata: [
        {
          '@type': 'P',
          name: 'Net',
          image: [`${ORIGIN}/1`, `${ORIGIN}/2`],
          offers: { price: '9' },
          made: '2020',
        },
      ],
    },
  ]);
  t.notOk('jsonld' in (await read(body))[0]);
});

t.test('assets: lazy ones, and the largest of a set', async (t) => {
  const body = `<a href=/page>page</a><img src="data:,x" data-src=/lazy.jpg alt=Lazy><img src=/s.jpg srcset="/m.jpg 640w, /w_9,h_9/l.jpg 1280w,/s.jpg 320w">
    <video poster=/p.png><source src=/v.mp4></video><object data=/d.pdf></object><p style="background: red url('/b.png')"><script src=/s.js></script>`;
  const found = await Array.fromAsync(links(pageOf(body), { assets: true }));
  t.same(
    found.map(({ url, rel, anchor }) => `${rel} ${url.slice(ORIGIN.length)} ${anchor}`.trim()),
    [
      'img /lazy.jpg Lazy',
      'img /w_9,h_9/l.jpg',
      'poster /p.png',
      'source /v.mp4',
      'object /d.pdf',
      'background /b.png',
    ],
  );
});

t.test("the manual's shop becomes one table", async (t) => {
  const { origin } = await serve(t, exampleSite);
  const script = shellBlocks(`${root}man/crawlpipe-spec.5.md`).find((block) => block.includes('shop.yaml'));
  const { stdout } = await sh(script.replace('https://example.org', origin));
  const rows = parseCsv(stdout.replaceAll(origin, ''), { columns: true });
  t.same(
    rows.map(({ title, price, added, stock, tags, images }) => [title, price, added, stock, tags, images]),
    [
      ['Light trap', '1249', '2024-03-03', '2', '["night","mains"]', '["/shop/trap.jpg"]'],
      ['Net', '', '2023-06-14', '0', '["day"]', '["/shop/net.jpg"]'],
      ['Hand lens', '12.5', '2024-11-02', '31', '[]', '["/shop/lens.jpg"]'],
    ],
  );
});

t.test('a selector can lead from an item to the elements after it', async (t) => {
  const body = '<dl><dt>a</dt> <dd><b>1</b><dt>b<dt>c<dd><b>3</b></dl>';
  t.strictSame(
    await read(body, { each: 'dt', select: ['next=+ dd', 'inner=:scope + dd b', 'later[]=~ dd'] }),
    [
      { next: '1', inner: '1', later: ['1', '3'] },
      { next: null, inner: null, later: ['3'] },
      { next: '3', inner: '3', later: ['3'] },
    ],
  );
  t.strictSame(await rowsBy({ each: 'dt', fields: { term: '.', sense: '+ dd' } }, body), [
    { term: 'a', sense: '1' },
    { term: 'b', sense: null },
    { term: 'c', sense: '3' },
  ]);
});

t.test('::json looks into a @graph, and a cell of images has their alt', async (t) => {
  const script = '<script>{"@graph":[{"name":"Site"},{"headline":"News"}]}</script>';
  t.strictSame(await read(script, { select: ['a=script::json(headline)'] }), [{ a: 'News' }]);
  const table = '<table><tr><th>Name<th>Voted<tr><td><img alt=flag> Roe<td><img alt=yes></table>';
  t.strictSame(await read(table, { table: 'table' }), [{ table: 1, Name: 'Roe', Voted: 'yes' }]);
});
