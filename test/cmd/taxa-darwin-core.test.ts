/** Synonyms, Darwin Core, and the rows that cannot be right. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { strFromU8, unzipSync } from 'fflate';
import t from 'tap';
import { ndjson, sh, tempDir } from '../support/run.ts';

const pageOf = (...rows: object[]) => ndjson([{ url: 'https://example.org/', rows }]);
const filled = (csv: string) =>
  parse<Record<string, string>>(csv, { columns: true }).map((row) =>
    Object.fromEntries(Object.entries(row).filter(([, value]) => value)),
  );
const csv = async (fields: string, ...rows: object[]) =>
  (await sh(`taxa-join --format csv --fields ${fields}`, { input: pageOf(...rows) })).lines.slice(1);

const comma = {
  family: 'Nymphalidae',
  species: 'Polygonia comma',
  authorship: '(Harris, 1842)',
  status: 'LC',
  common_name: 'Eastern Comma',
  hosts: ['nettle', 'elm'],
  synonym: 'Vanessa comma Harris, 1842; P. dryas (Edwards, 1870)',
};

t.test('a trinomial among species is a lower taxon', async (t) => {
  const names = ['Carabus problematicus', 'C. p. harcyniae', 'Aus bus subsp. cus L.', 'Aus bus var. dus'];
  const rows = names.map((species) => ({ species }));
  t.strictSame(await csv('species,name,rank,flags', ...rows), [
    'Carabus problematicus,Carabus problematicus harcyniae,subspecies,',
    'Aus bus,Aus bus cus,subspecies,',
    'Aus bus,Aus bus dus,variety,',
  ]);
  const { lines } = await sh('taxa-join --format dwc --fields scientificName,taxonRank,genus', {
    input: pageOf(rows[2]!),
  });
  t.strictSame(lines.slice(1), ['Aus bus,species,Aus', 'Aus bus subsp. cus L.,subspecies,Aus']);
});

t.test('a vernacular name goes beside the scientific one', async (t) => {
  t.strictSame(
    await csv(
      'name,vernacular',
      { family: 'Metalmarks (Riodinidae)' },
      { family: 'Family Rajidae: "True" skates' },
      { family: 'Brush-footed butterflies (Nymphalidae)', species: 'Eastern Comma (Polygonia comma)' },
      { family: 'Geometridae', species: 'Idaea ficta Roe fide Doe, 1901' },
    ),
    ['Riodinidae,Metalmarks', 'Rajidae,"""True"" skates"', 'Polygonia comma,Eastern Comma', 'Idaea ficta,'],
  );
});

t.test('Darwin Core keeps every field, and has a row for each synonym', async (t) => {
  const rows = filled((await sh('taxa-join --format dwc', { input: pageOf(comma) })).stdout);
  const [family, species, ...synonyms] = rows;
  t.strictSame(species, {
    taxonID: species!.taxonID,
    parentNameUsageID: family!.taxonID,
    scientificName: 'Polygonia comma (Harris, 1842)',
    scientificNameAuthorship: '(Harris, 1842)',
    namePublishedInYear: '1842',
    taxonRank: 'species',
    family: 'Nymphalidae',
    genus: 'Polygonia',
    specificEpithet: 'comma',
    references: 'https://example.org/',
    taxonomicStatus: 'accepted',
    vernacularName: 'Eastern Comma',
    higherClassification: 'Nymphalidae',
    status: 'LC',
    hosts: 'nettle | elm',
  });
  t.strictSame(
    synonyms.map((row) => [row.scientificName, row.genus, row.taxonomicStatus, row.acceptedNameUsageID]),
    [
      ['Vanessa comma Harris, 1842', 'Vanessa', 'synonym', species!.taxonID],
      ['Polygonia dryas (Edwards, 1870)', 'Polygonia', 'synonym', species!.taxonID],
    ],
  );
  const others = pageOf({ genus: 'Aus', status: 'doubtful', taxonID: 7 }, comma);
  const more = filled(
    (await sh('taxa-join --format dwc', { input: others.replace('"LC"', '"valid"') })).stdout,
  );
  t.has(more[0], { taxonomicStatus: 'doubtful', input_taxonID: '7' });
  t.strictSame(
    more.slice(1).map((row) => row.taxonID),
    rows.map((row) => row.taxonID),
    'ids stay when a taxon is added',
  );
});

t.test('an archive describes its columns, and is the same from run to run', async (t) => {
  const cwd = tempDir();
  writeFileSync(join(cwd, 'pages'), pageOf(comma));
  await sh('taxa-join --format dwca pages > 1; TZ=Asia/Tokyo taxa-join --format dwca pages > 2', { cwd });
  const [zip, again] = ['1', '2'].map((name) => readFileSync(join(cwd, name)));
  t.ok(zip!.equals(again!));
  const files = unzipSync(zip!);
  const [meta, table] = [strFromU8(files['meta.xml']!), strFromU8(files['taxon.csv']!)];
  t.strictSame(
    [...meta.matchAll(/<field index="(\d+)" term=".*\/(\w+)"/g)].map(([, at, term]) => [Number(at), term]),
    [...table.split('\n')[0]!.split(',').entries()],
  );
  t.strictSame(JSON.parse(filled(table)[1]!.dynamicProperties!), { status: 'LC', hosts: 'nettle | elm' });
});

t.test('a synonym matches its accepted name', async (t) => {
  const cwd = tempDir();
  const rivals = ['Aus bus', 'Aus cus'].map((species) => ({
    species,
    synonyms: ['Aus dus', 'Polygonia comma'],
  }));
  writeFileSync(join(cwd, 'pages'), pageOf(comma, ...rivals));
  const input = 'genus,species\nVanessa,comma\nPolygonia,dryas\nPolygonia,comma\nAus,dus\n';
  const { records, stderr } = await sh('taxa-join --match - pages', { cwd, input });
  t.strictSame(
    records.map(({ match, name }) => `${match} ${name}`),
    ['synonym Polygonia comma', 'synonym Polygonia comma', 'matched Polygonia comma', 'ambiguous undefined'],
  );
  t.equal(stderr, 'taxa-join: of 4 names: 2 synonym, 1 ambiguous\n');
});

t.test('rows that cannot be right are flagged and counted', async (t) => {
  const input = pageOf(
    { genus: 'Aus', species: 'Aus bus' },
    { genus: 'Aus', species: 'Cus dus' },
    { genus: 'Aus', species: 'Aus eus', subspecies: 'Aus bus fus' },
    { genus: 'Genus', species: 'Species' },
    { kingdom: 'Clade', genus: 'Pieridae' },
  );
  const { records, stderr } = await sh('taxa-join', { input });
  t.strictSame(
    records.map(({ flags }) => flags),
    [
      undefined,
      'species "Cus dus" is outside its genus "Aus"',
      'subspecies "Aus bus fus" is outside its species "Aus eus"',
      'genus "Genus" is a label, not a name; species "Species" is a label, not a name',
      'kingdom "Clade" is a label, not a name; genus "Pieridae" has the ending of a higher rank',
    ],
  );
  t.match(stderr, /^taxa-join: flagged: 4 of 5 rows: species "Cus dus" .* \(and 5 more\)\n$/);
});

t.test("a spec with no ranks gives the user's fields", async (t) => {
  const { lines } = await sh('taxa-join --format csv', { input: pageOf({ title: 'A', price: 1 }) });
  t.strictSame(lines, ['title,price,url', 'A,1,https://example.org/']);
});
