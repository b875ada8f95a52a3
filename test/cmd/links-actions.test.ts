/** Links that act or show another view, session ids, and queries that grow. */
import { randomBytes } from 'node:crypto';
import t from 'tap';
import { crawl, links } from '../../dist/library/index.js';
import { ndjson, sh } from '../support/run.ts';
import { serve } from '../support/server.ts';

const ORIGIN = 'http://example.org';
/** Each line has an address, then its anchor, and after `|` its other attributes. */
const anchorsIn = (table: string) =>
  table
    .trim()
    .split(/\n\s*/)
    .map((line) => {
      const [, href, text, attributes] = /^(\S+) ?([^|]*)\|?(.*)/.exec(line)!;
      return { url: new URL(href!, ORIGIN).href, html: `<a href="${href}" ${attributes}>${text}</a>` };
    });
const pageOf = (table: string, path = '/notes/hawk-moths-at-dusk') => ({
  url: ORIGIN + path,
  body: anchorsIn(table)
    .map(({ html }) => html)
    .join(' '),
});
const urlsIn = (table: string) => anchorsIn(table).map(({ url }) => url);
const found = async (page: object, options = '') =>
  (await sh(`links --plain ${options}`, { input: ndjson([page]) })).lines;

const ACTIONS = `
  /logout
  /index.php?task=user.logout Bye
  /x?id=3 Log out [ada]
  /ende Abmelden
  /session Leave |data-method=delete
  /index.php?title=Heron&action=edit Source
  /index.php?title=Heron&action=history History
  /index.php?title=Heron&oldid=12 Permanent link
  /index.php?title=Heron&diff=13 prev
  /wiki/Special:WhatLinksHere/Heron Links
  /wiki/Spezial:Linkliste/Reiher Liste
  /doku.php?id=heron&do=revisions Older
  /doku.php?id=heron&do=export_pdf PDF
  /notes/hawk-moths-at-dusk?replytocom=5 Balas
  /notes/hawk-moths-at-dusk/feed/ RSS
  /notes/hawk-moths-at-dusk?sort=oldest Oldest first
  /notes/hawk-moths-at-dusk?share=email Mail
  /notes/hawk-moths-at-dusk/print Print
  /posts/12068/edit Improve this question
  /node/343/delete Löschen
  /posting.php?mode=quote&p=77
  /viewtopic.php?t=3&view=print
  /shop/?add-to-cart=7 Buy
  /cart/add/7 Get one
  /p?n=7 カートに入れる
  /vote?id=4729&how=up
  /mark?all=1&sesskey=Zk3 Done
  /login?next=/notes/hawk-moths-at-dusk&from=top-of-the-page Sign in`;

const PAGES = `
  /wiki/History History
  /wiki/Edit Edit
  /wiki/Logout Logout
  /wiki/Special_relativity Special relativity
  /wiki/Special:AllPages All pages
  /index.php?title=Print Print
  /index.php?action=history History
  /index.php?action=show&id=4 Herons
  /2020/edit-your-photos/ Edit your photos
  /2021/03/04/reply/ Reply
  /?p=12 Delete
  /?page=2 2
  /list?page=2&sort=name 2
  /species?order=Lepidoptera Lepidoptera
  /sql-delete.html DELETE
  /docs/cli/logout logout
  /docs/16/remove remove
  /about/history History
  /export Export
  /report/2024 Report
  /vote.php?id=12 12
  /questions/454/how-to-login-with-curl?noredirect=1&return=1 How to login with curl
  /feed/ RSS`;

t.test('actions and views are left out, and pages about them are not', async (t) => {
  const page = pageOf(ACTIONS + PAGES);
  t.same(await found(page), urlsIn(PAGES));
  t.same(await found(page, '--actions'), urlsIn(ACTIONS + PAGES));
  t.same(await Array.fromAsync(links([page]), ({ url }) => url), urlsIn(PAGES));
  t.equal((await Array.fromAsync(links([page], { actions: true }))).length, urlsIn(ACTIONS + PAGES).length);
});

t.test('a table of contents keeps its chapters, and a site its home page', async (t) => {
  const contents = '/files/open Open\n/files/copy Copy\n/files/delete Delete\n/ Home';
  t.same(await found(pageOf(`${contents}\n/ Log out`, '/files/')), urlsIn(contents));
  t.same(await found(pageOf('/files/delete Delete', '/files/')), []);
});

