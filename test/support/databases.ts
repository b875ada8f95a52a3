/** Databases for tests: an SQLite file, and throwaway servers on loopback from Debian's packages. */
import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { tempDir, until } from './run.ts';

export interface TestDatabase {
  /** With the password. */
  url: string;
  /** Runs one statement on a connection of its own. Names are quoted with `"` everywhere. */
  query(sql: string): Promise<Record<string, unknown>[]>;
}

export interface TestServer extends TestDatabase {
  stop(): Promise<void>;
  /** Stops it if it runs, and starts it on the same port with the same data. */
  restart(): Promise<void>;
}

type Test = { teardown(close: () => unknown): void };

export const PASSWORD = 'moth/s3cret@';

export async function sqliteFile(): Promise<TestDatabase> {
  const { default: Database } = await import('better-sqlite3');
  const path = join(tempDir(), 'test.db');
  async function query(sql: string) {
    const database = new Database(path);
    try {
      const statement = database.prepare<[], Record<string, unknown>>(sql);
      return statement.reader ? statement.all() : (statement.run(), []);
    } finally {
      database.close();
    }
  }
  return { url: `sqlite:${path}`, query };
}

export async function startPostgres(t: Test) {
  const { default: pg } = await import('pg');
  const { folder, port, account } = await makeHome();
  const newest = Math.max(...readdirSync('/usr/lib/postgresql').map(Number));
  const bin = `/usr/lib/postgresql/${newest}/bin`;
  writeFileSync(join(folder, 'password'), PASSWORD);
  const setup = '-D data -U tester --pwfile password -A scram-sha-256 -E UTF8 --locale C --no-sync';
  execFileSync(`${bin}/initdb`, setup.split(' '), account);
  const url = `postgres://tester:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}/postgres`;
  async function query(sql: string, database = url) {
    const client = new pg.Client(database).on('error', () => {});
    client.setTypeParser(pg.types.builtins.INT8, Number);
    await client.connect();
    return (await client.query(sql).finally(() => client.end())).rows;
  }
  const options = ['-D', 'data', '-h', '127.0.0.1', '-p', String(port), '-k', ''];
  // SIGINT does not wait for clients to leave.
  const launch = () => spawn(`${bin}/postgres`, options, account);
  const server = await keepRunning(t, folder, { url, query }, launch, 'SIGINT');
  let databases = 0;
  async function newDatabase(): Promise<TestDatabase> {
    const name = `test${++databases}`;
    await query(`CREATE DATABASE ${name}`);
    const own = url.replace(/postgres$/, name);
    return { url: own, query: (sql) => query(sql, own) };
  }
  return { ...server, newDatabase };
}

export async function startMariadb(t: Test): Promise<TestServer> {
  const { default: mysql } = await import('mysql2/promise');
  const { folder, port, account } = await makeHome();
  // With no configuration the default character set is latin1, which is the harder case.
  const common = ['--no-defaults', `--datadir=${folder}/data`, '--innodb-log-file-size=16M'];
  execFileSync('mariadb-install-db', [...common, '--skip-test-db'], account);
  const setup = `CREATE DATABASE IF NOT EXISTS corpus;
    GRANT ALL ON corpus.* TO tester@'127.0.0.1' IDENTIFIED BY '${PASSWORD}';`;
  writeFileSync(join(folder, 'setup.sql'), setup);
  const url = `mariadb://tester:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}/corpus`;
  async function query(sql: string) {
    const client = await mysql.createConnection(url);
    await client.query("SET sql_mode = 'ANSI_QUOTES'");
    return (await client.query(sql).finally(() => client.end()))[0] as Record<string, unknown>[];
  }
  const options = [
    ...common,
    ...['--bind-address=127.0.0.1', `--port=${port}`, '--skip-name-resolve'],
    ...[`--socket=${folder}/socket`, `--init-file=${folder}/setup.sql`],
  ];
  return keepRunning(
    t,
    folder,
    { url, query },
    () => spawn('/usr/sbin/mariadbd', options, account),
    'SIGTERM',
  );
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** A folder, a free port, and an account to run as: neither server runs as root. */
async function makeHome() {
  const folder = mkdtempSync(join(tmpdir(), 'crawlpipe-database-'));
  const idOfNobody = (flag: string) => Number(execFileSync('id', [flag, 'nobody']));
  const ids = process.getuid!() === 0 ? { uid: idOfNobody('-u'), gid: idOfNobody('-g') } : undefined;
  if (ids) chownSync(folder, ids.uid, ids.gid);
  const port = await freePort();
  const env = { PATH: '/usr/sbin:/usr/bin:/bin', HOME: folder };
  return { folder, port, account: { ...ids, cwd: folder, env, stdio: 'pipe' as const } };
}

async function keepRunning(
  t: Test,
  folder: string,
  database: TestDatabase,
  launch: () => ChildProcess,
  stopSignal: NodeJS.Signals,
): Promise<TestServer> {
  let child: ChildProcess | undefined;
  const isRunning = () => child?.exitCode === null && child.signalCode === null;
  async function stop() {
    if (isRunning() && child!.kill(stopSignal)) await once(child!, 'exit');
  }
  async function restart() {
    await stop();
    let log = '';
    child = launch();
    child.stderr!.on('data', (text) => (log += text));
    await until(() => {
      if (!isRunning()) throw new Error(`the server did not start:\n${log}`);
      return database.query('SELECT 1').catch(() => false);
    });
  }
  process.on('exit', () => child?.kill(stopSignal));
  t.teardown(async () => {
    await stop();
    rmSync(folder, { recursive: true, force: true });
  });
  await restart();
  return { ...database, stop, restart };
}
