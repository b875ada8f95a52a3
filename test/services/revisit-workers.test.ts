/** A nightly crawl that is moved to PostgreSQL, and goes on there with two workers. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { blog, named, ONLY_POSTS } from '../support/blog.ts';
import { startPostgres } from '../support/databases.ts';
import { sh, tempDir } from '../support/run.ts';
import { serve } from '../support/server.ts';

t.test('after each night the files of the workers together are the site', async (t) => {
  const { url, query } = await startPostgres(t);
  const model = blog(20);
  let isShared = false;
  const site = await serve(t, async (request, ...rest) => {
    // Neither worker may be over before the other has joined.
    const workers = 'SELECT FROM crawlpipe_frontier.workers';
    while (isShared && request.url === '/' && (await query(workers)).length < 2);
    if (request.url === '/') isShared = false;
    return model.handler(request, ...rest);
  });
  const cwd = tempDir();
  const crawl = `crawl ${site.origin}/ --sitemaps --revisit 7d ${ONLY_POSTS}`;
  await sh(`${crawl} --exclude post1 --out a`, { cwd });
  const skipped = async (db: string) => (await sh(`frontier status ${db} --skipped`, { cwd })).stdout;
  const before = await skipped('a.state');
  t.match(before, '"exclude","count":11');
  t.equal((await sh(`frontier move a.state '${url}'`, { cwd })).status, 0);
  t.equal(await skipped(`'${url}'`), before);

  async function night() {
    [isShared, site.requests.length] = [true, 0];
    const runs = await Promise.all(
      ['a', 'b'].map((out) => sh(`${crawl} --state '${url}' --out ${out}`, { cwd })),
    );
    const lines = ['a', 'b'].map((out) => readFileSync(join(cwd, out), 'utf8')).join('');
    t.strictSame([runs.map(({ status }) => status), named(lines)], [[0, 0], model.now()], { runs });
  }
  await night();
  t.strictSame(
    site.paths().filter((path) => /^\/post[02-9]$/.test(path) && path !== '/post9'),
    [],
    'the move kept what was done',
  );
  for (let n = 0; n < 3; n++) {
    model.write(`new${n}`);
    model.write(`post${n}`, `rewritten${n}`);
    model.withdraw(`post${n + 3}`);
    model.withdraw(`post${n + 10}`);
    model.rename(`post${n + 14}`, `new${n + 14}`);
    await night();
  }
});
