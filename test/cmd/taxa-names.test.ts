/** Names that tell their own rank: `names` in a spec, the Wikipedia example, and `taxa-join --text`. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { extract, taxaFile, taxaJoin } from '../../dist/library/index.js';
import { pdfOf } from '../support/pdf.ts';
import { ndjson, root, sh, tempDir } from '../support/run.ts';
import { serve } from '../support/server.ts';

const WIKIPEDIA = `${root}/man/examples/wikipedia.yaml`;
const quiet = { onWarning() {} };
const pagesOf = (content: string, body: string) =>
  extract([{ url: 'https://example.org/', content_type: 'text/html', body }], {
    spec: { content },
    ...quiet,
  });
/** With a dot for each level. */
const treeOf = async (pages, options = {}) =>
  String(await taxaFile(pages, { format: 'tree', ...quiet, ...options }))
    .trim()
    .replaceAll('  ', '.')
    .split('\n');
const rowsOf = async (pages, fields: string, options = {}) =>
  (await Array.fromAsync(taxaJoin(pages, { ...quiet, ...options }))).map((row) =>
    fields
      .split(',')
      .map((field) => row[field])
      .join('|'),
  );

t.test('one selector reads an unevenly nested list', async (t) => {
  const body = `<h1>Beetles of the county</h1><h2>Order Coleoptera</h2>
    <ul><li>Family Carabidae: ground beetles<ul><li>Carabinae<li>Carabus Linnaeus, 1758
      <ul><li>Carabus problematicus Herbst, 1786<ul><li>C. p. harcyniae Sturm, 1815</ul><li>C. auratus
      <li>Nebria brevicollis (Fabricius, 1792)</ul><li>Incertae sedis<ul><li>Aus bus Roe, 1900</ul></ul></ul>
    <ul><li>Whirligigs (Gyrinidae)<li>Gyrinus minutus<li>Largest beetles<li>Family Tree</ul>
    <h2>Synonyms</h2><ul><li>Gyrinus kirbii Marsham, 1802</ul>`;
  for (const selector of ['h2, li', 'body']) {
    t.strictSame(await treeOf(pagesOf(`layers: [{names: "${selector}"}]`, body)), [
      'Coleoptera',
      '.Carabidae',
      '..Carabinae',
      '...Carabus',
      '....Carabus problematicus',
      '.....Carabus problematicus harcyniae',
      '....Carabus auratus',
      '....Nebria brevicollis [species "Nebria brevicollis" is outside its genus "Carabus"]',
      '..Aus',
      '...Aus bus',
      '.Gyrinidae',
      '..Gyrinus',
      '...Gyrinus minutus',
    ]);
  }
});

t.test('italics tell the scientific name from the vernacular one', async (t) => {
  const items = [
    'Giant manta, <i>Mobula birostris</i> (Walbaum, 1792)',
    'Numbray (<i>Narke dipterygia</i>)',
    '<i>Raja clavata</i> thornback ray',
    '† <i>Raja louisi</i><br><small>Cappetta, 1972</small><ul><li>= <i>Raja alia</i></ul>',
    '<i>Raja sp.</i> Not yet described (Blue skate)',
    '<i>Raja sp.</i> Not yet described (Red skate)',
    'Bird of paradise ray <i>Raja avis</i>',
    '<i>Raja indica</i> Roe, 1900 – India, South Africa',
    'It is often found with <i>Raja alba</i>',
    'Species: <i>Aus bus</i>, <i>A. cus</i>',
  ];
  const body = `<li>${items.join('<li>')}`;
  t.strictSame(await rowsOf(pagesOf('layers: [{names: li}]', body), 'name,year,vernacular,extinct,synonym'), [
    'Mobula birostris|1792|Giant manta||',
    'Narke dipterygia||Numbray||',
    'Raja clavata||thornback ray||',
    'Raja louisi|1972||true|Raja alia',
    'Raja sp.||Blue skate||',
    'Raja sp.||Red skate||',
    'Raja avis||Bird of paradise ray||',
    'Raja indica|1900|||',
    'Aus bus||||',
    'Aus cus||||',
  ]);
});

