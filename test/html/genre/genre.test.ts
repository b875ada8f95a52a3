/** Small pages in the shapes that blogs, wikis, forums, shops and manuals give them. */
import t from 'tap';
import { genreOf } from '../../../lib/html/genre/index.ts';
import { readMain } from '../../../lib/html/main/index.ts';
import { Page } from '../../../lib/page/page.ts';

const SENTENCE = 'The garden tiger is a moth of damp meadows, and its larva is known as the woolly bear. ';
const SHORT = '<p>Saw one today.</p>';
const LONG = `<p>${SENTENCE.repeat(4)}</p>`.repeat(4);
const NOINDEX = '<meta name=robots content=noindex>';
const LOGIN =
  '<form><label>Name <input name=u></label><label>Password <input type=password></label><button>Go</button></form>';
const times = (count, item) => Array.from({ length: count }, (_, n) => item(n + 1)).join('');

const page = (title, content, { body = '', head = '', side = '' } = {}) =>
  `<title>${title} | Fieldbook</title>${head}<body class="${body}"><header><a href=/>Fieldbook</a>
  <nav><a href=/about>About</a> <a href=/archive>Archive</a></nav></header><main>${content}</main>${side}<footer>© 2024</footer>`;
/** With no names for its parts, and the site's name as its first heading. */
const bare = (title, content) =>
  `<title>Fieldbook: ${title}</title><div><h1><a href=/>Fieldbook</a></h1><a href=/about>About</a></div><div>${content}</div>`;
const entry = (n, text = `<p>${SENTENCE}</p>`) =>
  `<article><h2><a href=/night-${n}>Night ${n} at the lamp</a></h2><time>2024-05-0${n}</time>${text}</article>`;
const rows = (count) =>
  `<ul>${times(count, (n) => `<li>May ${n}, 2024 <a href=/night-${n}>Night ${n} at the lamp</a>`)}</ul>`;
const post = (text) => `<article><h1>A tiger</h1><time>2024-05-06</time>${text}</article>`;
const card = (n) =>
  `<li class=product-card><a href=/net-${n}><img src=${n}.jpg><h3>Net ${n}</h3></a><span class=price>${n}9,00 €</span></li>`;
const reply = (n) =>
  `<div class=post><img class=avatar src=a.png><h3><a href="/member/${n}">moth${n}</a></h3><div class=date>May ${n}, 2024 10:00</div>
  <div class=message>${SENTENCE.repeat(n)}</div><a class=reply href="#p${n}">Reply</a></div>`;

