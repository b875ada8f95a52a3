import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { outcomes } from '../support/door.ts';
import { sh, tempDir } from '../support/run.ts';
import { serve } from '../support/server.ts';

const sites = await Promise.all(
  Array.from({ length: 200 }, (_, index) => serve(t, () => `<p>Page ${index}`)),
);
const input = sites.map(({ origin }, index) => `${origin}/${index}.html`).join('\n');

for (const command of ['fetch-polite --cache use --warc a.warc --log log', 'crawl --out out && cat out']) {
  t.test(`200 hosts at ulimit -n 100: ${command}`, async (t) => {
    const { status, records } = await sh(`ulimit -n 100; export CRAWLPIPE_MAX_TRIES=1; ${command}`, {
      input,
    });
    t.same([status, outcomes(records)], [0, Array(200).fill(200)]);
  });
}

t.test('200 downloads at ulimit -n 100', async (t) => {
  const cwd = tempDir();
  const { status } = await sh('ulimit -n 100; fetch-files --max-tries 1 --dir files --expect any', {
    cwd,
    input,
  });
  t.same([status, readdirSync(join(cwd, 'files')).filter((name) => name.endsWith('.html')).length], [0, 200]);
});
