import { withFields } from './fields.ts';
import type { JsonRecord } from './types.ts';

/** One record for each of a page's `rows`, with the page's other fields. */
export function rowsOf(record: JsonRecord): JsonRecord[] {
  const { rows, ...page } = record;
  return Array.isArray(rows) ? rows.map((row: JsonRecord) => withFields(page, row)) : [record];
}

/** Whether these options of `extract` make a record for each item or row of a page. */
export function givesRows({ each, table }: { each?: string; table?: string }): boolean {
  return (each ?? table) !== undefined;
}
