import { selectAll as stockSelectAll, selectOne } from 'css-select';
import { DomUtils } from 'htmlparser2';
import { defaultTreeAdapter, parse, serialize, serializeOuter } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import t from 'tap';
import { Page } from '../../../lib/page/page.ts';
import { compileSelector, selectAll, textOf } from '../../../lib/html/dom/select.ts';
import { parseFast } from '../../../lib/html/dom/fast-path.ts';
import { parseDom } from '../../../lib/html/dom/parse.ts';
import { createPicker } from '../../../lib/stages/extract/select.ts';
import { seeded } from '../../support/random.ts';

const select = (css: string, html: string) => selectAll(compileSelector(css), parseDom(html)).map(textOf);

t.test('a selector matches what it does in a browser', async (t) => {
  t.same(select('table > tbody > tr', '<table><tr><td>a<tr><td>b</table>'), ['a', 'b']);
  t.same(select('ul > li > i', '<ul><li><i>a<li>b</ul>'), ['a', 'b']);
  t.same(select('body > b', '<table><b>a</b><tr><td>b</table>'), ['a']);
  t.same(select('.note', '<p class=Note>a'), ['a'], 'in any case without a doctype');
  t.same(select('.note', '<!doctype html><p class=Note>a'), []);
  t.same(select('p', '<template><p>a</p></template><noscript><p>b</p></noscript><p>c'), ['c']);
  t.same(select('[viewBox] > foreignObject', '<svg viewBox=0><foreignObject>a</foreignObject></svg>'), ['a']);
  t.same(select('i:empty + b', '<i> </i><b>a</b><i><!-- --></i><b>b</b>'), ['b']);
  t.same(select('[constructor], [__proto__]', '<p>a<p __proto__=x>b'), ['b']);
  t.same(select('i + b, u:first-child', '<b>a</b><i></i> <!-- --><b>b</b><p> <u>c</u><u>d</u>'), ['b', 'c']);
  t.same(select('p:contains("a b")', '<p>a <b>b</b><p>b a'), ['a b']);
  t.same(select('template, [xlink\\:href]', '<template>a</template><svg xlink:href=x>b'), ['a', 'b']);
  t.same(select('b, i', '<i>a</i><b>b</b>'), ['a', 'b'], 'in document order');
  t.same(select('title, script', '<title>a</title><script>b  c</script>'), ['a', 'b  c']);
});

t.test('inside an element', async (t) => {
  const items = selectAll(compileSelector('li'), parseDom('<ul><li><b>a</b><ul><li><b>b</b></ul></ul>'));
  const inEach = (css: string) => {
    const selector = compileSelector(css);
    return items.map((item) => selectAll(selector, item).map(textOf));
  };
  t.same(inEach('ul b'), [['a', 'b'], ['b']]);
  t.same(inEach('> b'), [['a'], ['b']]);
  t.same(inEach(':scope li:has(> b) b'), [['b'], []]);
});

t.test('invalid selectors', async (t) => {
  for (const css of ['', ' ', 'a >', 'a[', 'a,', 'a > > b', 'a:nope', 'a::before', 'li:nth-child(x)']) {
    t.throws(() => compileSelector(css), /^invalid selector/, css);
  }
});

t.test('pages that would take too long are refused', async (t) => {
  t.throws(() => parseDom('<div>'.repeat(1e5)), /nested more than 1024 deep/);
  const formatting = Array.from({ length: 500 }, (_, id) => `<b id=${id}>`).join('');
  t.throws(() => parseDom(`<p>${formatting}${'<p>a'.repeat(1e4)}`), /left unclosed/);
  t.throws(() => select('p div div div div', '<div>'.repeat(1000)), /too deep for these selectors/);
  t.same(select('body > div', `${'<div>'.repeat(1000)}a`), ['a']);
});

t.test("the short cuts give parse5's own tree", async (t) => {
  const names =
    `a b p div li table tr td caption colgroup select option pre textarea title script style svg math
    template frameset body head html noscript plaintext br form foreignObject DIV x-y`.split(/\s+/);
  const pieces = [
    ...names.flatMap((name) => [`<${name}>`, `</${name}>`, `<${name} `, `<${name}/>`]),
    ...Array(4).fill(
      `word|a b| |\n|\r\n|\r|\f|>|/>| id="1"| id='a&amp;b'| href="?a&copy=1&lt"| c| D=e| f = "g"| h=i/|<p>|<b>`,
    ),
    `<|</|=|"|'|/|&|&amp;|&not|&#10;|&#32;|&#0;|&#13;|🌳|\ud83c|<!--|-->|<!doctype html>|<![CDATA[|]]>|<?x>`,
  ].flatMap((piece) => piece.split('|'));
  const random = seeded('tree');
  const pages = [...Array.from({ length: 10_000 }, () => random.text(pieces, 30)), '<p a="\0">\0b'];
  // White space moves out of a table with the text that it begins.
  pages.push('a<table><tr> < b', 'a<table><tr><td>b</td> </>c', 'a<table><tbody><tr></tr> <3');
  const differs = (html: string) => serialize(parseDom(html)) !== serialize(parse(html));
  t.same(pages.filter(differs).slice(0, 3), []);
});

