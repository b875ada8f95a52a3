/** Opens the SQLite files that we keep, each marked with what it is and its format version. */
import { existsSync, realpathSync, renameSync, statSync } from 'node:fs';
import type Sqlite from 'better-sqlite3';
import { codeOf, InputError, messageOf } from '../base/errors.ts';
import { tryLock } from './lock.ts';

export type Database = Sqlite.Database;

export interface FileFormat {
  /** For messages, such as "frontier". */
  name: string;
  /** Four ASCII letters, stored as SQLite's application id. */
  mark: string;
  version: number;
  schema: string;
  /** What turns each older version into the next. `prepare` comes first, outside the transaction, and may be repeated. */
  migrations?: Record<number, { prepare?: (database: Database) => void; sql: string }>;
}

const BUSY_TIMEOUT_MS = 60_000;

/** Creates the file if there is none. Several processes can use it at once, and a killed one leaves no lock. */
export async function openDatabase(path: string, format: FileFormat): Promise<Database> {
  const { default: Connection } = await import('better-sqlite3');
  let database: Database | undefined;
  try {
    database = new Connection(path, { timeout: BUSY_TIMEOUT_MS });
    if (isEmpty(database)) await create(database, format);
    checkFormat(database, format);
    migrate(database, format);
    // With a write-ahead log, this loses nothing to a crash and at most the last commits to a power cut.
    database.pragma('synchronous = NORMAL');
    return database;
  } catch (error) {
    database?.close();
    throw new InputError(`cannot open the ${format.name} ${JSON.stringify(path)}: ${messageOf(error)}`, {
      cause: error,
    });
  }
}

function isEmpty(database: Database): boolean {
  return database.pragma('schema_version', { simple: true }) === 0;
}

function applicationId({ mark }: FileFormat): number {
  return Buffer.from(mark).readInt32BE();
}

async function create(database: Database, format: FileFormat): Promise<void> {
  // An empty file has nothing that syncing could save.
  database.pragma('synchronous = OFF');
  // SQLite does not wait for its lock when it changes the journal mode, and `make -j` starts processes together.
  for (const deadline = Date.now() + BUSY_TIMEOUT_MS; ;) {
    try {
      database.pragma('journal_mode = WAL');
      break;
    } catch (error) {
      if (!codeOf(error)?.startsWith('SQLITE_BUSY') || Date.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 5));
    }
  }
  const marks = `PRAGMA application_id = ${applicationId(format)}; PRAGMA user_version = ${format.version};`;
  database.transaction(() => isEmpty(database) && database.exec(marks + format.schema)).immediate();
}

function checkFormat(database: Database, format: FileFormat): void {
  if (database.pragma('application_id', { simple: true }) !== applicationId(format)) {
    throw new Error(`it is a database, but not a ${format.name}`);
  }
  checkVersion(versionOf(database), format.version);
}

function versionOf(database: Database): number {
  return database.pragma('user_version', { simple: true }) as number;
}

function migrate(database: Database, { version, migrations }: FileFormat): void {
  for (let from; (from = versionOf(database)) < version;) {
    const { prepare, sql } = migrations![from]!;
    prepare?.(database);
    const step = `${sql}; PRAGMA user_version = ${from + 1}`;
    // Another process may have got there first.
    database.transaction((from) => versionOf(database) === from && database.exec(step)).immediate(from);
    database.pragma('wal_checkpoint(TRUNCATE)');
  }
}

/** Makes the commits of `work`, and all before them, safe from a power cut. */
export function durably<Result>(database: Database, work: () => Result): Result {
  database.pragma('synchronous = FULL');
  try {
    return work();
  } finally {
    database.pragma('synchronous = NORMAL');
  }
}

/**
 * For `--restart`: renames a damaged database to PATH.damaged, so that a new one can be made. A file that is no
 * database at all counts as damaged only if `isOurs`, since its name may be mistyped.
 */
export async function setAsideIfDamaged(path: string, isOurs: boolean): Promise<void> {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return;
  const { default: Connection } = await import('better-sqlite3');
  using held = new DisposableStack();
  const unlock = await tryLock(realpathSync(path));
  if (!unlock) return;
  held.defer(unlock);
  try {
    using opened = new DisposableStack();
    const database = opened.adopt(new Connection(path), (database) => void database.close());
    if (database.pragma('quick_check(1)', { simple: true }) === 'ok') return;
  } catch (error) {
    if (!codeOf(error)?.startsWith('SQLITE_CORRUPT') && !(isOurs && codeOf(error) === 'SQLITE_NOTADB'))
      return;
  }
  for (const ending of ['-shm', '-wal', ''])
    if (existsSync(path + ending)) renameSync(path + ending, `${path}.damaged${ending}`);
}

export function checkVersion(found: number, known: number): void {
  if (found > known)
    throw new Error(`its format version is ${found}, and this release reads ${known}; upgrade crawlpipe`);
}
