/** Tells which of a table's first rows name its columns. Rows without cells are not among those given. */
import { spend } from '../dom/budget.ts';
import { isElement, isText, type Element } from '../dom/nodes.ts';
import { textOf } from '../dom/select.ts';

export interface Row {
  element: Element;
  section: Element;
  cells: Element[];
}

export const isHeaderCell = (cell: Element): boolean => cell.tagName === 'th';

/** The rows that `thead` or `th` mark. */
export function countHeaderRows(rows: Row[]): number {
  const firstData = rows.findIndex(
    ({ section, cells }) =>
      section.tagName !== 'thead' &&
      !(cells.some(isHeaderCell) && cells.every((cell) => isHeaderCell(cell) || textOf(cell) === '')),
  );
  // In a table of nothing but `th`, the first row is the header.
  const count =
    firstData < 0 ? Math.max(1, rows.filter(({ section }) => section.tagName === 'thead').length) : firstData;
  if (count < 2) return count;
  // One cell across the table, below the names of the columns, is the first of the headings that group its rows.
  const [{ cells: names }, { section, cells }] = [rows[count - 2]!, rows[count - 1]!];
  const isGroupHeading =
    section.tagName !== 'thead' &&
    names.length > 1 &&
    cells.length === 1 &&
    Number(cells[0]!.attribute('colspan')) >= names.length;
  return isGroupHeading ? count - 1 : count;
}

/** Old pages and word processors mark the header only by setting it in bold, above a row that is not. */
export function hasBoldHeader([first, second]: Row[]): boolean {
  if (!first || !second || !first.cells.every(isAllBold)) return false;
  // Two columns with bold cells all down the first are labels and their values.
  const isLabelled = first.cells.length === 2 && isAllBold(second.cells[0]!);
  const names = first.cells.filter((cell) => textOf(cell) !== '');
  return names.length > 1 && !isLabelled && !second.cells.every(isAllBold);
}

function isAllBold(element: Element): boolean {
  spend(element.childNodes.length);
  if (element.tagName === 'b' || element.tagName === 'strong') return true;
  if (/font-weight\s*:\s*(?:bold|[7-9]00)/i.test(element.attribute('style') ?? '')) return true;
  return element.childNodes.every((child) =>
    isElement(child) ? isAllBold(child) : !isText(child) || child.value.trim() === '',
  );
}
