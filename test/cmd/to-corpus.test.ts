import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseCsv } from 'csv-parse/sync';
import { DomUtils, parseDocument } from 'htmlparser2';
import { asyncBufferFromFile, parquetReadObjects } from 'hyparquet';
import t from 'tap';
import { parse as parseYaml } from 'yaml';
import { toCorpus } from '../../dist/library/index.js';
import { ndjson, sh, start, tempDir, until } from '../support/run.ts';

const MOTHS = {
  url: 'https://example.org/moths/index.html',
  title: 'Moths',
  tags: ['insects', 'night'],
  lang: 'en',
  text: 'Moths\nDr. Doe saw 3.5 well-known moths, e.g. at www.example.org/a. They flew! 我们喜欢。对',
};
const HOSTILE = {
  url: 'https://example.org/../%2e%2e/%2F..%00-rf',
  title: '"><x a="\n---\u0085\ud800',
  'a b="': '=1+1',
  file: 'mine',
  id: 7,
  text: '</p></doc></body>\n<doc id="x"> &amp; ]]> \u001b[0m \u0000',
};

async function written(as, records, options = '') {
  const cwd = tempDir();
  const { status, stderr } = await sh(`to-corpus --as ${as} ${options} out`, { cwd, input: ndjson(records) });
  const read = (name = '') => readFileSync(join(cwd, 'out', name), 'utf8');
  t.same([status, stderr, readdirSync(cwd)], [0, '', ['out']]);
  const rows = existsSync(join(cwd, 'out/metadata.csv')) && parseCsv(read('metadata.csv'), { columns: true });
  return { cwd, read, rows };
}

t.test('text: a file for each document, with a safe name that depends on nothing else', async (t) => {
  const others = [
    { text: 'no URL' },
    { url: 'x', error: { kind: 'permanent', code: 'not_found', message: '', retryable: false } },
  ];
  const { cwd, read, rows } = await written('text', [MOTHS, HOSTILE, { ...MOTHS, text: 'again' }, ...others]);
  const names = rows.map(({ file }) => file);
  t.same(readdirSync(join(cwd, 'out')).sort(), [...names, 'metadata.csv'].sort());
  t.same(names.map(read), [`${MOTHS.text}\n`, `${HOSTILE.text}\n`, 'again\n', 'no URL\n']);
  t.match(names[0], /^example\.org_moths-[\da-f]{12}\.txt$/);
  t.match(names[1], /^example\.org[\w.-]+$/);
  t.equal(names[2], names[0].replace('.txt', '-2.txt'));
  t.same([rows[0].tags, rows[1].input_file, rows[1]['a b="']], ['insects|night', 'mine', "'=1+1"]);
  t.equal((await written('text', [HOSTILE])).rows[0].file, names[1]);
});

