/** Reads records, URLs and plain lists, in batches of whatever has arrived. */
import { InputError, quote } from '../../base/errors.ts';
import { isAddress, typedUrl } from '../../url/typed.ts';
import { peek, readInputs, type Input, type InputContext } from './input.ts';
import { isFence, lineBlocks, parseLines } from './lines.ts';
import { findHeader, findOtherHeader, HEADER_SEARCH_LINES, tableRows, type TableHeader } from './table.ts';
import { asRecordText, JSON_ARRAY } from './encoding.ts';
import { parseRecord } from '../exact-json.ts';
import type { JsonRecord, UrlRecord } from '../types.ts';

/** One record a line, read by `parse`. */
export function readLines<Item>(
  paths: readonly string[],
  context: InputContext,
  parse: (line: string) => Item,
): AsyncGenerator<Item[]> {
  return readInputs(paths, context, async function* (input) {
    for await (const block of lineBlocks(asRecordText(input))) {
      yield parseLines(block, context.onBadInput, parse);
    }
  });
}

/** How to read a list whose items each have one main value, such as a URL, a DOI or a name. */
export interface ListFormat<Item> {
  /** The headers that the main column may have, best first. A bare line fills the first. */
  columns: readonly string[];
  /** Whether a line is surely an item, and so no title above a header. */
  isItem: (line: string) => boolean;
  /** Reads a line of NDJSON, in the place of `parseRecord`. */
  parse?: (line: string) => JsonRecord;
  /** Amends a record, or refuses it with an InputError. */
  check: (record: JsonRecord) => Item;
  /** Told of a table's columns: their names in the records, and their headers as written. */
  onHeader?: (names: string[], cells: string[]) => void;
}

/** A list in any of its forms: NDJSON, one bare value a line, or CSV or TSV with a header. */
export function readList<Item extends JsonRecord>(
  paths: readonly string[],
  context: InputContext,
  format: ListFormat<Item>,
): AsyncGenerator<Item[]> {
  const column = format.columns[0]!;
  const parse = (line: string): Item =>
    format.check(line[0] === '{' ? (format.parse ?? parseRecord)(line) : { [column]: bareValue(line) });
  return readInputs(paths, context, async function* (source) {
    const [header, input, start] = await sniffTable(source, format);
    if (header) return yield* tableRows(input, header, context.onBadInput, format.check, format.onHeader);
    const otherHeader = findOtherHeader(start, format.isItem);
    if (otherHeader !== undefined) {
      throw new InputError(
        `${input.name ?? 'stdin'}: no column ${quote(column)} in the header ${quote(otherHeader)}; rename one`,
      );
    }
    for await (const block of lineBlocks(input)) yield parseLines(block, context.onBadInput, parse);
  });
}

/** A line without the quotes around it or the comment after it. */
function bareValue(line: string): string {
  if (line.startsWith('["')) throw new InputError(JSON_ARRAY);
  return line
    .replace(/\s#\s.*/, '')
    .trimEnd()
    .replace(/^"(.*)"$/, '$1');
}

/** Gives a table's header, the input as text, and how that starts. It waits for no more lines than it must. */
export async function sniffTable(
  source: Input,
  { columns, isItem }: Omit<ListFormat<unknown>, 'check'>,
): Promise<[TableHeader | undefined, Input, string]> {
  const startOf = (head: Buffer): string => head.toString('utf8', 0, 1 << 16);
  const [head, text] = await peek(asRecordText(source).chunks, (bytes) => {
    const start = startOf(bytes);
    const lines = start.split('\n', HEADER_SEARCH_LINES + 1).slice(0, -1);
    if (bytes.length >= 1 << 16 || lines.length === HEADER_SEARCH_LINES || /^\s*\{/.test(start)) return true;
    return (
      lines.some((line) => !isFence(line) && isItem(line.trim())) ||
      findHeader(lines.join('\n'), columns) !== undefined
    );
  });
  const start = startOf(head);
  const header = findHeader(start, columns);
  const above = start.split('\n', header?.line ?? 0).map((line) => line.trim());
  // One word above a row of several columns is a title, even where words are items.
  const isWide = above.pop()?.includes(header!.delimiter);
  const isList = above.some((line) => !isFence(line) && isItem(line) && !(isWide && /^\p{L}+$/u.test(line)));
  return [isList ? undefined : header, { name: source.name, chunks: text }, start];
}

/** A blank cell, or what R, pandas, SQL and spreadsheets write in one. */
export function isMissing(cell: string): boolean {
  return cell.length < 8 && /^\s*(?:#?N\/?A|<NA>|NaN|NULL|None|\\N|[-–—?])?\s*$/i.test(cell);
}

/** A row whose URL is missing is no bad line: a fetcher gives it a failure, which keeps the row's other fields. */
export function urlRecord(record: JsonRecord): UrlRecord {
  const url = record.url === null ? '' : record.url;
  if (typeof url !== 'string') throw new InputError('no url in this record');
  record.url = isMissing(url) ? url : typedUrl(url);
  return record as UrlRecord;
}

export const URL_LIST: ListFormat<UrlRecord> = { columns: ['url'], isItem: isAddress, check: urlRecord };

export function readUrls(paths: readonly string[], context: InputContext): AsyncGenerator<UrlRecord[]> {
  return readList(paths, context, URL_LIST);
}

/** The operands as URLs, or else the URLs on standard input. */
export async function* urlsFromOperands(
  operands: readonly string[],
  context: InputContext,
): AsyncGenerator<UrlRecord[], void> {
  for (const url of operands.length > 0 ? operands : ['-']) {
    try {
      if (url === '-') yield* readUrls([], context);
      else yield [{ url: typedUrl(url) }];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      context.onBadInput(error.message);
    }
  }
}
