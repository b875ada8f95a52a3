import { readFileSync } from 'node:fs';
import t from 'tap';
import { Page } from '../../../../lib/page/page.ts';
import stage from '../../../../lib/stages/extract/stage.ts';
import { root } from '../../../support/run.ts';

const SITE = 'https://example.org';
async function extractorOf(content: string | Buffer) {
  const env = { isInLoop: true, warn: t.fail, onBadInput: t.fail };
  const step = await stage.create({ spec: { name: 's.yaml', content } }, env);
  return async (page: Page) => (await step(page))[0]!.record;
}

/** Reads a page with the first of two layers. */
async function read(layer: object, body: string, record = {}) {
  const extract = await extractorOf(
    JSON.stringify({ layers: [layer, { name: 'last', fields: { note: 'p' } }] }),
  );
  return extract(new Page({ url: `${SITE}/dir/`, content_type: 'text/html', body, ...record }));
}

/** The rows, with paths for URLs. */
async function rows(layer: object, body: string) {
  return JSON.parse(JSON.stringify((await read(layer, body)).rows).replaceAll(SITE, ''));
}

t.test('names nest by rank in document order, however the spec lists them', async (t) => {
  const fields = { species: 'i', Genus_node: 'b', subfamily: 'h2', family: 'h1' };
  t.strictSame(
    await rows({ fields }, '<h1>F</h1><h2>S</h2><b>A</b><i>a</i><i>b</i><b>B</b><h2>T</h2><i>c</i><i> </i>'),
    [
      { family: 'F', subfamily: 'S', genus: 'A', species: 'a' },
      { family: 'F', subfamily: 'S', genus: 'A', species: 'b' },
      { family: 'F', subfamily: 'S', genus: 'B' },
      { family: 'F', subfamily: 'T', species: 'c' },
    ],
  );
});

t.test('overlapping matches', async (t) => {
  t.strictSame(await rows({ fields: { genus: 'i', species: 'li i' } }, '<i>A</i><li><i>A b</i>'), [
    { genus: 'A', species: 'A b' },
  ]);
  t.strictSame(await rows({ fields: { genus: 'span' } }, '<span><span>A</span> L.</span>'), [
    { genus: 'A L.' },
  ]);
  const nestedLists = '<ul><li>Aus L.<ul><li><i>Aus bus</i> Sm.<li><i>Aus cus</i></ul></ul>';
  t.strictSame(await rows({ fields: { genus: 'body > ul > li', species: 'i' } }, nestedLists), [
    { genus: 'Aus L.', species: 'Aus bus' },
    { genus: 'Aus L.', species: 'Aus cus' },
  ]);
});

t.test('a link belongs to its name, never to the name with its number', async (t) => {
  const body = `<a href="/0">x</a><i>A</i><i><a href="/b">B</a></i><a href="/c"><i>C</i></a>
    <i>D</i> <a href="/d">more</a> <a href="/d#top">again</a> <a href="#n">note</a> <a href="mailto:a@b">mail</a>`;
  t.strictSame(await rows({ fields: { genus: 'i' }, follow: 'a' }, body), [
    { urls: ['/0'] },
    { genus: 'A' },
    { genus: 'B', urls: ['/b'] },
    { genus: 'C', urls: ['/c'] },
    { genus: 'D', urls: ['/d'] },
  ]);
  t.strictSame(await rows({ fields: { genus: 'i' }, follow: 'i' }, '<a href="/c"><i>C</i></a>'), [
    { genus: 'C', urls: ['/c'] },
  ]);
  t.strictSame(await rows({ fields: { genus: 'i' }, follow: 'a' }, '<a href=1></a><i>A</i><a href=2></a>'), [
    { genus: 'A', urls: ['/dir/1', '/dir/2'] },
  ]);
  t.strictSame(
    await rows({ fields: { genus: 'a', species: 'i' }, follow: 'a' }, '<a href=/a>A</a><i>b</i>'),
    [
      { genus: 'A', urls: ['/a'] },
      { genus: 'A', species: 'b' },
    ],
  );
});

