/** Keeps a table able to hold the rows that come: it adds columns and the key, and widens types. */
import { InputError, quote } from '../../base/errors.ts';
import { databaseReason } from '../../store/address.ts';
import { columnNames, nameDigest, folded, withSuffix } from './names.ts';
import type { SqlRow } from './row.ts';
import type { Cell, Column, ColumnKind, SqlConnection } from './types.ts';

const MAX_COLUMNS = 1000;
const OUR_INDEX = /_key_[\da-f]{8}$/;

/** Rows that have the same fields, and the name of each field's column. */
export interface Group {
  names: string[];
  rows: SqlRow[];
}

export class Schema {
  columns = new Map<string, Column>();
  /** Empty until the table has all of the key's columns, and its index. */
  key: Column[] = [];

  constructor(
    private readonly connection: SqlConnection,
    private readonly table: string,
    private readonly keyFields: readonly string[],
  ) {}

  /** Makes room for these rows, and tells where their fields go. */
  async prepare(rows: SqlRow[]): Promise<Group[]> {
    const groups = this.grouped(rows);
    if (this.columns.size > 0 && this.changesFor(groups).size === 0) return groups;
    await this.connection.exclusively(this.table, async () => {
      // Another loader may have been here since the last look.
      await this.readColumns();
      const changes = this.changesFor(this.grouped(rows));
      // MariaDB cannot undo a change to a table, so a key that may be refused goes first.
      if (![...changes.keys()].some((name) => this.isKey(name))) await this.ensureKey();
      else await this.hasKeyIndex();
      await this.apply(changes);
      await this.readColumns();
      await this.ensureKey();
    });
    return this.grouped(rows);
  }

  private async readColumns(): Promise<void> {
    this.columns = new Map(
      (await this.connection.columns(this.table)).map((column) => [column.name, column]),
    );
  }

  private knownNames(): Map<string, string> {
    return new Map([...this.columns.keys()].map((name) => [folded(name), name]));
  }

  private grouped(rows: SqlRow[]): Group[] {
    const known = this.knownNames();
    const groups = new Map<string, Group>();
    for (const row of rows) {
      const fields = [...row.keys()];
      const shape = JSON.stringify(fields);
      if (!groups.has(shape)) groups.set(shape, { names: columnNames(fields, known), rows: [] });
      groups.get(shape)!.rows.push(row);
      if (known.size > MAX_COLUMNS)
        throw new InputError(`more than ${MAX_COLUMNS} fields; choose some with --fields`);
    }
    return [...groups.values()];
  }

  /** The columns to add or widen. A field that is only ever null has no type yet, and so no column. */
  private changesFor(groups: Group[]): Map<string, Cell['kind']> {
    const changes = new Map<string, Cell['kind']>();
    for (const { names, rows } of groups) {
      for (const row of rows) {
        let index = 0;
        for (const cell of row.values()) {
          const name = names[index++]!;
          const kind = changes.get(name) ?? this.columns.get(name)?.kind;
          const wider = cell && this.widened(kind, cell.kind);
          // A server spells a float in its own way, so a key that became text later would no longer match.
          if (wider) changes.set(name, wider === 'real' && this.isKey(name) ? 'text' : wider);
        }
      }
    }
    return changes;
  }

  private isKey(name: string): boolean {
    return columnNames(this.keyFields, this.knownNames()).includes(name);
  }

  /** What a column must become to hold a value, or nothing if it can. */
  private widened(column: ColumnKind | undefined, value: Cell['kind']): Cell['kind'] | undefined {
    const { types } = this.connection;
    if (column === undefined) return value;
    if (column === 'foreign' || column === 'text' || types[column] === types[value]) return undefined;
    const isNumber = (kind: Cell['kind']): boolean => kind === 'real' || types[kind] === types.integer;
    if (!isNumber(column) || !isNumber(value)) return 'text';
    return column === 'real' ? undefined : 'real';
  }

  private async apply(changes: Map<string, Cell['kind']>): Promise<void> {
    const { connection, table } = this;
    const definition = ([name, kind]: [string, Cell['kind']]): string =>
      `${connection.quote(name)} ${connection.types[kind]}`;
    if (this.columns.size === 0 && changes.size > 0) {
      await connection.run(connection.createTable(table, [...changes].map(definition).join(', ')));
      return;
    }
    for (const [name, kind] of changes) {
      await connection.run(
        this.columns.has(name)
          ? await this.widening(name, kind)
          : `ALTER TABLE ${connection.quote(table)} ADD ${definition([name, kind])}`,
      );
    }
  }

  /** A table of the user's may hold whole numbers that a double would round. Such a column becomes text. */
  private async widening(name: string, kind: Cell['kind']): Promise<string> {
    const { connection, table } = this;
    const most = Number.MAX_SAFE_INTEGER;
    const tooLarge = `SELECT 1 FROM ${connection.quote(table)} WHERE ${connection.quote(name)} NOT BETWEEN -${most} AND ${most} LIMIT 1`;
    const isExact = kind !== 'real' || !(await connection.widening!.hasRows(tooLarge));
    return connection.widening!.retype(table, name, connection.types[isExact ? kind : 'text']);
  }

  /** An index's name tells which fields it is for, and is unique in the whole database. */
  private get keySuffix(): string {
    return `_key_${nameDigest(folded([this.table, ...this.keyFields.toSorted()].join()))}`;
  }

  /** It throws if the table has another key of ours. */
  private async hasKeyIndex(): Promise<boolean> {
    const indexes = (await this.connection.indexes(this.table)).filter((name) => OUR_INDEX.test(name));
    if (indexes.some((name) => !name.endsWith(this.keySuffix))) {
      throw new InputError('it was loaded with another key; give the same --key, or another --table');
    }
    return indexes.length > 0;
  }

  private async ensureKey(): Promise<void> {
    const hasIndex = await this.hasKeyIndex();
    const names = columnNames(this.keyFields.toSorted(), this.knownNames());
    const key = names.flatMap((name) => this.columns.get(name) ?? []);
    if (key.length === 0 || key.length < names.length) return;
    try {
      if (!hasIndex)
        await this.connection.run(
          this.connection.addKey(this.table, withSuffix(this.table, this.keySuffix), key),
        );
    } catch (error) {
      throw new InputError(`${quote(this.keyFields.join())} cannot be its key: ${databaseReason(error)}`);
    }
    this.key = key;
  }
}
