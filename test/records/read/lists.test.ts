import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import t from 'tap';
import { createEncoder } from '../../../lib/records/write/encode.ts';
import { lineBlocks, parseLines } from '../../../lib/records/read/lines.ts';
import { parseRecord } from '../../../lib/records/exact-json.ts';
import { readUrls } from '../../../lib/records/read/lists.ts';
import { asRecordText } from '../../../lib/records/read/encoding.ts';
import { seeded } from '../../support/random.ts';
import { ndjson, sh, tempDir } from '../../support/run.ts';

const file = join(tempDir(), 'list');
async function read(content: string | Buffer) {
  writeFileSync(file, content);
  const [records, problems] = [[] as object[], [] as string[]];
  const onBadInput = (message: string) => problems.push(message.replace(`${file}: `, ''));
  for await (const batch of readUrls([file], { onBadInput })) records.push(...batch);
  return { records, problems };
}

const [A, B] = ['https://a.test/é,1', 'https://b.test/'];
const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le');

t.test('a list of URLs, as people save it', async (t) => {
  const forms = {
    clean: `${A}\n${B}\n`,
    'BOM, CRLF, no last line break': `\ufeff${A}\r\n${B}`,
    'UTF-16': utf16(`${A}\r\n${B}\r\n`),
    'UTF-16, big-endian': utf16(`${A}\r\n${B}\r\n`).swap16(),
    'comments, blank lines and spaces': `# moths\n\n  ${A} \n\t\n${B}\u00a0\n`,
    'CR alone': `${A}\r${B}\r`,
    'CR twice before LF': `${A}\r\r\n${B}\r\r\n`,
    'a comment after the address': `${A} # the best\n"${B}"\t# the rest\n`,
    header: `URL\n${A}\n${B}\n`,
    'title above the header': `Sites to visit\n\nUrl\n"${A}"\n${B}\n`,
    quoted: `"${A}"\n"${B}"\n`,
    'no scheme': 'a.test/é,1\nb.test/\n',
    gzip: gzipSync(`${A}\n${B}\n`),
    mixed: `{"url": "${A}"}\n${B}\n`,
  };
  for (const [form, content] of Object.entries(forms))
    t.strictSame(await read(content), { records: [{ url: A }, { url: B }], problems: [] }, form);
});

t.test('a table, as spreadsheets save it', async (t) => {
  const forms = {
    commas: `\ufeffid,url\r\n007,"${A}"\r\n`,
    'semicolons, title and empty rows': `Moths;;\n;;\nid; URL ;\n007;${A};\n;;\n`,
    'tabs in UTF-16': utf16(`id\tURL\r\n007\t${A}\r\n`),
    'CR alone': `id,url\r007,"${A}"\r`,
    'a hint for Excel': `sep=;\nid;url\n007;${A}\n`,
    comments: `# id, url\nid,url\n#none\n# 8,${B}\n007,"${A}"\n`,
    'the header twice': `id,url\nid,url\n007,"${A}"\n`,
  };
  for (const [form, content] of Object.entries(forms))
    t.strictSame(await read(content), { records: [{ id: '007', url: A }], problems: [] }, form);
});

t.test('a row that begins with # is no comment', async (t) => {
  t.strictSame((await read(`#,url\n#1,${B}\n`)).records, [{ '#': '#1', url: B }]);
  t.strictSame((await read('url,n\n#N/A,3\n')).records, [{ url: '#N/A', n: '3' }]);
});

t.test('what is ambiguous is named with its cause', async (t) => {
  t.match(await read(`id,url\n1,${A}\n2,${B}\n`), {
    records: [{ id: '2' }],
    problems: [/^line 2: more cells than the header/],
  });
  t.match(await read(Buffer.from(`${A}\n${B}\n`, 'latin1')), {
    records: [{ url: B }],
    problems: [/^line 1: not UTF-8/],
  });
  t.match(await read(`id,url\n1,${B}\n"2,${B}\n`), {
    records: [{ id: '1' }],
    problems: [/Quote Not Closed/],
  });
  t.match((await read(`${B}\tMoths\n`)).problems, [/^line 1: .*needs a header/]);
  t.match((await read(`${B}\nmoth sites\n{"id":1}\n`)).problems, [/^line 2: not a URL/, /^line 3: no url/]);
  t.match((await read(gzipSync(`${B}\n`).subarray(0, 20))).problems, [/unexpected end of file/]);
});

