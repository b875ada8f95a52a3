import t from 'tap';
import { startPostgres } from '../support/databases.ts';
import { exampleSite } from '../support/example-site.ts';
import { sh, tempDir } from '../support/run.ts';
import { serve } from '../support/server.ts';
import { SCALING_PAGE, shellBlocks } from '../support/shell-blocks.ts';

const { newDatabase } = await startPostgres(t);
const { origin } = await serve(t, exampleSite);
const whole = await sh(`crawl ${origin}/ --quiet --fields url --plain | sort`);

// The page's other examples run in parallel.test.ts and spark/words.test.ts.
const blocks = shellBlocks(SCALING_PAGE).filter((block) => block.includes('postgres://'));
t.equal(blocks.length, 3);
for (const block of blocks) {
  t.test(block.split('\n')[1]!, async (t) => {
    const { url } = await newDatabase();
    const before = block.includes('frontier move')
      ? `crawl ${origin}/ --out corpus.ndjson --max-pages 1`
      : `echo ${origin}/ > starts.txt`;
    const script = block
      .replaceAll('postgres://me@db/moths', `'${url}'`)
      .replaceAll('https://example.org', origin)
      .replaceAll(' --any-host', '');
    const result = await sh(`set -e; ${before}\n{ ${script} } >&2\njq -r .url corpus.ndjson | sort`, {
      cwd: tempDir(),
    });
    t.strictSame([result.status, result.lines], [0, whole.lines]);
    t.ok(result.lines.length > 1);
  });
}
