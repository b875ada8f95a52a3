import { hash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { OFFICE_TYPES } from '../../lib/page/content-type.ts';
import { docxOf, epubOf, odtOf, zipOf } from '../support/office.ts';
import { ndjson, root, sh, tempDir } from '../support/run.ts';
import { serve } from '../support/server.ts';

const PROSE = 'The warbler builds its nest among the reeds & rushes by the river.';
const XML = PROSE.replace('&', '&amp;');
const run = (text, style = '') => `<w:r><w:rPr>${style}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
const FILES = {
  docx: docxOf(`<w:p><w:pPr><w:pStyle w:val="H"/></w:pPr>${run('Nests')}</w:p><w:p>${run(XML)}</w:p>`),
  odt: odtOf(`<text:h text:outline-level="1">Nests</text:h><text:p>${XML}</text:p>`),
  epub: epubOf(['<h1>Nests</h1>', `<p>${XML}</p>`]),
};
const TEXT = `Nests\n${PROSE}`;
const extract = async (files: Buffer[], options = '') => {
  const input = ndjson(
    files.map((file) => ({
      url: 'http://a.example/',
      content_type: OFFICE_TYPES.docx,
      body_base64: file.toString('base64'),
    })),
  );
  return (await sh(`extract ${options}`, { input })).records;
};

t.test('saved files, standard input, --files-in and the library', async (t) => {
  const cwd = tempDir();
  for (const [name, bytes] of Object.entries(FILES)) writeFileSync(join(cwd, `a.${name}`), bytes);
  const { records } = await sh('extract --markdown a.docx a.odt a.epub', { cwd });
  t.same(
    records.map(({ content_type, title, author, tags, lang, text, markdown }) => [
      content_type,
      title,
      author,
      tags,
      lang,
      text,
      markdown.split('\n')[0],
    ]),
    Object.values(OFFICE_TYPES).map((type) => [
      type,
      'Marsh birds',
      'Jane Roe',
      ['reeds', 'nests'],
      'en',
      TEXT,
      '# Nests',
    ]),
  );
  t.same(
    records.map(({ date }) => date),
    [undefined, undefined, '1911-05-06'],
  );
  const stored = [{ url: 'http://a.example/', path: 'a.odt' }];
  writeFileSync(
    join(cwd, 'host.cjs'),
    `const { extract } = require('${root}/dist/library/index.js');
    Array.fromAsync(extract(${JSON.stringify(stored)}, { filesIn: '.' })).then(([one]) => console.log(JSON.stringify(one)));`,
  );
  const others = await sh('extract --files-in .; extract < a.epub; node host.cjs', {
    cwd,
    input: ndjson(stored),
  });
  t.same(
    others.records.map(({ text }) => text),
    [TEXT, TEXT, TEXT],
  );
});

t.test('notes, exponents, equations, lists and tables', async (t) => {
  const math = (tag, text) => `<m:${tag}><m:r><m:t>${text}</m:t></m:r></m:${tag}>`;
  const [docx, odt] = await extract(
    [
      docxOf(
        `<w:p>${run('10')}${run('3', '<w:vertAlign w:val="superscript"/>')}${run(' reeds')}<w:r><w:footnoteReference w:id="1"/></w:r></w:p>
      <w:p><m:oMathPara><m:oMath><m:f>${math('num', 1)}${math('den', 2)}</m:f></m:oMath></m:oMathPara></w:p>`,
        `<w:p>${run('See Roe.')}</w:p>`,
      ),
      odtOf(`<text:tracked-changes><text:p>Deleted</text:p></text:tracked-changes>
      <text:p>Tall<text:s/>reeds<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>See Roe.</text:p></text:note-body></text:note> grow<office:annotation><text:p>Check!</text:p></office:annotation> &lt;b&gt; 10<text:span text:style-name="Up">3</text:span></text:p>
      <text:list text:style-name="L"><text:list-item><text:p>One</text:p></text:list-item></text:list>
      <table:table>${['Oak', 'Ash'].map((name) => `<table:table-row>${[name, 7].map((cell) => `<table:table-cell><text:p>${cell}</text:p></table:table-cell>`).join('')}</table:table-row>`).join('')}</table:table>`),
    ],
    '--blocks',
  );
  t.equal(docx.text, '10³ reeds[1]\n(1)/(2)\nSee Roe.');
  t.equal(odt.text, 'Tall reeds¹ grow <b> 10³\nOne\nOak\t7\nAsh\t7\n¹ See Roe.');
  t.same(
    odt.blocks.map(({ type, number }) => number ?? type),
    ['paragraph', 1, 'table', 'paragraph'],
  );
});

/** The file with another size stated for one of its parts. */
function stating(size: number, name: string, file: Buffer) {
  const copy = Buffer.from(file);
  copy.writeUInt32LE(size, copy.lastIndexOf(name) - 22);
  return copy;
}

t.test('files that cannot be read', async (t) => {
  // A size must be one that the packed bytes could have.
  const long = hash('shake128', '', { outputLength: 120_000 });
  const cases: [Buffer, string][] = [
    [FILES.docx.subarray(0, 300), 'office_broken'],
    [stating(60, 'book/part 1.xhtml', FILES.epub), 'office_broken'],
    [stating(101e6, 'word/document.xml', docxOf(long)), 'too_complex'],
    [stating(101e6, 'content.xml', odtOf(long)), 'too_complex'],
    [stating(101e6, 'book/part 0.xhtml', epubOf([long])), 'too_complex'],
    [odtOf('', { 'META-INF/manifest.xml': '<m><manifest:encryption-data/></m>' }), 'office_encrypted'],
    [
      epubOf(['a'], { 'META-INF/encryption.xml': '<e><CipherReference URI="book/part%200.xhtml"/></e>' }),
      'office_encrypted',
    ],
    [Buffer.from('\ucfd0EncryptedPackage', 'utf16le'), 'office_encrypted'],
    [zipOf({ 'a.txt': 'a' }), 'unsupported_type'],
  ];
  const records = await extract(cases.map(([file]) => file));
  t.same(
    records.map(({ error }) => error?.code),
    cases.map(([, code]) => code),
  );
});

t.test('crawl collects them when it is asked to', async (t) => {
  const as = (type, body) => ({ headers: { 'content-type': type }, body });
  const { origin } = await serve(t, {
    '/': '<a href=a.docx>a</a> <a href=a.odt>b</a> <a href=a.epub>c</a> <a href=get>d</a>',
    '/a.docx': as(OFFICE_TYPES.docx, FILES.docx),
    '/a.odt': as('text/plain', FILES.odt),
    '/a.epub': as('application/zip', FILES.epub),
    '/get': as(OFFICE_TYPES.docx, FILES.docx),
  });
  const collected = async (options) =>
    (await sh(`crawl ${origin}/ --delay 0 ${options}`)).records
      .flatMap(({ url, text }) => (text === TEXT ? url.slice(origin.length) : []))
      .sort();
  t.same(await collected(''), []);
  t.same(await collected('--media'), ['/a.docx', '/a.epub', '/a.odt', '/get']);
  t.same(await collected(String.raw`--include '\.epub$'`), ['/a.epub']);
});
