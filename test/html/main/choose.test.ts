import t from 'tap';
import {
  blocksToMarkdown,
  blocksToText,
  fullBlocks,
  mainBlocks,
  readMain,
} from '../../../lib/html/main/index.ts';
import { seeded } from '../../support/random.ts';

const URL = 'https://example.org/page';
const linesOf = (html: string, url = URL) => blocksToText(mainBlocks(readMain(html, url), url)).split('\n');
const times = <Item>(count: number, make: (n: number) => Item) =>
  Array.from({ length: count }, (_, n) => make(n + 1));
const sentence = (n: number) =>
  `On day ${n} the river rose again, and the people of the valley carried their boats up to the old stone barn.`;
const paragraphs = (texts: string[]) => texts.map((text) => `<p>${text}</p>`).join('');
const links = (...labels: string[]) => labels.map((label) => `<a href="/${label}">${label}</a>`).join(' ');
const story = times(6, sentence);
const IS_ARTICLE = '<meta property="og:type" content="article">';

const site = (content: string) => `<title>Valley News</title>
  <header><a href="/">Valley News</a> The paper of the valley</header>
  <div class="cookie-notice">We use cookies to make this site work, and to count how many people read each of its pages.</div>
  <nav>${links('Home', 'World', 'Sport')}</nav>${content}
  <aside><p>Our other paper covers the hills, and it comes out on every second Thursday of the month.</p></aside>
  <footer>All rights reserved</footer>`;

t.test('an article loses what surrounds it, and keeps its paragraphs', async (t) => {
  const article = `${IS_ARTICLE}<article><h1>Flood</h1><p class="byline">By A. Writer</p>
    <div class="shareButtons">Share this</div>${paragraphs(story.slice(0, 3))}
    <figure><img src="a.jpg"><figcaption>The barn</figcaption></figure><p>${links('Another story')}</p>
    <h2>Later</h2>${paragraphs(story.slice(3))}<h2>More</h2><div class="related">${links('Drought')}</div></article>
    <div id="comments">${paragraphs(times(12, (n) => `Comment: ${sentence(n)}`))}</div>`;
  t.same(linesOf(site(article)), [...story.slice(0, 3), 'Later', ...story.slice(3)]);
});

t.test('a page that names none of its parts', async (t) => {
  const scripts = {
    Latin: story,
    Japanese: times(4, (n) => `${n}日目にも川の水が増えたので、谷の人々は舟を古い石の納屋まで運びました。`),
    Thai: times(4, (n) => `ในวันที่${n}น้ำในแม่น้ำสูงขึ้นอีกและชาวบ้านในหุบเขาก็ช่วยกันยกเรือขึ้นไปไว้ที่โรงนาหินเก่า`),
  };
  for (const [script, texts] of Object.entries(scripts)) {
    const menu = links('Home', 'World', 'Sport', 'Weather');
    const body = `<h1>Flood</h1>${paragraphs(texts)}`;
    const expected = ['Flood', ...texts];
    t.same(
      linesOf(`<div>${menu}</div><div>${body}</div><div>${menu}</div><div>© 2024 Valley</div>`),
      expected,
      script,
    );
    t.same(linesOf(`<table><tr><td>${menu}<td>${body}</table>`), expected, `${script}, in a table`);
    t.same(linesOf(`<div>${menu}</div>${body}<div>${menu}</div>`), expected, `${script}, with no wrapper`);
  }
});

t.test('misleading names', async (t) => {
  t.same(
    linesOf(site(`<form><div class="sidebar-layout">${paragraphs(story)}</div></form>`)),
    story,
    'on a wrapper',
  );
  const section = `<section id="cookies"><h2>Cookies</h2><p>${sentence(7)}</p></section>`;
  t.same(
    linesOf(site(`<main>${paragraphs(story)}${section}</main>`)),
    [...story, 'Cookies', sentence(7)],
    'on a section',
  );
  const phrase =
    '<p>To leave the program, choose <span class="menu">File</span> and then the last entry.</p>';
  t.match(linesOf(site(`<main>${paragraphs(story)}${phrase}</main>`)).at(-1), /choose File and/, 'on a word');
  t.same(linesOf('<pre>x = 1 <span class="comment"># one</span></pre>'), ['x = 1 # one'], 'in code');
});