t.test('links are link records with a layer', async (t) => {
  const body = '<base href="/b/"><a href="x">X</a><a href="http://10.0.0.1/">in</a><p><a href="?p=2">2</a>';
  const record = await read({ follow: 'body > a', next: 'p' }, body, {
    ip: '93.184.216.34',
    depth: 3,
    id: 7,
  });
  const trail = { parent: `${SITE}/dir/`, parent_ip: '93.184.216.34', depth: 4, id: 7 };
  t.strictSame(record.links, [
    { url: `${SITE}/b/x`, anchor: 'X', ...trail, layer: 2 },
    { url: `${SITE}/b/?p=2`, anchor: '2', rel: 'next', ...trail, layer: 1 },
  ]);
  t.strictSame(record.next, [`${SITE}/b/?p=2`]);
  t.notOk('body' in record);
});

t.test('prefix and postfix', async (t) => {
  const body = '<a href="/wiki/A#x">A</a><a href="https://example.org/B">B</a>';
  t.strictSame(await rows({ follow: 'a', prefix: `${SITE}/`, postfix: '?raw' }, body), [
    { urls: ['/wiki/A?raw', '/B?raw'] },
  ]);
  t.strictSame(await rows({ follow: 'a', prefix: '/id/', postfix: '.html' }, '<a href=7>'), [
    { urls: ['/id/7.html'] },
  ]);
  t.strictSame(await rows({ follow: 'a', prefix: ' ', postfix: null }, '<a href=7>'), [{ urls: ['/dir/7'] }]);
  t.strictSame(await rows({ fields: { genus: 'a' }, follow: ' ' }, '<a href=7>A'), [{ genus: 'A' }]);
});

t.test('a record names its layer by number or name', async (t) => {
  for (const layer of [2, '2', 'last']) {
    t.has(await read({ follow: 'a' }, '<p>hi', { layer }), { layer: 2, rows: [{ note: 'hi' }] });
  }
  t.has(await read({ follow: 'a' }, '<p>hi', { layer: 3 }), { error: { code: 'unknown_layer' } });
});

t.test('fields that are no ranks pair up within their items', async (t) => {
  const fields = { series: 'h2', section: 'a', date: 'time::attr(datetime)', href: 'a::attr(href)' };
  const body = `<h2>Talks</h2><li><time datetime=1></time><a href=/a>A</a><li><a href=/b>B</a>
    <li><time datetime=3></time><a href=/c>C</a>`;
  t.strictSame(await rows({ fields, follow: 'a' }, body), [
    { series: 'Talks', section: 'A', date: '1', href: '/a', urls: ['/a'] },
    { series: 'Talks', section: 'B', href: '/b', urls: ['/b'] },
    { series: 'Talks', section: 'C', date: '3', href: '/c', urls: ['/c'] },
  ]);
});

t.test('ranks from labels', async (t) => {
  const body = `<table><tr><td><a>Order</a>:<td><a>O</a><tr><td>Clade:<td><a>C</a><tr><th>Family<td><a>F</a></table>
    <p><b>Genera (2):</b> <a>G</a> Smith, 1900 – †<i><a>H</a></i><br>Type species: <a>H t</a>
    <h2>Species<span>[edit]</span></h2><ul><li><a>H s</a></ul><h2>References</h2><a>Book</a><a>Forma: f</a>`;
  const above = { order: 'O', family: 'F' };
  t.strictSame(await rows({ labelled: 'a' }, body), [
    { ...above, genus: 'G' },
    { ...above, genus: '†H', species: 'H s', form: 'f' },
  ]);
});

t.test('a label beside a name that contradicts its selector is noted', async (t) => {
  const body = '<p>Familia: <b>F</b><br><i>G</i><br>Genus: <i>H</i><h2>Species</h2><p>In <i>I</i>';
  const above = { subfamily: 'F', labels: { subfamily: 'family' } };
  t.strictSame(
    await rows({ fields: { subfamily: 'b', genus: 'i' } }, body),
    ['G', 'H', 'I'].map((genus) => ({ ...above, genus })),
  );
});

