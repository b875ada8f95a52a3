/** Deletes the rows of a table whose key the input did not have. */
import { InputError } from '../../base/errors.ts';
import { FingerprintSet } from '../../text/fingerprint-set.ts';
import { FINGERPRINT_LENGTH, fingerprintText } from '../../text/fingerprint.ts';
import type { Cell, Column, SqlConnection } from './types.ts';

const ROWS_PER_READ = 20_000;
const ROWS_PER_DELETE = 100;

/** Keys as the database spells them, in a few bytes each. */
class KeySet {
  size = 0;
  private readonly prints = new FingerprintSet();
  private readonly print = new Int32Array(FINGERPRINT_LENGTH);

  add(texts: unknown[]): void {
    if (this.prints.add(this.printOf(texts), 0)) this.size++;
  }

  has(texts: unknown[]): boolean {
    return this.prints.has(this.printOf(texts), 0);
  }

  private printOf(texts: unknown[]): Int32Array {
    fingerprintText(JSON.stringify(texts.map(String)), this.print, 0);
    return this.print;
  }
}

export class Pruner {
  private readonly stored = new KeySet();
  private readonly spared = new KeySet();

  constructor(
    private readonly connection: SqlConnection,
    private readonly table: string,
  ) {}

  /** Notes a key of the input, with its cells in the order of the key's columns. */
  keep(cells: Cell[], isStored: boolean): void {
    const texts = cells.map((cell) => this.connection.bind(cell, { name: '', kind: 'text' }));
    (isStored ? this.stored : this.spared).add(texts);
  }

  /** Gives the number of rows deleted. It must run in a transaction. */
  async prune(key: Column[], force: boolean, signal: AbortSignal): Promise<number> {
    const { connection } = this;
    const indexed = connection.indexedKey(key);
    const unwanted: unknown[][] = [];
    let [total, found] = [0, 0];
    for await (const rows of this.readKeys(key, indexed)) {
      signal.throwIfAborted();
      total += rows.length;
      for (const row of rows) {
        const texts = row.slice(indexed.length);
        if (this.stored.has(texts)) found++;
        else if (!this.spared.has(texts)) unwanted.push(row.slice(0, indexed.length));
      }
    }
    // A column of the user's may hold 1.50 for 1.5, and that row would look unwanted.
    if (found < this.stored.size)
      throw new InputError(
        `${this.stored.size - found} of the input's keys are not there as written; the key needs a column of text or whole numbers`,
      );
    if (unwanted.length > total / 2 && !force)
      throw new InputError(
        `the input lacks ${unwanted.length} of its ${total} rows, and may be cut short; give --force to delete them`,
      );
    for (let start = 0; start < unwanted.length; start += ROWS_PER_DELETE) {
      const rows = unwanted.slice(start, start + ROWS_PER_DELETE);
      let position = 0;
      const tests = rows.map(() =>
        indexed.map((part) => `${part} = ${connection.placeholder(++position)}`).join(' AND '),
      );
      await connection.run(
        `DELETE FROM ${connection.quote(this.table)} WHERE ${tests.join(' OR ')}`,
        rows.flat(),
      );
      signal.throwIfAborted();
    }
    return unwanted.length;
  }

  /** Each row that has a key, as the values in the index and then the key's texts. */
  private async *readKeys(key: Column[], indexed: string[]): AsyncGenerator<unknown[][]> {
    const { connection } = this;
    const texts = key.map(({ name }) => connection.asText(name));
    const hasKey = texts.map((text) => `${text} <> ''`).join(' AND ');
    const marks = indexed.map((_, index) => connection.placeholder(index + 1));
    let last: unknown[] = [];
    do {
      const rows = await connection.select(
        `SELECT ${[...indexed, ...texts].join()} FROM ${connection.quote(this.table)}
          WHERE ${hasKey} ${last.length > 0 ? `AND (${indexed.join()}) > (${marks.join()})` : ''}
          ORDER BY ${indexed.join()} LIMIT ${ROWS_PER_READ}`,
        last,
      );
      yield rows;
      last = rows[ROWS_PER_READ - 1]?.slice(0, indexed.length) ?? [];
    } while (last.length > 0);
  }
}