t.test('the fast path is taken', async (t) => {
  const { createElement } = defaultTreeAdapter;
  const byParser = t.captureFn(createElement);
  parseFast(`<body>${'<p>a <b>b</b></p>'.repeat(100)}`, { ...defaultTreeAdapter, createElement: byParser });
  t.same(
    byParser.args().map(([name]) => name),
    ['html', 'head', 'body'],
  );
});

/** Mostly well nested, as the quickest way through the parser needs, with a fault now and then. */
function untidyBody(random: ReturnType<typeof seeded>, text: string[]) {
  const names =
    `a a b b i nobr p p div div span ul li dl dd dt h1 h2 table tr td form button pre br img image input
    select svg template object x-y DIV`.split(/\s+/);
  const attributes = ['', '', '', ' class=x', ' id="1" ID=2', " title='&lt;>'", ' a=b/', '/', ' a b = c'];
  const open: string[] = [];
  const start = () => `<${open[open.push(random.pick(names)) - 1]}${random.pick(attributes)}>`;
  const end = () => `</${open.pop() ?? 'p'}>`;
  const faults = [() => `</${random.pick(names)}>`, () => `<${random.pick(names)}>`, () => '<body class=x>'];
  const fault = () => random.pick(random.below(8) ? faults.slice(0, 2) : faults)();
  const steps = [start, start, start, end, end, () => random.pick(text), fault];
  return `<body>${Array.from({ length: 50 }, () => random.pick(steps)()).join('')}`;
}

t.test("tidy stretches give parse5's own tree", async (t) => {
  const random = seeded('tidy');
  const text = ['a', '\n', '&amp; b', '&#10;', '🌳', '<!-- -->', '< ', '<b><b><b>'];
  const pages = Array.from({ length: 1500 }, () => untidyBody(random, text));
  const differs = (html: string) => serialize(parseDom(html)) !== serialize(parse(html));
  t.same(pages.filter(differs).slice(0, 3), []);
});

t.test("untidy tables give parse5's own tree", async (t) => {
  const pieces = `<tr><td>|</td><td>|</td></tr>|</td></tr><tr><th a=b>|</th>|<tr>|</tr>|<td>|</td>|<table>|<table><tbody>|
    </table>|<thead>|</tbody>|<caption>|<b>|</b>|<a>|</a>|<p>|</p>|<li>|<input>|<select>|<form>|<svg>|a| |&#32;|<!---->|<!-->`;
  const random = seeded('tables');
  const pages = Array.from({ length: 4000 }, () => `a<b><table><tbody>${random.text(pieces.split('|'), 20)}`);
  const differs = (html: string) => serialize(parseDom(html)) !== serialize(parse(html));
  t.same(pages.filter(differs).slice(0, 3), []);
});

t.test('a page that is read only as far as its first match gives the same match', async (t) => {
  const selectors =
    `b|p|img|h1, h2|div > span|b div|b > *|.x a|[id]|body > :nth-child(3)|table + *|:not(b) > p|form|
    li ~ *|:is(i, a) p:first-child|div:last-child|p:has(b)`.split('|');
  const pickers = selectors.map((css) => createPicker({ select: [`found=${css}::html`] }));
  const random = seeded('first match');
  const differences = [];
  for (let count = 0; count < 150; count++) {
    const body = untidyBody(random, ['a', `<!--${'-x'.repeat(750)}-->`]);
    const tree = parse(body, { treeAdapter: adapter });
    for (const [index, css] of selectors.entries()) {
      const expected = selectOne(css, tree);
      const { found } = pickers[index]!.pick(new Page({ url: 'http://a/', body }), new Set());
      if (found !== (expected && serializeOuter(expected, { treeAdapter: adapter })))
        differences.push([css, body.replaceAll('-x', '')]);
    }
  }
  t.same(differences.slice(0, 3), []);
  const long = `<body><h1>a</h1>${'<p>b</p>'.repeat(1000)}${'<div>'.repeat(2000)}`;
  const { pick } = createPicker({ select: ['heading=h1', 'code=p > code'] });
  t.same(pick(new Page({ url: 'http://a/', body: long }), new Set()), { heading: 'a', code: null });
});

t.test('places among siblings', async (t) => {
  const html = '<ul><li>a<li class=x>b</li><p>c</p><li class=x>d</li> <p>e</ul>';
  const tree = parse(html, { treeAdapter: adapter });
  for (const pseudo of ['child', 'last-child', 'of-type', 'last-of-type']) {
    for (const formula of ['2', 'odd', '-n + 2', ...(pseudo.endsWith('child') ? ['2 of .x'] : [])]) {
      const css = `ul > :nth-${pseudo}(${formula})`;
      t.same(
        select(css, html),
        stockSelectAll(css, tree).map((element) => DomUtils.textContent(element)),
        css,
      );
    }
  }
  const list = `<ul>${'<li>a</li>'.repeat(50_000)}<li>b</ul>`;
  t.same(select('li:nth-child(50001):nth-last-of-type(1)', list), ['b'], 'in a long list');
});