t.test('other fields go with the name before them', async (t) => {
  const body = `<table><tr><th>Species<th>Status<tr><td colspan=2>Rajidae
    <tr><td><i>Raja clavata</i><td class=s>NT<tr><td><i>Raja undulata</i><td class=s><tr><td><i>Raja asterias</i><td class=s>LC</table>`;
  t.strictSame(
    await rowsOf(
      pagesOf('layers: [{names: "td:first-child", fields: {status: .s}}]', body),
      'family,name,status',
    ),
    ['Rajidae|Raja clavata|NT', 'Rajidae|Raja undulata|', 'Rajidae|Raja asterias|LC'],
  );
});

const link = (name: string) => `<a href="/wiki/${name.replace(' ', '_')}">${name}</a>`;
const italic = (name: string) => `<i>${link(name)}</i>`;
const heading = (text: string, level = 2) =>
  `<div class="mw-heading"><h${level}>${text}</h${level}><span>[edit]</span></div>`;
function article(lineage: string[], body = '', box = '') {
  const rows = lineage
    .map((row) => row.split(': '))
    .map(([label, name]) => `<tr><td>${label}:<td>${link(name!)}`);
  return `<!doctype html><div class="mw-content-ltr mw-parser-output"><table class="infobox biota">
    <tr><td colspan=2>${italic('Picta picta')}${rows.join('')}${box}</table>${body}</div>`;
}
const FLIES = [
  'Kingdom: Animalia',
  '<i>Clade</i>: Bilateria',
  'Order: Diptera',
  'Section: Schizophora',
  'Family: Ausidae',
];

t.test('the Wikipedia example, from a family', async (t) => {
  const { origin, paths } = await serve(t, {
    '/wiki/Ausidae': article(
      FLIES,
      `${heading('Hosts')}<ul><li>${italic('Rosa canina')}</ul>
      ${heading('Taxonomy')}<p>${italic('Zus')} was moved out in 1990. ${italic('Aus')} is the largest genus.
      ${heading('Subfamily Ausinae', 3)}<div class="div-col"><ul><li>${italic('Aus')} (with ${italic('Yus')})</ul></div>
      ${heading('Fossil genera', 3)}<ul><li>†<i><a class=new href=/w>Cus</a></i></ul>
      <p>Formerly placed here:<ul><li>${italic('Zus')}</ul>`,
      `<tr><th colspan=2>Type genus<tr><td colspan=2>${italic('Xus')}<tr><th colspan=2>Genera<tr><td colspan=2>${italic('Aus')}<br>${italic('Bus')}`,
    ),
    '/wiki/Aus': article(
      [...FLIES, 'Genus: Aus'],
      `${heading('Species')}<table class=wikitable><tr><th>Name<th>Range
      <tr><td>Red fly<td>${italic('A. ruber')}<br><small>Roe, 1900</small><td>India</table>
      <dl><dt>Synonyms</dl><ul><li><i>Aus niger</i>: now ${italic('Bus niger')}</ul>`,
    ),
    '/wiki/Bus': article([...FLIES, 'Genus: Bus', 'Species: B. niger']),
  });
  const { lines, stderr } = await sh(
    `crawl --spec ${WIKIPEDIA} ${origin}/wiki/Ausidae | taxa-join --format newick`,
  );
  t.strictSame(lines, ['(((((Aus_ruber)Aus)Ausinae,(Bus_niger)Bus,Cus)Ausidae)Diptera)Animalia;']);
  t.equal(stderr, '');
  t.strictSame(
    paths()
      .filter((path) => path !== '/robots.txt')
      .sort(),
    ['/wiki/Aus', '/wiki/Ausidae', '/wiki/Bus'],
  );
});

t.test("the Wikipedia example keeps to the page's own taxon", async (t) => {
  const body = article(
    ['Order: Rosales', 'Family: Rosaceae'],
    `${heading('Classification')}<p>The catalogue accepts these, some previously in Malaceae:<ul><li>Moraceae<ul><li>${italic('Morus')}</ul>
    <li>Rosaceae<ul><li>Maleae is the tribe of the apple<ul><li>Malinae<ul><li><i>Malus</i> Mill. – apples</ul></ul></ul></ul>`,
  );
  t.strictSame(
    await rowsOf(pagesOf(readFileSync(WIKIPEDIA, 'utf8'), body), 'family,tribe,subtribe,name,vernacular'),
    ['Rosaceae|Maleae|Malinae|Malus|apples'],
  );
});

