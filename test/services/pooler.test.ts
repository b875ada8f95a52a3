/** pgbouncer hands one session to many clients in turn, so we must leave nothing in it. */
import t from 'tap';
import { startPgbouncer, startPostgres } from '../support/databases.ts';
import { sh, start, tempDir, until } from '../support/run.ts';
import { serve } from '../support/server.ts';
import { pathsOf, PIPELINE, treePaths, treeSite } from '../support/site.ts';
import { testToSql } from '../support/to-sql-suite.ts';

const server = await startPostgres(t);
const site = await serve(t, treeSite(60));
const START = `${site.origin}/p/0`;
const SESSION = `SELECT current_setting('search_path') AS path, current_setting('jit') AS jit,
  current_setting('idle_in_transaction_session_timeout') AS timeout,
  (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory') AS locks`;

for (const [mode, size] of [
  ['transaction', 1],
  ['transaction', 3],
  ['session', 20],
] as const) {
  t.test(
    `${mode} mode, a pool of ${size}: workers share a crawl, and other clients notice nothing`,
    async (t) => {
      const { url: DB, query } = await startPgbouncer(t, await server.newDatabase(), mode, size);
      const before = await query(SESSION);
      const script = `frontier add $DB ${START}
      crawl ${START} --state $DB > a & frontier run $DB '${PIPELINE}' > b; wait
      cat a b; fetch-hosts --state-dir $DB --plain > hosts`;
      const cwd = tempDir();
      const { status, stderr, records } = await sh(script, {
        cwd,
        env: { DB, CRAWLPIPE_STATE_DIR: undefined, CRAWLPIPE_DELAY: '0.02' },
      });
      t.strictSame([status, stderr, pathsOf(records)], [0, '', treePaths(60)]);
      t.match((await sh('cat hosts', { cwd })).stdout, /127.0.0.1/);
      for (let turn = 0; turn < Math.min(size, 3); turn++) t.strictSame(await query(SESSION), before);
    },
  );
}

t.test('a worker behind a pooler keeps its URLs while it lives, and loses them by its silence', async (t) => {
  const database = await server.newDatabase();
  const { url: DB } = await startPgbouncer(t, database, 'transaction', 2);
  let isHanging = true;
  const slow = await serve(t, () => (isHanging ? new Promise(() => {}) : '<p>Here at last'));
  const first = start(`exec crawl ${slow.origin}/ --state ${DB}`);
  const workers = () => database.query('SELECT id FROM crawlpipe_frontier.workers').catch(() => []);
  const held = () =>
    database.query('SELECT worker FROM crawlpipe_frontier.urls WHERE worker IS NOT NULL').catch(() => []);
  await until(async () => (await held()).length > 0);
  const holder = await held();
  await sh(`frontier status ${database.url}; frontier take ${database.url}`);
  t.same([await held(), (await workers()).length], [holder, 1]);
  first.child.kill('SIGKILL');
  isHanging = false;
  await database.query(`UPDATE crawlpipe_frontier.workers SET seen = now() - interval '21s'`);
  t.same(pathsOf((await sh(`crawl ${slow.origin}/ --state ${DB}`)).records), ['/']);
});

t.test('statement mode, which allows no transaction, is refused', async (t) => {
  const { url } = await startPgbouncer(t, await server.newDatabase(), 'statement', 1);
  t.match(await sh(`crawl ${START} --state ${url}`), {
    status: 1,
    stderr: /cannot open.*transaction blocks not allowed/,
  });
});

t.test('to-sql in transaction mode', async (t) => {
  testToSql(t, await startPgbouncer(t, await server.newDatabase(), 'transaction', 2));
});
