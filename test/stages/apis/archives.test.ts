import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import t from 'tap';
import { except, json, oai, oaiAnswer, range, serveApi, TOO_FAST, type Api } from '../../support/apis.ts';

const PDF = '%PDF-1.4\nbook\n%%EOF\n';
const md5 = createHash('md5').update(PDF).digest('hex');
const ITEMS: Record<string, unknown> = {
  book: {
    metadata: {
      identifier: 'book',
      title: ['A Book', 'Other'],
      creator: 'Ford, D.',
      date: '1794-05',
      'external-identifier': ['urn:doi:10.5555/B'],
    },
    files: [
      { name: 'scans/a #1.pdf', format: 'Text PDF', size: `${PDF.length}`, md5 },
      { name: 'damaged.pdf', format: 'Image PDF', md5: '0'.repeat(32) },
      { name: 'book_files.xml', format: 'Metadata', md5: 'wrong', size: '1' },
    ],
  },
  lent: {
    metadata: { identifier: 'lent', 'access-restricted-item': 'true' },
    files: [
      { name: 'lent.pdf', format: 'Text PDF', private: 'true', md5 },
      { name: 'lent_encrypted.pdf', format: 'ACS Encrypted PDF' },
    ],
  },
  dark: { is_dark: true },
  gone: [],
};

const archive: Api = ({ path, params }) => {
  if (path.startsWith('/metadata/')) return json(ITEMS[path.slice(10)] ?? {});
  if (path.startsWith('/download/'))
    return { status: 302, headers: { location: path.replace('download', 'storage') } };
  if (path.startsWith('/storage/')) return { headers: { 'content-type': 'application/pdf' }, body: PDF };
  if (path !== '/services/search/v1/scrape') return { status: 404 };
  const [query, count] = [params.get('q')!, Number(params.get('count'))];
  if (query === 'bad' || count < 100) return json({ error: 'Invalid query', errorType: 'Range' });
  const total = query === 'none' ? 0 : 250;
  const from = query === 'stuck' ? 0 : Number(params.get('cursor'));
  const items = range(from, Math.min(from + count, total)).map((n) => ({
    identifier: `item${n}`,
    year: 1900,
  }));
  return json({
    items,
    count: items.length,
    total: total - from,
    ...(from + count < total && { cursor: `${from + count}` }),
  });
};

t.test('archive: search', async (t) => {
  const api = await serveApi(t, except(archive, { 2: TOO_FAST }));
  const { status, stderr, records } = await api.sh('fetch-api archive --search moths --page-size 100');
  t.same([status, stderr, records.map(({ id }) => id)], [0, '', range(0, 250).map((n) => `item${n}`)]);
  t.match(records[0], { year: 1900, url: `${api.origin}/details/item0`, restricted: false });
  t.same((await api.sh('fetch-api archive --search moths --limit 2 --plain')).lines, ['item0', 'item1']);
  t.match(await api.sh('fetch-api archive --search none'), { status: 0, stdout: /^$/, stderr: /^$/ });
  t.match(
    await api.sh('fetch-api archive --search bad'),
    { status: 1, stderr: 'Invalid query' },
    'an error inside a 200',
  );
  t.match(await api.sh('fetch-api archive --search stuck --page-size 100'), {
    status: 1,
    stderr: 'paging does not advance',
  });
});

t.test('archive: items', async (t) => {
  const api = await serveApi(t, archive);
  const { status, records } = await api.sh(
    'fetch-api archive https://archive.org/details/book/page/n5 lent dark gone never',
  );
  t.equal(status, 0);
  t.match(records[0], {
    id: 'book',
    doi: '10.5555/b',
    title: 'A Book',
    authors: ['Ford, D.'],
    year: 1794,
    pdf_url: `${api.origin}/download/book/scans/a%20%231.pdf`,
  });
  t.strictSame([records[1].restricted, records[1].pdf_url], [true, null]);
  t.same(
    records.slice(2).map(({ identifier, error }) => [identifier, error.code]),
    [
      ['dark', 'withdrawn'],
      ['gone', 'not_found'],
      ['never', 'not_found'],
    ],
  );
});

