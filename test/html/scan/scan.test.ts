import t from 'tap';
import { Page } from '../../../lib/page/page.ts';
import { scanHtml } from '../../../lib/html/scan/scan.ts';
import { textOf } from '../../../lib/html/dom/select.ts';
import { parseDom } from '../../../lib/html/dom/parse.ts';

const VISIBLE_TEXT = [
  ['blocks', '<h1>Oak</h1><p>A  \n tree.<br>Tall.</p>', 'Oak\nA tree.\nTall.'],
  ['inline elements', '<p>un<b>believ</b>able <i>oaks</i>', 'unbelievable oaks'],
  ['cells', '<table><tr><td>a<td>b<tr><td>c</table>', 'a b\nc'],
  ['entities', '<p>&lt;a&gt; &amp;amp; &eacute&#x1F333; &#150; AT&T&nbsp;x', '<a> &amp; é🌳 – AT&T x'],
  ['scripts and styles', '<style>p{}</style>a<script>"</p><p>b"</script><noscript>c</noscript>', 'a'],
  ['comments and templates', 'a<!-- <p>b --><template><p>c</p></template>', 'a'],
  ['hidden elements', '<p hidden>a</p><div style="color:red; display: none"><div>b</div>c</div>d', 'd'],
  ['a hidden item left open', '<ul><li hidden>a<li>b</ul>c', 'b\nc'],
  ['a hidden paragraph left open', '<p hidden>a<div>b</div>', 'b'],
  ['a hidden span left open', '<div>a<span hidden>b</div>c', 'a\nc'],
  ['a body that scripts reveal', '<body style="display:none">a', 'a'],
  ['pre', 'a<pre>\n  x &lt; 1\r\n\n  <b>y</b>\n</pre>b  c', 'a\n  x < 1\n\n  y\nb c'],
  ['blank lines in pre', '<pre><b>a</b>\n\n<b>b</b>\n<b></b>\nc\n\n</pre>d', 'a\n\nb\n\nc\nd'],
  ['svg left open', '<div><svg></div><script>"<p>a</p>"</script>b', 'b'],
  ['ruby', '<ruby>漢<rp>(</rp><rt>かん</rt><rp>)</rp>字<rt>じ</ruby>です', '漢字です'],
  ['svg', 'a <svg><title>icon</title><path d="M0"/><style/><text>b</text></svg> c', 'a b c'],
  ['unclosed tags', '<ul><li><i>a<li>b</ul><p>c<p>d <a href="', 'a\nb\nc\nd'],
  ['upper case', '<P>a<SCRIPT>b</SCRIPT><DIV HIDDEN>c</DIV>', 'a'],
] as const;

t.test('the visible text, from the scan and from the tree', async (t) => {
  for (const [name, html, text] of VISIBLE_TEXT) {
    t.equal(scanHtml(html, true).text, text, name);
    t.equal(textOf(parseDom(html)), text, `${name}, in the tree`);
  }
});

t.test('the title is the first one outside SVG', async (t) => {
  const html = '<svg><title>icon</title></svg><title> A &amp;\n <b> </title><title>second</title>';
  t.equal(scanHtml(html, false).title, 'A & <b>');
});

t.test('XHTML is HTML, whatever its type, and its empty elements are closed', async (t) => {
  const body =
    '<!-- <x> --><html xmlns="http://www.w3.org/1999/xhtml"><script src="a"/><p>a<br/>b</p></html>';
  for (const type of ['application/xhtml+xml', 'application/xml', 'text/xml']) {
    const page = new Page({ url: 'http://a/', content_type: type, body });
    t.same([page.kind, page.scanWithText().text], ['html', 'a\nb'], type);
  }
  t.equal(new Page({ url: 'http://a/', content_type: 'text/xml', body: '<data><html/></data>' }).kind, 'xml');
});

t.test('100,000 nested elements', async (t) => {
  t.equal(scanHtml(`${'<div>'.repeat(1e5)}a`, true).text, 'a');
  t.equal(scanHtml(`<div hidden>${'<b>'.repeat(1e5)}a${'</b>'.repeat(1e5)}</div>b`, true).text, 'b');
});
