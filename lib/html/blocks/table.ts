/** Tells tables of data from tables that lay out a page, and puts cells in their columns. */
import { headingLevel, isCell, type Box } from './box.ts';
import type { Paragraph } from './tree.ts';

interface CellPosition {
  row: Box;
  column: number;
}

/** A cell with more paragraphs than this holds a part of the page, and not a value. */
const MAX_PARAGRAPHS_IN_CELL = 5;
/** Past this column, spans take no room, so that a row costs little more than its own cells do. */
const MAX_ALIGNED_COLUMNS = 100;

export function findLayoutTables(
  paragraphs: Paragraph[],
  cellOf: (paragraph: Paragraph) => Box | undefined,
): Set<Box> {
  const layout = new Set<Box>();
  const withColumns = new Set<Box>();
  const counts = new Map<Box, number>();
  let previous: Box | undefined;
  for (const paragraph of paragraphs) {
    const cell = cellOf(paragraph);
    const table = cell?.table;
    if (!table) continue;
    const count = (counts.get(cell) ?? 0) + 1;
    counts.set(cell, count);
    const holdsPage = count > MAX_PARAGRAPHS_IN_CELL || headingLevel(paragraph.box.tag) === 1;
    if (holdsPage || paragraph.box.pre || table.role === 'presentation') layout.add(table);
    if (table.parent.table) layout.add(table.parent.table);
    if (previous !== cell && previous?.parent === cell.parent) withColumns.add(table);
    previous = cell;
  }
  for (const { table } of counts.keys()) if (!withColumns.has(table!)) layout.add(table!);
  return layout;
}

export function placeCells(boxes: Box[]): Map<Box, CellPosition> {
  const places = new Map<Box, CellPosition>();
  /** For each table: where its next cell goes, and the row at which each column is free of a span from above. */
  const cursors = new Map<Box | undefined, CellPosition & { rowNumber: number; freeAt: number[] }>();
  for (const cell of boxes) {
    if (!isCell(cell.tag)) continue;
    const row = cell.parent;
    let cursor = cursors.get(cell.table);
    // A span ends with its head, body or foot.
    if (cursor?.row.parent !== row.parent) cursor = { row, column: 0, rowNumber: 0, freeAt: [] };
    else if (cursor.row !== row) cursor = { ...cursor, row, column: 0, rowNumber: cursor.rowNumber + 1 };
    cursors.set(cell.table, cursor);
    const { freeAt, rowNumber } = cursor;
    while ((freeAt[cursor.column] ?? 0) > rowNumber) cursor.column++;
    places.set(cell, { row, column: cursor.column });
    const end = Math.min(cursor.column + (cell.numbers?.colspan || 1), MAX_ALIGNED_COLUMNS);
    for (let column = cursor.column; column < end; column++)
      freeAt[column] = rowNumber + (cell.numbers?.rowspan || 1);
    cursor.column = Math.max(end, cursor.column + 1);
  }
  return places;
}

/** Stray text can cut a row into many pieces. Only the first is filled to its whole width. */
const firstCells = new WeakMap<Box, CellPosition>();

/** Rows from the paragraphs of one table. A row ends at its last cell with text. */
export function cellGrid(texts: [CellPosition, string][]): string[][] {
  const rows: string[][] = [];
  let row: string[] = [];
  let previous: CellPosition | undefined;
  let maxFilled = 0;
  for (const [place, text] of texts) {
    const line = text.replaceAll('\n', ' ');
    if (place.row !== previous?.row) {
      rows.push((row = []));
      maxFilled = firstCells.getOrInsert(place.row, place) === place ? Infinity : MAX_ALIGNED_COLUMNS;
    }
    while (row.length < Math.min(place.column, maxFilled)) row.push('');
    row.push(place === previous ? `${row.pop()} ${line}` : line);
    previous = place;
  }
  return rows;
}