t.test('archive: files, which fetch-files downloads and checks', async (t) => {
  const api = await serveApi(t, archive);
  const all = await api.sh('fetch-api archive --files', {
    input: '{"id":"book","pdf_url":null,"shelf":3}\n',
  });
  t.match(all.records[0], { dest: 'book/scans/a #1.pdf', md5, size: PDF.length, shelf: 3 });
  t.strictSame(
    [all.records[0].pdf_url, all.records[2].md5, all.records[2].size],
    [undefined, undefined, undefined],
  );

  const { records } = await api.sh(
    "fetch-api archive --files --include '^(Text|Image) PDF' book lent dark | fetch-files --dir out --max-tries 1",
  );
  const outcomes = Object.fromEntries(
    records.map(({ name, identifier, error }) => [name ?? identifier, error?.code]),
  );
  t.match(outcomes, { 'damaged.pdf': 'wrong_checksum', 'lent.pdf': 'restricted', dark: 'withdrawn' });
  t.equal(readFileSync(`${api.cwd}/out/book/scans/a #1.pdf`, 'utf8'), PDF);
  t.notOk(api.asked.some(({ path }) => path.startsWith('/download/lent')));
});

const row = (day: number) =>
  `org,example)/ 2001040${day}120000 http://example.org/?a=b text/html ${day === 3 ? '-' : 200} DIGEST 512\n`;
const wayback: Api = ({ params }) => {
  const url = params.get('url');
  if (url === 'blocked.example')
    return { status: 403, headers: { 'x-archive-wayback-runtime-error': 'Blocked Site Error' } };
  if (url === 'busy.example') return { status: 429 };
  if (url === 'down.example') return '<html>Temporarily Offline</html>';
  if (url === 'never.example') return { body: '' };
  const pages: Record<string, string> = {
    first: `${row(1)}${row(1)}${row(2)}\norg%2C+1\n`,
    'org%2C+1': '\nkey2\n',
    key2: `${row(2)}${row(3)}\nkey3\n`,
    key3: '',
  };
  return { body: pages[params.get('resumeKey') ?? 'first'] };
};

t.test('wayback: a row without a URL is a failure that keeps its fields', async (t) => {
  const api = await serveApi(t, wayback);
  const { status, lines } = await api.sh('fetch-api wayback --fields key,error.code --plain', {
    input: 'key,url\n1,\n2,NA\n3,blocked.example\n',
  });
  t.same([status, lines, api.asked.length], [0, ['1\tnot_found', '2\tnot_found', '3\trestricted'], 1]);
});

t.test('wayback: the captures of each URL', async (t) => {
  const api = await serveApi(t, wayback);
  const { status, stderr, records } = await api.sh(
    "fetch-api wayback --from 2001-04 --until 2002 --filter statuscode:200 '*.example.org' blocked.example never.example down.example --max-tries 1",
  );
  t.same(
    records.map(({ captured_at, error }) => captured_at ?? error.code),
    [...[1, 2, 3].map((day) => `2001-04-0${day}T12:00:00Z`), 'restricted', 'not_found', 'bad_response'],
  );
  t.match(records[0], {
    url: `${api.origin}/web/20010401120000id_/http://example.org/?a=b`,
    statuscode: 200,
    input_url: '*.example.org',
  });
  t.match(Object.fromEntries(api.asked[0]!.params), {
    url: '*.example.org',
    from: '200104',
    to: '2002',
    filter: 'statuscode:200',
  });
  t.match([status, stderr], [75, '3 failed']);

  const busy = await api.sh('fetch-api wayback busy.example --max-tries 1');
  t.equal(busy.status, 75);
  t.ok(Date.parse(busy.records[0].retry_at) > Date.now() + 30_000, 'a bare 429 means a minute');
});

t.test('oai: records to the last page, past a 503', async (t) => {
  const api = await serveApi(
    t,
    except(oai(5), { 2: { status: 503, headers: { 'retry-after': '0' } } }),
    '/oai',
  );
  const { status, stderr, records } = await api.sh(
    'fetch-api oai --set a:b --from 2020-01-01 --param extra=1',
  );
  t.same(
    [status, stderr, records.map(({ deleted }) => deleted)],
    [0, '', [false, false, false, true, false]],
  );
  t.match(records[0], {
    id: 'oai:x:0',
    doi: '10.5555/w0',
    title: 'Bees & <wasps>',
    authors: ['Müller, A.'],
    year: 1998,
    url: 'https://doi.org/10.5555/W0',
    pdf_url: 'https://example.org/0.pdf',
    sets: ['a'],
  });
  t.equal(
    api.asked[0]!.target,
    '/oai?extra=1&verb=ListRecords&metadataPrefix=oai_dc&from=2020-01-01&set=a%3Ab',
  );
});

