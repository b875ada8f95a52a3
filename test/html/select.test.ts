import { parse, serialize } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import t from 'tap';
import { compileSelector, selectAll, textOf } from '../../lib/html/select.ts';
import { parseTree } from '../../lib/html/tree.ts';
import { seeded } from '../support/random.ts';

const select = (css: string, html: string) => selectAll(compileSelector(css), parseTree(html)).map(textOf);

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
  t.same(select('b, i', '<i>a</i><b>b</b>'), ['a', 'b'], 'in document order');
  t.same(select('title, script', '<title>a</title><script>b  c</script>'), ['a', 'b  c']);
});

t.test('inside an element', async (t) => {
  const items = selectAll(compileSelector('li'), parseTree('<ul><li><b>a</b><ul><li><b>b</b></ul></ul>'));
  const inEach = (css: string) => {
    const selector = compileSelector(css);
    return items.map((item) => selectAll(selector, item).map(textOf));
  };
  t.same(inEach('ul b'), [['a', 'b'], ['b']]);
  t.same(inEach('> b'), [['a'], ['b']]);
  t.same(inEach(':scope li:has(> b) b'), [['b'], []]);
});

t.test('invalid selectors', async (t) => {
  for (const css of [
    '',
    ' ',
    'a >',
    'a[',
    'a,',
    'a > > b',
    'a:nope',
    'a::before',
    '//div',
    'li:nth-child(x)',
  ]) {
    t.throws(() => compileSelector(css), /^invalid selector/, css);
  }
});

t.test('pages that would take too long are refused', async (t) => {
  t.throws(() => parseTree('<div>'.repeat(1e5)), /nested more than 1024 deep/);
  const formatting = Array.from({ length: 500 }, (_, id) => `<b id=${id}>`).join('');
  t.throws(() => parseTree(`<p>${formatting}${'<p>a'.repeat(1e4)}`), /left unclosed/);
  t.throws(() => select('p div div div div', '<div>'.repeat(1000)), /too deep for a selector/);
  t.same(select('body > div', `${'<div>'.repeat(1000)}a`), ['a']);
});

t.test("the short cuts give parse5's own tree", async (t) => {
  const names =
    `a b p div li table tr td caption colgroup select option pre textarea title script style svg math
    template frameset body head html noscript plaintext br form foreignObject DIV x-y`.split(/\s+/);
  const pieces = [
    ...names.flatMap((name) => [`<${name}>`, `</${name}>`, `<${name} `, `<${name}/>`]),
    ...Array(4).fill(
      `word|a b| |\n|\r\n|\r|\f|>|/>| id="1"| id='a&amp;b'| href="?a&copy=1&lt"| c| D=e| f = "g"`,
    ),
    `<|</|=|"|'|/|&|&amp;|&not|&#10;|&#32;|&#0;|&#13;|🌳|\ud83c|<!--|-->|<!doctype html>|<![CDATA[|]]>|<?x>`,
  ].flatMap((piece) => piece.split('|'));
  const random = seeded('tree');
  const pages = [...Array.from({ length: 10_000 }, () => random.text(pieces, 30)), '<p a="\0">\0b'];
  const differs = (html: string) =>
    serialize(parseTree(html), { treeAdapter: adapter }) !== serialize(parse(html));
  t.same(pages.filter(differs).slice(0, 3), []);
});
