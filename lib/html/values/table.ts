/** The rows of a table of data, as records that its header names. */
import type { JsonRecord } from '../../records/types.ts';
import { counted } from '../dom/budget.ts';
import { isElement, type Element } from '../dom/nodes.ts';
import { compileSelector, selectAll, textOf, textWith } from '../dom/select.ts';
import { isHidden } from '../tokens/tags.ts';
import { cellGrid, CellPlacer, laysOutPage, type CellPlace } from '../tokens/tables.ts';
import { countHeaderRows, hasBoldHeader, isHeaderCell, type Row } from './table-header.ts';

const [TABLE, PAGE_PART] = [compileSelector('table'), compileSelector('table, h1, nav')];

const shownChildren = (parent: Element, names: RegExp): Element[] =>
  parent.childNodes.filter(
    (child): child is Element => isElement(child) && names.test(child.tagName) && !isHidden(child.tag, child),
  );

/** A cell may say all that it has to with a tick or a flag. */
const altText = (element: Element): string | undefined =>
  element.tagName === 'img' ? ` ${element.attribute('alt') ?? ''} ` : undefined;

/** These tables, and the tables in those elements that are none. */
export function tablesAmong(elements: Element[]): Element[] {
  return [
    ...new Set(
      elements.flatMap((element) => (element.tagName === 'table' ? element : selectAll(TABLE, element))),
    ),
  ];
}

/** None for a table that only lays out a page. */
export function tableRecords(table: Element): { record: JsonRecord; columns: string[]; element: Element }[] {
  const sections = [/^thead$/, /^tbody$/, /^tfoot$/].flatMap((name) => shownChildren(table, name));
  const rows = sections.flatMap((section) =>
    shownChildren(section, /^tr$/).map((element): Row => ({
      element,
      section,
      cells: shownChildren(element, /^t[dh]$/),
    })),
  );
  const filled = rows.filter(({ cells }) => cells.length > 0);
  const markedCount = countHeaderRows(filled);
  const isLayout = laysOutPage({
    isPresentation: /^(?:presentation|none)$/.test(table.attribute('role') ?? ''),
    hasHeader: markedCount > 0 && filled[markedCount - 1]?.cells.length !== 1,
    holdsPage: selectAll(PAGE_PART, table, 1).length > 0,
    hasColumns: filled.length > 1 && (markedCount > 0 || filled.some(({ cells }) => cells.length > 1)),
  });
  if (isLayout) return [];
  const headerCount = markedCount || Number(hasBoldHeader(filled));

  const placer = new CellPlacer();
  const span = (cell: Element, name: string): number => Number.parseInt(cell.attribute(name) ?? '1');
  const texts = rows.flatMap(({ element, section, cells }) => {
    // A row without cells still uses up a row of the spans above it.
    if (cells.length === 0) placer.place(element, section);
    return cells.map((cell): [CellPlace, string] => [
      placer.place(element, section, span(cell, 'colspan'), span(cell, 'rowspan')),
      textOf(cell) || textWith(cell, altText),
    ]);
  });
  const grid = cellGrid(texts);
  const header = grid.slice(0, headerCount);
  const names = columnNames(
    header,
    grid.reduce((width, row) => Math.max(width, row.length), 0),
  );
  // A long table says its header again now and then.
  const repeats = new Set(header.map((row) => row.join('\t')));
  return grid.flatMap((cells, index) => {
    const { element, cells: own } = filled[index]!;
    if (
      index < headerCount ||
      !cells.some(Boolean) ||
      ((markedCount === 0 || own.every(isHeaderCell)) && repeats.has(cells.join('\t')))
    )
      return [];
    return {
      element,
      columns: names,
      record: Object.fromEntries(names.map((name, column) => [counted(name), cells[column] ?? ''])),
    };
  });
}

/** The texts above a column, from the top down. A title that stands above all columns is left out. */
function columnNames(header: string[][], width: number): string[] {
  const isTitle = (row: string[]): boolean => width > 1 && row.every((text) => text === row[0]);
  const rows = header.filter((row) => !isTitle(row));
  const uses = new Map<string, number>();
  function unique(name: string): string {
    const use = (uses.get(name) ?? 0) + 1;
    uses.set(name, use);
    return use === 1 ? name : unique(`${name}_${use}`);
  }
  return Array.from({ length: width }, (_, column) => {
    const parts = new Set(rows.map((row) => counted(row[column] ?? '')).filter(Boolean));
    return unique([...parts].join(' ').replace(/\s+/g, ' ') || `column_${column + 1}`);
  });
}