t.test('a file in another form is refused once, with the way to convert it', async (t) => {
  const records = [{ url: A }, { url: B }];
  const forms: [string | Buffer, RegExp][] = [
    [JSON.stringify(records), /a JSON array.*jq -c '\.\[\]'/],
    [JSON.stringify(records, null, 2), /a JSON array/],
    [JSON.stringify([A, B]), /a JSON array/],
    [utf16(JSON.stringify([A, B], null, 2).replaceAll('\n', '\r\n')), /a JSON array/],
    [JSON.stringify(records[0], null, 2), /spread over many lines/],
    [Buffer.from(`${A}\n${B}\n`, 'utf16le'), /not UTF-8/],
    ['PK\x03\x04\n\x14\n', /save it as CSV/],
    [`{\\rtf1\\ansi\n${A}\\\n}`, /plain text/],
    [`Link,Title\n${B},Moths\n`, /no column "url" in the header "Link,Title"/],
    [`Sites\nid;Web site\n1;b.test\n`, /no column "url" in the header "id;Web site"/],
    [`${A} ${B}\n`, /each on a line of its own/],
  ];
  for (const [content, cause] of forms) {
    const { records, problems } = await read(content);
    t.same([records.length, problems.length], [0, 1], cause.source);
    t.match(problems[0], cause);
  }
});

const PIECES = [
  'a',
  'Z',
  ' ',
  ',',
  ';',
  '"',
  "'",
  '\\',
  '\n',
  '\r\n',
  '\t',
  'é',
  '蛾',
  '🦋',
  '\u2028',
  '\u0085',
  '#',
  '|',
  '=',
  '-',
  '@',
  '1',
];

t.test('records are the same however their bytes are cut up', async (t) => {
  const random = seeded('chunks');
  for (let round = 0; round < 60; round++) {
    const records = Array.from({ length: 1 + random.below(8) }, () => ({ text: random.text(PIECES, 20) }));
    const text = ndjson(records).replaceAll('\n', random.pick(['\n', '\r\n', '\r']));
    const bytes = random.pick([Buffer.from, utf16, (text: string) => Buffer.from(`\ufeff${text}`)])(text);
    const chunks = [];
    for (let at = 0; at < bytes.length;) chunks.push(bytes.subarray(at, (at += 1 + random.below(round))));
    const parsed = [];
    for await (const block of lineBlocks(asRecordText({ chunks: Readable.from(chunks) })))
      parsed.push(...parseLines(block, t.fail, parseRecord));
    t.strictSame(parsed, records);
  }
});

t.test('a table that we write holds no formula, and reads back the same', async (t) => {
  const random = seeded('csv');
  for (const [format, delimiter] of [
    ['csv', ','],
    ['tsv', '\t'],
  ] as const) {
    // TSV keeps neither line breaks nor spaces around a cell.
    const cell = () => {
      const text = random.text(PIECES, 5);
      return format === 'csv' ? text : text.replace(/[\s#]/g, '');
    };
    const records = Array.from({ length: 2000 }, (_, n) => ({
      note: cell(),
      url: `${A}${n}`,
      '=more': cell(),
    }));
    const { header, encode } = await createEncoder({
      format,
      mainField: 'url',
      fields: ['note', 'url', '=more'],
    });
    const table = header + records.map(encode).join('');
    t.strictSame(await read(table), { records, problems: [] }, format);
    const cells = parse(table, { delimiter, relax_quotes: true }).flat();
    t.strictSame(
      cells.filter((text) => /^\s*[=+@-]/.test(text) && Number.isNaN(Number(text))),
      [],
    );
  }
});

t.test("Markdown's code fences are no items", async (t) => {
  for (const list of [`url\n${B}`, `url,n\n${B},`, B, JSON.stringify({ url: B })]) {
    const { records, problems } = await read(`\`\`\`text\n${list}\n\`\`\`\n`);
    t.strictSame([records.map(({ url }) => url), problems], [[B], []]);
  }
  const { records } = await sh('dedupe --by url --format ndjson', {
    input: `\`\`\`csv\nid,url\n1,${B}\n\`\`\`\n`,
  });
  t.strictSame(records, [{ id: '1', url: B }]);
  const spec = "printf '```yaml\\nlayers: [{fields: {family: h1}}]\\n```\\n' > spec";
  const layer = await sh(`${spec}; extract --spec spec --fields rows`, { input: '<h1>Erebidae</h1>' });
  t.strictSame(layer.records, [{ rows: [{ family: 'Erebidae' }] }]);
});

t.test('a huge header does not multiply short rows', async (t) => {
  const columns = Array.from({ length: 5000 }, (_, number) => `a${number}`);
  const { records } = await read(`url,${columns}\n${B},b\n${B},${columns}\n`);
  t.same(
    records.map((record) => Object.keys(record).length),
    [202, 5001],
  );
});
