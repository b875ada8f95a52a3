/** The sites that other tests crawl do what those tests take for granted. */
import t from 'tap';
import { startMediawiki } from '../support/cms/mediawiki.ts';
import { READER, startWordpress } from '../support/cms/wordpress.ts';

const get = (url: string, options: RequestInit = {}) => fetch(url, { redirect: 'manual', ...options });
const statusOf = async (url: string, options?: RequestInit) => (await get(url, options)).status;
const bodyOf = async (url: string) => (await get(url)).text();

await t.test('WordPress', async (t) => {
  const site = await startWordpress(t);
  const sitemap = () => bodyOf(`${site.url}wp-sitemap-posts-post-1.xml`);
  t.equal((await sitemap()).match(/<loc>/g)?.length, 61);
  t.same(site.takeRequests(), ['/wp-sitemap-posts-post-1.xml']);

  const post = await site.add();
  t.match(await bodyOf(site.url), post.url, 'a new post is on the home page');
  await site.change(post, 'Quite another text.');
  t.match(await bodyOf(post.url), 'Quite another text.');
  const oldUrl = post.url;
  await site.rename(post, 'renamed');
  t.equal((await get(oldUrl)).headers.get('location'), post.url);
  await site.withdraw(post);
  t.equal(await statusOf(post.url), 404);
  await site.restore(post);
  t.equal(await statusOf(post.url), 200);

  const last = (await site.addMany(1000)).at(-1)!;
  t.match(await bodyOf(last.url), last.text.slice(0, 60));
  await site.setSitemap('lastmod');
  t.equal((await sitemap()).match(/<lastmod>/g)?.length, 1062);
  await site.setSitemap('off');
  t.equal(await statusOf(`${site.url}wp-sitemap.xml`), 404);

  await site.setPrivate(true);
  const form = new URLSearchParams({ log: READER.user, pwd: READER.password });
  const login = await get(`${site.url}wp-login.php`, { method: 'POST', body: form });
  const cookies = login.headers.getSetCookie().map((cookie) => cookie.split(';')[0]);
  const headers = { cookie: cookies.join('; ') };
  t.same([await statusOf(post.url), await statusOf(post.url, { headers })], [302, 200]);
  await site.endSessions();
  t.equal(await statusOf(post.url, { headers }), 302);
});

await t.test('MediaWiki', async (t) => {
  const { articles, setPrivate } = await startMediawiki(t);
  t.equal(articles.length, 15);
  const { url, text } = articles[4]!;
  t.match(await bodyOf(url), text.slice(0, 60));
  setPrivate(true);
  t.match(await bodyOf(url), 'Login required');
});
