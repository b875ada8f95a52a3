/** Small valid inputs and bits of syntax for each format, which the fuzzer changes and grows. */

export const split = (list: string) => list.split(/\|\n\s*|\|/);

const PROSE =
  'The old oak by the river has stood there for three hundred years, and moths still come to it at night.';

export const HTML = [
  `<!doctype html><html lang="en"><meta charset="utf-8"><title>Oaks - Trees | Site</title><base href="/a/">
<meta name="keywords" content="a, b¤"><meta name="citation_x¤" content="c"><meta name="author" content="by A">
<meta property="og:type" content="article"><meta name="robots" content="index"><meta name="date" content="4 May 2020">
<meta name="citation_doi" content="doi:10.1000/x"><link rel="canonical" href="c"><meta http-equiv="refresh" content="5; url='n'">
<h1>Oaks</h1><a rel="tag" href="t¤?q=é#f">Tag</a><time datetime="2020-01-02">then</time>`,
  `<script type="application/ld+json">{"@graph":[{"@type":["Article"],"author":[{"@id":"a"},{"@id":"b¤"},"C"],"keywords":"k¤",
"datePublished":"2020-01-02","description":"d"},{"@id":"a","name":"Ann"},{"@id":"b¤","name":["Bo","Cy"]},{"@type":"WebPage","author":{"@id":"a"}},{}]}</script><p>a`,
  `<nav class="menu"><a href="/1">One</a></nav><main><article class="post" itemtype="x/Article"><h1>Oaks</h1>
<div id="oaks" class="entry-content"><h2>Oaks¤</h2><p>${PROSE}</p><p>${PROSE} <a href="b¤">a <b>b</b></a><br><i>c</i> <code>d</code></p></div>
<div class="share sidebar">Share</div><div hidden style="display:none">e</div></article><div id="comments"><p>Good</p></div></main><footer>© Us</footer>`,
  `<base href="http://a.example/b/"><div id="a" class="b"><h2>c</h2><a href="d¤">e</a> <a href="?f¤">g</a></div>`,
  `<table><tr><th colspan="2">a<tr><td rowspan="2">b¤<td><p>c</td></tr></table><ol start="3"><li>d<ul><li>e</ul></ol>
<blockquote>f</blockquote><pre class="language-c"> g\n<span>h</span></pre><dl><dt>i<dd>j</dl><svg viewBox="0"><title>k</title></svg>`,
  `<?xml version="1.0"?><!-- c --><html><body><div class="grid"><div class="card"><img src="i" alt="j"><a href="p¤">Lamp</a> $5</div></div>
<form><select><option>a</select><button>b</button><label>c</label></form><a id="x"/><script src="s"/><template><p>t</template></body></html>`,
  `<h1>Pieridae</h1><p>Familia: <a href="f">Pieridae</a><br>Genera (2)</p><h2>Aporia</h2>
<ul><li><i>Aporia crataegi¤</i> <b>1758</b> <a href="s¤">more</a></li></ul><a rel="next" href="n">next</a>`,
];

export const HTML_PIECES = [
  ...`a b i p div span li ul ol h1 h2 table tr td caption pre br form select option svg math template body html title
    script textarea button nobr frameset ruby rt noscript`
    .split(/\s+/)
    .flatMap((name) => [`<${name}>`, `<${name}>`, `</${name}>`, `<${name} a¤>`]),
  ...split(`<|</|/>|<a | a¤| class="|">| hidden|<!--|-->|<![CDATA[|]]>|<?x|&amp;|&#|&not|<a href=¤>|<p hidden>|<p><b a¤ |<h1>a|<td>a|
    <li>a|<p>a|<br>a|<b>a</b>|\`|../|"@type":|[|{"a":| - |<img>|display |${PROSE}`),
];

export const SHOPS = [
  `<html lang="de"><div itemscope itemtype="P" itemref="m¤ o"><img itemprop="image i¤" src="data:,x" data-srcset="/a¤ 1x, /b,c 2x">
<p itemprop="offers" itemscope id="o" itemref="o"><del>1.299 €</del> $19<sup>99</sup></p></div><time id="m¤" itemprop="made">3. Mai 2020</time>
<video poster="p" style="background: url('b¤')"></video><script type="application/ld+json">{"@graph":[{"offers":[{"price":"9"}]}]}</script>`,
  `<table><thead><tr><th rowspan="2">a¤<th colspan="2">2020<tr><th>¤<th>b</thead><tr><th colspan="3">c<tr><td rowspan="0">1<td><table><tr><td>d<td>e</table><td>f</table>`,
];

