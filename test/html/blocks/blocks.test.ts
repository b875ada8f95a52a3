import { marked } from 'marked';
import t from 'tap';
import { blocksToMarkdown, blocksToText, fullBlocks } from '../../../lib/html/main/index.ts';
import { seeded } from '../../support/random.ts';

const URL = 'https://example.org/docs/page';
const blocksOf = (html: string) => fullBlocks(html, URL);
const textOf = (html: string) => blocksToText(blocksOf(html));
const markdownOf = (html: string) => blocksToMarkdown(fullBlocks(html, URL, { withInline: true }));

const PAGE = `<h2>Boats &amp; oars</h2>
  <p>See <a href="../a (1)">the <b>list</b></a>,<br>or <em>run</em> <code>row</code>.
  <ol start=3><li>Three<ul><li>Inner</ul><li><p>Four<p>More</ol>
  <blockquote><p>Said</blockquote>
  <pre><code class="language-sh">\n  <span>row</span>\n\n<span>\`\`\`</span>\n</code></pre>
  <table><caption>Sizes</caption><tr><th>Boat<th>a|b<tr><td><td>2</table>`;

t.test('blocks have types', async (t) => {
  t.strictSame(blocksOf(PAGE), [
    { type: 'heading', level: 2, text: 'Boats & oars' },
    { type: 'paragraph', text: 'See the list,\nor run row.' },
    { type: 'list_item', level: 1, number: 3, text: 'Three' },
    { type: 'list_item', level: 2, text: 'Inner' },
    { type: 'list_item', level: 1, number: 4, text: 'Four' },
    { type: 'paragraph', text: 'More' },
    { type: 'quote', text: 'Said' },
    { type: 'code', language: 'sh', text: '  row\n\n```' },
    { type: 'caption', text: 'Sizes' },
    {
      type: 'table',
      text: 'Boat\ta|b\n\t2',
      rows: [
        ['Boat', 'a|b'],
        ['', '2'],
      ],
    },
  ]);
});

t.test('Markdown', async (t) => {
  t.same(markdownOf(PAGE).split('\n\n'), [
    '## Boats & oars',
    'See [the **list**](https://example.org/a%20\\(1\\)),  \nor *run* `row`.',
    '3. Three\n   - Inner\n4. Four',
    'More',
    '> Said',
    '````sh\n  row',
    '```\n````',
    'Sizes',
    '| Boat | a\\|b |\n| --- | --- |\n|  | 2 |',
  ]);
  t.equal(
    markdownOf('<a href="javascript:go()">go</a> now!<a href=x>x</a>'),
    'go now\\![x](https://example.org/docs/x)',
  );
});

t.test('a Markdown reader shows the same text, and only our markup', async (t) => {
  const random = seeded('markdown');
  const signs = '* ** _ ` ``` # - + = | ~ \\ ! [ ] ( ) : . " 1. 2) a 語 &lt;u&gt; &gt; &amp; amp; ---'.split(
    ' ',
  );
  const inline = ['<b>', '</b>', '<i>', '</i>', '<code>', '</code>', '<a href=x>', '</a>', '<br>', ' ', ' '];
  const frames = ['<p>@', '<h2>@', '<ul><li>@', '<blockquote>@', '<pre>@'];
  const failures = [];
  for (let round = 0; round < 3000; round++) {
    const html = random.pick(frames).replace('@', random.text([...signs, ...inline], 8));
    const shown = marked.parse(markdownOf(html), { async: false });
    const isSame = textOf(shown).replace(/\s+/g, ' ') === textOf(html).replace(/\s+/g, ' ');
    if (!isSame) failures.push([html, markdownOf(html)]);
  }
  t.same(failures.slice(0, 8), []);
});

t.test('cells keep their columns', async (t) => {
  t.equal(
    textOf('<table><tr><td rowspan=2>a<td colspan=2>b<td>c<tr><td>d<td><p>e<p>f</table>'),
    'a\tb\t\tc\n\td\te f',
  );
  const layout = '<table><tr><td>side<td><table><tr><td>a<td>b</table></table>';
  t.match(blocksOf(layout), [
    { type: 'paragraph', text: 'side' },
    { type: 'table', text: 'a\tb' },
  ]);
});

t.test('text is read as a browser shows it', async (t) => {
  t.equal(
    textOf('<p>one<b>word</b> <i>two</i><p>a<br><br>b<div>c</span>d</div>e'),
    'oneword two\na\nb\ncd\ne',
  );
  t.equal(textOf('<p>a <span hidden>b</span>c<p hidden>d<p>e<template><p>f</template>'), 'a c\ne');
  t.equal(textOf('<ruby>漢<rt>かん</ruby>字<svg><title>icon</title><path/></svg>。'), '漢字。');
  t.equal(textOf('<pre><div>a</div><div>b<br><br>c</div></pre>'), 'a\nb\n\nc');
});

t.test('empty cells keep their columns in a wide table', async (t) => {
  const row = (first: string) => `<tr><td>${first}${'<td>'.repeat(148)}<td>z`;
  const cells = (first: string) => [first, ...Array(148).fill(''), 'z'];
  const [table] = blocksOf(`<table>${row('a')}${row('')}</table>`);
  t.same(table?.type === 'table' && table.rows, [cells('a'), cells('')]);
});
