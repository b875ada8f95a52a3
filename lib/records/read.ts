/** Reads records, URLs and plain lists, in batches of whatever has arrived. */
import { InputError, quote } from '../errors.ts';
import { isAddress, typedUrl } from '../url/typed.ts';
import { asUtf8, peek, readInputs, type Input, type InputContext } from './input.ts';
import { lineBlocks, parseLines } from './lines.ts';
import { findHeader, HEADER_SEARCH_LINES, tableRows, type TableHeader } from './table.ts';
import type { JsonRecord, UrlRecord } from './types.ts';

export function parseRecord(line: string): JsonRecord {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    throw new InputError(`not JSON: ${quote(line)}`);
  }
  if (line[0] !== '{') throw new InputError(`not a JSON object: ${quote(line)}`);
  return value as JsonRecord;
}

/** NDJSON. */
export function readRecords(paths: readonly string[], context: InputContext): AsyncGenerator<JsonRecord[]> {
  return readLines(paths, context, parseRecord);
}

/** One item a line, such as words. */
export function readLines<Item>(
  paths: readonly string[],
  context: InputContext,
  parse: (line: string) => Item,
): AsyncGenerator<Item[]> {
  return readInputs(paths, context, async function* ({ name, chunks }) {
    for await (const block of lineBlocks({ name, chunks: asUtf8(chunks) })) {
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
  /** Amends a record, or refuses it with an InputError. */
  check: (record: JsonRecord) => Item;
}

/** A list in any of its forms: NDJSON, one bare value a line, or CSV or TSV with a header. */
export function readList<Item extends JsonRecord>(
  paths: readonly string[],
  context: InputContext,
  format: ListFormat<Item>,
): AsyncGenerator<Item[]> {
  const parse = (line: string): Item =>
    format.check(
      line[0] === '{' ? parseRecord(line) : { [format.columns[0]!]: line.replace(/^"(.*)"$/, '$1') },
    );
  return readInputs(paths, context, async function* (source) {
    const [header, input] = await sniffTable(source, format);
    if (header) return yield* tableRows(input, header, context.onBadInput, format.check);
    for await (const block of lineBlocks(input)) yield parseLines(block, context.onBadInput, parse);
  });
}

/** Gives the input as UTF-8, and its header if it is a table. It waits for no more lines than it must. */
export async function sniffTable(
  { name, chunks }: Input,
  { columns, isItem }: Omit<ListFormat<unknown>, 'check'>,
): Promise<[TableHeader | undefined, Input]> {
  const startOf = (head: Buffer): string => head.toString('utf8', 0, 1 << 16);
  const [head, text] = await peek(asUtf8(chunks), (bytes) => {
    const start = startOf(bytes);
    const lines = start.split('\n', HEADER_SEARCH_LINES + 1).slice(0, -1);
    if (bytes.length >= 1 << 16 || lines.length === HEADER_SEARCH_LINES || /^\s*\{/.test(start)) return true;
    return lines.some((line) => isItem(line.trim())) || findHeader(lines.join('\n'), columns) !== undefined;
  });
  const header = findHeader(startOf(head), columns);
  const above = startOf(head).split('\n', (header?.line ?? 1) - 1);
  return [above.some((line) => isItem(line.trim())) ? undefined : header, { name, chunks: text }];
}

export function urlRecord(record: JsonRecord): UrlRecord {
  if (typeof record.url !== 'string' || record.url === '') throw new InputError('no url in this record');
  record.url = typedUrl(record.url);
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
      else yield [urlRecord({ url })];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      context.onBadInput(error.message);
    }
  }
}
