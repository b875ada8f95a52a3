import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { ndjson, root, sh, start, tempDir, until } from '../support/run.ts';
import { redirect, serve } from '../support/server.ts';

function folderWith(files: Record<string, string>) {
  const cwd = tempDir();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
  return cwd;
}

const plants = { kingdom: 'Plantae', family: 'Moraceae', genus: 'Morus L.' };
const pages = ndjson([
  {
    url: 'https://example.org/',
    rows: [
      { ...plants, species: 'M. alba L.', variety: 'M. alba var. tatarica (L.) Ser.' },
      { kingdom: 'Plantae', family: 'Lamiaceae', species: 'Mentha x piperita (M. aquatica x spicata)' },
      { kingdom: 'Animalia', genus: 'Morus Vieillot, 1816', urls: ['https://example.org/gannets'] },
    ],
  },
]);
const cwd = folderWith({ pages });

t.test('rows', async (t) => {
  const { lines, stderr, status } = await sh('taxa-join --format csv pages', { cwd });
  t.strictSame(lines, [
    'kingdom,family,genus,species,variety,name,rank,authorship,year,verbatim,url,incomplete,missing,flags',
    'Plantae,Moraceae,Morus,Morus alba,Morus alba tatarica,Morus alba tatarica,variety,(L.) Ser.,,M. alba var. tatarica (L.) Ser.,https://example.org/,,,',
    'Plantae,Lamiaceae,,Mentha ×piperita,,Mentha ×piperita,species,,,Mentha x piperita (M. aquatica x spicata),https://example.org/,,,',
    'Animalia,,Morus,,,Morus,genus,Vieillot,1816,"Morus Vieillot, 1816",https://example.org/,true,https://example.org/gannets,',
  ]);
  t.equal(stderr, 'taxa-join: incomplete: no page for "https://example.org/gannets"\n');
  t.equal(status, 0);

  const asked = await sh('taxa-join --ranks Genus,order --fields order,genus,genus_year --format csv pages', {
    cwd,
  });
  t.strictSame(asked.lines, ['order,genus,genus_year', ',Morus,', ',Morus,1816']);
});

t.test('tree, Newick and Darwin Core', async (t) => {
  const { lines } = await sh(
    `taxa-join --format tree --ranks kingdom,genus pages; taxa-join --format newick pages
     taxa-join --format dwc --fields taxonID,parentNameUsageID,scientificName,taxonRank,infraspecificEpithet pages`,
    { cwd },
  );
  const ids: string[] = [];
  const numbered = (id: string) => String(ids.indexOf(id) + 1 || ids.push(id));
  t.strictSame(
    lines.map((line) => line.replace(/\bt[\da-f]{16}\b/g, numbered)),
    [
      ...['Plantae', '  Morus', 'Animalia', '  Morus [incomplete]'],
      '(((((Morus_alba_tatarica)Morus_alba)Morus)Moraceae,(Mentha_×piperita)Lamiaceae)Plantae,(Morus)Animalia);',
      'taxonID,parentNameUsageID,scientificName,taxonRank,infraspecificEpithet',
      '1,,Plantae,kingdom,',
      '2,1,Moraceae,family,',
      '3,2,Morus L.,genus,',
      '4,3,Morus alba L.,species,',
      '5,4,Morus alba var. tatarica (L.) Ser.,variety,tatarica',
      '6,1,Lamiaceae,family,',
      '7,6,Mentha ×piperita,species,',
      '8,,Animalia,kingdom,',
      '9,8,"Morus Vieillot, 1816",genus,',
    ],
  );
});

t.test("lineages for a user's names: homonyms are told apart by lineage, else marked", async (t) => {
  const names = `id;Latin;Kingdom\r\n1;Morus;\r\n2;Morus;Animalia\r\n3;Morus L.;NA\r\n4;MORUS ALBA;\r\n5;Morus alba;Animalia
6;mentha piperita;\r\n7;Morus nigra;\r\n8;;\r\n`;
  const cwd = folderWith({ pages, names });
  const { records, stderr } = await sh('taxa-join --match names --column Latin pages', { cwd });
  t.strictSame(
    records.map(({ id, Kingdom, match, checklist_kingdom, family }) =>
      [id, Kingdom, match, checklist_kingdom, family].join(),
    ),
    [
      '1,,ambiguous,,',
      '2,Animalia,matched,Animalia,',
      '3,NA,matched,Plantae,Moraceae',
      '4,,matched,Plantae,Moraceae',
      '5,Animalia,conflict,,',
      '6,,matched,Plantae,Lamiaceae',
      '7,,unmatched,,',
      '8,,unmatched,,',
    ],
  );
  t.equal(records[0].candidates, 'Plantae > Moraceae > Morus L. | Animalia > Morus Vieillot, 1816');
  t.match(stderr, 'of 8 names: 1 ambiguous, 1 conflict, 2 unmatched');

  const unnamed = await sh('taxa-join --match names pages', { cwd });
  t.has(unnamed, { status: 1, stdout: '' });
  t.match(unnamed.stderr, /^taxa-join: .*holds the names with --column\ntaxa-join: incomplete/);
  const epithets = await sh('taxa-join --match - pages', { cwd, input: 'Genus,Species\nMorus,alba\n' });
  t.has(epithets.records, [{ Genus: 'Morus', match: 'matched', checklist_species: 'Morus alba' }]);
});

