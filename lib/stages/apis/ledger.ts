/** What a harvest has written and where it stands. It is on disk, so memory stays flat and a kill loses nothing. */
import { createHash } from 'node:crypto';
import { durably, openDatabase, type Database, type FileFormat } from '../../store/sqlite.ts';
import type { JsonRecord } from '../../records/types.ts';
import { parseOwn } from '../../records/exact-json.ts';

const FORMAT: FileFormat = {
  name: 'harvest state',
  mark: 'CPAP',
  version: 1,
  schema: `
    CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE seen (scope TEXT, key TEXT, PRIMARY KEY (scope, key)) WITHOUT ROWID;`,
};

export function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('base64').slice(0, 22);
}

export class Ledger implements Disposable {
  private readonly statements;

  private constructor(private readonly database: Database) {
    database.exec('CREATE TEMP TABLE met (digest TEXT PRIMARY KEY, times INTEGER) WITHOUT ROWID');
    this.statements = {
      read: database.prepare('SELECT value FROM notes WHERE name = ?').pluck(),
      note: database.prepare('REPLACE INTO notes VALUES (?, ?)'),
      readAll: database.prepare('SELECT value FROM notes WHERE name GLOB ?').pluck(),
      drop: database.prepare('DELETE FROM notes WHERE name = ?'),
      has: database.prepare('SELECT 1 FROM seen WHERE scope = ? AND key = ?').pluck(),
      add: database.prepare('INSERT OR IGNORE INTO seen VALUES (?, ?)'),
      meet: database
        .prepare('INSERT INTO met VALUES (?, 1) ON CONFLICT DO UPDATE SET times = times + 1 RETURNING times')
        .pluck(),
    };
  }

  /** Without a path it is a temporary file, which goes with the process. */
  static async open(path = ''): Promise<Ledger> {
    const database = await openDatabase(path, FORMAT);
    if (path === '') database.pragma('journal_mode = MEMORY');
    return new Ledger(database);
  }

  read<Value>(name: string): Value | undefined {
    const text = this.statements.read.get(name) as string | undefined;
    return text === undefined ? undefined : parseOwn<Value>(text);
  }

  readAll<Value>(prefix: string): Value[] {
    return (this.statements.readAll.all(`${prefix}*`) as string[]).map(parseOwn<Value>);
  }

  drop(name: string): void {
    this.statements.drop.run(name);
  }

  note(name: string, value: unknown): void {
    this.statements.note.run(name, JSON.stringify(value));
  }

  noteDurably(name: string, value: unknown): void {
    durably(this.database, () => this.note(name, value));
  }

  has(scope: string, key: string): boolean {
    return this.statements.has.get(scope, key) !== undefined;
  }

  /** Whether the key was new. */
  add(scope: string, key: string): boolean {
    return this.statements.add.run(scope, key).changes > 0;
  }

  /** A key that does not depend on the input's place in its list. Each repetition of an input gets its own. */
  keyOfInput(input: JsonRecord): string {
    const digest = digestOf(input);
    return `${digest}${this.statements.meet.get(digest) as number}`;
  }

  async transaction<Result>(work: () => Promise<Result>): Promise<Result> {
    this.database.exec('BEGIN');
    try {
      const result = await work();
      this.database.exec('COMMIT');
      return result;
    } finally {
      if (this.database.inTransaction) this.database.exec('ROLLBACK');
    }
  }

  clear(): void {
    this.database.exec('BEGIN; DELETE FROM notes; DELETE FROM seen; COMMIT');
  }

  [Symbol.dispose](): void {
    this.database.close();
  }
}
