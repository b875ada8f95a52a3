import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { pdfOf } from '../support/pdf.ts';
import { ndjson, sh, tempDir } from '../support/run.ts';
import { serve } from '../support/server.ts';

const PROSE = 'The old oak by the river has stood there for more than three hundred years.';
const url = 'http://a.example/trees/oak';
const body = `<title>Oak</title><meta name=citation_doi content=10.5555/oak><p>${PROSE}</p>`;
const pdf = (bytes: Buffer, fields = {}) => ({ url, body_base64: bytes.toString('base64'), ...fields });
const extract = (options: string, records: object[], env = {}) =>
  sh(`extract ${options}`, { input: ndjson(records), env });
const IN_LOOP = { CRAWLPIPE_LOOP: 'socket' };

t.test('one record for each input', async (t) => {
  const failed = { url, error: { kind: 'permanent', code: 'not_found', message: '', retryable: false } };
  const links = [{ url: 'http://a.example/1' }];
  const sitemap = '<urlset><url><loc>http://a.example/1</loc></url></urlset>';
  const { records, status, stderr } = await extract('', [
    { id: 7, url, status: 200, headers: {}, body },
    { url, content_type: 'text/plain', body: `${PROSE}\n` },
    failed,
    { url, content_type: 'application/xml', body: sitemap, links },
    { url, content_type: 'image/png', body_base64: 'AAAA' },
  ]);
  t.strictSame(records.slice(0, 4), [
    {
      id: 7,
      url,
      status: 200,
      title: 'Oak',
      tags: [],
      doi: '10.5555/oak',
      citation: { doi: '10.5555/oak' },
      lang: 'en',
      genre: 'article',
      noindex: false,
      text: PROSE,
    },
    {
      url,
      content_type: 'text/plain',
      title: '',
      tags: [],
      lang: 'en',
      genre: 'article',
      noindex: false,
      text: `${PROSE}\n`,
    },
    failed,
    { url, content_type: 'application/xml', links, skip: true },
  ]);
  t.same(
    [records[4].error.code, status, stderr],
    ['unsupported_type', 0, 'extract: 1 failed: 1 unsupported_type\n'],
  );
});

t.test("the input's own fields are kept", async (t) => {
  const { records } = await extract('', [
    { url, body, title: 'On oaks', doi: 'doi:10.5555/OAK', text: 'An abstract.', lang: '' },
  ]);
  t.has(records[0], {
    title: 'On oaks',
    page_title: 'Oak',
    text: PROSE,
    input_text: 'An abstract.',
    lang: '',
    page_lang: 'en',
  });
  t.notOk('page_doi' in records[0]);
});

t.test('main text, full text, Markdown and blocks', async (t) => {
  const paragraphs = `<p>${PROSE} ${PROSE}</p>`.repeat(4);
  const page = { url, body: `<nav><a href="/">Home</a></nav><article>${paragraphs}</article>` };
  const [main] = (await extract('--markdown --blocks', [page])).records;
  t.has(main.blocks.at(-1), { type: 'paragraph', text: `${PROSE} ${PROSE}` });
  t.match(main.markdown, /\n\nThe old oak/);
  t.notMatch(main.text, 'Home');
  const [full] = (await extract('--text full --fields text,markdown', [page])).records;
  t.match(full, { text: /^Home\nThe old/, markdown: /\[Home\]\(http:\/\/a.example\/\)/ });
});

t.test('fields that are not asked for load no library', async (t) => {
  const cwd = tempDir();
  const listLoaded = `process.on('exit', () => console.error(Object.keys(require.cache).join('\\n')))`;
  writeFileSync(join(cwd, 'list.cjs'), listLoaded);
  const run = (options: string) =>
    sh(`extract ${options}`, { cwd, input: body, env: { NODE_OPTIONS: '--require ./list.cjs' } });
  t.notMatch((await run('--text full --fields url,title,text')).stderr, /fontoxpath|unpdf|eld/);
  t.match((await run('--select p=//p')).stderr, 'node_modules/fontoxpath');
});

t.test('PDF', async (t) => {
  const good = pdfOf([[PROSE, 'Second line.'], ['Next page.']], { title: 'Oaks' });
  const { records, stderr, status } = await extract('--quiet', [
    pdf(good),
    pdf(Buffer.from(good.toString('latin1').replace(/startxref\n\d+/, 'startxref\n7'), 'latin1')),
    pdf(good.subarray(0, 100)),
    pdf(pdfOf([[PROSE]], { isEncrypted: true })),
    pdf(pdfOf([[]])),
  ]);
  const text = `${PROSE} Second line.\nNext page.`;
  t.strictSame(records[0], {
    url,
    content_type: 'application/pdf',
    title: 'Oaks',
    tags: [],
    lang: 'en',
    genre: 'article',
    noindex: false,
    text,
  });
  t.equal(records[1].text, text, 'a damaged index is rebuilt, in silence');
  t.same(
    records.slice(2).map(({ error }) => error.code),
    ['pdf_broken', 'pdf_encrypted', 'pdf_no_text'],
  );
  t.same([stderr, status], ['', 0]);
});