t.test('oai: no match, errors, other formats and a cut answer', async (t) => {
  const mods = '<m:mods a="&quot;"><m:title>T</m:title></m:mods>';
  const whole = oaiAnswer(
    `<ListRecords><record><header><identifier>a</identifier></header><metadata> ${mods} </metadata></record></ListRecords>`,
  );
  const api = await serveApi(
    t,
    except(oai(0), {
      2: oaiAnswer('<error code="cannotDisseminateFormat">no such format</error>'),
      3: whole,
      4: { ...whole, body: whole.body.replace('</ListRecords></OAI-PMH>', '') },
    }),
  );
  const run = () => api.sh('fetch-api oai --prefix mods --max-tries 1');
  t.match(await run(), { status: 0, stdout: /^$/, stderr: /^$/ });
  t.match(await run(), { status: 1, stderr: 'cannotDisseminateFormat: no such format' });
  t.equal((await run()).records[0].xml, mods);
  t.match(await run(), { status: 75, stdout: /^$/, stderr: 'unfinished XML' });
});

t.test('oai: a record takes along the namespaces that it inherits', async (t) => {
  const mods = '<m:mods xmlns:own="urn:own"><m:date xsi:type="dct:W3CDTF" own:a="1"/></m:mods>';
  const root =
    'xmlns:m="urn:outer" xmlns:xsi="urn:xsi" xmlns:dct="urn:a&amp;b" xmlns:own="urn:no" xmlns:unused="urn:no"';
  const answer = oaiAnswer(
    `<ListRecords><record><header/><metadata xmlns:m="urn:mods">${mods}</metadata></record></ListRecords>`,
  );
  const api = await serveApi(t, () => ({
    ...answer,
    body: answer.body.replace('<OAI-PMH', `<OAI-PMH ${root}`),
  }));
  t.equal(
    (await api.sh('fetch-api oai --prefix mods')).records[0].xml,
    mods.replace('<m:mods', '<m:mods xmlns:m="urn:mods" xmlns:xsi="urn:xsi" xmlns:dct="urn:a&amp;b"'),
  );
});

t.test('gbif: names, and the rows of taxa-join', async (t) => {
  const gbif: Api = ({ params }) => {
    const name = params.get('scientificName')!;
    if (name === 'Nonsense') return json({ diagnostics: { matchType: 'NONE', confidence: 100 } });
    if (name === 'Refused') return json({ message: 'bad name' }, 400);
    return json({
      usage: { key: 'K1', name: `${name} (L.)`, rank: 'SPECIES', status: 'SYNONYM' },
      acceptedUsage: { key: 'K2', name: 'Pieris accepta' },
      classification: [{ rank: 'FAMILY', name: 'Pieridae' }],
      diagnostics: { matchType: 'EXACT', confidence: 98 },
    });
  };
  const api = await serveApi(t, except(gbif, { 1: TOO_FAST }));
  const input = 'family,genus,species,subspecies\nPieridae,Pieris,Pieris napi,\n,Nonsense,,\n,Refused,,\n';
  const { status, records } = await api.sh('fetch-api gbif', { input });
  t.equal(status, 0);
  t.match(records[0], {
    genus: 'Pieris',
    gbif_match: 'EXACT',
    gbif_key: 'K1',
    gbif_accepted_name: 'Pieris accepta',
    gbif_lineage: { family: 'Pieridae' },
  });
  t.strictSame(
    [records[1].gbif_match, records[1].gbif_confidence, records[1].gbif_key],
    ['NONE', null, null],
  );
  t.match(records[2].error, { code: 'client_error', message: 'bad name' });
  t.same(Object.fromEntries(api.asked[1]!.params), {
    scientificName: 'Pieris napi',
    taxonRank: 'SPECIES',
    family: 'Pieridae',
    checklistKey: '7ddf754f-d193-4cc9-b351-99906754a03b',
  });
  const checklist = await api.sh(`
    echo '<h1>Pieridae</h1><li><i>Pieris rapae</i> (Linnaeus, 1758)' > page.html
    echo 'layers: [{fields: {family: h1, species: li}}]' > spec.yaml
    extract --spec spec.yaml page.html | taxa-join | fetch-api gbif`);
  t.match(checklist.records, [{ family: 'Pieridae', name: 'Pieris rapae', gbif_name: 'Pieris rapae (L.)' }]);
  t.equal(api.asked.at(-1)!.params.get('taxonRank'), 'SPECIES');
});

t.test('gbif: tables as people lay them out', async (t) => {
  const api = await serveApi(t, () => json({ diagnostics: { matchType: 'NONE' } }));
  for (const input of [
    'Family,Genus,Species,Subspecies\nPieridae,Pieris,rapae,\n,Pieris,napi,adalwinda\n,Aglais,Aglais io,\n',
    'Name,Scientific name\nSmall white,Pieris rapae\n',
  ])
    await api.sh('fetch-api gbif', { input });
  t.same(
    api.asked.map(({ params }) => [params.get('scientificName'), params.get('family')]),
    [
      ['Pieris rapae', 'Pieridae'],
      ['Pieris napi adalwinda', null],
      ['Aglais io', null],
      ['Pieris rapae', null],
    ],
  );
});
