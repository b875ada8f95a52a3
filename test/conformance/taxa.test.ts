/** Checklists from saved Wikipedia and Wikispecies pages, and the names of gnparser's test data. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import t from 'tap';
import { splitCitation } from '../../lib/stages/taxa/citation.ts';
import { parseName } from '../../lib/stages/taxa/name.ts';
import { parseNdjson, root, sh, start, tempDir, until } from '../support/run.ts';
import { NOT_FOUND, serve } from '../support/server.ts';
import { QUIET_AFTER_KILL } from '../support/site.ts';

const corpus = join(process.env.SHARED!, 'corpora/taxa');
const spec = `--spec ${corpus}/balistidae.yaml`;
const table = 'taxa-join --format csv --fields order,family,genus,species';
const expected = readFileSync(`${corpus}/balistidae.csv`, 'utf8');

function article(path = '') {
  const file = `${corpus}/wikipedia-balistidae/${/^\/wiki\/(\w+)$/.exec(path)?.[1]}.html.gz`;
  return existsSync(file) ? { body: gunzipSync(readFileSync(file)) } : NOT_FOUND;
}

t.test('Balistidae', async (t) => {
  const { origin } = await serve(t, ({ url }) => article(url));
  const url = `${origin}/wiki/Balistidae`;
  for (const script of [
    `crawl ${spec} ${url}`,
    `echo ${url} | frontier add db; frontier run db 'fetch-polite | extract ${spec}'`,
    `fetch-polite ${url} | extract ${spec} > 1; links --same-host < 1 | fetch-polite | extract ${spec} > 2; cat 1 2`,
  ]) {
    t.has(await sh(`{ ${script}; } | ${table}`), { stdout: expected, stderr: '', status: 0 }, script);
  }

  const ours = await sh(`crawl --spec ${root}/man/examples/wikipedia.yaml ${url} | ${table}`);
  const withMonotypic = expected
    .replace('Balistapus,', 'Balistapus,Balistapus undulatus')
    .replace('Odonus,', 'Odonus,Odonus niger');
  t.has(ours, { stdout: withMonotypic, stderr: '' }, 'the Wikipedia example');
});

/** The rows of a saved page, read as a file, so that none of its links is fetched. */
async function rowsOf(file: string, spec: string) {
  const input = JSON.stringify({
    url: 'https://example.org/',
    content_type: 'text/html',
    body: String(gunzipSync(readFileSync(`${corpus}/${file}`))),
  });
  const cwd = tempDir();
  writeFileSync(join(cwd, 'spec'), spec);
  return (await sh('extract --spec spec | taxa-join', { cwd, input })).records;
}

t.test('the Wikipedia example on other taxa', async (t) => {
  const wikipedia = readFileSync(`${root}/man/examples/wikipedia.yaml`, 'utf8');
  const slugs = 'Animalia Mollusca Gastropoda Nudibranchia Chromodorididae';
  for (const [page, lineage, rank, count] of [
    ['Asteroideae', 'Plantae Asterales Asteraceae', 'tribe', 22],
    ['Chromodorididae', slugs, 'genus', 18],
    ['Chromodoris', slugs, 'species', 63],
    ['Cucumber', 'Plantae Cucurbitales Cucurbitaceae', 'species', 1],
    ['Frogfish', 'Animalia Chordata Actinopterygii Lophiiformes Antennariidae', 'genus', 14],
    ['Goniobranchus', slugs, 'species', 57],
    ['Thorectidae', 'Animalia Porifera Demospongiae Dictyoceratida Thorectidae', 'genus', 23],
  ] as const) {
    const rows = await rowsOf(`wikipedia-more/${page}.html.gz`, wikipedia);
    const described = rows.map((row) =>
      [row.kingdom, row.phylum, row.class, row.order, row.family, row.rank, row.flags]
        .filter(Boolean)
        .join(' '),
    );
    t.strictSame(described, Array(count).fill(`${lineage} ${rank}`), page);
  }
});

t.test('the cartilaginous fishes, with one selector', async (t) => {
  const file = 'wikipedia-more/List_of_cartilaginous_fish.html.gz';
  const rows = await rowsOf(file, 'layers: [{names: "h2, h3, h4, li"}]');
  const html = String(gunzipSync(readFileSync(`${corpus}/${file}`)));
  // One species has two subspecies, which stand in its place.
  t.equal(rows.filter(({ species }) => species).length, html.match(/<li>\??<i>/g)!.length - 1);
  t.equal(new Set(rows.map(({ genus }) => genus)).size, html.match(/<li>Genus/g)!.length);
  t.strictSame(
    rows.filter((row) => row.flags || !row.subclass || !row.order || !row.family),
    [],
  );
  t.has(
    rows.find(({ name }) => name === 'Mustelus canis insularis'),
    {
      order: 'Carcharhiniformes',
      family: 'Triakidae',
      rank: 'subspecies',
      year: '1997',
      vernacular: 'Caribbean smooth-hound',
    },
  );
});

t.test('Balistidae, killed and resumed', async (t) => {
  let stallsAt = '/wiki/Odonus';
  const { origin, paths } = await serve(t, ({ url }) => (url === stallsAt ? undefined : article(url)));
  const cwd = tempDir();
  const crawl = `crawl ${spec} ${origin}/wiki/Balistidae --out pages`;
  const { child, finished } = start(`exec ${crawl}`, { cwd });
  await until(() => paths().includes(stallsAt));
  child.kill('SIGKILL');
  await finished;
  t.match((await sh(`${table} pages`, { cwd })).stderr, 'incomplete');
  stallsAt = '';
  t.match(await sh(`${crawl} --quiet`, { cwd }), QUIET_AFTER_KILL);
  t.has(await sh(`${table} pages`, { cwd }), { stdout: expected, stderr: '' });
});

t.test('the Wikispecies example', async (t) => {
  const read = async (file: string) => {
    const extract = `extract --spec ${root}/man/examples/wikispecies.yaml ${corpus}/wikispecies/${file}.html`;
    const { lines } = await sh(`${extract} | tee page | taxa-join --format tree; links --plain < page`);
    return lines.map((line) => line.trim()).join(', ');
  };
  t.equal(
    await read('Malus_domestica.2025'),
    'Eukaryota, Plantae, Rosales, Rosaceae, Amygdaloideae, Maleae, Malinae, Malus, Malus, Malus domestica',
  );
  t.equal(
    await read('Poa_annua.2025'),
    'Eukaryota, Plantae, Poales, Poaceae, Pooideae, Poeae, Poinae, Poa, Poa annua',
  );
  t.equal(
    await read('Stiphrornis.2016'),
    'Eukaryota, Animalia, Chordata, Aves, Passeriformes, Passeri, Passerida, Muscicapoidea, Muscicapidae, ' +
      'Stiphrornis, Stiphrornis erythrothorax [incomplete], file:///wiki/Stiphrornis_erythrothorax',
  );
});

t.test('names, with no rank to help', async (t) => {
  const names = parseNdjson(readFileSync(`${corpus}/names.ndjson`, 'utf8'));
  const wrong = names.filter(({ verbatim, canonical, year }) => {
    const name = parseName(verbatim);
    return name.canonical !== canonical || (splitCitation(name.citation).year ?? null) !== year;
  });
  for (const { verbatim } of wrong) t.comment(`differs: ${verbatim}`);
  t.ok(wrong.length <= names.length * 0.02, `${names.length - wrong.length} of ${names.length} are right`);
});
