import t from 'tap';
import { ndjson, sh } from '../support/run.ts';

const STORY =
  '<p>The river rose again, and the people of the valley carried their boats up to the old stone barn.</p>';
const pageOf = (html: string) => ({
  url: 'https://example.org/page',
  status: 200,
  content_type: 'text/html',
  body: `<meta property=og:type content=article><article>${STORY.repeat(4)}<div id=it>${html}</div>${STORY}</article>`,
});
const run = async (command: string, cases: string[][]) =>
  (await sh(command, { input: ndjson(cases.map(([html]) => pageOf(html!))) })).records;
const withoutStory = (text: string) => text.replace(/The river rose.*/g, '').trim();

const HALF = '<mfrac><mn>1</mn><mn>2</mn></mfrac>';
const SQUARE = `<math><semantics><msup><mi>x</mi><mn>2</mn></msup>
  <annotation encoding="application/x-tex">{\\displaystyle x^{2}}</annotation></semantics></math>`;

/** Markup, its text, and its Markdown where that differs. */
const NOTATION = [
  ['4×10<sup>3</sup> and 10<sup>&minus;<i>6</i> </sup>m', '4×10³ and 10⁻⁶ m', '4×10³ and 10⁻⁶ m'],
  ['10<sup>2.5</sup>, 2<sup>n+1</sup>, e<sup>x<sup>2</sup></sup>', '10^2.5, 2^(n+1), e^(x²)'],
  ['the 21<sup>st</sup>, le 2<sup>e</sup>, Oar<sup>®</sup>', 'the 21st, le 2e, Oar®'],
  ['CO<sub>2</sub>, 101<sub>2</sub>, 1<sup>1</sup>/<sub>2</sub>', 'CO2, 101₂, 1¹/₂'],
  ['reeds<sup>12</sup> and sedges<sup>a</sup>', 'reeds¹² and sedges^a'],
  [
    'of <math><mn>4</mn><mo>×</mo><msup><mn>10</mn><mn>3</mn></msup></math> eggs',
    'of 4×10³ eggs',
    'of $4 \\times 10^{3}$ eggs',
  ],
  [`$3 for 2<math>${HALF}</math>`, '$3 for 2 1/2', '\\$3 for 2 $\\frac{1}{2}$'],
  [`<math>${HALF}<mi>x</mi></math>`, '1/2 x', '$$\\frac{1}{2} x$$'],
  [
    '<math><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><msqrt><mn>2</mn></msqrt></mfrac></math>',
    '(a+1)/(√2)',
    '$$\\frac{a + 1}{\\sqrt{2}}$$',
  ],
  [
    `so <span class="mwe-math-element"><span class="mwe-math-mathml-inline mwe-math-mathml-a11y"
      style="display: none;">${SQUARE}</span><img src=x.svg aria-hidden=true alt="x^{2}"></span> grows`,
    'so x² grows',
    'so $x^{2}$ grows',
  ],
  [
    `so <span class=katex><span class=katex-mathml>${SQUARE}</span><span class=katex-html aria-hidden=true>x2</span></span>`,
    'so x²',
    'so $x^{2}$',
  ],
  ['if <script type="math/tex">a<b [c](d)</script>', 'if a<b [c](d)', 'if $a\\lt b [c] (d)$'],
  ['if <img class=latex alt="n^2" src=n.png>', 'if n^2', 'if $n^2$'],
];

const CODE = '<pre><code>row()\nrest()</code></pre>';
const PARTS = [
  [
    `<div class=accordion-item><h3><button class="accordion-button">Why?</button></h3>
      <div class="accordion-collapse collapse">It rained.</div></div>`,
    'Why?\nIt rained.',
  ],
  [`<div class=code-toolbar>${CODE}<div class=toolbar><button>Copy</button></div></div>`, 'row()\nrest()'],
  [`<table><tr><td><pre>1\n2</pre></td><td>${CODE}</td></tr></table>`, 'row()\nrest()'],
  [`<table><tr><td class=gutter><div>1</div><div>2</div><td>${CODE}</table>`, 'row()\nrest()'],
  ['<pre><span class=ln>1</span>row()\n<span class=ln>2</span>rest()</pre>', 'row()\nrest()'],
  [`<pre>1\n2</pre>${CODE}`, '1\n2\nrow()\nrest()'],
  [
    '<p><a href=/report>The council has published its report.</a></p>',
    'The council has published its report.',
  ],
];

t.test('notation reads the same in every kind of text', async (t) => {
  const [main, full, selected] = await Promise.all(
    ['extract --markdown --blocks', 'extract --text full', "extract --select 'it=#it'"].map((command) =>
      run(command, NOTATION),
    ),
  );
  NOTATION.forEach(([html, text, markdown = text], at) => {
    const { blocks, ...record } = main![at];
    t.same(
      [record.text, blocks[4].text, full![at].text, selected![at].it, record.markdown].map(withoutStory),
      [text, text, text, text, markdown],
      html,
    );
  });
});

t.test('a note mark is no part of a word', async (t) => {
  const marked = [['reeds<sup>12</sup> reeds<sup><a href=#n>3</a></sup> reeds<sup>b</sup>']];
  const words = await run('extract | words', marked);
  t.same(
    words.filter(({ word }) => word.startsWith('reeds')).map(({ word, count }) => [word, count]),
    [['reeds', 3]],
  );
});

t.test('Markdown has footnotes', async (t) => {
  const html = `<p>Reeds<sup id=r><a href=#a><span>[</span>7<span>]</span></a></sup>(tall) and
    sedges<a href=#b><sup>8</sup></a> grow<sup><a href=#lost>9</a></sup>.</p>
    <ol class=footnotes><li id=a><a href=#r>^</a> In water.<li id=b><p>On land.<p>Mostly. <a href=#s>↩</a></ol>`;
  const [{ markdown }] = await run('extract --markdown', [[html]]);
  t.same(withoutStory(markdown).split('\n\n'), [
    'Reeds[^1]\\(tall) and sedges[^2] grow[⁹](https://example.org/page#lost).',
    '[^1]: In water.',
    '[^2]: On land.',
    '    Mostly.',
  ]);
});

t.test('a line number may be padded with any kind of space', async (t) => {
  const body = '<pre><span class=ln>\u20071</span>let a;</pre>';
  const input = ndjson([{ url: 'http://127.0.0.1/', body }]);
  t.same((await sh('extract --text full --plain', { input })).lines, ['let a;']);
});

t.test('folds, code and linked sentences stay, and line numbers go', async (t) => {
  const [main, full] = await Promise.all([run('extract', PARTS), run('extract --text full', PARTS)]);
  PARTS.forEach(([html, text], at) =>
    t.same([main[at].text, full[at].text.replace('Copy', '')].map(withoutStory), [text, text], html),
  );
});

t.test('formulas and listings as the generators of manuals write them', async (t) => {
  const body = String.raw`<p>Take <span class="math notranslate">\(a_1 &lt; b\)</span> for $5, not \(c\).</p>
    <p class="formulaDsp">\[ x \: y \]</p>
    <div class="fragment"><div class="line">a &lt;&lt; <a href="b.html">b</a>;</div><div class="line">c;</div></div>
    <pre class="sourceCode r"><code>d</code></pre>`;
  const input = ndjson([{ url: 'http://a.example/', body }]);
  const { records } = await sh('extract --text full --markdown', { input });
  t.same(records[0].markdown.split('\n\n'), [
    String.raw`Take $a_1 \lt b$ for \$5, not \\(c\\).`,
    String.raw`$$x \: y$$`,
    '```\na << b;\nc;\n```',
    '```r\nd\n```',
  ]);
});
