/** A user's own columns and numbers, through every command and the library. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import t from 'tap';
import { crawl, dedupe, extract, fetchPolite, links, toSql } from '../../dist/library/index.js';
import { parseRecord } from '../../lib/records/exact-json.ts';
import { withFields } from '../../lib/records/fields.ts';
import { crossref, openalex, serveApi } from '../support/apis.ts';
import { EXAMPLES } from '../support/example-site.ts';
import { ndjson, sh, tempDir } from '../support/run.ts';
import { serve } from '../support/server.ts';

t.jobs = 3;

const HTML = `<html lang=en><title>Moths</title><meta name=date content=2020-02-03><h1>Erebidae</h1>
  <p>${'The garden tiger is a moth of damp meadows. '.repeat(30)}<a href=/next>Next</a>`;
const { origin } = await serve(t, { '/': HTML, '/large': HTML.repeat(5000), '/next': '<title>Next</title>' });
const api = await serveApi(t, crossref(3));
const url = `${origin}/`;
const SPEC = "echo 'layers: [{fields: {family: h1}}]' > spec.yaml";

t.test('a number keeps its digits', async (t) => {
  const NUMBERS = '"id":1234567890123456781,"more":{"a":[-9007199254740993,0.10000000000000001,1e400,1.5]}';
  const input = `{"url":"${url}","doi":"10.5555/w1","name":"Erebidae",${NUMBERS}}\n`;
  for (const script of [
    'fetch-polite',
    'fetch-polite | fetch-polite --refetch --fields id,more',
    'fetch-polite | links',
    'fetch-polite | links --keep | extract',
    'fetch-polite | extract --each body --select family=h1',
    'fetch-polite | extract --prefer-html doi',
    'fetch-polite | dedupe --by id --mark',
    'fetch-polite | to-sql sqlite:db --pass',
    'fetch-files --expect any --dir files',
    'fetch-files --expect any --dir files | fetch-files --expect any --check',
    'robots-check',
    `fetch-api crossref --base-url ${api.origin} --out works; sed 's/"id":"[^"]*",//; s/input_id/id/' works`,
    'frontier add db; frontier take db',
    'frontier add db; frontier status db --list todo',
    "frontier add db; frontier run db 'fetch-polite | extract'",
    'crawl --max-pages 1',
    'crawl | tail -n 1',
    `cat > names; ${SPEC}; crawl --spec spec.yaml ${url} | taxa-join --match names`,
  ]) {
    const { lines, stderr } = await sh(script, { input });
    const { id, more } = parseRecord(lines[0] ?? '{}');
    t.same([lines.length, JSON.stringify({ id, more }), stderr], [1, `{${NUMBERS}}`, ''], script);
  }
  for (const script of ['fetch-polite | extract --text full', 'crawl --text full --max-depth 0']) {
    const large = await sh(`${script} --fields id,more`, { input: input.replace(url, `${origin}/large`) });
    t.equal(large.stdout, `{${NUMBERS}}\n`, `${script}, on a page that is read apart`);
  }
  for (const format of ['csv', 'tsv', 'plain']) {
    const { lines } = await sh(`fetch-polite | extract --fields id --format ${format}`, { input });
    t.equal(lines.at(-1), '1234567890123456781', format);
  }
  const neighbours = '{"id":1234567890123456781}\n{"id":1234567890123456782}\n';
  t.equal((await sh('dedupe --by id --fields id', { input: neighbours })).stdout, neighbours);

  const cwd = tempDir();
  await sh('to-sql sqlite:db --table t', { cwd, input: `{${NUMBERS},"x":0.10000000000000001}` });
  t.strictSame(new Database(join(cwd, 'db')).prepare('SELECT id, more, x FROM t').get(), {
    id: '1234567890123456781',
    more: '{"a":[-9007199254740993,0.10000000000000001,1e400,1.5]}',
    x: 0.1,
  });
});

t.test('a long number in a field that we read is no crash', async (t) => {
  const input = `{"url":"${url}","body":"<a href=/b>b</a>","rows":[],"depth":1e999,"layer":12345678901234567890}`;
  t.match((await sh(`${SPEC}; extract --spec spec.yaml`, { input })).records, [
    { error: { code: 'unknown_layer' } },
  ]);
  for (const script of ['links', 'frontier add db', 'taxa-join'])
    t.notMatch((await sh(script, { input })).stderr, /internal error|failed/, script);
});

t.test('only a number that a double would change is held as its digits', async (t) => {
  const parsed = (number: string) => parseRecord(`{"text":"[1234567890123456781]", "n": ${number}}`).n;
  for (const number of ['9007199254740991', '0.30000000000000004', '1.50000000000000000', '1E+100', '0e999'])
    t.equal(parsed(number), Number(number));
  for (const number of ['9007199254740992', '1.00000000000000000001', '1e-400', '-1E999'])
    t.equal(JSON.stringify(parsed(number)), number);
});

t.test('the library gives back a BigInt and raw JSON, from any thread', async (t) => {
  const own = { id: 1234567890123456781n, small: 7n, raw: JSON.rawJSON('1234567890123456783') };
  const options = { delay: 0, stateDir: tempDir() };
  const ownOf = async (records) =>
    (await Array.fromAsync(records)).map(({ id, small, raw }) => ({ id, small, raw }));
  t.strictSame(await ownOf(dedupe(extract(fetchPolite([{ url, ...own }], options)))), [own]);
  t.strictSame(await ownOf(links(fetchPolite([{ url, ...own }], options))), [own]);
  t.strictSame(await ownOf(crawl([{ url, ...own }], options)), [own, own]);
  // Enough work to start the threads.
  const pages = Array(1500).fill({ url, body: HTML.repeat(20), ...own });
  const results = await ownOf(extract(pages));
  t.same(
    new Set(results.map(({ id, raw }) => `${id} ${JSON.stringify(raw)}`)),
    new Set([`${own.id} ${own.raw.rawJSON}`]),
  );
  const file = join(tempDir(), 'db');
  await toSql([own], `sqlite:${file}`, { table: 't' });
  t.strictSame(new Database(file).prepare('SELECT id, small FROM t').get(), { id: String(own.id), small: 7 });
});

t.test('a column named like a field of ours is kept as input_NAME', async (t) => {
  const RESPONSE =
    'status body error headers ip charset final_url content_type fetched_at retry_at revisit body_base64';
  const NAMES = `${RESPONSE} path downloaded allowed delay rule sitemaps links rows next skip key duplicate state tries text parent __proto__`;
  const names = NAMES.split(' ');
  const table = (url: string) =>
    `url,doi,${names.join()}\n${url},10.5555/${url.endsWith('/') ? 'w1' : 'none'},${names.map((name) => `my ${name}`).join()}\n`;
  for (const script of [
    'fetch-polite',
    'fetch-polite | fetch-polite --refetch',
    'fetch-polite | links --keep | extract',
    `${SPEC}; fetch-polite | extract --spec spec.yaml`,
    'fetch-files --expect any --dir files',
    'fetch-files --expect any --dir files | fetch-files --expect any --dir files --retry-failed',
    'robots-check',
    'robots-check | fetch-polite',
    `fetch-api crossref --base-url ${api.origin}`,
    `fetch-api crossref --base-url ${api.origin} | fetch-api crossref --base-url ${api.origin}`,
    'dedupe --by url --mark --show-key --format ndjson',
    'frontier add db; frontier status db --list todo',
    "frontier add db; frontier run db 'fetch-polite | extract'; frontier status db --failures",
    `(cat; echo ${origin}/next) | crawl --max-depth 0 --state db | grep -v '"Next"'; frontier status db --failures`,
  ]) {
    for (const path of ['/', '/gone']) {
      const { records, stderr } = await sh(script, { input: table(origin + path) });
      const lost = names.filter(
        (name) => ![name, `input_${name}`].some((at) => records[0]?.[at] === `my ${name}`),
      );
      const twice = Object.keys(records[0] ?? {}).filter((name) => name.startsWith('input_input'));
      t.same([records.length, lost, twice], [1, [], []], `${script} for ${path} ${stderr}`);
    }
  }
  const [page] = (await sh('fetch-polite', { input: table(url) })).records;
  t.match(page, { status: 200, input_status: 'my status', body: HTML, error: undefined });
});

t.test("an earlier run's fields are not taken for a user's", async (t) => {
  for (const script of [
    `fetch-polite ${url} ${origin}/gone | fetch-polite --refetch | links --keep | links --keep --include none`,
    `fetch-files --expect any --dir a ${url} ${origin}/gone | fetch-files --expect any --dir b | fetch-files --expect any --check`,
    `fetch-files --expect any --dir a ${url} | extract --files-in a`,
  ]) {
    const { stdout } = await sh(script);
    t.same([stdout.includes('"status":200'), stdout.match(/"input_\w+/g)], [true, null], script);
  }
});

t.test('what input_NAME held moves on, and an equal value does not move', async (t) => {
  t.strictSame(withFields({ a: 1, input_a: 2, b: '7', c: [1], d: '' }, { a: 0, b: 7, c: [1], d: 'x' }), {
    a: 0,
    input_a: 1,
    input_input_a: 2,
    b: 7,
    c: [1],
    d: 'x',
  });
});

t.test("a blank cell stays blank, and the page's value goes beside it", async (t) => {
  for (const script of ['fetch-polite | extract', 'crawl --max-depth 0']) {
    const fields = '--fields date,lang,page_date,page_lang';
    t.strictSame((await sh(`${script} ${fields}`, { input: `url,date,lang\n${url},,\n` })).records, [
      { date: '', lang: '', page_date: '2020-02-03', page_lang: 'en' },
    ]);
  }
});

t.test('a row without a URL is a failure that keeps its fields', async (t) => {
  const input = `id,url\n1,\n2,NA\n3,#N/A\n4,${url}\n`;
  for (const [script, code] of [
    ['fetch-polite', 'bad_url'],
    ['fetch-polite | extract', 'bad_url'],
    ['fetch-polite | fetch-polite', 'bad_url'],
    ['robots-check', 'bad_url'],
    ['fetch-files --expect any', 'no_file'],
  ]) {
    const { lines, status } = await sh(`${script} --fields id,error.code --plain | sort`, { input });
    t.same([lines, status], [[`1\t${code}`, `2\t${code}`, `3\t${code}`, '4\t'], 0], script);
  }
  t.match((await sh('fetch-polite', { input: ndjson([{ id: 1, url: null }]) })).records, [
    { id: 1, error: { code: 'bad_url' } },
  ]);
  for (const [service, { origin }] of [
    ['crossref', api],
    ['openalex', await serveApi(t, openalex(3))],
  ] as const) {
    const works = await sh(`fetch-api ${service} --base-url ${origin} --fields key,error.code --plain`, {
      input: 'key,doi\n1,\n2,10.5555/w1\n3,NA\n',
    });
    t.same([works.lines, works.status], [['1\tnot_found', '2\t', '3\tnot_found'], 0], service);
  }
  for (const script of [
    'crawl --max-depth 0 --state db',
    'crawl --max-depth 0 --state db --restart',
    "frontier add db && frontier run db 'fetch-polite | extract'",
    'frontier add db && frontier take db',
    'crawl --max-pages 0 --state db && frontier retry db > /dev/null && frontier take db --limit 9',
  ]) {
    const { lines, stderr, status } = await sh(
      `${script} --fields id --plain && frontier status db --failures --fields id,error.code --plain | sort`,
      { input: `${input}5,\n` },
    );
    t.same([lines, status], [['4', ...[1, 2, 3, 5].map((id) => `${id}\tbad_url`)], 0], script);
    t.match(stderr, /4 bad_url|bad_url.*4/);
  }
  t.match(await sh('crawl doi:10.5555/w1'), {
    status: 1,
    stderr: 'cannot start from doi:10.5555/w1: only http',
  });
  const cwd = tempDir();
  writeFileSync(join(cwd, 'a.urls'), input);
  t.equal((await sh(`make -s -f ${EXAMPLES}/collection.mk`, { cwd })).status, 0, 'collection.mk');
});

t.test('--fields finds a column in any case, and names one that it cannot take for ours', async (t) => {
  const input = `URL,ID,Name,Author\n${url},7,Tiger,Ada\n`;
  for (const script of ['fetch-polite', 'fetch-polite | extract', 'crawl --max-pages 1', 'robots-check']) {
    const found = await sh(`${script} --fields id,name --format csv`, { input });
    t.same([found.stdout, found.stderr], ['id,name\n7,Tiger\n', ''], script);
    const ours = await sh(`${script} --fields url,author`, { input });
    t.match(ours.stderr, /^[\w-]+: --fields names "author", which is not the input's "Author"\n$/);
  }
  const mixed = await sh('dedupe --by url --format csv', {
    input: ndjson([
      { url: 'a', ID: 1 },
      { url: 'b', id: 2 },
    ]),
  });
  t.same(mixed.lines, ['url,ID,id', 'a,1,', 'b,,2']);
});

t.test('a record that is nested too deeply is a bad line', async (t) => {
  const nested = (levels: number) => `${'['.repeat(levels - 1)}1234567890123456781${']'.repeat(levels - 1)}`;
  const fields = `"url":"${url}","doi":"10.5555/w1","name":"x","body":"<a href=/b>b</a>","rows":[],"host":"a","time":"2026-01-01T00:00Z","bytes":1,"latency_ms":1`;
  const input = [100_000, 501, 500].map((levels) => `{${fields},"deep":${nested(levels)}}\n`).join('');
  for (const script of [
    ...'fetch-polite fetch-files robots-check links extract words taxa-join fetch-log crawl'.split(' '),
    'extract --format csv',
    'dedupe --by url',
    'frontier add db',
    `frontier add db ${url}; frontier done db`,
    'to-sql sqlite:db',
    `fetch-api crossref --base-url ${api.origin}`,
    'taxa-join --match - /dev/null',
  ]) {
    const { stderr, status } = await sh(script, { input });
    t.same(
      [stderr.match(/line \d+.*|internal error/g), status],
      [[1, 2].map((line) => `line ${line}: nested more than 500 levels deep`), 1],
      script,
    );
  }
  const loop = { url, body: '' };
  await t.rejects(extract([Object.assign(loop, { loop })]).next(), { name: 'InputError', message: /nested/ });
});
