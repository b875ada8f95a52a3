/** Opens the SQLite files that we keep, each marked with what it is and its format version. */
import type Sqlite from 'better-sqlite3';
import { codeOf, InputError, messageOf } from '../base/errors.ts';

export type Database = Sqlite.Database;

export interface FileFormat {
  /** For messages, such as "frontier". */
  name: string;
  /** Four ASCII letters, stored as SQLite's application id. */
  mark: string;
  version: number;
  schema: string;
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
    // With a write-ahead log, this loses nothing to a crash and at most the last commits to a power cut.
    database.pragma('synchronous = NORMAL');
    return database;
  } catch (error) {
    database?.close();
    throw new InputError(`cannot open the ${format.name} ${JSON.stringify(path)}: ${messageOf(error)}`);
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
  checkVersion(database.pragma('user_version', { simple: true }) as number, format.version);
}

export function checkVersion(found: number, known: number): void {
  if (found > known)
    throw new Error(`its format version is ${found}, and this release reads ${known}; upgrade crawlpipe`);
}
