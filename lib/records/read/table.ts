/** Reads CSV and TSV as people and spreadsheets save them. */
import { isUtf8 } from 'node:buffer';
import { isNumberName, setOrder } from '../order.ts';
import { InputError, quote } from '../../base/errors.ts';
import { unguardedCell } from '../formula.ts';
import { through, type Input, type InputContext } from './input.ts';
import { isFence, lineBlocks, NOT_UTF8, placeOf } from './lines.ts';
import type { JsonRecord } from '../types.ts';

const DELIMITERS = ['\t', ',', ';', '|'];
/** A short row is filled with at most this many blank cells, so that a huge header cannot multiply the input. */
const MAX_PADDING = 200;
/** A title and notes may stand above the header. */
export const HEADER_SEARCH_LINES = 10;

export interface TableHeader {
  /** Counted from 1. */
  line: number;
  delimiter: string;
  /** The column that was looked for, as the caller spells it. */
  column: string;
}

function bareCell(cell: string): string {
  return cell.replaceAll('"', '').trim();
}

function isSameName(cell: string, column: string): boolean {
  return bareCell(cell).toLowerCase() === column.toLowerCase();
}

/** Finds the row that names one of `columns`, in any case, among the first lines of a file. */
export function findHeader(head: string, columns: readonly string[]): TableHeader | undefined {
  for (const [index, line] of head.split(/\r\n?|\n/, HEADER_SEARCH_LINES).entries()) {
    if (/^\s*[{<]/.test(line)) return undefined;
    if (/^\s*# /.test(line)) continue;
    for (const column of columns) {
      const fitting = DELIMITERS.filter((mark) => line.split(mark).some((cell) => isSameName(cell, column)));
      // A lone column has no delimiter, and commas in its cells are text.
      if (fitting.length > 0) return { line: index + 1, delimiter: fitting[0]!, column };
    }
  }
  return undefined;
}

/** The header of a table whose rows hold items, for a file in which `findHeader` found none. */
export function findOtherHeader(head: string, isItem: (cell: string) => boolean): string | undefined {
  const lines = head.split(/\r?\n/, HEADER_SEARCH_LINES).filter((line) => /^\s*[^\s#]/.test(line));
  if (/^\s*[{[]/.test(lines[0] ?? '')) return undefined;
  const cellsOf = (line: string, mark: string): string[] => line.split(mark).map(bareCell);
  const row = lines.findIndex((line) => DELIMITERS.some((mark) => cellsOf(line, mark).some(isItem)));
  const header = lines[row - 1];
  if (header === undefined) return undefined;
  const isShared = (mark: string): boolean =>
    header.includes(mark) && cellsOf(lines[row]!, mark).length >= cellsOf(header, mark).length;
  return DELIMITERS.some(isShared) ? header : undefined;
}

/** One record for each row of UTF-8 `input`. `check` may amend it, or refuse it with an InputError. */
export async function* tableRows<Row extends JsonRecord>(
  input: Input,
  header: TableHeader,
  onBadInput: InputContext['onBadInput'],
  check: (row: Record<string, string>, asWritten: { header: string; row: string }) => Row,
  onHeader?: (names: string[], cells: string[]) => void,
): AsyncGenerator<Row[], void> {
  const { parse } = await import('csv-parse');
  const parser = parse({
    delimiter: header.delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    info: true,
    raw: true,
    trim: true,
    relax_quotes: true,
    relax_column_count: true,
    skip_records_with_empty_values: true,
    skip_records_with_error: true,
    on_skip: (error) => void onBadInput(`${placeOf(input.name, Number(error?.lines))}: ${error?.message}`),
  });
  let names: string[] | undefined;
  let order: string[] | undefined;
  let rawHeader = '';
  let rows: Row[] = [];
  type Parsed = { record: string[]; raw: string; info: { lines: number } };
  for await (const { record, raw, info } of through<Parsed>(checkedUtf8(input), parser)) {
    const cells = record.map(unguardedCell);
    if (!names) rawHeader += raw.replace(/\r(?!\n)/g, '\r\n');
    if (info.lines < header.line || (names && isComment(raw, cells, names, header.column))) continue;
    // Each row repeats the names, so a file that is no table could give gigabytes.
    if (!names && cells.some(({ length }) => length > MAX_NAME_LENGTH)) {
      throw new InputError(
        `${placeOf(input.name, info.lines)}: a column's name is longer than ${MAX_NAME_LENGTH} characters`,
      );
    }
    try {
      if (!names) {
        names = columnNames(cells, header.column);
        order = names.some(isNumberName) ? names : undefined;
        onHeader?.(names, cells);
      } else if (cells.some((cell, index) => cell !== '' && index >= names!.length)) {
        throw new InputError(
          `more cells than the header has; quote a cell that holds ${quote(header.delimiter)}`,
        );
      } else if (!cells.some((cell) => isSameName(cell, header.column)) || !repeatsHeader(cells, names)) {
        const named = names
          .slice(0, cells.length + MAX_PADDING)
          .map((name, index): [string, string] => [name, cells[index] ?? '']);
        rows.push(
          check(
            setOrder(
              Object.fromEntries(named.filter(([name, cell]) => cell !== '' || !UNNAMED.test(name))),
              order,
            ),
            {
              header: rawHeader,
              row: raw,
            },
          ),
        );
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      onBadInput(`${placeOf(input.name, info.lines)}: ${error.message}`);
    }
    if (parser.readableLength === 0 || rows.length >= 1000) {
      yield rows;
      rows = [];
    }
  }
  yield rows;
}

/** A survey's column may be named by a whole question. */
const MAX_NAME_LENGTH = 2000;
const UNNAMED = /^column_\d+$/;

/** Every column gets a name of its own, so that no cell is lost. */
function columnNames(cells: string[], sought: string): string[] {
  const names = new Set<string>();
  for (const [index, cell] of cells.entries()) {
    const name = isSameName(cell, sought) ? sought : cell || `column_${index + 1}`;
    names.add(names.has(name) ? `${name}_${index + 1}` : name);
  }
  return [...names];
}

/** A whole row may begin with a number such as `#12` or a spreadsheet's `#N/A`, and is then no comment. */
function isComment(raw: string, cells: string[], names: string[], sought: string): boolean {
  if (isFence(raw)) return true;
  if (/^#(?:N\/A|[A-Z/0]+[!?])$/.test(cells[0]!)) return false;
  return /^\s*#/.test(raw) && (/^\s*#\s/.test(raw) || names[0] === sought || cells.length < names.length);
}

/** As happens when files are joined with `cat`. */
function repeatsHeader(cells: string[], names: string[]): boolean {
  return cells.every((cell, index) => cell === '' || isSameName(cell, names[index] ?? ''));
}

async function* checkedUtf8(input: Input): AsyncGenerator<Buffer> {
  for await (const { bytes, firstLine } of lineBlocks(input)) {
    if (!isUtf8(bytes)) {
      const linesBefore = bytes.toString().split('\ufffd', 1)[0]!.split('\n').length - 1;
      throw new InputError(`${placeOf(input.name, firstLine + linesBefore)}: ${NOT_UTF8}`);
    }
    yield bytes;
  }
}
