/** Stores rows in one table, a batch to a transaction. */
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, quote } from '../../base/errors.ts';
import { databaseReason, type Address } from '../../store/address.ts';
import { connectMariadb } from './mariadb.ts';
import { folded } from './names.ts';
import { connectPostgres } from './postgres.ts';
import { Pruner } from './prune.ts';
import { bytesOf, type SqlRow } from './row.ts';
import { Schema, type Group } from './schema.ts';
import { connectSqlite } from './sqlite.ts';
import { inTransaction, type SqlConnection } from './types.ts';

/** Far below every database's limit on parameters. Longer statements are no faster. */
const MAX_VALUES = 1500;
const MAX_STATEMENT_BYTES = 1 << 20;
const MAX_TRIES = 10;

export async function connect(address: Address): Promise<SqlConnection> {
  try {
    if (address.kind === 'sqlite') return await connectSqlite(address.name);
    return await (address.kind === 'postgres' ? connectPostgres : connectMariadb)(address);
  } catch (error) {
    throw new InputError(`cannot open the database ${quote(address.name, 200)}: ${databaseReason(error)}`);
  }
}

export class Table {
  /** How many rows lacked the key. */
  keyless = 0;
  private readonly schema: Schema;
  private readonly pruner?: Pruner;

  constructor(
    private readonly connection: SqlConnection,
    private readonly name: string,
    private readonly keyFields: readonly string[],
    willPrune = false,
  ) {
    if (willPrune) this.pruner = new Pruner(connection, name);
    this.schema = new Schema(connection, name, keyFields);
  }

  /** Resolves when the rows are committed. */
  async store(given: SqlRow[]): Promise<void> {
    const rows = this.merged(given);
    await this.retried('write to', async () => {
      const groups = await this.schema.prepare(rows);
      await inTransaction(this.connection, async () => {
        for (const group of groups) await this.insert(group);
      });
    });
    if (this.pruner) for (const row of rows) this.keep(row, true);
  }

  /** Keeps the row with this key from being pruned. */
  keep(row: SqlRow, isStored: boolean): void {
    const cells = this.keyFields.toSorted().map((field) => row.get(field));
    if (cells.every((cell) => cell != null)) this.pruner!.keep(cells, isStored);
  }

  /** Deletes the rows that were neither stored nor kept, all or none, and gives their number. */
  prune(force: boolean, signal: AbortSignal): Promise<number> {
    const { connection, schema, keyFields } = this;
    return this.retried('prune', async () => {
      await schema.prepare([]);
      if (schema.columns.size === 0) return 0;
      if (schema.key.length === 0)
        throw new InputError(`it has no column ${quote(keyFields.join())}; give --key`);
      return inTransaction(connection, () => this.pruner!.prune(schema.key, force, signal));
    }).finally(() => signal.throwIfAborted());
  }

  private async retried<Result>(verb: string, work: () => Promise<Result>): Promise<Result> {
    const { connection } = this;
    for (let tries = 1; ; tries++) {
      try {
        return await work();
      } catch (error) {
        if (tries === MAX_TRIES || !connection.isConflict(error)) {
          throw new InputError(
            `cannot ${verb} the table ${quote(this.name)} in ${quote(connection.name, 200)}: ${databaseReason(error)}`,
          );
        }
        await sleep(Math.random() * 100 * tries);
      }
    }
  }

  /** One row for each key, as if each had updated the last: a statement may not touch a row twice. */
  private merged(rows: SqlRow[]): SqlRow[] {
    if (this.keyFields.length === 0) return rows;
    const byKey = new Map<string | SqlRow, SqlRow>();
    for (const row of rows) {
      for (const field of this.keyFields) respell(row, field);
      // An empty cell of a spreadsheet is no key that rows could share.
      for (const field of this.keyFields) if (row.get(field)?.text === '') row.set(field, null);
      const values = this.keyFields.map((field) => row.get(field)?.text);
      const key = values.includes(undefined) ? row : JSON.stringify(values);
      if (key === row) this.keyless++;
      const earlier = byKey.get(key);
      byKey.set(key, earlier ? new Map([...earlier, ...row]) : row);
    }
    return [...byKey.values()];
  }

  private async insert({ names, rows }: Group): Promise<void> {
    const { connection, schema } = this;
    const columns = names.map((name) => schema.columns.get(name));
    const present = names.filter((name) => schema.columns.has(name));
    if (present.length === 0) return;
    const head = `INSERT INTO ${connection.quote(this.name)} (${present.map((name) => connection.quote(name)).join()}) VALUES`;
    const tail = schema.key.length > 0 ? connection.upsert(schema.key, present) : '';
    for (const chunk of chunked(rows, Math.min(MAX_STATEMENT_BYTES, connection.rowLimit.bytes / 2))) {
      const values: unknown[] = [];
      const tuples = chunk.map((row) => {
        const marks: string[] = [];
        let index = 0;
        for (const cell of row.values()) {
          const column = columns[index++];
          if (column) marks.push(connection.placeholder(values.push(cell && connection.bind(cell, column))));
        }
        return `(${marks.join()})`;
      });
      await connection.run(`${head} ${tuples.join()} ${tail}`, values);
    }
  }
}

/** `ID` fills the key's column as well as `id` does. */
function respell(row: SqlRow, field: string): void {
  const spelling = row.has(field)
    ? undefined
    : [...row.keys()].find((name) => folded(name) === folded(field));
  if (spelling === undefined) return;
  row.set(field, row.get(spelling)!);
  row.delete(spelling);
}

function* chunked(rows: SqlRow[], maxBytes: number): Generator<SqlRow[]> {
  let chunk: SqlRow[] = [];
  let bytes = 0;
  for (const row of rows) {
    const size = bytesOf(row);
    if (chunk.length > 0 && (bytes + size > maxBytes || (chunk.length + 1) * row.size > MAX_VALUES)) {
      yield chunk;
      [chunk, bytes] = [[], 0];
    }
    chunk.push(row);
    bytes += size;
  }
  yield chunk;
}
