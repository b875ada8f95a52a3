/** Pages whose cost once grew faster than their size. Each would outlast the budget of a page, or the test. */
import t from 'tap';
import { ndjson, sh } from '../support/run.ts';

const page = (body: string, name = 'hard') => ({
  url: `http://a.example/${name}`,
  content_type: 'text/html',
  body,
});
const times = (count: number, make: (number: number) => string) =>
  Array.from({ length: count }, (_, number) => make(number)).join('');

/** The record of a hard page. The page behind it must be written too. */
async function extract(options: string, body: string) {
  const { records, stderr } = await sh(`extract ${options}`, {
    input: ndjson([page(body), page('<p>next', 'next')]),
    env: { NODE_OPTIONS: '--max-old-space-size=2048' },
  });
  t.same(
    records.map(({ url, error }) => url.endsWith('next') && !error),
    [false, true],
    stderr,
  );
  return records[0];
}

t.test('a table of 600,000 rows', async (t) => {
  const table = `<table>${times(600_000, (n) => `<tr><td>${n}</td><td>Aporia crataegi</td><td>1758</td></tr>\n`)}`;
  const { error } = await extract('--fields url,text', table);
  t.equal(error.code, 'too_complex');
  t.match(error.message, /more than 2 million tags and texts; only --text full/);
  const { text } = await extract('--text full --fields url,text', table);
  t.equal(text.slice(text.lastIndexOf('\n') + 1), '599999 Aporia crataegi 1758');
});

t.test('a base too long for a URL is ignored', async (t) => {
  const base = `http://a.example/${'b'.repeat(100_000)}/`;
  const html = `<base href="${base}"><p>${times(30_000, (n) => `<a href="${n}">a</a> `)}`;
  const feed = `<feed xml:base="${base}">${times(30_000, (n) => `<entry><link href="${n}"/></entry>`)}</feed>`;
  const urls = times(30_000, (n) => `http://a.example/${n}\n`);
  for (const body of [html, feed])
    t.ok((await sh('links --plain', { input: ndjson([page(body)]) })).stdout === urls);
  const { markdown } = await extract('--markdown --fields url,markdown', html);
  t.ok(markdown === times(30_000, (n) => `[a](http://a.example/${n}) `).trim());
});

t.test('a long id above many headings', async (t) => {
  const { text } = await extract('', `<div id="${'a-'.repeat(200_000)}">${'<h2>b</h2>'.repeat(40_000)}<p>c`);
  t.ok(text.endsWith('b\nc'));
});

t.test('many authors who point to one long name', async (t) => {
  const name = 'Ann '.repeat(100_000).trim();
  const articles = Array(10_000).fill({ '@type': 'Article', author: { '@id': 'a' } });
  const graph = [
    { '@type': 'Article', author: Array(30_000).fill({ '@id': 'a' }) },
    ...articles,
    { '@id': 'a', name },
  ];
  const { author } = await extract(
    '',
    `<script type="application/ld+json">${JSON.stringify(graph)}</script>`,
  );
  t.equal(author, undefined, 'so long a text is no name');
});

t.test('a long run of combining marks', async (t) => {
  const text = `oak a${'\u0301\u0316'.repeat(1_000_000)} moth`;
  const input = ndjson([1, 2].map((n) => ({ url: `http://a.example/${n}`, text })));
  const words = await sh('words --plain', { input });
  t.same(
    words.lines.map((word) => word.slice(0, 4)),
    ['moth', 'oak', 'á\u0316\u0316\u0316'],
  );
  t.same((await sh('dedupe --near --fields url --plain', { input })).lines, ['http://a.example/1']);
});

t.test('many matches inside an element with a very long name', async (t) => {
  const { a } = await extract("--select 'a[]=p'", `<${'x'.repeat(500_000)}>${'<p>a'.repeat(50_000)}`);
  t.equal(a.length, 50_000);
});

t.test('selectors that would take too long, or give too much', async (t) => {
  for (const [options, body] of [
    ["--select 'a[]=p:has(~ h1)'", '<p>a</p>'.repeat(125_000)],
    ["--select 'a[]=div::html'", `${'<div>'.repeat(1000)}${'a '.repeat(200_000)}`],
    ["--select 'a=body::html'", `<p><b ${times(20_000, (n) => `a${n} `)}>${'<p>a'.repeat(40_000)}`],
    ["--each 'p' --select 'a=:scope:has(~ h1) b, h1 ~ * b'", '<p><b>a</b></p>'.repeat(60_000)],
  ] as const) {
    const { error } = await extract(options, body);
    t.same(
      [error.code, error.message],
      ['too_complex', 'the page is too long or too deep for these selectors'],
    );
  }
});
