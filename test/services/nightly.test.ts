/** The manual's nightly example, on a real WordPress that changes from night to night. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { startWordpress } from '../support/cms/wordpress.ts';
import { startMariadb } from '../support/databases.ts';
import { root, sh, start, tempDir, until } from '../support/run.ts';
import { recordsIn } from '../support/site.ts';

t.test('the file and the table equal the site after each night', async (t) => {
  const database = await startMariadb(t);
  const site = await startWordpress(t, { database });
  await site.setSitemap('lastmod');
  const cwd = tempDir();
  const [crawl, load] = /^crawl .*--revisit.*\nto-sql .*/m
    .exec(readFileSync(join(root, 'man/crawl.1.md'), 'utf8'))![0]
    .replace('https://example.org/', site.url)
    .replace('sqlite:corpus.db', `'${database.url}'`)
    .split('\n');

  async function night(news: string) {
    const { status, stderr } = await sh(`${crawl} && ${load}`, { cwd });
    t.strictSame([status, /\d+ new.*/.exec(stderr)?.[0] ?? ''], [0, news], stderr);
    const posts = new Map(site.posts().map(({ url, text }) => [url, text]));
    for (const records of [
      recordsIn(cwd, 'corpus.ndjson'),
      await database.query('SELECT url, text FROM pages'),
    ]) {
      t.strictSame(records.map(({ url }) => url).sort(), [...posts.keys()].sort());
      const isStale = ({ url, text }) =>
        !posts
          .get(url)
          ?.split('\n\n')
          .every((part) => text.includes(part));
      t.strictSame(records.filter(isStale), []);
    }
  }

  const [changed, renamed, withdrawn, later] = site.posts().slice(10, 14);
  await night('');

  await site.add();
  await site.change(changed!);
  await night('1 new, 1 changed, 0 gone');

  await site.rename(renamed!, 'another-name');
  await site.withdraw(withdrawn!);
  await night('1 new, 0 changed, 1 gone');

  await site.change(later!);
  site.takeRequests();
  const killed = start(`exec ${crawl}`, { cwd });
  await until(() => site.takeRequests().some((path) => path.includes('posts-post')));
  killed.child.kill('SIGKILL');
  t.not((await killed.finished).status, 0);
  await night('0 new, 1 changed, 0 gone');

  await site.restore(withdrawn!, 'It is back, with quite another text than it had before.');
  await night('1 new, 0 changed, 0 gone');

  site.takeRequests();
  await night('0 new, 0 changed, 0 gone');
  const requests = site.takeRequests();
  t.ok(requests.length <= 15, `a quiet night took ${requests.length} requests`);
  t.strictSame(
    recordsIn(cwd, 'corpus.ndjson.history')
      .map(({ title, gone_at }) => `${title} ${Boolean(gone_at)}`)
      .sort(),
    [changed!, renamed!, withdrawn!, later!].map((post) => `${post.title} ${post === withdrawn}`).sort(),
  );
});