const CASES = {
  article: [
    ['a post', '/a-tiger', page('A tiger', post(LONG))],
    ['a post of three words', '/a-tiger', page('A tiger', post(SHORT))],
    [
      'a short post above other posts',
      '/a-tiger',
      page('A tiger', post(SHORT) + `<h2>More</h2>${times(4, entry)}`),
    ],
    ['a short post above a list of links', '/a-tiger', page('A tiger', post(SHORT) + rows(12))],
    [
      'the same with no names',
      '/2024/05/a-tiger',
      bare('A tiger', `<h2>A tiger</h2><p>${SENTENCE}</p><h3>Older</h3>${rows(6)}`),
    ],
    ['a post whose heading links to itself', '/night-1', bare('Night 1 at the lamp', entry(1, SHORT))],
    ['the same at a second address', '/?p=1', bare('Night 1 at the lamp', entry(1, LONG))],
    ['a post inside its category', '/category/moths/a-tiger', page('A tiger', post(SHORT))],
    [
      'a post at an address that is a date',
      '/2024/05/06/',
      page('A tiger', post(`<p>${SENTENCE}</p><p><a href=/tag/moths>moths</a></p>`)),
    ],
    [
      'a post under a link to its section',
      '/a-tiger',
      page('A tiger', `<h3><a href=/moths>Moths</a></h3><h1>A tiger</h1>${SHORT}`),
    ],
    [
      'a review of other pages',
      '/best',
      page('Best nights', `<h1>Best nights</h1>${LONG}${times(3, entry)}`),
    ],
    [
      'a post with many comments',
      '/a-tiger',
      page('A tiger', `${post(LONG)}<div id=comments>${times(9, reply)}</div>`),
    ],
    [
      'a post beside a login form',
      '/a-tiger',
      page('A tiger', post(SHORT), { side: `<aside>${LOGIN}</aside>` }),
    ],
    [
      'a short post with comments',
      '/a-tiger',
      page(
        'A tiger',
        `${post(`<div class=entry-content>${SHORT}</div>`)}<div id=comments>${times(4, reply)}</div>`,
      ),
    ],
    ['a post above a login form', '/a-tiger', page('A tiger', post(SHORT) + LOGIN)],
    ['a post on a site that is all noindex', '/a-tiger', page('A tiger', post(SHORT), { head: NOINDEX })],
    [
      'a post about errors',
      '/404',
      page('Moth not found since 1950', `<h1>Moth not found since 1950</h1>${SHORT}`),
    ],
    ['a manual on search', '/docs/search.html', page('Search', `<h1>Search</h1>${LONG}`)],
    [
      'a manual on tags',
      '/docs/tags.html',
      page('Tags', `<h1>Tags</h1>${LONG}<p><a href=b.html>Branches</a></p>`),
    ],
    ['a list of authors', '/authors.html', page('Authors', `<h1>Authors</h1><p>${SENTENCE}</p>`)],
    ['a history', '/about/history', page('History', `<h1>History</h1><p>${SENTENCE}</p>`, { head: NOINDEX })],
    ['a page named by ?q=', '/?q=about', page('About', `<h1>About</h1>${SHORT}<input type=search>`)],
    [
      'a chapter with its contents',
      '/ch1.html',
      page('Lamps', `<h1>Lamps</h1><p>${SENTENCE.repeat(3)}</p>${rows(8)}`),
    ],
    ['a home page that says something', '/', page('Welcome', `<h1>Welcome</h1>${LONG}`)],
    ['a page with nothing in it', '/empty', ''],
  ],
  listing: [
    [
      'a home page of posts',
      '/',
      page(
        'Home',
        times(5, (n) => entry(n, LONG)),
      ),
    ],
    ['a home page of one post', '/', page('Home', entry(1, LONG))],
    ['a home page with a greeting', '/', page('Home', `<h1>Hello</h1><p>${SENTENCE}</p>${times(5, entry)}`)],
    ['a home page of titles', '/', page('Home', `<h2>Posts</h2>${rows(8)}`)],
    [
      'a blog in a folder',
      '/notes/',
      bare(
        'Notes',
        times(3, (n) => `<h2><a href=n${n}>Night ${n}</a></h2>${LONG}`),
      ),
    ],
    ['a tag with one whole post', '/tag/moths/', page('Moths', `<h1>Moths</h1>${entry(1, LONG)}`)],
    [
      'the same at any address',
      '/x/perhoset',
      page('Perhoset', `<h1>Avainsana: perhoset</h1>${entry(1, LONG)}`),
    ],
    [
      'the same with no names',
      '/?c=3',
      bare('Moths', `<h2>Moths</h2><h3><a href="?e=1">Night one</a></h3>${LONG}`),
    ],
    ['the same with no heading', '/x/perhoset', page('Perhoset', entry(1, LONG))],
    [
      'the same with headings in the post',
      '/x/y',
      page('Y', `<h1>Y</h1>${entry(1, `${LONG}<h2>Later</h2>${LONG}`)}`),
    ],
    [
      'the same with a description',
      '/thema/falter',
      page('Falter', `<h1>Falter</h1><p>${SENTENCE}</p>${entry(1, LONG)}`),
    ],
    [
      'the same with its title as an h1',
      '/x/y',
      page('Y', `<article><h1><a href=/night>Night one</a></h1>${LONG}</article>`),
    ],
    [
      'a tag named as its post is',
      '/tags/a-tiger',
      page('A tiger', `<article><h2><a href=/a-tiger>A tiger</a></h2>${LONG}</article>`),
    ],
    ['a month with one short post', '/2024/05/', page('May 2024', entry(1, SHORT))],
    [
      'an author with one post',
      '/people/ada',
      page('Ada', `<h1>Ada</h1><p>${SENTENCE}</p>${entry(1, LONG)}`, { body: 'author-template' }),
    ],
    ['a tag with one title', '/tags/moths/', page('Moths', `<article><h1>Moths</h1>${rows(1)}</article>`)],
    ['an archive inside an article', '/all', page('All', `<article><h1>All</h1>${rows(30)}</article>`)],
    [
      'posts without titles',
      '/page/2/',
      page(
        'Notes',
        times(4, (n) => `<article>${LONG}<a href=/n/${n}>May ${n}, 2024</a></article>`),
      ),
    ],
    [
      'a category of a wiki',
      '/wiki/Kategorie:Falter',
      page('Kategorie:Falter', `<h1>Kategorie:Falter</h1><p>${SENTENCE}</p>${rows(2)}`),
    ],
    [
      'a board of a forum',
      '/forum/viewforum.php?f=2',
      page(
        'Moths',
        `<h1>Moths</h1><table>${times(8, (n) => `<tr><td><a href="viewtopic.php?t=${n}">Which moth is number ${n}?</a><td>${n}<td>by <a href=/member/1>ada</a> May ${n}, 2024 10:00`)}</table>`,
      ),
    ],
    ['a shelf of a shop', '/netze', page('Netze', `<h1>Netze</h1><ul>${times(12, card)}</ul>`)],
    [
      'a table of contents',
      '/part1.html',
      page(
        'Part I',
        `<h1>Part I</h1><ul>${times(9, (n) => `<li><a href=ch${n}.html>Chapter ${n}</a>`)}</ul>`,
      ),
    ],
  ],
  thread: [
    ['a thread', '/forum/viewtopic.php?t=1', page('Which moth?', `<h1>Which moth?</h1>${times(5, reply)}`)],
    [
      'a question that says so',
      '/q/1',
      page(
        'Which moth?',
        `<div itemtype=https://schema.org/QAPage><h1>Which moth?</h1>${times(2, reply)}</div>`,
      ),
    ],
  ],
  product: [
    [
      'a product above others',
      '/net',
      page(
        'Net',
        `<div itemtype=https://schema.org/Product><h1>Net</h1><p class=price>19,00 €</p><p>${SENTENCE}</p><button>In den Warenkorb</button></div><ul>${times(4, card)}</ul>`,
      ),
    ],
    [
      'a product with no metadata',
      '/shop/net',
      page(
        'Net',
        `<h1>Net</h1><p class=price>$19.00</p><p>${SENTENCE}</p><form><input type=number><button>Add to cart</button></form>`,
      ),
    ],
  ],
  utility: [
    ['a login', '/u/in', page('Anmelden', `<h1>Anmelden</h1><p>${SENTENCE}</p>${LOGIN}`)],
    ['a login in any language', '/u/in', page('Kirjaudu', `<h1>Kirjaudu</h1>${LOGIN}`)],
    [
      'a login inside an article',
      '/login',
      page('Log in', `<article><h1>Log in</h1><p>Welcome back.</p>${LOGIN}</article>`),
    ],
    ['results', '/?s=moth', page('Search results for moth', times(3, entry))],
    ['results in any language', '/haku?q=moth', page('Haku', `<input value=moth>${times(3, entry)}`)],
    [
      'a search form',
      '/search.html',
      page('Search', '<h1>Search</h1><p>Please turn on scripts.</p><input name=q>'),
    ],
    ['an editor', '/doku?id=moth&do=edit', page('Moth', `<h1>Moth</h1><textarea>${SENTENCE}</textarea>`)],
    ['an editor at a path', '/moth/edit', page('Moth', `<h1>Moth</h1><textarea>${SENTENCE}</textarea>`)],
    ['a history', '/Moth?action=history', page('Moth', `<h1>Moth</h1>${rows(5)}`)],
    ['a history at a path', '/moth/history', page('Moth', `<h1>Revision history of Moth</h1>${rows(5)}`)],
    ['an error', '/x', page('Page not found', `<h1>Oops! That page can’t be found.</h1><p>${SENTENCE}</p>`)],
    ['an error inside an article', '/x', page('404', `<article><h1>404</h1><p>${SENTENCE}</p></article>`)],
    ['an error in German', '/x', bare('Fehler', '<h2>Seite nicht gefunden</h2>')],
    ['an error in Japanese', '/x', page('ページが見つかりません', SHORT)],
    [
      'a page of a wiki that is yet to be written',
      '/wiki/Moth',
      page('Moth', '<h1>Moth</h1><p>This topic does not exist yet.</p>', { head: NOINDEX }),
    ],
    ['a cart', '/panier', page('Panier', '<h1>Panier</h1><p>Votre panier est vide.</p>')],
    ['a redirect', '/old', '<meta http-equiv=refresh content="0; url=/new"><a href=/new>Moved</a>'],
  ],
};

function genreAt(path, body) {
  const source = new Page({ url: `https://example.org${path}`, content_type: 'text/html', body });
  return genreOf(readMain(source.html, source.baseUrl), source);
}

for (const [genre, cases] of Object.entries(CASES))
  for (const [name, path, html] of cases) t.equal(genreAt(path, html), genre, `${genre}: ${name}`);