const MONOGRAPH = `Scorpions of the southern hills
Buthidae is the largest family. Species of Lychas occur widely.
Buthidae
1. Charmus montanus Roe, 1915
Charmus montanus Roe, 1915: 23.
Buthus montanus Doe, 1950: 4; Poe & Roe, 1983: 140.
Distribution: Kerala, Madhya
Pradesh and Goa.
2. Isometrus (Reddyanus) niger (Roe, 1897) (Fig. 36)
Remarks. Similar to
Lychas tricarinatus (Simon, 1884)
3. I. ruber Roe, 1893.Distribution: Goa. 4. Lychas albus Poe, Roe &
Doe, 2015
Distribution: Kerala. Liochelidae 5. Liocheles minor Roe, 1899 Distribution: Goa
FAMILY SCORPIONIDAE Latreille, 1802
Genus Heterometrus Ehrenberg, 1828
Type species: Buthus spinifer Ehrenberg, 1828
6. H. major (Roe, 1900) - Giant forest scorpion
Found in the hills.
7. Heterometrus sp. 1
References
Roe, R. 1900. Arachnida. London.
Fauna indica Taylor, 1900`;

t.test('running text', async (t) => {
  const fields = 'family,name,year,vernacular,distribution,remarks,synonym';
  const expected = [
    'Buthidae|Charmus montanus|1915||Kerala, Madhya Pradesh and Goa.||Buthus montanus Doe, 1950',
    'Buthidae|Isometrus niger|1897|||Similar to Lychas tricarinatus (Simon, 1884)|',
    'Buthidae|Isometrus ruber|1893||Goa.||',
    'Buthidae|Lychas albus|2015||Kerala.||',
    'Liochelidae|Liocheles minor|1899||Goa||',
    'Scorpionidae|Heterometrus major|1900|Giant forest scorpion||Found in the hills.|',
    'Scorpionidae|Heterometrus sp. 1|||||',
  ];
  t.strictSame(await rowsOf(MONOGRAPH, fields, { text: true }), expected, 'the library');
  const cwd = tempDir();
  writeFileSync(join(cwd, 'list.txt'), `\ufeff${MONOGRAPH.replaceAll('\n', '\r\n\r\n')}`);
  for (const script of ['< list.txt', 'extract list.txt |']) {
    const { lines, stderr } = await sh(`${script} taxa-join --text --plain --fields ${fields}`, { cwd });
    t.strictSame([lines.map((line) => line.replaceAll('\t', '|')), stderr], [expected, ''], script);
  }
});

t.test('a PDF', async (t) => {
  const cwd = tempDir();
  const pages = [
    [
      'Family Buthidae',
      '1. Charmus montanus Roe, 1915',
      'Distribution: Kerala and Goa',
      '2. Lychas albus \\(Doe, 1901\\)',
    ],
    ['Distribution: Goa', 'Liochelidae', '3. Liocheles minor Roe, 1899', 'Remarks: Rare.'],
  ];
  writeFileSync(join(cwd, 'a.pdf'), pdfOf(pages));
  const { lines } = await sh(
    'extract a.pdf | taxa-join --text --format csv --fields family,name,distribution,remarks',
    { cwd },
  );
  t.strictSame(lines.slice(1), [
    'Buthidae,Charmus montanus,Kerala and Goa,',
    'Buthidae,Lychas albus,Goa,',
    'Liochelidae,Liocheles minor,,Rare.',
  ]);
  t.match(await sh('taxa-join --text a.pdf', { cwd }), {
    status: 1,
    stderr: 'extract FILE | taxa-join --text',
  });
});

t.test('text that is not read is not passed over in silence', async (t) => {
  const input = ndjson([{ url: 'x', text: '1. Aus bus Roe, 1900\n2. aus Cus\n' }]);
  t.equal(
    (await sh('taxa-join --text', { input })).stderr,
    'taxa-join: no name read in 1 numbered line: "2. aus Cus"\n',
  );
  t.match((await sh('taxa-join --text', { input: 'Hello there\n' })).stderr, 'no line of the text');
});

