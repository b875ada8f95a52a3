import t from 'tap';
import { crawl } from '../../lib/index.ts';
import { EDITOR, startMediawiki } from '../support/cms/mediawiki.ts';
import { READER, startWordpress } from '../support/cms/wordpress.ts';
import { sh, tempDir } from '../support/run.ts';

/** Crawls a private site, ends its sessions after five documents, and compares it with what it was when public. */
async function check(t, site, { login, user, password }, urls: string[], snapshot: () => Promise<unknown>) {
  await site.setPrivate(true);
  t.match((await sh(`fetch-polite ${urls[1]}`)).records[0].error, { code: 'login_required' });
  const wrong = await sh(`crawl ${site.url} --login '${login}' --login-as ${user}:mistaken`);
  t.match(wrong, { status: 1, stderr: /login_failed: .*the site says ".*password/ });

  const before = await snapshot();
  site.takeRequests();
  const [found, warnings] = [[], []];
  const options = {
    login,
    loginAs: `${user}:${password}`,
    delay: 0,
    stateDir: tempDir(),
    onWarning: (line) => warnings.push(line),
  };
  for await (const document of crawl([site.url], {
    ...options,
    stages: [async (one) => (found.length === 5 && (await site.endSessions()), found.push(one), one)],
  }))
    t.notMatch(document.title, /^Log ?in/i);
  const written = new Set(found.flatMap(({ url, final_url }) => [url, final_url]));
  t.same(
    urls.filter((url) => !written.has(url)),
    [],
    warnings.join('\n'),
  );
  const requests = site.takeRequests();
  t.comment(`${found.length} documents, ${requests.length} requests; ${warnings}`);
  t.equal(
    requests.filter((path) => site.url + path.slice(1) === login).length > 2,
    true,
    'it logged in again',
  );
  t.same(
    requests.filter((path) => /logout|action=|_wpnonce/i.test(path)),
    [],
  );
  t.same(await snapshot(), before);
}

t.test('a private WordPress', async (t) => {
  const site = await startWordpress(t);
  const urls = site
    .posts()
    .filter(({ type }) => type === 'post')
    .map(({ url }) => url);
  await check(t, site, { ...READER, login: `${site.url}wp-login.php` }, urls, site.contents);
});

t.test('a private MediaWiki', async (t) => {
  const site = await startMediawiki(t);
  const urls = site.articles.map(({ url }) => url);
  await check(t, site, { ...EDITOR, login: `${site.url}index.php/Special:UserLogin` }, urls, site.contents);
});
