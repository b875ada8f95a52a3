import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import t from 'tap';
import { createEncoder } from '../../lib/records/encode.ts';
import { asUtf8 } from '../../lib/records/input.ts';
import { lineBlocks, parseLines } from '../../lib/records/lines.ts';
import { parseRecord, readUrls } from '../../lib/records/read.ts';
import { seeded } from '../support/random.ts';
import { ndjson, tempDir } from '../support/run.ts';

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
    'a hint for Excel': `sep=;\nid;url\n007;${A}\n`,
    comments: `# id, url\nid,url\n#none\n# 8,${B}\n007,"${A}"\n`,
    'the header twice': `id,url\nid,url\n007,"${A}"\n`,
  };
  for (const [form, content] of Object.entries(forms))
    t.strictSame(await read(content), { records: [{ id: '007', url: A }], problems: [] }, form);
});

t.test('a row that begins with # is no comment', async (t) => {
  t.strictSame((await read(`#,url\n#1,${B}\n`)).records, [{ '#': '#1', url: B }]);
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
];

t.test('records are the same however their bytes are cut up', async (t) => {
  const random = seeded('chunks');
  for (let round = 0; round < 60; round++) {
    const records = Array.from({ length: 1 + random.below(8) }, () => ({ text: random.text(PIECES, 20) }));
    const bytes = random.pick([Buffer.from, utf16, (text: string) => Buffer.from(`\ufeff${text}`)])(
      ndjson(records),
    );
    const chunks = [];
    for (let at = 0; at < bytes.length;) chunks.push(bytes.subarray(at, (at += 1 + random.below(round))));
    const parsed = [];
    for await (const block of lineBlocks({ chunks: asUtf8(Readable.from(chunks)) }))
      parsed.push(...parseLines(block, t.fail, parseRecord));
    t.strictSame(parsed, records);
  }
});

t.test('CSV that we write reads back the same', async (t) => {
  const random = seeded('csv');
  const records = Array.from({ length: 500 }, (_, n) => ({
    note: random.text(PIECES, 6),
    url: `${A}${n}`,
    more: random.text(PIECES, 6),
  }));
  const { header, encode } = await createEncoder({
    format: 'csv',
    mainField: 'url',
    fields: ['note', 'url', 'more'],
  });
  t.strictSame(await read(header + records.map(encode).join('')), { records, problems: [] });
});
