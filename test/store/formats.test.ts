/** Opens a sample of each kind of file that the commands keep, as each release wrote it. */
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import t from 'tap';
import { HARVEST, LOGIN, LOGIN_LINES, SECRET, setting, SITE, TEXT } from '../fixtures/formats/setting.ts';
import { root, tempDir } from '../support/run.ts';

const SAMPLES = join(root, 'test/fixtures/formats');
const { run, asked } = await setting(t, '2026-01-01T01:00Z');

/** For each file: a command that needs what is in it, what that writes, and what it still asks the site for. */
const USES: Record<string, [script: string, lines: string[], paths: string[]]> = {
  'corpus.state': [
    'crawl $SITE/ --out corpus --fields url,title && dedupe --by url --fields title --plain corpus',
    ['Moths', 'Hawk', 'Tiger'],
    ['/robots.txt', '/tiger'],
  ],
  'login.state': [
    `${LOGIN} login && frontier status login.state --fields done,alias,failed,total --plain && cat login`,
    ['3\t1\t1\t5', ...LOGIN_LINES],
    ['/robots.txt', '/tiger'],
  ],
  'hosts/hosts.db': [
    'fetch-hosts --state-dir hosts --plain && robots-check --state-dir hosts --fields allowed --plain $SITE/{,private}',
    [new URL(SITE).host, 'true', 'false'],
    [],
  ],
  cache: [
    'fetch-polite --cache only --cache-dir cache --fields body --plain $SITE/hawk',
    ['<title>Hawk</title>'],
    [],
  ],
  'seen.db': ["printf '%s\\n' $SITE/{hawk,tiger} | dedupe --state seen.db", [`${SITE}/tiger`], []],
  'near.db': [
    `echo '{"text": "${TEXT} more"}' | dedupe --near --state near.db --mark --fields duplicate_of --plain`,
    ['first'],
    [],
  ],
  'files/.fetch-files/ledger.db': [
    'fetch-files --dir files $SITE/{notes,gone}.txt --fields size,error.code --plain | sort',
    ['\tnot_found', '6\t'],
    [],
  ],
  'harvest.state': [
    `${HARVEST} && dedupe --by id --fields id --plain harvest`,
    ['1', '2', '3', '4', '5'],
    ['/api?page=2', '/api?page=3'],
  ],
};

/** A cache entry begins with its version, and SQLite keeps `user_version` at byte 60. */
function raiseVersion(path: string) {
  if (path.endsWith('cache')) {
    const entry = join(
      path,
      readdirSync(path, { recursive: true }).find((name) => name.length > 2) as string,
    );
    return writeFileSync(entry, readFileSync(entry, 'utf8').replace(/^\{"version":\d+/, '{"version":999'));
  }
  const bytes = readFileSync(path);
  bytes.writeInt32BE(999, 60);
  writeFileSync(path, bytes);
}

function copyOf(release: string) {
  const folder = tempDir();
  cpSync(join(SAMPLES, release), folder, { recursive: true });
  return folder;
}

for (const release of readdirSync(SAMPLES).filter((name) => !name.endsWith('.ts'))) {
  for (const [file, [script, lines, paths]] of Object.entries(USES)) {
    t.test(`${file} of ${release}`, async (t) => {
      const opened = await run(script, copyOf(release));
      t.strictSame([opened.status, opened.lines, asked()], [0, lines, paths], 'opens');

      const cwd = copyOf(release);
      raiseVersion(join(cwd, file));
      const refused = await run(script, cwd);
      t.match(refused.stderr, /format version is 999, and this release reads \d+; upgrade crawlpipe\n$/);
      t.strictSame([refused.status, refused.stdout, asked()], [1, '', []]);
    });
  }
}

t.test('a password that 0.1 stored is wiped from the rows, the free pages and the log', async (t) => {
  const [source, cwd] = [copyOf('0.1'), tempDir()];
  const database = new Database(join(source, 'login.state'));
  database.exec(`
    CREATE TABLE forgotten AS SELECT record FROM urls; DROP TABLE forgotten;
    UPDATE urls SET time = time + 1`);
  // As a killed run leaves it.
  for (const name of ['login.state', 'login.state-wal']) cpSync(join(source, name), join(cwd, name));
  database.close();
  const holders = () => readdirSync(cwd).filter((name) => readFileSync(join(cwd, name)).includes(SECRET));
  t.strictSame(holders(), ['login.state', 'login.state-wal']);
  const { lines } = await run('frontier status login.state --list done --plain', cwd);
  t.strictSame([lines, holders()], [[`${SITE}/list`, `${SITE}/old`], []]);
});

t.test('a revisit of what 0.1 wrote writes nothing again', async (t) => {
  const { lines } = await run(`${LOGIN} login --revisit 0 && cat login`, copyOf('0.1'));
  t.strictSame(lines, LOGIN_LINES);
});
