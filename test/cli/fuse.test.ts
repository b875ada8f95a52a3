import t from 'tap';
import { fused } from '../../lib/cli/fuse.ts';
import { sh } from '../support/run.ts';
import { serve } from '../support/server.ts';

t.test('only a plain head with known options becomes one command', async (t) => {
  const shown = (pipeline) => fused(pipeline).replace(/^'[^']*fused\.js'/, 'FUSED');
  t.equal(
    shown(
      String.raw`fetch-polite --delay 1|links --keep --include "\.html$" | extract --select 'a=b|c' | jq -c .`,
    ),
    String.raw`FUSED --delay 1 --keep --include "\.html$" --select 'a=b|c' | jq -c .`,
  );
  for (const pipeline of [
    'fetch-polite | links | extract',
    'fetch-polite --refetch | links --keep | extract',
    'fetch-polite | links --keep --fields url | extract',
    'fetch-polite | links --keep --delay 1 | extract',
    'fetch-polite | links --keep | extract file',
    'fetch-polite | links --keep | extract $OPTIONS',
    'fetch-polite | links --keep --include "$A" | extract',
    'fetch-polite | links --keep | extract 2> log',
    'fetch-polite | links --keep | extract || true',
    'fetch-polite | links --keep | extractor',
    'fetch-polite | render | links --keep | extract',
  ])
    t.equal(shown(pipeline), pipeline);
});

t.test('it gives what the three commands give', async (t) => {
  const { origin } = await serve(t, {
    '/': '<title>Home</title><a href=/old>old</a><a href=/gone>gone</a><a href=/no.png>image</a>',
    '/old': { status: 301, headers: { location: '/new' } },
    '/new': '<title>New</title><p>Moths',
  });
  async function run(pipeline) {
    const { records, stderr, status } = await sh(
      `frontier add db ${origin}/; frontier run db '${pipeline}' && frontier status db --skipped`,
    );
    return { records: records.map(({ fetched_at, ...record }) => record), stderr, status };
  }
  const apart = await run('cat | fetch-polite | links --keep | extract');
  t.equal(apart.records.length, 3);
  t.strictSame(await run('fetch-polite | links --keep | extract'), apart);
});