t.test("a user's header comes back as it was written", async (t) => {
  for (const [input, start] of [
    ['ID,SPECIES,2020,2019\n7,Morus alba,1,2', 'ID,SPECIES,2020,2019,match,.*\n7,Morus alba,1,2,matched,'],
    ['Scientific.Name,n,,\n', 'Scientific.Name,n,match,'],
    [
      'taxon,match,checklist_match\nAus,a,b',
      'taxon,match,checklist_match,checklist_checklist_match,.*\nAus,a,b,unm',
    ],
  ]) {
    t.match((await sh('taxa-join --match - --format csv pages', { cwd, input })).stdout, RegExp(`^${start}`));
  }
});

t.test('the name is found however a table holds it', async (t) => {
  const cases = [
    [{ Name: 'white mulberry', Species: 'Morus alba' }, 'Morus alba'],
    [{ name: 'Morus alba var. tatarica', species: 'alba' }, 'Morus alba tatarica'],
    [{ Genus: 'Morus', Species: 'alba', Variety: 'tatarica' }, 'Morus alba tatarica'],
    [{ Genus: 'Morus', Species: 'alba', Variety: 'NA' }, 'Morus alba'],
    [{ taxon: 'Morus Alba' }, 'Morus alba'],
    [{ taxon: 'Morus Nigra', kingdom: 'Plantae' }, undefined],
    [{ taxon: 'Morus Linnaeus', kingdom: 'Plantae' }, 'Morus'],
    [{ taxon: 'Morus Vieillot', genus: 'Morus' }, 'Morus'],
  ] as const;
  const input = ndjson(cases.map(([record]) => record));
  const { records } = await sh('taxa-join --match - pages', { cwd, input });
  t.strictSame(
    records.map((record) => record.checklist_name),
    cases.map(([, name]) => name),
  );
});

t.test('odd names stay text in every format', async (t) => {
  const input = ndjson([{ url: 'x', rows: [{ genus: '=1+1', species: "a_b's (c:d);\n[e f]" }] }]);
  const output = async (options: string) => (await sh(`taxa-join ${options}`, { input })).stdout;
  t.equal(await output('--format newick'), "('a_b''s (c:d); [e f]')'=1+1';\n");
  t.equal(await output('--format csv --fields genus'), "genus\n'=1+1\n");
  t.match(await output('--format dwc --fields scientificName'), `\n'=1+1\n"a_b's (c:d); `);
});

t.test('bad input is named, and the rest is joined', async (t) => {
  const input = `{"url":"x","body":"<p>"}\n{"url":"x","rows":[null]}\n${pages}`;
  const { status, stderr, records } = await sh('taxa-join', { input });
  t.equal(status, 1);
  t.match(stderr, /line 1: no rows.*\n.*line 2: no rows/);
  t.equal(records.length, 3);
  t.match(await sh('taxa-join --ranks famly'), { status: 2, stderr: 'did you mean family?' });
});

t.test('a signal makes it write what it has', async (t) => {
  const { child, output, finished } = start('exec taxa-join --plain');
  child.stdin.write(`${pages}not JSON\n`);
  await until(() => output.stderr.includes('not JSON'));
  child.kill('SIGTERM');
  t.has(await finished, { status: 143, stdout: 'Morus alba tatarica\nMentha ×piperita\nMorus\n' });
});