t.test('a mistake in a spec is named with its line', async (t) => {
  const layer = 'layers:\n  - fields:\n      genus: i\n';
  for (const [text, message] of [
    [`${layer}      order: #Coleoptera i\n`, 'line 4: YAML reads "#Coleoptera i" as a comment'],
    [`${layer}    follow: div #list a\n`, 'line 4: YAML reads "#list a" as a comment'],
    ['layers:\n  - fields: {order: #top}\n', 'line 2: YAML reads "#top}" as a comment'],
    [`${layer}    follow:\n      #list a\n`, 'line 5: YAML reads "#list a" as a comment'],
    [`${layer}    follow: p,\n      #list\n`, 'line 5: YAML reads "#list" as a comment'],
    [`${layer}      order: “#top”\n`, 'line 4: curly quotes'],
    [`${layer}    follow: a[rel=‘x’]\n`, 'line 4: curly quotes'],
    [`${layer}    folow: a\n`, 'line 4: unknown key "folow"'],
    [`${layer}    follow: "a >"\n`, 'line 4: invalid selector "a >"'],
    [`${layer}    follow: [href]\n`, 'line 4: expected text for "follow"'],
    [`${layer}      genus_node: b\n`, 'line 4: two fields are named "genus"'],
    [`${layer}      species:\n`, 'line 4: no selector for "species"'],
    [`${layer}      urls: a\n`, 'line 4: a field cannot be named "urls"'],
    [`${layer}    then: nowhere\n`, 'line 4: no layer is named "nowhere"'],
    [`${layer}  - next: a\n`, 'line 4: a layer needs fields or follow'],
    [`${layer}  -\n`, 'line 4: expected a layer'],
    [
      'layers:\n- {name: a, follow: a}\n- {name: a, follow: a}',
      'line 3: another layer is already known as "a"',
    ],
    ['{"layers": [\n{"follow": "a"}\n{"follow": "a"}]}', 'line 3: not YAML or JSON'],
    ['layers: []', 'line 1: no layers'],
    ['', 'line 1: expected layers:'],
  ]) {
    await t.rejects(extractorOf(text!), { message: `s.yaml: ${message}` }, message);
  }
});

t.test('a spec as people save it', async (t) => {
  const text =
    '#title\r\nlayers:\r\n  top:  # first\r\n    fields: {genus: "#g"} #id\r\n    #next: a\r\n    follow:\r\n';
  const json = '{\n\t"layers": [\n\t\t{"fields": {"genus": "#g", "species": " "}}\n\t]\n}';
  for (const content of [
    text,
    `\ufeff${text}`,
    Buffer.from(`\ufeff${text}`, 'utf16le'),
    json,
    text.replaceAll(' ', '\u00a0'),
  ]) {
    const extract = await extractorOf(content);
    t.strictSame((await extract(new Page({ url: SITE, body: '<i id=g>A</i>' }))).rows, [{ genus: 'A' }]);
  }
  for (const name of ['wikispecies', 'wikipedia', 'speeches']) {
    await t.resolves(extractorOf(readFileSync(`${root}/man/examples/${name}.yaml`)), name);
  }
});

t.test('a spec past its limits is refused', async (t) => {
  await t.rejects(extractorOf('#'.repeat(100_001)), /longer than 100000 characters/);
  for (const nested of [
    `${'? '.repeat(40_000)}a\nb: c`,
    ' ['.repeat(20_000),
    `${' {a:'.repeat(20_000)}`,
    '- '.repeat(20_000),
  ])
    await t.rejects(extractorOf(`layers:\n${nested}`), /nested more than 50 levels deep/);
  await t.rejects(extractorOf(`layers:\n- &a {follow: a}\n${'- *a\n'.repeat(101)}`), /more than 100 aliases/);
  await t.rejects(extractorOf(`layers: [follow: ${'a '.repeat(3000)}]`), /longer than 5000 characters/);
});
