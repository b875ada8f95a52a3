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

t.test('a paragraph or a run of a Word file may declare its own namespaces', async (t) => {
  const choice = 'xmlns:own="http://schemas.openxmlformats.org/markup-compatibility/2006"';
  const either = (xml: string) =>
    `<own:AlternateContent><own:Fallback>${xml}</own:Fallback></own:AlternateContent>`;
  const body = `<w:p ${choice}>${either(run('Nests'))}</w:p><w:p><w:r ${choice}>${either(`<w:t>${XML}</w:t>`)}</w:r></w:p>`;
  t.equal((await extract([docxOf(body)]))[0].text, TEXT);
});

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
    '--blocks --markdown',
  );
  t.equal(docx.text, '10³ reeds[1]\n1/2\n[1] See Roe.');
  t.equal(docx.markdown.split('\n').at(-1), '[^1]: See Roe.');
  t.equal(odt.text, 'Tall reeds¹ grow <b> 10³\nOne\nOak\t7\nAsh\t7\n¹ See Roe.');
  t.same(
    odt.blocks.map(({ type, number }) => number ?? type),
    ['paragraph', 1, 'table', 'paragraph'],
  );
});

const paragraph = (content, settings = '') => `<w:p><w:pPr>${settings}</w:pPr>${content}</w:p>`;

t.test('a Word file gives the text that Word shows', async (t) => {
  const box = `<w:drawing><wps:txbx><w:txbxContent>${paragraph(run('Boxed.'))}</w:txbxContent></wps:txbx></w:drawing>`;
  const cases = [
    [`${run('See Table ')}<w:fldSimple w:instr="REF t">${run('4')}</w:fldSimple>`, 'See Table 4'],
    [
      '<w:r><w:t>oak</w:t><w:br w:type="page"/><w:t>ash</w:t><w:cr/><w:t>elm</w:t><w:ptab/><w:t>fir</w:t></w:r>',
      'oak\nash\nelm fir',
    ],
    [run('It is ') + run('not ', '<w:vanish/>') + run('so', '<w:vanish w:val="0"/>'), 'It is so'],
    [run('5 ') + run('m', '<w:rFonts w:ascii="Symbol"/>') + run('g'), '5 μg'],
    [run('10') + run('3', '<w:rStyle w:val="Up"/>'), '10³'],
    [
      `<w:r><w:ruby><w:rt>${run('あし')}</w:rt><w:rubyBase>${run('葦')}</w:rubyBase></w:ruby></w:r><w:dir>${run('原')}</w:dir>`,
      '葦原',
    ],
    [`${run('Before ')}<w:r>${box}</w:r>${run('after.')}`, 'Before after.\nBoxed.'],
    [
      `<w:r><mc:AlternateContent><mc:Choice>${box}</mc:Choice><mc:Fallback>${box}</mc:Fallback></mc:AlternateContent></w:r>`,
      'Boxed.',
    ],
    [run('a &lt;b&gt; &amp;amp; “c”'), 'a <b> &amp; “c”'],
  ];
  const styles =
    '<w:style w:type="character" w:styleId="Up"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style>';
  const records = await extract(cases.map(([content]) => docxOf(paragraph(content), '', { styles })));
  t.same(
    records.map(({ text }) => text),
    cases.map(([, text]) => text),
  );
});

t.test('Word’s equations keep their meaning', async (t) => {
  const part = (name, text) => `<m:${name}><m:r><m:t>${text}</m:t></m:r></m:${name}>`;
  const bars = '<m:dPr><m:begChr m:val="|"/><m:endChr m:val="|"/></m:dPr>';
  const cases = [
    [`<m:rad>${part('deg', 3)}${part('e', 'x')}</m:rad>`, 'x^(1/3)'],
    [`<m:rad><m:deg/>${part('e', 'x+1')}</m:rad>`, '√(x+1)'],
    [`<m:d>${bars}${part('e', 'x')}</m:d>`, '|x|'],
    [`<m:d><m:dPr><m:sepChr m:val=","/></m:dPr>${part('e', 1)}${part('e', 2)}</m:d>`, '(1,2)'],
    [
      `<m:d><m:e><m:f><m:fPr><m:type m:val="noBar"/></m:fPr>${part('num', 'n')}${part('den', 2)}</m:f></m:e></m:d>`,
      '(n; 2)',
    ],
    [`<m:nary>${part('sub', 0)}${part('sup', 1)}${part('e', 'x')}</m:nary>`, '∫₀¹x'],
    [
      `<m:m>${[1, 3].map((n) => `<m:mr>${part('e', n)}${part('e', n + 1)}</m:mr>`).join('')}</m:m>`,
      '1 2; 3 4',
    ],
    [
      `<m:sSup>${part('e', 10)}<m:sup><w:del><m:r><m:t>2</m:t></m:r></w:del><m:r><m:t>3</m:t></m:r></m:sup></m:sSup>`,
      '10³',
    ],
    [part('box', 'a&lt;b'), 'a<b'],
  ];
  const [{ text, markdown }] = await extract(
    [docxOf(cases.map(([math]) => paragraph(`<m:oMath>${math}</m:oMath>`)).join(''))],
    '--markdown',
  );
  t.same(
    text.split('\n'),
    cases.map(([, line]) => line),
  );
  t.equal(markdown.split('\n')[0], String.raw`$$\sqrt[3]{x}$$`);
});