t.test("bioparser's FUNET example, by crawl, by frontier run and by plain pipes", async (t) => {
  const item = (name: string, authors: string, href?: string) =>
    `<li><span class="TN">${href ? `<a href="${href}"><b>${name}</b></a>` : `<b>${name}</b>`} ${authors}</span>`;
  const list = (...items: string[]) => `<ul class="LIST">${items.join('')}</ul>`;
  const heading = (name: string) => `<div class="TN"><span class="TN"><b>${name}</b></span></div>`;
  const species = (name: string) =>
    `<li class="SP"><span class="TN"><span class="TN"><i>${name}</i></span> Fabricius, 1798</span>`;
  const { origin } = await serve(t, {
    '/': `<h1 id="Coleoptera"><i>Coleoptera</i></h1>${heading('Adephaga')}
      ${list(item('Haliplidae', 'Aubé, 1836'), item('Gyrinidae', 'Latreille, 1810', 'gyrinidae/'))}
      ${heading('Polyphaga')}${list(item('Silphidae', 'Latreille, 1806', 'silphidae/'))}`,
    '/gyrinidae/': list(item('Gyrininae', 'Latreille, 1810', 'gyrininae')),
    '/gyrinidae/gyrininae': redirect('gyrininae/'),
    '/gyrinidae/gyrininae/': list(item('Gyrinus', 'Geoffroy, 1762', 'gyrinus/')),
    '/gyrinidae/gyrininae/gyrinus/': `<ul>${species('Gyrinus minutus')}${species('G. natator')}</ul>`,
  });
  const spec = `layers:
  - fields: {order_node: "#Coleoptera i", suborder_node: .TN .TN b, family_node: .LIST .TN}
    follow: .LIST .TN
  - {fields: {subfamily_node: .LIST .TN}, follow: .LIST .TN, prefix: "", postfix: " "}
  - {fields: {genus_node: .LIST .TN}, follow: .LIST .TN}
  - {fields: {species_node: .SP .TN .TN i}, follow: ""}`;
  const step = 'fetch-polite | extract --spec ../spec';
  const fields = '--fields order,suborder,family,subfamily,genus,species,incomplete';
  const cwd = folderWith({ spec });
  for (const crawl of [
    `crawl --spec ../spec ${origin}/ --out all`,
    `echo ${origin}/ | frontier add db; frontier run db --out all '${step}'`,
    `echo ${origin}/ | ${step} > 1; for n in 1 2 3; do links < $n | ${step} > $((n + 1)); done; cat 4 2 1 3 > all`,
  ]) {
    const { lines } = await sh(`cd $(mktemp -dp .); ${crawl}; taxa-join --format tsv ${fields} all`, { cwd });
    t.strictSame(
      lines.slice(1).map((line) => line.replaceAll('\t', ';')),
      [
        'Coleoptera;Adephaga;Haliplidae;;;;',
        'Coleoptera;Adephaga;Gyrinidae;Gyrininae;Gyrinus;Gyrinus minutus;',
        'Coleoptera;Adephaga;Gyrinidae;Gyrininae;Gyrinus;Gyrinus natator;',
        'Coleoptera;Polyphaga;Silphidae;;;;true',
      ],
      crawl,
    );
  }
  const verbatim = await sh(`cat */all | taxa-join --plain --names verbatim ${fields}`, { cwd });
  t.equal(
    verbatim.lines[1]!.trim().replaceAll('\t', '; '),
    'Coleoptera; Adephaga; Gyrinidae Latreille, 1810; Gyrininae Latreille, 1810; Gyrinus Geoffroy, 1762; Gyrinus minutus',
  );
});