t.test('an --include that names an action gets it', async (t) => {
  const page = pageOf(ACTIONS);
  t.same(await found(page, '--include action=history'), [`${ORIGIN}/index.php?title=Heron&action=history`]);
  t.same(await found(page, '--include Heron'), []);
});

t.test('a crawl with cookies does not log out, but fetches a start URL that is a view', async (t) => {
  const asked: string[] = [];
  const site = await serve(t, (request, response) => {
    asked.push(request.url!);
    response.setHeader('content-type', 'text/html');
    response.end('<a href=/out><img src=door.png></a> <a href=/out>Log out</a> <a href=/a>Herons</a>');
  });
  const jar = `printf '127.0.0.1\\tFALSE\\t/\\tFALSE\\t0\\tuser\\tada\\n' > jar`;
  t.match(await sh(`${jar}; crawl --cookies jar '${site.origin}/a?action=history'`), { status: 0 });
  t.same(asked.splice(0), ['/robots.txt', '/a?action=history', '/a']);
  await sh(`crawl --actions ${site.origin}/a`);
  t.same(asked, ['/robots.txt', '/a', '/out']);
});

t.test('fresh session ids give each page once', async (t) => {
  const site = await serve(t, (_, response) => {
    const id = randomBytes(16).toString('hex');
    const hrefs = [`/?sid=${id}`, `/t?n=1&amp;sid=${id}`, `/t?s=${id}&amp;n=2`, `/u;jsessionid=${id}?n=3`];
    response.setHeader('content-type', 'text/html');
    response.end(hrefs.map((href) => `<a href="${href}">Topic</a>`).join(' '));
  });
  const expected = ['/', '/t?n=1', '/t?n=2', '/u?n=3'].map((path) => site.origin + path);
  t.same(
    (await sh(`crawl ${site.origin}/ --max-pages 20 --fields url`)).records.map(({ url }) => url).sort(),
    expected,
  );
  t.same(
    (await Array.fromAsync(crawl(`${site.origin}/`, { delay: 0, maxPages: 20 }), ({ url }) => url)).sort(),
    expected,
  );
});

t.test('an id that names a story stays', async (t) => {
  const stories = `/story?sid=${'a1'.repeat(16)} Herons\n/story?sid=${'b2'.repeat(16)} Otters\n/story?sid=23 Moths`;
  t.same(await found(pageOf(stories)), urlsIn(stories));
});

t.test('a query that grows ends the crawl, which says why', async (t) => {
  const escaped = 'its query is escaped again at each step';
  const pagers: [(query: string) => string, string][] = [
    [(query) => query.replaceAll('%', '%25'), escaped],
    [(query) => `from=${encodeURIComponent(`/?${query}`)}`, escaped],
    [(query) => query.replaceAll('&', '&amp;amp;'), escaped],
    [(query) => `q=${encodeURIComponent(unescape(query.slice(2)))}`, escaped],
    [(query) => `${query}&amp;f=${query.length}`, 'its query repeats itself'],
  ];
  for (const [next, reason] of pagers) {
    const site = await serve(t, (request, response) => {
      response.setHeader('content-type', 'text/html');
      response.end(`<a href="/?${next(request.url!.slice(2))}">Next</a>`);
    });
    const { records, stderr } = await sh(`crawl '${site.origin}/?q=%C3%A9&n=1' --max-pages 20`);
    t.match(stderr, reason);
    t.ok(records.length < 8, `${records.length} pages`);
  }
});

t.test('a pager that piles up its numbers gives each page one address', async (t) => {
  t.same(await found(pageOf('/?page=2&q=a&page=3 3')), [`${ORIGIN}/?q=a&page=3`]);
});

t.test('a Refresh header is followed, whatever the body', async (t) => {
  const headers = { refresh: '0; url=/home' };
  for (const content_type of ['text/html', 'text/plain'])
    t.same(await found({ url: `${ORIGIN}/`, content_type, headers, body: '' }), [`${ORIGIN}/home`]);
});

t.test("a feed's odd dates give a lastmod", async (t) => {
  const items = ['Tue, 14 May 2019 14:30:00 CEST', '2019/5/14 12:30:00'].map(
    (date, n) => `<item><link>${ORIGIN}/${n}</link><pubDate>${date}</pubDate></item>`,
  );
  const input = ndjson([{ url: ORIGIN, body: `<rss><channel>${items.join('')}</channel></rss>` }]);
  t.same(
    (await sh('links', { input })).records.map(({ lastmod }) => lastmod),
    Array(2).fill('2019-05-14T12:30:00Z'),
  );
});
