/** What every reader of tables shares: which tables hold data, where each cell stands, and the rows that they make. */

/** A table that only lays out a page has none of the marks of data, or says so itself. */
export function laysOutPage(
  table: Record<'isPresentation' | 'holdsPage' | 'hasColumns', boolean> & { hasHeader?: boolean },
): boolean {
  return table.isPresentation || (!table.hasHeader && (table.holdsPage || !table.hasColumns));
}

export interface CellPlace {
  row: object;
  /** The head, body or foot that the row is in, and its number there. */
  section: object;
  rowNumber: number;
  column: number;
  columns: number;
  rows: number;
}

/** Past this column, spans take no room, so that a row costs little more than its own cells do. */
const MAX_ALIGNED_COLUMNS = 100;
/** Spans may repeat this many times as many characters as a table has. Further cells that they cover stay blank. */
const MAX_REPEATS = 50;

/** Gives the cells of one table their places, in the order of the page. */
export class CellPlacer {
  private last?: CellPlace;
  /** For each column, the row at which it is free of a span from above. */
  private freeAt: number[] = [];

  place(row: object, section: object, colspan = 1, rowspan = 1): CellPlace {
    const { last } = this;
    // A span ends with its section.
    if (last?.section !== section) this.freeAt = [];
    const rowNumber = last?.section === section ? last.rowNumber + Number(last.row !== row) : 0;
    let column = last?.row === row ? last.column + last.columns : 0;
    while ((this.freeAt[column] ?? 0) > rowNumber) column++;
    const columns = Math.max(1, Math.min(colspan || 1, MAX_ALIGNED_COLUMNS - column));
    const rows = rowspan === 0 ? Infinity : Math.max(1, rowspan || 1);
    for (let at = column; at < Math.min(column + columns, MAX_ALIGNED_COLUMNS); at++)
      this.freeAt[at] = rowNumber + rows;
    return (this.last = { row, section, rowNumber, column, columns, rows });
  }
}

/** Stray text can cut a row into many pieces. Only the first is filled to its whole width. */
const firstColumns = new WeakMap<object, number>();

/** Rows from the texts of one table's cells. A row ends at its last cell. A span's text stands in all that it covers. */
export function cellGrid(texts: [CellPlace, string][], { fillsSpans = true } = {}): string[][] {
  const rows: string[][] = [];
  const starts: CellPlace[] = [];
  const spans = new Map<CellPlace, number>();
  let row: string[] = [];
  let previous: CellPlace | undefined;
  let maxFilled = 0;
  let room = 0;
  for (const [place, text] of texts) {
    const line = text.replaceAll('\n', ' ');
    if (place.row !== previous?.row) {
      rows.push((row = []));
      starts.push(place);
      maxFilled =
        firstColumns.getOrInsert(place.row, place.column) === place.column ? Infinity : MAX_ALIGNED_COLUMNS;
    }
    while (row.length < Math.min(place.column, maxFilled)) row.push('');
    row.push(place === previous ? `${row.pop()} ${line}` : line);
    if (fillsSpans && place.rows * place.columns > 1 && place.column < MAX_ALIGNED_COLUMNS)
      spans.set(place, rows.length - 1);
    room += MAX_REPEATS * (line.length + 10);
    previous = place;
  }
  for (const [{ section, rowNumber, column, columns, rows: height }, first] of spans) {
    const text = rows[first]![column]!;
    for (
      let at = first;
      starts[at]?.section === section && starts[at]!.rowNumber < rowNumber + height;
      at++
    ) {
      if ((room -= columns * (text.length + 1)) < 0) return rows;
      const covered = rows[at]!;
      while (covered.length < column) covered.push('');
      for (let next = column; next < column + columns; next++) covered[next] ||= text;
    }
  }
  return rows;
}
