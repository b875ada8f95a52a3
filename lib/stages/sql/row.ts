import { InputError } from '../../base/errors.ts';
import type { JsonRecord } from '../../records/types.ts';
import type { Cell } from './types.ts';

export type SqlRow = Map<string, Cell | null>;

export function rowOf(record: JsonRecord): SqlRow {
  const row: SqlRow = new Map();
  for (const field in record) if (record[field] !== undefined) row.set(field, cellOf(record[field]));
  return row;
}

export function bytesOf(row: SqlRow): number {
  let bytes = 0;
  for (const cell of row.values()) bytes += cell ? Buffer.byteLength(cell.text) : 0;
  return bytes;
}

function cellOf(value: unknown): Cell | null {
  if (value === null) return null;
  if (typeof value === 'string') return { kind: 'text', text: value.toWellFormed() };
  if (typeof value === 'boolean') return { kind: 'boolean', text: String(value) };
  if (typeof value === 'number') {
    const kind = Number.isSafeInteger(value) ? 'integer' : Number.isFinite(value) ? 'real' : 'text';
    return { kind, text: String(value) };
  }
  try {
    // Half a surrogate pair, the only one that is written as an escape, is not valid in a database's JSON.
    const text = JSON.stringify(value).replace(/\\(?:\\|ud[89a-f]..)/g, (escape) =>
      escape === '\\\\' ? escape : '\ufffd',
    );
    return { kind: 'json', text };
  } catch {
    throw new InputError('nested too deeply to store');
  }
}
