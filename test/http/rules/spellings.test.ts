/** A site that answers both with and without `www.`. */
import t from 'tap';
import { crawl } from '../../../lib/index.ts';
import { sh, tempDir } from '../../support/run.ts';
import { NOT_FOUND, redirect, serve } from '../../support/server.ts';

const NAMES = 'abcdefghijkl'.split('');
const RUNNERS = {
  crawl: async (urls: string[]) => (await sh(`crawl ${urls.join(' ')}`)).records,
  'frontier run': async (urls: string[]) =>
    (
      await sh(
        `frontier add f ${urls.join(' ')}; frontier run f 'fetch-polite | links --keep --same-host | extract'`,
      )
    ).records,
  library: (urls: string[]) => Array.fromAsync(crawl(urls, { delay: 0, stateDir: tempDir() })),
};

/** `page` gets the path and the two origins, and whether it was asked under www. */
async function twinSite(t, page: (path: string, www: string, isWww: boolean) => unknown) {
  const site = await serve(t, ({ url, headers }) =>
    url === '/robots.txt' ? NOT_FOUND : page(url, www, headers.host.startsWith('www.')),
  );
  const bare = site.origin.replace('127.0.0.1', 'moths.localhost');
  const www = bare.replace('//', '//www.');
  return { ...site, bare, www };
}
const linksTo = (origin: string) => NAMES.map((name) => `<a href="${origin}/${name}"></a>`).join('');
const titles = (records) => records.map(({ title }) => title).sort();
const ALL = ['/', ...NAMES.map((name) => `/${name}`)];
/** No two answers have the same bytes. */
const html = (title: string, links: string) =>
  `<title>${title}</title><script nonce="${Math.random().toString(36)}"></script><p>Made in ${performance.now()} ms${links}`;

for (const [name, run] of Object.entries(RUNNERS)) {
  t.test(`${name}: one link to the other spelling`, async (t) => {
    const site = await twinSite(t, (path, www) =>
      html(path, linksTo('') + (path === '/c' ? `<a href="${www}/"></a>` : '')),
    );
    t.same(titles(await run([site.bare])), ALL);
    t.equal(site.paths().length, ALL.length + 2);
  });

  t.test(`${name}: two different sites are both crawled`, async (t) => {
    const site = await twinSite(t, (path, www, isWww) =>
      html(isWww ? `shop${path}` : path, `${linksTo('')}<a href="${www}/"></a>`),
    );
    t.same(titles(await run([site.bare])), [...ALL, ...ALL.map((path) => `shop${path}`)]);
    // A pipeline that is started again compares again.
    if (name !== 'frontier run') t.equal(site.paths().length, 2 * ALL.length + 3);
  });

  t.test(`${name}: both spellings as start URLs`, async (t) => {
    const site = await twinSite(t, (path) => html(path, linksTo('')));
    t.same(titles(await run([site.www, site.bare])), ALL);
  });
}

t.test('every link is to the other spelling, and one page is only there', async (t) => {
  const site = await twinSite(t, (path, www, isWww) =>
    path === '/l' && !isWww ? NOT_FOUND : html(path, linksTo(www)),
  );
  t.same(titles(await RUNNERS.crawl([site.bare])), ALL);
  t.equal(site.paths().length, ALL.length + 4, 'three comparisons, and the page that was not at home');
});

t.test('a start page that is never the same twice does not double the site', async (t) => {
  let visits = 'x';
  const site = await twinSite(t, (path, www) =>
    html(path, linksTo('') + (path === '/' ? `<a href="${www}/">${(visits += 'x')}</a>` : '')),
  );
  t.same(titles(await RUNNERS.crawl([site.bare])), ['/', ...ALL]);
});

t.test('one page redirects to the other spelling', async (t) => {
  const site = await twinSite(t, (path, www) =>
    path === '/old' ? redirect(`${www}/new`, 301) : html(path, `${linksTo('')}<a href=/old></a>`),
  );
  t.same(titles(await RUNNERS.crawl([site.bare])), [...ALL, '/new']);
});

t.test('a site that redirects to www. costs no more requests', async (t) => {
  const site = await twinSite(t, (path, www, isWww) =>
    isWww ? html(path, linksTo('')) : redirect(www + path, 301),
  );
  t.same(titles(await RUNNERS.crawl([site.bare])), ALL);
  t.equal(site.paths().length, ALL.length + 1);
});

t.test('outside a loop, a URL is fetched as it is given', async (t) => {
  const { bare, www } = await twinSite(t, () => 'page');
  const { records } = await sh(`fetch-polite ${bare}/ ${www}/`);
  t.same(records.map((record) => record.final_url).sort(), [`${bare}/`, `${www}/`]);
});