t.test('items have the numbers that the file shows', async (t) => {
  const level = (at, start) =>
    `<w:lvl w:ilvl="${at}"><w:start w:val="${start}"/><w:numFmt w:val="decimal"/></w:lvl>`;
  const lists = `<w:abstractNum w:abstractNumId="0">${level(0, 3)}${level(1, 1)}</w:abstractNum>
    <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
    <w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride></w:num>`;
  const inWord = (text, at = 0, list = 1) =>
    paragraph(run(text), `<w:numPr><w:ilvl w:val="${at}"/><w:numId w:val="${list}"/></w:numPr>`);
  const item = (text, inner = '', start = '') =>
    `<text:list-item ${start}><text:p>${text}</text:p>${inner}</text:list-item>`;
  const list = (items, attributes = '') => `<text:list ${attributes}>${items}</text:list>`;
  const records = await extract(
    [
      docxOf(
        inWord('Oak') +
          inWord('red', 1) +
          paragraph(run('Then:')) +
          inWord('Ash') +
          inWord('white', 1) +
          inWord('Elm', 0, 2) +
          inWord('Fir', 0, 2),
        '',
        { lists },
      ),
      odtOf(
        `${list(item('Oak', list(item('red'))), 'text:style-name="From3" xml:id="a"')}<text:p>Then:</text:p>` +
          list(
            item('Ash', list(item('white'))) + item('Elm', '', 'text:start-value="9"') + item('Fir'),
            'text:style-name="From3" text:continue-list="a"',
          ),
      ),
    ],
    '--markdown',
  );
  const expected = '3. Oak\n   1. red\n\nThen:\n\n4. Ash\n   1. white\n9. Elm\n10. Fir';
  t.same(
    records.map(({ markdown }) => markdown),
    [expected, expected],
  );
});

t.test('notes, listings, text boxes and hidden text', async (t) => {
  const code = (line) => `<text:p text:style-name="Preformatted_20_Text">${line}</text:p>`;
  const cell = (text, more = '') => `<table:table-cell ${more}><text:p>${text}</text:p></table:table-cell>`;
  const styles = '<w:style w:type="paragraph" w:styleId="C"><w:name w:val="Source Code"/></w:style>';
  const [odt, epub, docx] = await extract(
    [
      odtOf(`<text:p>Reeds<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>See Roe.</text:p></text:note-body></text:note> gr<draw:frame> <draw:text-box><text:p>Boxed.</text:p></draw:text-box> </draw:frame>ow<text:span text:style-name="Unseen"> not</text:span>.</text:p>
      ${code('if a:')}
      ${code('<text:s text:c="2"/>b')}
      <table:table><table:table-row>${['a', 'b', 'c'].map((name) => cell(name)).join('')}</table:table-row><table:table-row>${cell('', 'table:number-columns-repeated="2"')}${cell(7)}</table:table-row></table:table>`),
      epubOf([
        '<p>In 1911<a href="#n" epub:type="noteref">2</a> it was <del>not</del> wet.</p><aside id="n"><p>See Roe.</p></aside>',
      ]),
      docxOf(['if a:', '  b'].map((line) => paragraph(run(line), '<w:pStyle w:val="C"/>')).join(''), '', {
        styles,
      }),
    ],
    '--markdown',
  );
  const listing = '```\nif a:\n  b\n```';
  t.equal(
    odt.markdown,
    `Reeds[^1] grow.\n\nBoxed.\n\n${listing}\n\n| a | b | c |\n| --- | --- | --- |\n|  |  | 7 |\n\n[^1]: See Roe.`,
  );
  t.equal(epub.text, 'In 1911² it was not wet.\nSee Roe.');
  t.equal(epub.markdown, 'In 1911[^1] it was ~~not~~ wet.\n\n[^1]: See Roe.');
  t.equal(docx.markdown, listing);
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
