/** Databases for tests: an SQLite file, and throwaway servers on loopback from Debian's packages. */
import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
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

async function queryPostgres(url: string, sql: string) {
  const { default: pg } = await import('pg');
  const client = new pg.Client(url).on('error', () => {});
  client.setTypeParser(pg.types.builtins.INT8, Number);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

/** Gives a server a certificate for `localhost`, which is its own authority. */
function makeCertificate({ folder, account }: Awaited<ReturnType<typeof makeHome>>) {
  const request = 'req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost';
  execFileSync('openssl', [...request.split(' '), '-addext', 'subjectAltName=DNS:localhost'], account);
  return { cert: join(folder, 'cert.pem'), key: join(folder, 'key.pem') };
}

export async function startPostgres(t: Test, { hasTls = false } = {}) {
  const home = await makeHome();
  const { folder, port, account } = home;
  const tls = hasTls ? makeCertificate(home) : undefined;
  const newest = Math.max(...readdirSync('/usr/lib/postgresql').map(Number));
  const bin = `/usr/lib/postgresql/${newest}/bin`;
  writeFileSync(join(folder, 'password'), PASSWORD);
  const setup = '-D data -U tester --pwfile password -A scram-sha-256 -E UTF8 --locale C --no-sync';
  execFileSync(`${bin}/initdb`, setup.split(' '), account);
  const url = `postgres://tester:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}/postgres`;
  const query = (sql: string, database = url) => queryPostgres(database, sql);
  const options = ['-D', 'data', '-h', '127.0.0.1', '-p', String(port), '-k', ''];
  if (tls) options.push('--ssl=on', `--ssl_cert_file=${tls.cert}`, `--ssl_key_file=${tls.key}`);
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
  return { ...server, newDatabase, certificate: tls?.cert };
}

/** A pooler before one database. Its few sessions go to each client in turn. */
export async function startPgbouncer(t: Test, { url: direct }: TestDatabase, mode: string, poolSize: number) {
  const { folder, port, account } = await makeHome();
  const url = new URL(direct);
  const settings = [
    ...['[databases]', `* = host=127.0.0.1 port=${url.port}`, '[pgbouncer]', 'unix_socket_dir ='],
    ...['listen_addr = 127.0.0.1', `listen_port = ${port}`, 'auth_type = scram-sha-256', 'auth_file = users'],
    ...[`pool_mode = ${mode}`, `default_pool_size = ${poolSize}`, 'server_round_robin = 1'],
  ];
  writeFileSync(join(folder, 'pgbouncer.ini'), `${settings.join('\n')}\n`);
  writeFileSync(join(folder, 'users'), `"tester" "${PASSWORD}"\n`);
  url.port = String(port);
  const query = (sql: string) => queryPostgres(url.href, sql);
  return keepRunning(
    t,
    folder,
    { url: url.href, query },
    () => spawn('pgbouncer', ['pgbouncer.ini'], account),
    'SIGQUIT',
  );
}

/** MariaDB, or with `mysqld` the MySQL at that path. Either refuses a table without a primary key, as hosted ones do. */
export async function startMariadb(t: Test, { hasTls = false, mysqld = '' } = {}) {
  const { default: mysql } = await import('mysql2/promise');
  const home = await makeHome();
  const { folder, port } = home;
  // MySQL may lie where only we can read it, and agrees to run as root.
  const account = mysqld ? { ...home.account, uid: undefined, gid: undefined } : home.account;
  const tls = hasTls ? makeCertificate(home) : undefined;
  // With no configuration MariaDB's default character set is latin1, which is the harder case.
  const common = [
    '--no-defaults',
    `--datadir=${folder}/data`,
    ...(mysqld && [`--user=${userInfo().username}`]),
  ];
  const own = mysqld
    ? ['--mysqlx=OFF', '--skip-log-bin', '--max-allowed-packet=16M', '--sql-require-primary-key']
    : ['--innodb-log-file-size=16M', '--innodb-force-primary-key'];
  if (mysqld) execFileSync(mysqld, [...common, '--initialize-insecure'], account);
  else execFileSync('mariadb-install-db', [...common, own[0]!, '--skip-test-db'], account);
  const setup = `CREATE DATABASE IF NOT EXISTS corpus;
    CREATE USER IF NOT EXISTS tester@'127.0.0.1' IDENTIFIED BY '${PASSWORD}';
    GRANT ALL ON corpus.* TO tester@'127.0.0.1';
    CREATE USER IF NOT EXISTS careful@'127.0.0.1' IDENTIFIED BY '${PASSWORD}' REQUIRE SSL;
    GRANT ALL ON corpus.* TO careful@'127.0.0.1';`;
  writeFileSync(join(folder, 'setup.sql'), setup);
  // MySQL sends a first password only over TLS.
  const url = `mariadb://tester:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}/corpus${mysqld && '?ssl-mode=REQUIRED'}`;
  async function query(sql: string) {
    const ssl = mysqld ? { rejectUnauthorized: false } : undefined;
    const client = await mysql.createConnection({ uri: url.split('?')[0], ssl });
    await client.query("SET sql_mode = 'ANSI_QUOTES'");
    return (await client.query(sql).finally(() => client.end()))[0] as Record<string, unknown>[];
  }
  const options = [
    ...[...common, ...own, '--bind-address=127.0.0.1', `--port=${port}`, '--skip-name-resolve'],
    ...[`--socket=${folder}/socket`, `--init-file=${folder}/setup.sql`],
    ...(tls ? [`--ssl-cert=${tls.cert}`, `--ssl-key=${tls.key}`] : []),
  ];
  const launch = () => spawn(mysqld || '/usr/sbin/mariadbd', options, account);
  return { ...(await keepRunning(t, folder, { url, query }, launch, 'SIGTERM')), certificate: tls?.cert };
}

/** It lies below the ports that the system hands out, one of which any connection could take before the server starts. */
export async function freePort(): Promise<number> {
  const port = randomInt(20_000, 32_000);
  const server = createServer().listen(port, '127.0.0.1');
  const isFree = await once(server, 'listening').then(
    () => true,
    () => false,
  );
  if (!isFree) return freePort();
  await once(server.close(), 'close');
  return port;
}

/** A folder, a free port, and an account to run as: most servers do not run as root. */
export async function makeHome() {
  const folder = mkdtempSync(join(tmpdir(), 'crawlpipe-database-'));
  const idOfNobody = (flag: string) => Number(execFileSync('id', [flag, 'nobody']));
  const ids = process.getuid!() === 0 ? { uid: idOfNobody('-u'), gid: idOfNobody('-g') } : undefined;
  if (ids) chownSync(folder, ids.uid, ids.gid);
  const port = await freePort();
  const env = { PATH: '/usr/sbin:/usr/bin:/bin', HOME: folder };
  return { folder, port, account: { ...ids, cwd: folder, env, stdio: 'pipe' as const } };
}

export async function keepRunning(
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
