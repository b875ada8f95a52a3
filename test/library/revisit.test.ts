import { join } from 'node:path';
import t from 'tap';
import { crawl } from '../../dist/library/index.js';
import { blog } from '../support/blog.ts';
import { tempDir } from '../support/run.ts';
import { serve } from '../support/server.ts';
import { page } from '../support/site.ts';

t.test('a revisit gives the new and changed pages, and no maintenance page', async (t) => {
  const model = blog(6);
  let downFrom: string | undefined;
  const { origin } = await serve(t, (request, ...rest) => {
    if (request.url === downFrom) model.state.outage = page('maintenance');
    return model.handler(request, ...rest);
  });
  const stateDir = tempDir();
  const options = { delay: 0, stateDir, state: join(stateDir, 'blog.db'), sitemaps: true, revisit: 604_800 };
  async function night(): Promise<unknown[]> {
    const warnings: string[] = [];
    const pages = crawl(`${origin}/`, {
      ...options,
      onlyUrl: [/(post|new)\d/],
      onWarning: (line) => warnings.push(line),
    });
    return [(await Array.fromAsync(pages, ({ title }) => title)).sort(), warnings[0]];
  }
  await night();
  model.write('new1');
  model.write('post1', 'rewritten');
  model.withdraw('post2');
  t.strictSame(await night(), [['new1', 'rewritten'], '1 new, 1 changed, 1 gone']);
  model.write('post3', 'late');
  downFrom = '/post3';
  t.strictSame(await night(), [[], '0 new, 0 changed, 0 gone']);
  downFrom = model.state.outage = undefined;
  t.strictSame(await night(), [['late'], '0 new, 1 changed, 0 gone']);
});
