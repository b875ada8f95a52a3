/** Memory between runs: a log of prints in SQLite, which overlapping runs read and extend in turns. */
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, InputError, messageOf, quote, UsageError } from '../../base/errors.ts';
import { openDatabase, type Database, type FileFormat } from '../../store/sqlite.ts';
import type { Comparison } from './keys.ts';
import type { Memory, Prints } from './seen.ts';

/** The batches that a loop has yet to vouch for, with the frontier's key of each print's page. */
const PENDING = 'CREATE TABLE pending (batch INTEGER PRIMARY KEY, keys TEXT NOT NULL)';

const FORMAT: FileFormat = {
  name: 'dedupe state',
  mark: 'CPdd',
  version: 2,
  schema: `CREATE TABLE comparison (id INTEGER PRIMARY KEY, options TEXT NOT NULL);
    CREATE TABLE batches (id INTEGER PRIMARY KEY, prints BLOB NOT NULL, labels TEXT NOT NULL);
    ${PENDING}`,
  migrations: { 1: { sql: PENDING } },
};
const TURN_POLL_MS = 10;

interface Batch {
  id: number;
  prints: Buffer;
  labels: string;
}

/** Of the prints that were made inside a loop, forgets those whose pages did not reach its output. */
export async function keepWritten(
  path: string,
  findWritten: (keys: string[]) => Promise<Set<string>>,
): Promise<void> {
  if (!existsSync(path)) return;
  const database = await openDatabase(path, FORMAT);
  const next = database.prepare<[], Batch & { keys: string }>(
    'SELECT id, prints, labels, keys FROM pending JOIN batches ON id = batch ORDER BY batch LIMIT 1',
  );
  const update = database.prepare('UPDATE batches SET prints = ?, labels = ? WHERE id = ?');
  const vouch = database.prepare('DELETE FROM pending WHERE batch = ?');
  const keep = database.transaction(({ id, prints, labels }: Batch, isWritten: boolean[]) => {
    if (vouch.run(id).changes === 0 || isWritten.every(Boolean)) return;
    const size = prints.length / isWritten.length;
    const keptLabels = (JSON.parse(labels) as unknown[]).filter((_, index) => isWritten[index]);
    update.run(
      Buffer.from(prints.filter((_, at) => isWritten[Math.floor(at / size)])),
      JSON.stringify(keptLabels),
      id,
    );
  });
  try {
    for (let batch; (batch = next.get());) {
      const keys = JSON.parse(batch.keys) as string[];
      const written = await findWritten(keys);
      keep.immediate(
        batch,
        keys.map((key) => written.has(key)),
      );
    }
  } finally {
    database.close();
  }
}

export class DedupeState {
  private lastBatch = 0;

  private constructor(
    private readonly database: Database,
    private readonly options: string,
    private readonly memory: Pick<Memory, 'learn'>,
  ) {}

  static async open(
    path: string,
    { by, near, paragraphs }: Comparison,
    memory: Pick<Memory, 'learn'>,
  ): Promise<DedupeState> {
    const database = await openDatabase(path, FORMAT);
    const options = [
      paragraphs && '--paragraphs',
      near !== undefined && '--near',
      by.length === 0 ? '--whole-line' : `--by ${by.join()}`,
    ];
    const state = new DedupeState(database, options.filter(Boolean).join(' '), memory);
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

  add({ prints, labels, pageKeys = [] }: Prints): void {
    if (prints.length === 0) return;
    const bytes = Buffer.from(prints.buffer, prints.byteOffset, prints.byteLength);
    this.saving(() => {
      this.database.prepare('INSERT OR IGNORE INTO comparison VALUES (1, ?)').run(this.options);
      this.database
        .prepare('INSERT INTO batches VALUES (?, ?, ?)')
        .run(++this.lastBatch, bytes, JSON.stringify(labels));
      if (pageKeys.length > 0)
        this.database
          .prepare('INSERT INTO pending VALUES (?, ?)')
          .run(this.lastBatch, JSON.stringify(pageKeys));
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
