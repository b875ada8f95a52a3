import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openalex, serveApi } from '../support/apis.ts';
import { EXAMPLES } from '../support/example-site.ts';
import { linesOf, sh, tempDir } from '../support/run.ts';
import { recordsIn } from '../support/site.ts';

t.test('literature.sh', async (t) => {
  const api = await serveApi(t, openalex(5));
  const cwd = tempDir();
  t.match(await sh(`${EXAMPLES}/literature.sh 'central banks' --base-url ${api.origin}`, { cwd }), {
    status: 0,
  });
  t.equal(readdirSync(join(cwd, 'pdf')).filter((name) => name.endsWith('.pdf')).length, 3);
  t.match(recordsIn(cwd, 'texts.ndjson'), Array(3).fill({ doi: /^10\.5555/, text: /\w/ }));
  t.match(linesOf(readFileSync(join(cwd, 'missing.csv'), 'utf8')).sort(), [
    /^10.5555\/w1,/,
    /^10.5555\/w3,/,
    'doi,title,reason',
  ]);
});