t.test('a thread keeps every post, however short', async (t) => {
  const posts = [sentence(1), 'Thanks!', sentence(2), 'Same here.', sentence(3)];
  const html = posts.map(
    (post) => `<div class="comment"><div>ann</div><p>${post}</p><button>Reply</button></div>`,
  );
  const expected = ['Flood?', ...posts.flatMap((post) => ['ann', post])];
  t.same(
    linesOf(site(`<h1>Flood?</h1><div>${html.join('')}</div>`), 'https://example.org/forum/7'),
    expected,
  );
});

t.test('comments are the page when there is nothing else, and a note amid the text is text', async (t) => {
  const posts = story.map((post) => `<div class="comment"><div class="comment-body">${post}</div></div>`);
  t.same(linesOf(site(`<form><div id="comments">${posts.join('')}</div></form>`)), story);
  const note = `<div class="sidebar"><p>${sentence(7)}</p></div>`;
  t.same(linesOf(site(`<div>${paragraphs(story)}${note}</div>`)), [...story, sentence(7)]);
});

t.test('cards are the content of a listing, and asides of a product', async (t) => {
  const cards = times(
    4,
    (n) => `<li><img src="${n}.jpg"><h3>${links(`Boat ${n}`)}</h3><p>€${n}0</p><p>View details</p></li>`,
  );
  const grid = `<ul>${cards.join('')}</ul>`;
  t.same(linesOf(site(`<main><h1>Boats</h1>${grid}</main>`)), [
    'Boats',
    ...times(4, (n) => [`Boat ${n}`, `€${n}0`]).flat(),
  ]);
  const product = `<script type="application/ld+json">{"@type": "Product"}</script>
    <main><h1>Oar</h1><p>€5</p><div>${paragraphs(story)}</div>${grid}</main>`;
  t.same(linesOf(site(product)), ['Oar', '€5', ...story]);
  const unlinked = product.replace(/<\/?a\b[^>]*>/g, '');
  t.same(linesOf(site(unlinked)), ['Oar', '€5', ...story], 'a price marks a card that has no link');
});

t.test('hidden text stays out, unless it is folded or is the whole page', async (t) => {
  const hidden = `<p hidden>${sentence(7)}</p><div style="display: none">${sentence(8)}</div><noscript>Turn it on</noscript>`;
  const fold = `<div class="accordion"><h3><button>Why?</button></h3><div hidden>${sentence(9)}</div></div>`;
  t.same(linesOf(`<main>${paragraphs(story)}${hidden}${fold}</main>`), [...story, 'Why?', sentence(9)]);
  t.same(linesOf(`<div id="app"></div><noscript>${paragraphs(story)}</noscript>`), story);
});

t.test('a small page gives its text', async (t) => {
  t.same(linesOf('<title>T</title><p>Hello <a href=x>next</a></p>'), ['Hello next']);
  t.same(linesOf(`<ul><li>${links('a')}<li>${links('b')}</ul>`), ['a', 'b']);
  t.same(linesOf(`<h1>Index</h1><p>Pages:</p><ul><li>${links('a')}<li>${links('b')}</ul>`), [
    'Index',
    'Pages:',
    'a',
    'b',
  ]);
  t.same(linesOf(`<h1>One</h1><p>Some words</p><p>${links('next')}</p>`), ['One', 'Some words', 'next']);
  t.same(linesOf('<footer>Only this</footer>'), ['Only this']);
  t.same(linesOf('bare words'), ['bare words']);
  t.same(mainBlocks(readMain('<title>T</title><script>x</script>', URL), URL), []);
});

t.test('any markup with visible text gives some', async (t) => {
  const random = seeded('main text');
  const tags = 'p div h1 a nav main table tr td ul li pre b button svg noscript form'.split(' ');
  const pieces = [
    ...tags.flatMap((tag) => [`<${tag}>`, `</${tag}>`]),
    '<a href=x>',
    '<p hidden>',
    '<br>',
    '<img>',
    IS_ARTICLE,
    ' ',
    'word',
    '©',
    sentence(1),
  ];
  const failures = times(2000, () => random.text(pieces, 30)).filter((html) => {
    const blocks = mainBlocks(readMain(html, URL), URL, { withInline: true });
    return (
      fullBlocks(html, URL).length > 0 && (blocksToText(blocks) === '' || blocksToMarkdown(blocks) === '')
    );
  });
  t.same(failures, []);
});