t.test('the library matches names and gives Darwin Core', async (t) => {
  const options = { text: true, ...quiet };
  t.strictSame(await rowsOf(MONOGRAPH, 'match,name', { ...options, match: ['Buthus montanus'] }), [
    'synonym|Charmus montanus',
  ]);
  t.strictSame(await rowsOf('Aus bus L.', 'scientificName', { ...options, format: 'dwc' }), [
    'Aus',
    'Aus bus L.',
  ]);
  const cwd = tempDir();
  await sh('taxa-join --text --format dwca > a.zip', { cwd, input: MONOGRAPH });
  t.ok(readFileSync(join(cwd, 'a.zip')).equals(await taxaFile(MONOGRAPH, { ...options, format: 'dwca' })));
});

const textRows = (text: string, fields: string, options = {}) =>
  rowsOf([text], fields, { text: true, ...options });

t.test("a flora's genera, old family names, capital epithets and places of publication", async (t) => {
  const text = `RANUNCULACEAE
    1. RANUNCULUS L.
    1. R. acris L., Sp. Pl. 554 (1753). Meadow Buttercup.
    Hab. Meadows.
    2. R. Flammula Linn.
    2. CALTHA L.
    Perennial herbs.
    1. C. palustris L., Sp. Pl. 1: 558. 1753.
    GRAMINEAE
    1. Poa annua L.`;
  t.strictSame(await textRows(text, 'family,species,authorship,year,vernacular,habitat'), [
    'Ranunculaceae|Ranunculus acris|L.|1753|Meadow Buttercup|Meadows.',
    'Ranunculaceae|Ranunculus flammula|Linn.|||',
    'Ranunculaceae|Caltha palustris|L.|1753||',
    'Gramineae|Poa annua|L.|||',
  ]);
  t.strictSame(await textRows('Rosaceae\n1. R. canina L.', 'flags'), [
    'species "R. canina" has no genus to complete its name',
  ]);
});

t.test('a species that names another subgenus leaves the one listed before it', async (t) => {
  const lines = [
    'Genus Carabus',
    'Subgenus Procrustes',
    'Carabus coriaceus L., 1758',
    'Carabus (Megodontus) violaceus L., 1758',
  ];
  const expected = ['Procrustes|Carabus coriaceus', 'Megodontus|Carabus violaceus'];
  t.strictSame(await textRows(lines.join('\n'), 'subgenus,species'), expected);
  t.strictSame(
    await rowsOf(pagesOf('layers: [{names: body}]', lines.join('<br>')), 'subgenus,species'),
    expected,
  );
  const rows = [{ genus: 'Carabus', subgenus: 'Procrustes', species: lines[3] }];
  t.strictSame(await rowsOf([{ url: 'https://example.org/', rows }], 'flags'), [
    'species "Carabus violaceus" names the subgenus "Megodontus"',
  ]);
});

t.test('a species in brackets is reported, and its text is not given to the one before it', async (t) => {
  const warnings = [];
  const text =
    '1. Calosoma maderae (F., 1775)\nRange: Spain\n[2. Calosoma denticolle Gebler, 1833]\nRange: Russia';
  t.strictSame(await textRows(text, 'species,range', { onWarning: (message) => warnings.push(message) }), [
    'Calosoma maderae|Spain',
  ]);
  t.strictSame(warnings, ['no name read in 1 numbered line: "[2. Calosoma denticolle Gebler, 1833]"']);
});

t.test('old pages: lines in pre, catalogue numbers, and authors in the next cell', async (t) => {
  const read = (body) => rowsOf(pagesOf('layers: [{names: body}]', body), 'family,name,year');
  t.strictSame(
    await read(
      '<pre>Family Geometridae\n Biston Leach, 1815\n  betularia (Linnaeus, 1758)\n  strataria (Hufnagel, 1767)</pre>',
    ),
    ['Geometridae|Biston betularia|1758', 'Geometridae|Biston strataria|1767'],
  );
  t.strictSame(
    await read(`Sphingidae<br><i>Agrius</i><br>1972 <i>convolvuli</i> (Linnaeus, 1758)<br>
      1858 <i>Sphinx roseafasciata</i> Koch, p. 54<br>Noctuidae
      <table><tr><td><i>Noctua comes</i><td>Hübner, 1813<tr><td><i>Noctua pronuba</i><td>Common.</table>`),
    ['Sphingidae|Agrius convolvuli|1758', 'Noctuidae|Noctua comes|1813', 'Noctuidae|Noctua pronuba|'],
  );
});
