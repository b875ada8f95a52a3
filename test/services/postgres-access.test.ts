/** Reaching the state in PostgreSQL: passwords, absent servers and format versions. */
import t from 'tap';
import { PASSWORD, startPostgres } from '../support/databases.ts';
import { sh, start, tempDir, until } from '../support/run.ts';
import { serve } from '../support/server.ts';
import { pathsOf, PIPELINE, treePaths, treeSite } from '../support/site.ts';

const server = await startPostgres(t);
const site = await serve(t, treeSite(5));
const START = `${site.origin}/p/0`;
const withPassword = (url: string, password: string) => url.replace(/:[^:]*@/, `${password}@`);

const USES = [
  'crawl $START --state "$DB" --out out.ndjson',
  'frontier add "$DB" $START',
  'frontier run "$DB" fetch-polite',
  'frontier status "$DB"',
  'frontier add s.db $START; frontier move s.db "$DB"',
  'fetch-polite $START --state-dir "$DB"',
  'CRAWLPIPE_STATE_DIR=$DB fetch-hosts',
];

/** One line on stderr, and no password there or in any file or file name. */
async function refuses(t, lines: string[], DB: string, status: number, reason: RegExp) {
  for (const line of lines) {
    const cwd = tempDir();
    const result = await sh(line, { cwd, env: { DB, START } });
    t.match(result, { status, stdout: /^$/, stderr: reason }, line);
    t.notMatch(result.stderr, /s3cret|\n./);
    t.equal((await sh('find . | grep s3cret; grep -r s3cret .', { cwd })).stdout, '');
  }
}

t.test('a wrong or missing password gets one line', async (t) => {
  const failed =
    /cannot open the .*"postgres:\/\/tester@127.0.0.1:\d+\/postgres": password authentication failed/;
  await refuses(t, USES, withPassword(server.url, ':s3cret'), 1, failed);
  await refuses(t, USES.slice(0, 1), `${withPassword(server.url, '')}?password=s3cret`, 1, failed);
  await refuses(t, USES.slice(0, 1), withPassword(server.url, ''), 1, /no password given/);
  await refuses(t, USES.slice(0, 1), `${server.url}-typo`, 1, /does not exist/);
});

t.test('a URL that is mistyped or out of place is not repeated', async (t) => {
  const misplaced = [
    'frontier "$DB" status',
    'frontier status s.db "$DB"',
    'frontier move "$DB" s.db',
    'crawl $START --stat="$DB"',
    'crawl $START --out "$DB"',
    'fetch-hosts "$DB"',
    'dedupe --state "$DB"',
    'fetch-polite $START --cache use --cache-dir "$DB"',
    'CRAWLPIPE_LOG=$DB fetch-polite $START',
    'fetch-files $START --dir "$DB"',
  ];
  await refuses(t, misplaced, server.url, 2, /./);
  await refuses(t, ['words "$DB"', 'dedupe --seen "$DB"'], server.url, 1, /postgres:\/\/tester@127/);
  for (const DB of [server.url.replace('postgres', 'postgress'), withPassword(server.url, ':a/s3cret#')])
    await refuses(t, USES.slice(0, 2), DB, 2, /postgres:\/\/USER|not a valid database URL/);
});

t.test('the password can come from the environment', async (t) => {
  for (const name of ['PGPASSWORD', 'CRAWLPIPE_DB_PASSWORD']) {
    const DB = withPassword((await server.newDatabase()).url, '');
    const result = await sh(`frontier add ${DB} ${START} && frontier run ${DB} '${PIPELINE}'`, {
      env: { [name]: PASSWORD },
    });
    t.strictSame([pathsOf(result.records), result.stderr], [treePaths(5), '']);
  }
});

t.test("a password in the URL is in no record, log or child's arguments", async (t) => {
  const cwd = tempDir();
  const env = { DB: (await server.newDatabase()).url, CRAWLPIPE_LOG: 'log.csv', CRAWLPIPE_WARC: 'a.warc' };
  const listChildren = 'ps -ww -o args= --pid $$ --ppid $$ >> children';
  const pipeline = `${PIPELINE} | (read -r first; ${listChildren}; echo "$first"; cat)`;
  const script = `frontier add "$DB" ${START} && frontier run "$DB" --verbose --out out.ndjson "$P" 2> stderr`;
  t.equal((await sh(script, { cwd, env: { ...env, P: pipeline } })).status, 0);
  t.match((await sh('cat children', { cwd })).stdout, /^node .*--keep --same-host/m);
  t.equal((await sh('grep -r s3cret .', { cwd })).stdout, '');
});