t.test('depth and spans cost no more than their markup', async (t) => {
  for (const open of ['<div>', '<b>', '<ul><li>', '<table><td>', '<blockquote>']) {
    t.same(linesOf(`${open.repeat(100_000)}deep${'</i>'.repeat(100_000)}`), ['deep'], open);
  }
  const spans = '<table><tr><td colspan=1000000000000 rowspan=1000000000000>a<td>b<tr><td>c</table>';
  t.match(linesOf(spans), [/^a\t{1,100}b$/, /^\t{0,100}c$/]);
});

t.test('parts of a text that are named like furniture stay', async (t) => {
  const titles = ['Related work', 'Social networks', 'Cookies'];
  const sections = (attributes: string, some: string[]) =>
    some
      .map(
        (title) =>
          `<div id="${title.replace(' ', '-')}" ${attributes}><h2>${title}</h2><p>Of ${title}.</div>`,
      )
      .join('');
  for (const [markup, expected] of [
    [sections('', titles), titles.flatMap((title) => [title, `Of ${title}.`])],
    [sections('class="section level2"', ['Cookies']), ['Cookies', 'Of Cookies.']],
    [sections('', ['Newsletter']), []],
    ['<blockquote><p>Row.</p><footer>A boatman</footer></blockquote>', ['Row.', 'A boatman']],
    ['<footer class=footnotes>See the map.</footer>', ['See the map.']],
    ['<ul><li><input type=checkbox><label>Two oars</label></ul>', ['Two oars']],
    ['<form><ul><li><label>Your name</label></ul></form>', []],
    ['<p>Open <span class=guimenu>File</span>.', ['Open File.']],
    [
      '<div hidden=until-found><p>The barn was built of stone from the old bridge, in a dry year.</div>',
      ['The barn was built of stone from the old bridge, in a dry year.'],
    ],
    [
      '<p><span class=author>Ito</span>, <i>The floods of the valley and their causes</i>',
      ['Ito, The floods of the valley and their causes'],
    ],
  ] as const) {
    const page = `${IS_ARTICLE}<article>${paragraphs(story)}${markup}<p>The end.</article>`;
    t.same(linesOf(site(page)), [...story, ...expected, 'The end.'], markup);
  }
  t.same(
    linesOf(`<nav>${links('Home')}</nav><label><div>${paragraphs(story)}</div>`),
    story,
    'an open label',
  );
});

t.test('a play keeps its speeches and who speaks them', async (t) => {
  const speeches = times(8, (n) => [n % 2 ? 'ANNA' : 'BEN', sentence(n)]);
  const play = speeches.map(([who, words]) => `<div><h3>${who}</h3><div class=dialog>${words}</div></div>`);
  t.same(linesOf(site(`<h1>Flood</h1>${play.join('')}`)), ['Flood', ...speeches.flat()]);
});

t.test("a restaurant's menu is content", async (t) => {
  const dishes = times(6, sentence);
  const menu = `<div class=menu>${dishes.map((dish) => `<div class=menu-item>${dish}</div>`).join('')}</div>`;
  t.same(linesOf(site(`<h1>Inn</h1>${menu}`)), ['Inn', ...dishes]);
});

t.test('a story goes on after an advertisement', async (t) => {
  const part = (texts: string[]) => `<div class=row><div class=part>${paragraphs(texts)}</div></div>`;
  const long = times(20, sentence);
  t.same(linesOf(site(`${IS_ARTICLE}${part(long)}<div>Buy</div>${part(['The end.'])}`)), [
    ...long,
    'The end.',
  ]);
});

t.test("a manual's long section does not hide its short ones", async (t) => {
  const [intro, long] = [`${sentence(0)} ${sentence(99)}`, times(40, sentence)];
  const page = `<div><h2>Floods</h2><p>${intro}</p><div><h3>Diary</h3>${paragraphs(long)}</div></div>`;
  t.same(linesOf(site(page)), ['Floods', intro, 'Diary', ...long]);
});

t.test('a short page has none of the lines that its theme puts around it', async (t) => {
  const wiki = `<main><h1>Heron</h1><div id=siteSub>From Fieldbook</div><div class=noprint>Unreviewed</div>
    <a class=jump-link href=#menu>Jump to navigation</a><p>${sentence(1)}</p>
    <div class=catlinks>Category: ${links('Birds')}</div></main>`;
  const post = `<main><h1>Heron</h1><div class=entry-content><p>${sentence(1)}</p></div>
    <div><p>Posted</p><div class=post-date>March 26, 2021</div><p>in</p>${links('Birds')}</div></main>`;
  for (const html of [wiki, post]) t.same(linesOf(html), ['Heron', sentence(1)]);
});

