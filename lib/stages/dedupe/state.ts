/** Memory between runs: a log of prints in SQLite, which overlapping runs read and extend in turns. */
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, InputError, messageOf, quote, UsageError } from '../../base/errors.ts';
import { openDatabase, type Database, type FileFormat } from '../../store/sqlite.ts';
import type { Comparison } from './keys.ts';
import type { Memory, Prints } from './seen.ts';

const FORMAT: FileFormat = {
  name: 'dedupe state',
  mark: 'CPdd',
  version: 1,
  schema: `CREATE TABLE comparison (id INTEGER PRIMARY KEY, options TEXT NOT NULL);
    CREATE TABLE batches (id INTEGER PRIMARY KEY, prints BLOB NOT NULL, labels TEXT NOT NULL);`,
};
const TURN_POLL_MS = 10;

export class DedupeState {
  private lastBatch = 0;

  private constructor(
    private readonly database: Database,
    private readonly options: string,
    private readonly memory: Memory,
  ) {}

  static async open(path: string, { by, near }: Comparison, memory: Memory): Promise<DedupeState> {
    const database = await openDatabase(path, FORMAT);
    const options = by.length === 0 ? '--whole-line' : `--by ${by.join()}`;
    const state = new DedupeState(database, near === undefined ? options : `--near ${options}`, memory);
    state.catchUp();
    // Another run holds its turn for as long as its reader takes, and SQLite's own wait would shut out signals.
    database.pragma('busy_timeout = 0');
    return state;
  }

  /** Waits for this run's turn, unless it has it, and learns what other runs have written. */
  async begin(signal?: AbortSignal): Promise<void> {
    while (!this.database.inTransaction) {
      try {
        this.database.exec('BEGIN IMMEDIATE');
        this.catchUp();
      } catch (error) {
        if (!codeOf(error)?.startsWith('SQLITE_BUSY')) throw error;
        await sleep(TURN_POLL_MS);
        signal?.throwIfAborted();
      }
    }
  }

  add({ prints, labels }: Prints): void {
    if (prints.length === 0) return;
    const bytes = Buffer.from(prints.buffer, prints.byteOffset, prints.byteLength);
    this.saving(() => {
      this.database.prepare('INSERT OR IGNORE INTO comparison VALUES (1, ?)').run(this.options);
      this.database
        .prepare('INSERT INTO batches VALUES (?, ?, ?)')
        .run(++this.lastBatch, bytes, JSON.stringify(labels));
    });
  }

  /** Ends the turn. Call it only when the records have been written. */
  commit(): void {
    if (this.database.inTransaction) this.saving(() => this.database.exec('COMMIT'));
  }

  /** Forgets what was not committed. */
  close(): void {
    this.database.close();
  }

  private saving(write: () => void): void {
    try {
      write();
    } catch (error) {
      throw new InputError(`cannot write the state ${quote(this.database.name, 200)}: ${messageOf(error)}`);
    }
  }

  private catchUp(): void {
    const madeWith = this.database.prepare<[], string>('SELECT options FROM comparison').pluck().get();
    if (madeWith !== undefined && madeWith !== this.options) {
      throw new UsageError(
        `the state ${quote(this.database.name, 200)} was made with ${madeWith}, not ${this.options}`,
      );
    }
    type Batch = { id: number; prints: Buffer; labels: string };
    const newer = this.database.prepare<[number], Batch>('SELECT * FROM batches WHERE id > ? ORDER BY id');
    for (const { id, prints, labels } of newer.iterate(this.lastBatch)) {
      this.memory.learn({
        prints: new Int32Array(new Uint8Array(prints).buffer),
        labels: JSON.parse(labels) as Prints['labels'],
      });
      this.lastBatch = id;
    }
  }
}