export const VALUE_SELECTORS =
  split(`a[]=//tr[td > 1 and contains(text(), "b")]/following-sibling::*[1]/@href::url|
  a=normalize-space((//p[has-class("b")])[last()])::re((?i)(\\d+)[)])::number|a[]=script::json($["@graph"][0].author[*])::date`);

export const NUMBERS_AND_DATES = split(`ab -1.299,00 € – Rs. 1,23,456 $19⁹⁹ 1 000 ٣٫٥ 3 million ¤|
  Tue, May 3rd, 12:30 pm 2020; 03/04/20, 2020年5月6日, 1 de mayo de 2020, 20200506 ¤`);

export const FEEDS = [
  `<?xml version="1.0"?><!-- c --><urlset xmlns="x"><url><loc>http://a.example/¤</loc><lastmod>2020-01-02</lastmod></url></urlset>`,
  `<rss><channel><item><title><![CDATA[a]]> &amp; b</title><link>/¤</link><guid>http://a.example/g</guid>
<pubDate>Tue, 14 May 2019 12:30:00 +0200</pubDate></item></channel></rss>`,
  `<a:feed xml:base="http://a.example/b/"><a:entry xml:base="c/"><a:link rel="alternate" href="¤"/><a:id>d</a:id></a:entry></a:feed>`,
  `{"version":"https://jsonfeed.org/version/1","items":[{"url":"/¤","title":"a","date_published":"2020-01-02"},null]}`,
  'http://a.example/¤\nhttps://a.example/b?c\n',
];

/** `§` stands for the length of the record's block. */
export const WARCS = [
  `WARC/1.1\nWARC-Type: response\nWARC-Target-URI: <http://a.example/¤>\nWARC-Date: 2020-01-02T03:04:05Z
Content-Type: application/http\nContent-Length: §\n\nHTTP/1.1 200 OK\nContent-Type: text/html; charset=latin1\nX-A¤: b\n c
Set-Cookie: d\nTransfer-Encoding: chunked\n\n3\n<p>\n1\na\n0\n\n\n\n`,
  `WARC/1.0\nWARC-Type: resource\nWARC-Target-URI: http://a.example/\nContent-Type: text/plain\nContent-Length: §\n\na\n\n`,
].map((text) => text.replaceAll('\n', '\r\n'));

export const LISTS = [
  'A title\n# a note\nid,URL,name¤,\n1,http://a.example/¤,"a ""b""",\n2,b.example,\'=c,\n',
  'url\tname\r\nhttp://a.example/¤\ta\r\n',
  'http://a.example/¤ # a note\n"www.b.example/c"\n<http://u:p@c.example:80/>\n',
  '{"url":"http://a.example/","id":12345678901234567890,"a¤":[{"b":1.5}]}\n',
];

export const SELECTORS = split(`a[]=div > p + p ~ a.b#c[href^="d" i], li:nth-child(2n + 1 of .x)::attr(id)|
  a=p:has(> b, ~ i):not(:is(a, :first-child)):contains(oak)::html|a[]=:scope td:last-of-type:lang(en)::url(href)`);

export const SPECS = [
  `# a note\nlayers:\n  - name: top¤\n    fields:\n      genus: &g h2\n      species: "li i"\n      note¤: b::attr(id)
    follow: li a\n    next: a[rel=next]\n    prefix: http://a.example/\n    then: top¤\n  - labelled: *g\n`,
  '{"layers": [{"fields": {"family": "h1", "a¤": "p"}, "follow": "a"}, {"labelled": "a"}]}',
];

export const NAMES =
  split(`†Aporia (Aporia) crataegi subsp. alba¤ (Linnaeus, 1758) Hübner & de Roe, 1819: 12 [1]|
  Familia: Pieridae Swainson 1820|1. Mentha × piperita L. f. var. crispa (L.) Sw. ex DC.|Salix alba x S. fragilis 'Tristis'|
  B. cf. aurota sp. nov., caper white`);

export const ROBOTS = [
  'User-agent: *\nUser-agent: bot¤\nDisallow: /a*a*b¤$\nAllow: /%7Eé?x # a note\nCrawl-delay: 1,5\nSitemap: /s¤.xml\n',
];

export const TEXTS = [
  `${PROSE} It’s İ e\u0301 l·l w¤ co\u00adop 3.5\n\n川のそばの古い樫の木 ต้นโอ๊กเก่า می\u200cخواهم`,
];
