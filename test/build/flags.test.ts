import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { pdfOf } from '../support/pdf.ts';
import { root, sh, tempDir } from '../support/run.ts';
import { serve } from '../support/server.ts';

t.test("the library leaves its host's V8 flags alone", async (t) => {
  const { origin } = await serve(t, {
    '/': '<title>Moths</title><a href="/paper.pdf">Paper</a>',
    '/paper.pdf': { headers: { 'content-type': 'application/pdf' }, body: pdfOf([['On moths']]) },
  });
  const cwd = tempDir();
  // The tag changes with any flag, whichever thread sets it.
  writeFileSync(
    join(cwd, 'host.cjs'),
    `const v8 = require('node:v8'), tag = v8.cachedDataVersionTag();
    v8.setFlagsFromString = (flags) => console.log('set', flags);
    const { crawl, extract, fetchPolite } = require('${root}/dist/library/index.js');
    (async () => {
      const options = { delay: 0, stateDir: 'state' };
      const crawled = await Array.fromAsync(crawl('${origin}/', options));
      const [paper] = await Array.fromAsync(extract(fetchPolite(['${origin}/paper.pdf'], options)));
      console.log(crawled[0].title, paper.text, v8.cachedDataVersionTag() === tag);
    })();`,
  );
  t.same((await sh('node host.cjs 2>&1', { cwd })).lines, ['Moths On moths true']);
});
