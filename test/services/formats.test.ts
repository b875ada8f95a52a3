import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { LOGIN, LOGIN_LINES, SECRET, setting } from '../fixtures/formats/setting.ts';
import { startPostgres } from '../support/databases.ts';
import { root, sh, tempDir } from '../support/run.ts';

const { url, query, newDatabase } = await startPostgres(t);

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

const SAMPLES = join(root, 'test/fixtures/formats');
const { run, asked } = await setting(t, '2026-01-01T01:00Z');

for (const release of readdirSync(SAMPLES).filter((name) => !name.endsWith('.ts'))) {
  t.test(`a shared frontier of ${release} carries on, and holds no password`, async (t) => {
    const [cwd, database] = [tempDir(), await newDatabase()];
    cpSync(join(SAMPLES, release), cwd, { recursive: true });
    await database.query(readFileSync(join(cwd, 'shared.sql'), 'utf8'));
    const counts = `frontier status '${database.url}' --fields done,alias,failed,total --plain`;
    const { lines } = await run(
      `${counts} & ${counts}; wait; ${LOGIN} shared --state '${database.url}' && ${counts} && cat shared`,
      cwd,
    );
    t.strictSame(
      [lines, asked()],
      [
        ['2\t1\t1\t5', '2\t1\t1\t5', '3\t1\t1\t5', ...LOGIN_LINES],
        ['/robots.txt', '/tiger'],
      ],
    );
    await database.query('CHECKPOINT');
    const [{ bytes }] = await database.query(
      `SELECT pg_read_binary_file(pg_relation_filepath('crawlpipe_frontier.urls')) AS bytes`,
    );
    t.strictSame([bytes.includes('/list'), bytes.includes(SECRET)], [true, false]);
  });
}