t.test("bioparser's Wikispecies example, and ours", async (t) => {
  const link = (name: string, text = name) => `<a href="/wiki/${name.replaceAll(' ', '_')}">${text}</a>`;
  const self = (name: string) => `<a class="mw-selflink selflink">${name}</a>`;
  const article = (
    lines: string[],
    name = '',
  ) => `<!doctype html><div id="mw-content-text"><h2><span id="Taxonavigation">Taxonavigation</span></h2>
    <table class="mw-collapsed"><tr><td><p>Ordo: ${link('Lepidoptera')}</table>
    <p>${[`Familia: ${link('Pieridae')}`, `Subfamilia: ${link('Pierinae')}`, ...lines].join('<br>')}</p>
    <h2>Name</h2><p>${name}</p></div>`;
  const tribe = `Tribus: ${link('Pierini')}`;
  const subtribe = [tribe, `Subtribus: ${link('Aporiina')}`];
  const genus = [...subtribe, `Genus: <i>${link('Aporia')}</i>`];
  const { origin } = await serve(t, {
    '/wiki/Pierini': article([
      `Tribus: ${self('Pierini')}`,
      `Subtribus: ${link('Aporiina')} – ${link('Pierina')}`,
    ]),
    '/wiki/Pierina': article([tribe, `Subtribus: ${self('Pierina')}`]),
    '/wiki/Aporiina': article([
      tribe,
      `Subtribus: ${self('Aporiina')}`,
      `</p><p>Genera: <i>${link('Aporia')}</i>`,
    ]),
    '/wiki/Aporia': article([
      ...subtribe,
      `Genus: <i>${self('Aporia')}</i>`,
      `Species: <i>${link('Aporia crataegi', 'A.&nbsp;crataegi')}</i> – <i>${link('Aporia hippia', 'A.&nbsp;hippia')}</i>`,
    ]),
    '/wiki/Aporia_hippia': article([...genus, `Species: <i>${self('Aporia hippia')}</i>`]),
    '/wiki/Aporia_crataegi': article([
      ...genus,
      `Species: <i>${self('Aporia crataegi')}</i>`,
      `Subspecies: <i>${link('Aporia crataegi adherbal', 'A.&nbsp;c.&nbsp;adherbal')}</i>`,
    ]),
    '/wiki/Aporia_crataegi_adherbal': article(
      [
        ...genus,
        `Species: <i>${link('Aporia crataegi')}</i>`,
        `Subspecies: <i>${self('Aporia crataegi adherbal')}</i>`,
      ],
      '<i>Aporia crataegi adherbal</i> Fruhstorfer, 1910',
    ),
  });
  const family = '.mw-collapsed+ p a:nth-child(1)';
  const layers = [
    {
      fields: { family, subfamily: '#mw-content-text a:nth-child(3)', tribe: '.selflink' },
      follow: '.selflink~ a',
    },
    { fields: { subtribe: '.selflink' }, follow: 'i a' },
    { fields: { genus: '.selflink' }, follow: 'i~ i a' },
    { fields: { species: '.selflink' }, follow: 'i+ i a , i:nth-child(13) a' },
    { fields: { subspecies: 'h2+ p' } },
  ].map((layer) => ({ ...layer, prefix: origin }));
  const cwd = folderWith({ 'spec.json': JSON.stringify({ layers }) });
  const fields = 'family,subfamily,tribe,subtribe,genus,species,subspecies';
  for (const spec of ['spec.json', `${root}/man/examples/wikispecies.yaml`]) {
    const crawl = `crawl --spec ${spec} ${origin}/wiki/Pierini`;
    const { lines, stderr } = await sh(`${crawl} | taxa-join --format csv --fields ${fields}`, { cwd });
    t.strictSame(lines.slice(1), [
      'Pieridae,Pierinae,Pierini,Aporiina,Aporia,Aporia crataegi,Aporia crataegi adherbal',
      'Pieridae,Pierinae,Pierini,Aporiina,Aporia,Aporia hippia,',
      'Pieridae,Pierinae,Pierini,Pierina,,,',
    ]);
    t.equal(stderr, '');
  }
});

t.test('a list of speeches, with next pages and two URLs for one page', async (t) => {
  const speech = (id: string) =>
    `<li class="speech"><time datetime="0${id}"></time><a href="/${id}">Talk ${id}</a>`;
  const { origin } = await serve(t, {
    '/': `<h2>2024</h2><ul>${speech('1')}${speech('2')}</ul><a rel="next" href="/more">older</a>`,
    '/more': `<h2>2023</h2><ul>${speech('3')}</ul>`,
    '/1': '<article>One</article>',
    '/2': '<article>Two</article>',
    '/3': redirect('/1'),
  });
  const crawl = `crawl --spec ${root}/man/examples/speeches.yaml ${origin}/`;
  const { lines } = await sh(`${crawl} | taxa-join --format csv --fields year,title,date,text`);
  t.strictSame(lines.slice(1), ['2024,Talk 1,01,One', '2024,Talk 2,02,Two', '2023,Talk 3,03,One']);
});

t.test('a mistake in the spec stops a crawl before any request', async (t) => {
  const { origin, requests } = await serve(t, {});
  const cwd = folderWith({ spec: 'layers:\n  - fields:\n      order: #top\n' });
  const result = await sh(`crawl --spec spec ${origin}/`, { cwd });
  t.match(result, { status: 2, stderr: /^crawl: spec: line 3: YAML reads "#top" as a comment/ });
  const loop = await sh(
    `frontier add db ${origin}/; frontier run db 'fetch-polite | extract --spec "spec"'`,
    { cwd },
  );
  t.match(loop, { status: 2, stderr: /^frontier: spec: line 3: / });
  t.strictSame(requests, []);
});

t.test('trying a layer on one page', async (t) => {
  const spec = 'layers: [{follow: a}, {name: g, fields: {genus: h1, species: i, form: u}, follow: i}]';
  const input = ndjson([
    { url: 'https://example.org/', body: '<h1>Aus</h1><i><a href=b>A. bus</a></i><i>A. cus</i>' },
  ]);
  const { lines, stderr } = await sh('extract --spec spec --layer g --try', {
    cwd: folderWith({ spec }),
    input,
  });
  t.strictSame(lines, [
    'https://example.org/: layer 2, 2 rows, 1 link',
    '  genus: "Aus"',
    '    species: "A. bus"',
    '      -> https://example.org/b',
    '    species: "A. cus"',
  ]);
  t.equal(stderr, 'extract: nothing on any page matched "u" (form of layer 2)\n');
});
