/** What differs between databases. The rest of this folder is written once, against this. */

/** A column that is `foreign` has a type that we do not create, and is never altered. */
export type ColumnKind = 'boolean' | 'integer' | 'real' | 'json' | 'text' | 'foreign';

export interface Column {
  name: string;
  kind: ColumnKind;
}

/** A field's value. Every database reads numbers and JSON from text. */
export interface Cell {
  kind: Exclude<ColumnKind, 'foreign'>;
  text: string;
}

/** Names are given unquoted. */
export interface SqlConnection {
  /** For messages: it has no password. */
  name: string;
  /** The most that one row may hold, and how to raise that. */
  rowLimit: { bytes: number; advice: string };
  begin: string;
  run(sql: string, values?: unknown[]): Promise<unknown>;
  /** Each row as a list of its values. */
  select(sql: string, values: unknown[]): Promise<unknown[][]>;
  quote(name: string): string;
  /** The expression for a column's value as text. */
  asText(column: string): string;
  /** Counted from 1. */
  placeholder(position: number): string;
  bind(cell: Cell, column: Column): unknown;
  /** The column type for each kind. Kinds may share one. */
  types: Record<Cell['kind'], string>;
  /** Empty if there is no such table. */
  columns(table: string): Promise<Column[]>;
  indexes(table: string): Promise<string[]>;
  /** Keeps other loaders from changing the table meanwhile. */
  exclusively(table: string, change: () => Promise<void>): Promise<void>;
  /** `columns` is the list of their definitions. */
  createTable(table: string, columns: string): string;
  /** Needed only where `columns` gives kinds other than `text` and `foreign`. */
  widening?: {
    /** The statement that changes a column's type and nothing else about it. */
    retype(table: string, column: string, type: string): Promise<string>;
    hasRows(select: string): Promise<boolean>;
  };
  addKey(table: string, index: string, key: Column[]): string;
  /** The expressions that the key's index is on. */
  indexedKey(key: Column[]): string[];
  /** The clause that makes an insert update these columns of the row with the same key. */
  upsert(key: Column[], columns: string[]): string;
  /** Whether a transaction failed only because it met another. */
  isConflict(error: unknown): boolean;
  close(): Promise<void>;
}

export function doubleQuoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** The upsert of PostgreSQL and SQLite. */
export function onConflict(target: string, columns: string[]): string {
  const updates = columns.map(doubleQuoted).map((name) => `${name} = excluded.${name}`);
  return `ON CONFLICT (${target}) DO UPDATE SET ${updates.join()}`;
}

export async function inTransaction<Result>(
  connection: SqlConnection,
  work: () => Promise<Result>,
): Promise<Result> {
  await connection.run(connection.begin);
  try {
    const result = await work();
    await connection.run('COMMIT');
    return result;
  } catch (error) {
    // The first error is the one to tell, also when the connection is gone.
    await connection.run('ROLLBACK').catch(() => {});
    throw error;
  }
}

/** The widest kind that has this column type. */
export function columnKindOf(types: SqlConnection['types'], type: string): ColumnKind {
  return (
    (['text', 'json', 'real', 'integer', 'boolean'] as const).find((kind) => types[kind] === type) ??
    'foreign'
  );
}
