/** One table of cases through a pipeline of commands, a chain of library calls, and `crawl` as both. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { crawl, extract, fetchPolite, links, words } from '../../dist/library/index.js';
import { ndjson, sh, tempDir } from '../support/run.ts';
import { serve } from '../support/server.ts';

const STORY =
  'The garden tiger is a moth of damp meadows, and its larva is known as the woolly bear. '.repeat(4);
const SITE = {
  '/': `<html lang=en><title>Moths</title><meta name=author content="Ada Doe"><nav><a href=/list>List</a>
    <a href=/notes.txt>Notes</a></nav><article><h1>Moths</h1><p>${STORY}</p><ul><li><b>one</b><li>two</ul></article>`,
  '/list': `<title>List</title><h1>Erebidae</h1><table><tr><td>Arctia caja<td><a href=/>home</a>
    <tr><td>Arctia villica<td>none</table>`,
  '/notes.txt': { headers: { 'content-type': 'text/plain' }, body: STORY },
};
const HTML_ONLY = ['/', '/list'];
const cwd = tempDir();

/** The options as typed and as a program gives them, the number of records, and the warnings. */
const CASES = [
  ['', {}, 3],
  ['--text full', { text: 'full' }, 3],
  [
    '--only-content --only-lang en --only-url txt$',
    { onlyContent: true, onlyLang: ['en'], onlyUrl: [/txt$/g] },
    1,
  ],
  ['--markdown --blocks', { markdown: true, blocks: true }, 3],
  ['--fields url,title,lang,author', { fields: ['url', 'title', 'lang', 'author'] }, 3],
  ["--select head=h1 --select 'cells[]=td'", { select: ['head=h1', 'cells[]=td'] }, 2],
  ['--each table --select url=a::url', { each: 'table', select: ['url=a::url'] }, 1],
  ['--select head=h1 --fields url,head,title', { select: ['head=h1'], fields: ['url', 'head', 'title'] }, 2],
  ['--each tr --select name=td --select page=a::url', { each: 'tr', select: ['name=td', 'page=a::url'] }, 2],
  ['--each tr --select name=td --fields name', { each: 'tr', select: ['name=td'], fields: ['name'] }, 2],
  ['--table table', { table: 'table' }, 2],
  ["--select 'n=//td::re(c(a)ja)'", { select: ['n=//td::re(c(a)ja)'] }, 2],
  ['--fields url,jsonld,microdata', { fields: ['url', 'jsonld', 'microdata'] }, 3],
  ['--select price=.price', { select: ['price=.price'] }, 2, /^nothing on any page matched .*\.price/],
  [
    '--each .card --select name=td',
    { each: '.card', select: ['name=td'] },
    0,
    /^nothing on any page matched .*\.card/,
  ],
] as const;

/** What differs from one fetch to the next, or says how a crawl came to the page. */
const comparable = (records) =>
  records
    .map(({ fetched_at, depth, ...record }) => record)
    .sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)));

async function byCommand(script) {
  const { records, stderr, status } = await sh(script, { cwd });
  const warnings = stderr.split('\n').flatMap((line) => /^[\w-]+: (.*)/.exec(line)?.[1] ?? []);
  return { records: comparable(records), warnings, status };
}

async function byLibrary(run) {
  const warnings = [];
  const records = await Array.fromAsync(await run({ onWarning: (message) => warnings.push(message) }));
  return { records: comparable(records), warnings, status: 0 };
}

const { origin } = await serve(t, SITE);
const request = { delay: 0, stateDir: tempDir() };

for (const [typed, options, count, warning] of CASES) {
  t.test(`extract ${typed}`, async (t) => {
    const urls = ('select' in options || 'table' in options ? HTML_ONLY : Object.keys(SITE)).map(
      (path) => origin + path,
    );
    // A crawl says so if it leaves out a link of its start pages, and the others have no such thing to say.
    const ownWarning = /^ended at its start pages/;
    const alike = (result) => ({
      ...result,
      warnings: result.warnings.filter((line) => !ownWarning.test(line)),
    });
    const expected = await byCommand(`fetch-polite ${urls.join(' ')} | extract ${typed}`);
    t.equal(expected.records.length, count);
    t.equal(expected.warnings.length, warning ? 1 : 0);
    if (warning) t.match(expected.warnings[0], warning);
    const chained = (heard) => extract(fetchPolite(urls, request), { ...options, ...heard });
    t.strictSame(await byLibrary(chained), expected, 'the library');
    t.strictSame(alike(await byCommand(`crawl ${urls.join(' ')} --max-depth 0 ${typed}`)), expected, 'crawl');
    const crawled = (heard) => crawl(urls, { ...request, ...options, ...heard, maxDepth: 0 });
    t.strictSame(alike(await byLibrary(crawled)), expected, "the library's crawl");
  });
}

t.test('a crawl warns of its failures and traps, as a command and in the library', async (t) => {
  const site = await serve(t, { '/': `<a href=/gone>gone</a> <a href=/${'a/'.repeat(3000)}>trap</a>` });
  const expected = await byCommand(`crawl ${site.origin}/`);
  t.match(expected.warnings.join('\n'), /^left a trap .*\n2 failed: .*$/);
  const { records, warnings } = await byLibrary((heard) =>
    crawl(`${site.origin}/`, { ...request, ...heard }),
  );
  t.strictSame({ records, warnings, status: 0 }, expected);
});

const pages = await Array.fromAsync(
  fetchPolite(
    HTML_ONLY.map((path) => origin + path),
    request,
  ),
);
// Enough work for the other cores to be given some.
const many = Array.from({ length: 6000 }, (_, n) => ({ ...pages[n % 2], n }));
writeFileSync(join(cwd, 'many.ndjson'), ndjson(many));

t.test('a filter counts its failures, as a command and in the library', async (t) => {
  const notes = await Array.fromAsync(fetchPolite(`${origin}/notes.txt`, request));
  const expected = await byCommand(`fetch-polite ${origin}/notes.txt | extract --select a=a`);
  t.same(expected.warnings, ['1 failed: 1 unsupported_type']);
  t.strictSame(await byLibrary((heard) => extract(notes, { ...heard, select: ['a=a'] })), expected);
});

for (const [typed, run] of [
  ['extract --select url=a', (heard) => extract(many, { ...heard, select: ['url=a'] })],
  ['links', (heard) => links(many, heard)],
  ['links --keep --exclude list', (heard) => links(many, { ...heard, keep: true, exclude: [/list/] })],
  ['extract --markdown', (heard) => extract(many, { ...heard, markdown: true })],
  ['words --min-length 4', (heard) => words(many, { ...heard, minLength: 4 })],
] as const) {
  t.test(`${typed}, on every core`, async (t) => {
    const expected = await byCommand(`cat many.ndjson | ${typed}`);
    t.ok(expected.records.length > 10);
    t.equal(JSON.stringify(await byLibrary(run)), JSON.stringify(expected));
  });
}