t.test('--prefer-html', async (t) => {
  const html = (id: string, doi: string, text: string) => ({ id, doi, url, body: `<p>${text}</p>` });
  const paper = (id: string, doi: string) => pdf(pdfOf([['From the PDF.']]), { id, doi });
  const { lines } = await extract('--prefer-html doi --substantial 50 --fields id --plain', [
    paper('a-pdf', '10.5555/a'),
    html('a-html', 'https://doi.org/10.5555/A', PROSE),
    html('b-html', '10.5555/b', 'Only an abstract is here.'),
    paper('b-pdf', '10.5555/b'),
    html('c-html', '10.5555/c', 'Short.'),
    pdf(pdfOf([[]]), { id: 'c-failed', doi: '10.5555/c' }),
    html('no-doi', '', 'Short.'),
    paper('no-doi-either', ''),
  ]);
  t.same(lines, ['a-html', 'c-failed', 'no-doi', 'no-doi-either', 'b-pdf', 'c-html']);
  t.equal((await extract('--prefer-html doi', [], IN_LOOP)).status, 2);
});

t.test('a record makes extract read a file only inside --files-in', async (t) => {
  const cwd = tempDir();
  for (const folder of ['files', 'files-too']) mkdirSync(join(cwd, folder));
  writeFileSync(join(cwd, 'files/a.pdf'), pdfOf([[PROSE]]));
  writeFileSync(join(cwd, 'files-too/b.txt'), 'private');
  symlinkSync('../files-too/b.txt', join(cwd, 'files/link'));
  const paths = ['files/a.pdf', 'files-too/b.txt', 'files/../files-too/b.txt', 'files/link', 'files/gone'];
  const input = ndjson(paths.map((path) => ({ url, path, sha256: 'x' })));
  const allowed = (await sh('extract --files-in files', { cwd, input })).records;
  t.has(allowed[0], { path: 'files/a.pdf', sha256: 'x', text: PROSE });
  t.same(
    allowed.slice(1).map(({ error }) => error.code),
    Array(4).fill('file_unreadable'),
  );
  t.match((await sh('extract', { cwd, input })).records[0].error.message, '--files-in');
});

const list = {
  id: 7,
  url,
  body: `<h1>Oaks &amp; elms</h1><table><tr id=q><td><a>Quercus</a><a href="q?a=1&amp;b"><i>oak</i></a>
    <tr id=u><td>Ulmus</table>`,
};

t.test('--select', async (t) => {
  const { records, stderr, status } = await extract(
    `--select id=h1 --select 'ids[]=tr[id]::attr(id)' --select 'raw=a::attr(href)' --select link=a::url \\
      --select 'html=a[href^=q]::html' --select none=h2 --select 'nones[]=h3' --select late=p`,
    [list, { url, body }, { url, body: '<div>'.repeat(1e5) }],
  );
  t.strictSame(records[0], {
    id: 'Oaks & elms',
    url,
    ids: ['q', 'u'],
    raw: 'q?a=1&b',
    link: 'http://a.example/trees/q?a=1&b',
    html: '<a href="q?a=1&amp;b"><i>oak</i></a>',
    none: null,
    nones: [],
    late: null,
    input_id: 7,
  });
  t.same([records[2].error.code, status], ['too_complex', 0]);
  t.same(stderr.match(/matched .*/g), ['matched "none=h2"', 'matched "nones[]=h3"']);
  t.same((await extract('--select a=h1 --select b=i --plain', [list])).lines, ['Oaks & elms\toak']);
  t.same((await extract('--select p=p --fields title,p', [{ url, body }])).records, [
    { title: 'Oak', p: PROSE },
  ]);
});

t.test('--each', async (t) => {
  const options = `--each 'table > tbody > tr' --select 'key=::attr(id)' --select 'name=> td'`;
  t.same((await extract(`${options} --format csv`, [list])).lines, [
    'id,url,key,name',
    `7,${url},q,Quercusoak`,
    `7,${url},u,Ulmus`,
  ]);
  const links = [{ url: 'http://a.example/1' }];
  const inLoop = await extract(
    `${options} --fields key`,
    [
      { ...list, links },
      { url, body, links },
    ],
    IN_LOOP,
  );
  t.strictSame(inLoop.records, [
    { url, links, rows: [{ key: 'q' }, { key: 'u' }] },
    { url, links, rows: [] },
  ]);
});

t.test('crawl writes the same rows', async (t) => {
  const { origin } = await serve(t, {
    '/': '<li>a<li><a href=/2>b</a>',
    '/2': '<a href=/3></a>',
    '/3': '<li>c',
  });
  const { lines } = await sh(`crawl ${origin}/ --each li --select item= --fields item --format csv`);
  t.same(lines, ['item', 'a', 'b', 'c']);
});

t.test('a bad selector is a usage error before any input is read', async (t) => {
  for (const [options, message, env] of [
    ["--select 'a=p['", 'invalid selector "p["'],
    ['--select h1', 'expected NAME=CSS'],
    ['--select a=p --select a=i', 'two selectors are named "a"'],
    ['--select url=a::url', 'a crawl needs the field "url"', IN_LOOP],
  ] as const) {
    const { status, stderr } = await extract(`${options} missing.ndjson`, [], env);
    t.same([status, stderr.includes(message), stderr.includes('missing')], [2, true, false], options);
  }
});

t.test('a selector as a browser copies it', async (t) => {
  const page = { url, body: '<table><tr><td>a<tr><td>b<td>c</table>' };
  const { records } = await extract(
    "--select 'cell=body > table > tbody > tr:nth-child(2) > td:nth-child(2)'",
    [page],
  );
  t.equal(records[0].cell, 'c');
});
