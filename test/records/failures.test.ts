import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { KINDS } from '../../lib/records/failures.ts';
import { root } from '../support/run.ts';

t.test('the manual lists every code with its kind', async (t) => {
  const page = readFileSync(join(root, 'man/crawlpipe-failures.7.md'), 'utf8');
  const rows = [...page.matchAll(/^\| `(\w+)` +\| (\w+) +\|/gm)].map(([, code, kind]) => [code, kind]);
  t.same(Object.fromEntries(rows), KINDS);
});
