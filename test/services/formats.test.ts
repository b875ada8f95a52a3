import t from 'tap';
import { startPostgres } from '../support/databases.ts';
import { sh } from '../support/run.ts';

const { url, query } = await startPostgres(t);

for (const [schema, script] of [
  ['crawlpipe_frontier', `frontier add '${url}' http://a.test/`],
  ['crawlpipe_hosts', `fetch-polite --state-dir '${url}'`],
]) {
  t.test(`a newer ${schema} is refused`, async (t) => {
    t.match(await sh(script), { status: 0 });
    await query(`UPDATE ${schema}.format SET version = 999`);
    t.match(await sh(script), { status: 1, stderr: /format version is 999.*upgrade crawlpipe/ });
  });
}