t.test('parts that are named or labelled in another language', async (t) => {
  const remark = paragraphs([sentence(20), sentence(21)]);
  for (const around of [
    `<div id=kommentare>${remark}</div>`,
    `<div class=seitenleiste>${remark}</div><div class=fusszeile>${remark}</div>`,
    `<div class=a><h3>2 Kommentare</h3><div class=b>${paragraphs([sentence(20)])}</div></div>`,
    `<div class=a><h3>Das könnte Sie auch interessieren:</h3><div class=b>${sentence(20)}</div></div>`,
    `<p>Anzeige<p>Foto: Ito<p>Schlagworte: ${links('Fluss', 'Tal')}<p>Kommentare sind geschlossen.`,
    `<p>Lire aussi : ${links('La crue')} de mars`,
  ])
    t.same(linesOf(`<div>${IS_ARTICLE}${paragraphs(story)}${around}</div>`), story, around);
  const section = `${paragraphs(story)}<h2>Kommentare</h2>${paragraphs([sentence(7)])}`;
  t.same(
    linesOf(`${IS_ARTICLE}<div>${section}</div>`),
    [...story, 'Kommentare', sentence(7)],
    'a section of the text itself',
  );
});

t.test('a thread loses ranks and counts, and a shop its ratings and terms', async (t) => {
  const posts = story.map(
    (post) =>
      `<div><div>ann</div><div class=userTitle>Member</div><p>${post}</p><div class=likes>2</div></div>`,
  );
  t.same(
    linesOf(`<div>${posts.join('')}</div>`, 'https://example.org/forum/7'),
    story.flatMap((post) => ['ann', post]),
  );
  const product = `<meta property=og:type content=product><main><h1>Oar</h1><p>€5</p>
    <div class=stars>4.5 of 5</div><div class=delivery>Ships in 2 days</div>${paragraphs(story)}
    <div class=product-details-modal><p>Made of ash.</p></div></main>`;
  t.same(linesOf(product), ['Oar', '€5', ...story, 'Made of ash.']);
});

t.test('a page that a class hides until its scripts have run', async (t) => {
  t.same(linesOf(`<p>Loading</p><div class="root hide">${paragraphs(story)}</div>`), story);
});

t.test('a misleading word in a class does not lose the text of a page', async (t) => {
  const [lead, ...rest] = times(13, sentence);
  const parts = times(3, (n) => `<div class="part-footer">${paragraphs(rest.slice(4 * n - 4, 4 * n))}</div>`);
  t.same(linesOf(site(`<div><p>${lead}</p>${parts.join('')}</div>`)), [lead, ...rest]);

  const jobs = times(
    5,
    (n) => `<li><div class="job-header">${links(`Job${n}`)}</div><div>${sentence(n)}</div></li>`,
  );
  t.same(linesOf(site(`<div><h1>Jobs</h1><ul>${jobs.join('')}</ul></div>`)), [
    'Jobs',
    ...times(5, (n) => [`Job${n}`, sentence(n)]).flat(),
  ]);

  const sections = `<h1>Boats</h1>${paragraphs(story.slice(0, 5))}<div class="promo"><p>${story[5]}</p></div>`;
  t.same(linesOf(site(`<main>${sections}</main>`)), ['Boats', ...story]);
  t.same(
    linesOf(site(`${IS_ARTICLE}<main>${sections}</main>`)),
    story.slice(0, 5),
    'but a story has no use for a promotion',
  );
});

t.test("a thread loses its forum's notices and counts, and keeps short replies", async (t) => {
  const post = (
    name: string,
    text: string,
  ) => `<div class="post"><div>${name}</div><div>Joined Mar 3, 2019</div>
    <div>1,204 posts</div><div>${text}</div><div>Click to expand...</div></div>`;
  const posts = [post('Ann', story[0]!), post('Bo', 'Joined 3 clubs last year'), post('Cy', story[1]!)];
  const html = `<main><h1>Boats</h1><div class="notice">Please log in to reply</div>${posts.join('')}</main>`;
  t.same(linesOf(html, 'https://example.org/forum/thread/1'), [
    'Boats',
    'Ann',
    story[0],
    'Bo',
    'Joined 3 clubs last year',
    'Cy',
    story[1],
  ]);
});