t.test('markdown: the metadata is YAML, and the text stays text', async (t) => {
  const { read, rows } = await written('markdown', [HOSTILE, { ...MOTHS, markdown: '# Moths' }]);
  const [, yaml, body] = read(rows[0].file).split(/^---\n/m);
  const { text, ...metadata } = HOSTILE;
  t.strictSame(parseYaml(yaml), metadata);
  t.match(body, /^\n\\<\/p\\>\\<\/doc\\>\\<\/body\\>\n\n\\<doc/);
  t.match(read(rows[1].file), /\n---\n\n# Moths\n$/);
});

t.test('tei: the header, and blocks as elements', async (t) => {
  const html = `<title>T</title><p>Intro<h2>A</h2><ul><li>1<li>2</ul><h3>B</h3><pre>x &lt; y</pre><h2>C</h2><blockquote>Q</blockquote>`;
  const [document] = (
    await sh('extract --text full --blocks', { input: ndjson([{ url: MOTHS.url, body: html }]) })
  ).records;
  const { read, rows } = await written('tei', [document, HOSTILE]);
  t.equal(
    /<body>.*<\/body>/.exec(read(rows[0].file).replaceAll('\n', ''))[0],
    '<body><p>Intro</p><div><head>A</head><list><item>1</item><item>2</item></list><div><head>B</head>' +
      '<ab type="code" xml:space="preserve">x &lt; y</ab></div></div><div><head>C</head><p><quote>Q</quote></p></div></body>',
  );
  const tree = parseDocument(read(rows[1].file), { xmlMode: true });
  const named = (name) => DomUtils.getElementsByTagName(name, tree);
  const children = (name) => named(name)[0].children.filter(({ name }) => name);
  t.same(
    children('fileDesc').map(({ name }) => name),
    ['titleStmt', 'publicationStmt', 'notesStmt', 'sourceDesc'],
  );
  t.same(children('body').map(DomUtils.textContent), ['</p></doc></body>', '<doc id="x"> &amp; ]]>  [0m  ']);
  t.equal(DomUtils.textContent(named('title')[0]), '"><x a="\n--- \ufffd');
});

t.test('vertical: paragraphs, sentences and tokens', async (t) => {
  const { read } = await written('vertical', [MOTHS, HOSTILE]);
  const [first, second] = read()
    .split(/(?<=<\/doc>\n)/)
    .map((part) => part.trim().split('\n'));
  t.match(
    first[0],
    /^<doc id="example.org_moths-\w+" url="https:\S+" title="Moths" tags="insects\|night" lang="en">$/,
  );
  t.equal(
    first.slice(1).join(' ').replaceAll(' <g/> ', '_'),
    '<p> <s> Moths </s> </p> <p> <s> Dr_. Doe saw 3.5 well_-_known moths_, e_._g_. at www.example.org/a_. </s> ' +
      '<s> They flew_! </s> <s> 我们_喜欢_。 </s> <s> 对 </s> </p> </doc>',
  );
  t.match(second[0], /^<doc(?: [a-z]\w*="[^"<>]*")+>$/);
  t.match(second[0], ' input_id="7"');
  t.same(
    second.slice(1).filter((line) => /[<>\p{Cc}]/u.test(line) && !/^<(?:\/?[ps]|g\/)>$/.test(line)),
    ['</doc>'],
  );
  const piped = await sh('to-corpus --as vertical --keep-hyphens --fields lang -', {
    input: ndjson([MOTHS]),
  });
  t.ok(piped.lines.includes('well-known'));
  t.match(piped.lines[0], /^<doc id="[^"]+" lang="en">$/);
});

t.test('parquet: each column has the type that holds all of its values', async (t) => {
  const cwd = tempDir();
  const input = `{"n":1,"x":1,"id":1234567890123456781,"mix":1,"tags":[],"ok":true,"day":"2020-02-29","at":"2020-01-02T03:04:05.678Z","e":{}}
    {"n":2,"x":1.5,"id":2,"mix":"a","tags":["a",null],"bad":"2021-02-30","blocks":[{"type":"p"},{"rows":[["a"]]}],"huge":123456789012345678901}\n`;
  t.equal((await sh('to-corpus --as parquet out', { cwd, input })).status, 0);
  const none = { ok: null, day: null, at: null, e: null, bad: null, blocks: null, huge: null };
  const rows = await parquetReadObjects({ file: await asyncBufferFromFile(join(cwd, 'out')) });
  const plain = (value) =>
    JSON.stringify(value, (_, part) => (typeof part === 'bigint' ? `${part}n` : (part ?? null)));
  t.strictSame(JSON.parse(plain(rows)), [
    {
      ...none,
      n: '1n',
      x: 1,
      id: '1234567890123456781n',
      mix: '1',
      tags: [],
      ok: true,
      day: '2020-02-29T00:00:00.000Z',
      at: '2020-01-02T03:04:05.678Z',
      e: '{}',
    },
    {
      ...none,
      n: '2n',
      x: 1.5,
      id: '2n',
      mix: 'a',
      tags: ['a', null],
      bad: '2021-02-30',
      huge: '123456789012345678901',
      blocks: [
        { type: 'p', rows: null },
        { type: null, rows: [['a']] },
      ],
    },
  ]);
});

t.test('nothing of the user is replaced or removed', async (t) => {
  const { cwd, rows } = await written('text', [MOTHS]);
  writeFileSync(join(cwd, 'in'), ndjson([HOSTILE]));
  writeFileSync(join(cwd, 'out/notes.txt'), 'mine');
  t.match((await sh('to-corpus out in', { cwd })).stderr, /also has 2 \.txt that metadata.csv does not list/);
  t.ok(existsSync(join(cwd, 'out', rows[0].file)));
  for (const line of ['--as vertical in', '--as parquet in', '--as vertical out', '--as tei in']) {
    t.match(
      await sh(`to-corpus ${line} < in`, { cwd }),
      { status: 1, stderr: /will not replace|cannot make the folder/ },
      line,
    );
  }
  t.equal(readFileSync(join(cwd, 'in'), 'utf8'), ndjson([HOSTILE]));
  t.match(await sh('to-corpus out', { cwd }), { status: 1, stderr: /no documents, so .* is left as it was/ });
  const page = ndjson([{ url: 'a', body: '<p>a</p>' }]);
  t.match(await sh('to-corpus new', { cwd, input: page }), {
    status: 1,
    stderr: /put extract before to-corpus/,
  });
});

for (const signal of ['SIGKILL', 'SIGTERM'] as const) {
  t.test(`${signal} leaves the old file, and the next run leaves nothing else`, async (t) => {
    const { cwd, read } = await written('vertical', [MOTHS]);
    const before = read();
    const { child, finished } = start('exec to-corpus --as vertical out', { cwd });
    child.stdin.write(ndjson([HOSTILE]));
    await until(() => existsSync(join(cwd, '.out.part')) && readFileSync(join(cwd, '.out.part')).length > 0);
    t.match((await sh('to-corpus --as vertical out', { cwd })).stderr, /another to-corpus is writing/);
    child.kill(signal);
    await finished;
    t.equal(read(), before);
    await toCorpus([MOTHS], join(cwd, 'out'), { as: 'vertical' });
    t.same([read(), readdirSync(cwd)], [before, ['out']]);
  });
}

t.test('a closing quote stays with its sentence, an emoji is one token, and none is invisible', async (t) => {
  const text = '« Oui. » Il part. « Quoi ? » dit-il. \u202bEnde.\u202c Hi 👩🏽\u200d🔬🇫🇷 \u200d';
  const { lines } = await sh('to-corpus --as vertical -', { input: ndjson([{ text }]) });
  t.same(
    lines
      .filter((line) => !/^<(?!\/s)/.test(line))
      .join(' ')
      .split(/ ?<\/s> ?/),
    ['« Oui . »', 'Il part .', '« Quoi ? » dit - il .', 'Ende .', 'Hi 👩🏽\u200d🔬 🇫🇷', ''],
  );
});

t.test('TEI has no `when` for a day that does not exist, and always a body', async (t) => {
  const input = ndjson([{ date: '2023-02-30', text: '', blocks: [{ type: 'paragraph', text: '' }] }]);
  const { stdout } = await sh('to-corpus --as tei tei && cat tei/*.xml', { input });
  t.match(stdout, '<date type="published">2023-02-30</date>');
  t.match(stdout, '<body>\n<p/>\n</body>');
});
