import { isWhole, significantDigits } from '../../records/exact-json.ts';
import { namesOf } from '../../records/order.ts';
import type { JsonRecord } from '../../records/types.ts';
import type { Cell } from './types.ts';

export type SqlRow = Map<string, Cell | null>;

export function rowOf(record: JsonRecord): SqlRow {
  const row: SqlRow = new Map();
  for (const field of namesOf(record)) if (record[field] !== undefined) row.set(field, cellOf(record[field]));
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
  if (JSON.isRawJSON(value)) return { kind: isDouble(value.rawJSON) ? 'real' : 'text', text: value.rawJSON };
  // Half a surrogate pair, the only one that is written as an escape, is not valid in a database's JSON.
  const text = JSON.stringify(value).replace(/\\(?:\\|ud[89a-f]..)/g, (escape) =>
    escape === '\\\\' ? escape : '\ufffd',
  );
  return { kind: 'json', text };
}

/** Programs write a double with up to 17 digits. Any other long number is kept as text, which loses none. */
function isDouble(source: string): boolean {
  const size = Math.abs(Number(source));
  return !isWhole(source) && significantDigits(source).length <= 17 && size > 0 && size < Infinity;
}
