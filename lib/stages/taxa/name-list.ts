/** Reads a user's own list or table of names, and keeps its columns as the user wrote them. */
import { quote, UsageError } from '../../base/errors.ts';
import type { InputContext } from '../../records/read/input.ts';
import { namesOf, withNames } from '../../records/order.ts';
import { readList, type ListFormat } from '../../records/read/lists.ts';
import type { JsonRecord } from '../../records/types.ts';

export interface NameList {
  columns: string[];
  records: JsonRecord[];
  /** The columns that may hold the names, best first. */
  nameColumns: string[];
}

/** The headers under which people keep scientific names, best first. R writes a dot for a space. */
export const NAME_COLUMNS = [
  ...['scientific', 'latin', 'taxon', 'species'].flatMap((kind) =>
    ['Name', ' name', '_name', '.name'].map((ending) => kind + ending),
  ),
  ...['taxon', 'name', 'species'],
];

/** The record's own spelling of a column's name, if it has that column. */
export function columnOf(record: JsonRecord, sought: string): string | undefined {
  const lower = sought.toLowerCase();
  return Object.keys(record).find((column) => column.toLowerCase() === lower);
}

/** A bare line becomes a record with the first of the name columns. */
export async function readNameList(path: string, context: InputContext, column?: string): Promise<NameList> {
  const nameColumns = column ? [column] : NAME_COLUMNS;
  const columns = new Set<string>();
  const unheaded = new Set<string>();
  const spellings = new Map<string, string>();
  let count = 0;
  const format: ListFormat<JsonRecord> = {
    columns: nameColumns,
    isItem: () => false,
    onHeader(names, cells) {
      for (const [index, name] of names.entries()) {
        const cell = cells[index]!;
        if (cell.toLowerCase() === name.toLowerCase() && !names.includes(cell)) spellings.set(name, cell);
        if (cell === '') unheaded.add(name);
        columns.add(spellings.get(name) ?? name);
      }
    },
    check(record) {
      const values = Object.values(record);
      const isUnknownHeader = values.length === 1 && /[\t;|]|,(?![ \d])/.test(String(values[0]));
      if (++count === 1 && (isUnknownHeader || !nameColumns.some((column) => columnOf(record, column)))) {
        // Unlike an InputError, this ends the file.
        throw new UsageError(
          `no column ${quote(nameColumns[0]!)}; name the one that holds the names with --column`,
        );
      }
      return withNames(record, (name) => spellings.get(name) ?? name);
    },
  };
  const records: JsonRecord[] = [];
  for await (const batch of readList([path], context, format)) for (const row of batch) records.push(row);
  for (const record of records) for (const column of namesOf(record)) columns.add(column);
  for (const name of unheaded) if (!records.some((record) => name in record)) columns.delete(name);
  return { columns: [...columns], records, nameColumns };
}
