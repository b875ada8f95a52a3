/** A crawl of a real blog or wiki gives what its authors wrote, once, and little else. */
import t, { type Test } from 'tap';
import { startMediawiki } from '../support/cms/mediawiki.ts';
import { wordsOf } from '../support/cms/prose.ts';
import { startWordpress, THEMES } from '../support/cms/wordpress.ts';
import { sh } from '../support/run.ts';

interface Writing {
  url: string;
  title: string;
  text: string;
}

/** The words of `text` that `other` does not have as often. */
function surplus(text: string, other: string) {
  const left = Map.groupBy(wordsOf(other), (word) => word);
  return wordsOf(text).filter((word) => !left.get(word)?.pop());
}

async function check(t: Test, start: string, writings: Writing[], options = '') {
  const { records, status } = await sh(`crawl ${start} --only-content ${options}`);
  t.equal(status, 0);
  const byUrl = new Map(writings.map((writing) => [writing.url, writing]));
  t.same(records.map((record) => record.final_url ?? record.url).sort(), [...byUrl.keys()].sort());
  const differences = records.flatMap(({ url, final_url = url, text }) => {
    const { title, text: written } = byUrl.get(final_url) ?? { title: '', text: '' };
    const [lost, added] = [surplus(written, text), surplus(text, `${title} ${written}`)];
    return lost.length + added.length > 0 ? { url, lost: lost.join(' '), added: added.join(' ') } : [];
  });
  t.same(differences, []);
  const count = (texts: string[]) => texts.flatMap(wordsOf).length;
  // A text begins with its headline.
  const ratio =
    count(records.map(({ text }) => text)) / count(writings.flatMap(({ title, text }) => [title, text]));
  t.ok(Math.abs(ratio - 1) <= 0.02, `${ratio.toFixed(4)} of the words`);
}

await t.test('WordPress', async (t) => {
  const site = await startWordpress(t);
  for (const theme of THEMES) {
    await site.setTheme(theme);
    // The classic theme has no menu until one is made, so only the sitemap leads to its pages.
    await t.test(theme, (t) => check(t, site.url, site.posts(), theme === THEMES[0] ? '--sitemaps' : ''));
    const requests = site.takeRequests();
    t.same(
      requests.filter((path) => /replytocom|\/feed\/|wp-login/.test(path)),
      [],
      `none of ${requests.length} requests acts`,
    );
  }
});

for (const settings of [{}, { articlePath: '/index.php?title=$1', language: 'de', skin: 'monobook' }]) {
  await t.test(`MediaWiki ${JSON.stringify(settings)}`, async (t) => {
    const site = await startMediawiki(t, settings);
    await check(t, site.url, site.articles);
    const requests = site.takeRequests();
    t.ok(requests.length <= 3 * site.articles.length, `${requests.length} requests`, { requests });
  });
}
