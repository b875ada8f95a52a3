/** Tells tables of data from tables that lay out a page, and puts cells in their columns. */
import { CellPlacer, laysOutPage, type CellPlace } from '../tokens/tables.ts';
import { headingLevel, type Box } from './box.ts';
import type { Paragraph } from './tree.ts';

/** A cell with more paragraphs than this holds a part of the page, and not a value. */
const MAX_PARAGRAPHS_IN_CELL = 5;

export function findLayoutTables(
  paragraphs: Paragraph[],
  cellOf: (paragraph: Paragraph) => Box | undefined,
): Set<Box> {
  const withPage = new Set<Box>();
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
    if (holdsPage || paragraph.box.pre) withPage.add(table);
    if (table.parent.table) withPage.add(table.parent.table);
    if (previous !== cell && previous?.parent === cell.parent) withColumns.add(table);
    previous = cell;
  }
  const isLayout = (table: Box): boolean =>
    laysOutPage({
      isPresentation: table.role === 'presentation',
      holdsPage: withPage.has(table),
      hasColumns: withColumns.has(table),
    });
  return new Set(
    counts
      .keys()
      .map(({ table }) => table!)
      .filter(isLayout),
  );
}

export function placeCells(boxes: Box[]): Map<Box, CellPlace> {
  const places = new Map<Box, CellPlace>();
  const placers = new Map<Box | undefined, CellPlacer>();
  for (const cell of boxes.filter(({ tag }) => tag.isCell)) {
    const placer = placers.getOrInsertComputed(cell.table, () => new CellPlacer());
    places.set(
      cell,
      placer.place(cell.parent, cell.parent.parent, cell.numbers?.colspan, cell.numbers?.rowspan),
    );
  }
  return places;
}