t.test('a server that cannot be used as asked gets one line', async (t) => {
  await refuses(t, USES.slice(0, 1), `${server.url}?sslmode=require`, 1, /does not support SSL/);
  await server.query(`CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0`);
  await refuses(t, USES.slice(0, 1), server.url.replace(/postgres$/, 'latin'), 1, /LATIN1; it must be UTF8/);
});

t.test('a user who cannot make schemas works in those made for it', async (t) => {
  const { url, query } = await server.newDatabase();
  await query(`CREATE ROLE guest LOGIN PASSWORD 'guest';
    CREATE SCHEMA crawlpipe_frontier AUTHORIZATION guest; CREATE SCHEMA crawlpipe_hosts AUTHORIZATION guest`);
  const { records, stderr } = await sh(`crawl ${START} --state ${url.replace(/tester:.*@/, 'guest:guest@')}`);
  t.strictSame([pathsOf(records), stderr], [treePaths(5), '']);
});

t.test('a file that is given to the wrong frontier gets advice that keeps its crawl', async (t) => {
  const options = { cwd: tempDir(), env: { START, DB: (await server.newDatabase()).url } };
  const local = await sh('crawl $START --out a; crawl $START --out a --state $DB', options);
  t.match(local, { status: 1, stderr: /frontier move; --restart starts over for all workers/ });
  const shared = await sh('crawl $START --out b --state $DB; crawl $START --out b', options);
  t.match(shared, { status: 1, stderr: /name its postgres:\/\/ frontier/ });
});

t.test('a signal ends the wait for a server that hangs', async (t) => {
  const slow = await serve(t, treeSite(1000));
  const { url, query } = await server.newDatabase();
  const run = start(`exec crawl ${slow.origin}/p/0 --delay 0.1 --state ${url}`);
  await until(() => run.output.stdout);
  const sessions = await query(
    `SELECT pid FROM pg_stat_activity WHERE application_name = 'crawlpipe' AND datname = current_database()`,
  );
  t.equal(sessions.length, 2);
  for (const { pid } of sessions) process.kill(Number(pid), 'SIGSTOP');
  t.teardown(() => sessions.forEach(({ pid }) => process.kill(Number(pid), 'SIGCONT')));
  run.child.kill('SIGTERM');
  await until(() => run.child.exitCode !== null, 20_000);
  t.match(await run.finished, { status: 143, stderr: /^$/ });
});

t.test('a newer format is refused', async (t) => {
  const { url, query } = await server.newDatabase();
  await sh(`crawl ${START} --state ${url}`);
  await query(
    'UPDATE crawlpipe_hosts.format SET version = 99; UPDATE crawlpipe_frontier.format SET version = 99',
  );
  await refuses(t, USES, url, 1, /format version is 99.*upgrade crawlpipe/);
});

t.test('a pipeline that starts while the server is down waits for it', async (t) => {
  const cwd = tempDir();
  const { url } = await server.newDatabase();
  const pipeline = `echo started >&2; until [ -e go ]; do sleep 0.05; done; ${PIPELINE}`;
  const run = start(`frontier add ${url} ${START}; frontier run ${url} '${pipeline}'`, { cwd });
  await until(() => run.output.stderr);
  await server.stop();
  await sh('touch go; sleep 3', { cwd });
  await server.restart();
  const { status, records } = await run.finished;
  t.strictSame([status, pathsOf(records)], [0, treePaths(5)]);
});

t.test('a signal ends the wait for a server, and an absent one gets one line', async (t) => {
  const slow = await serve(t, treeSite(1000));
  const run = start(`exec crawl ${slow.origin}/p/0 --delay 0.1 --state ${server.url}`);
  await until(() => run.output.stdout);
  await server.stop();
  run.child.kill('SIGTERM');
  t.match(await run.finished, { status: 143, stderr: /^$/ });
  await refuses(t, USES, server.url, 1, /cannot open the .*ECONNREFUSED/);
});