t.test('a product is named once, and keeps values that are alike', async (t) => {
  const row = (name: string) => `<div><div>${name}</div><div>Yes</div></div>`;
  const name = '<div><div>Valley rowing boat</div></div>';
  const html = `<meta property="og:type" content="product"><main><h1>Boat</h1>${name}<p>${story[0]}</p>${name}
    <div>Add to cart</div>${row('Oars')}${row('Seat')}</main>`;
  t.same(linesOf(html), ['Boat', 'Valley rowing boat', story[0], 'Oars', 'Yes', 'Seat', 'Yes']);
});

t.test('letters in a hash name nothing', async (t) => {
  const withPart = (name: string) =>
    linesOf(
      `${IS_ARTICLE}<article>${paragraphs(story)}<div class="${name}"><p>${sentence(7)}</p></div></article>`,
    );
  for (const name of ['elementor-element-3ad41f0', 'jXK9ad', 'Table_root__adKqa', 'no_toc_section'])
    t.same(withPart(name), [...story, sentence(7)], name);
  for (const name of ['ad300x250', 'ad2', 'col2sidebar', 'Post_end__share', 'post__adBox', 'ttc'])
    t.same(withPart(name), story, name);
});

t.test('a section of other items ends with its box', async (t) => {
  const others = `<section><div><h2>Ähnliche Produkte</h2></div><p>Canoe</p><p>Raft</p></section>`;
  const html = `<meta property="og:type" content="product"><main><h1>Boat</h1>${paragraphs(story)}${others}
    <section><h2>Care</h2><p>${sentence(7)}</p></section></main>`;
  t.same(linesOf(html), ['Boat', ...story, 'Care', sentence(7)]);
});

t.test('a short post whose parts have no names is known by its address or its comments', async (t) => {
  const post = story;
  const about = 'Ich heiße Anke, wohne in Bonn und schreibe hier über das Tal.';
  const side = `<div><h3>Über mich</h3><p>${about}</p></div>`;
  const form =
    '<h3>Schreibe einen Kommentar</h3><p>Deine E-Mail-Adresse wird nicht veröffentlicht, und auch nicht verkauft.</p>';
  const page = (end: string) => `<div class=entry><h1>Flut</h1>${paragraphs(post)}${end}</div>${side}`;
  t.same(linesOf(page(''), 'https://example.org/2020/03/flut/'), ['Flut', ...post]);
  t.same(linesOf(page(form)), ['Flut', ...post]);
  t.same(linesOf(page('')), ['Flut', ...post, 'Über mich', about], 'any other short page is kept whole');
});

t.test('a text in one inline box stays, whatever that is named', async (t) => {
  const page = (name: string, before = '') =>
    site(`${IS_ARTICLE}<div>${before}<span class="${name}">${story.join('<br><br>')}</span></div>`);
  for (const name of ['wrapper_meta_field', 'newsletter-text'])
    t.same(linesOf(page(name)).filter(Boolean), story, name);
  const long = times(20, (n) => sentence(n + 10));
  t.same(linesOf(page('caption', paragraphs(long))), long, 'but not beside a longer text');
  t.same(linesOf(page('cookie-text', '<p>Hello</p>')), ['Hello'], 'nor a notice of cookies');
});

t.test('a link that ends inside a block does not end the boxes around it', async (t) => {
  for (const card of [
    '<a href=/a><div><div><a href=/b>Ito</a></div></div></a>',
    '<a href=/a><div><div>Ito</a></div></div>',
  ]) {
    const side = `<div class=sidebar><div>${card}</div><p>${sentence(7)}</p></div>`;
    t.same(linesOf(`<div><div>${paragraphs(story)}</div>${side}</div>`), story, card);
  }
  const count = 30_000;
  const nested = `${'<a href=x><template>'.repeat(count)}${'<div>'.repeat(count)}${'</a>'.repeat(count)}deep`;
  t.same(linesOf(nested), ['deep'], 'and no block is continued more than once');
});

t.test("PHP's warnings above a page are left out, and one that the text quotes stays", async (t) => {
  const warning = 'Warning: Use of undefined constant A - assumed it to be a string in /www/de.php on line 9';
  const printed = `<br />\n${warning.replace('Warning', '<b>Warning</b>')}<br />\n`.repeat(3);
  const text = [...story, warning, sentence(7)];
  t.same(linesOf(`${printed}<!doctype html>${paragraphs(text)}`), text);
});
