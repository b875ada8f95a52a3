/**
 * The order in which a page is read. Most files hold their text in that order, which is the only guide to the cells of
 * a table. So it is kept, except between columns of prose and between parts that lie one above the other.
 */
import { isSameRow, splitWhere, type Line } from './lines.ts';

const MIN_LINES = 3;
const MAX_COLUMNS = 8;
/** In ems. */
const MIN_WIDTH = 9;
const MIN_HEIGHT = 8;

const widthOf = ({ left, right }: Line): number => right - left;
const isProse = (line: Line): boolean => widthOf(line) > MIN_WIDTH * line.size && !line.isMonospace;
const medianWidth = (lines: Line[]): number => lines.map(widthOf).sort((a, b) => a - b)[lines.length >> 1]!;

/** The lines of each column, or of each part of the page that has no columns. */
export function columnsOf(lines: Line[], depth = 1): Line[][] {
  const gutter = depth < MAX_COLUMNS ? findGutter(lines) : undefined;
  if (!gutter) return splitAtTurns(stacked(lines));
  const { x, top } = gutter;
  const spans = (line: Line): boolean => (line.left < x && line.right > x) || line.y < top;
  const rows = splitWhere(
    lines.toSorted((a, b) => a.y - b.y),
    (a, b) => !isSameRow(a, b),
  );
  const places = new Map(lines.map((line, at) => [line, at]));
  return splitWhere(rows, (a, b) => a.some(spans) !== b.some(spans)).flatMap((bandRows) => {
    const band = bandRows.flat().sort((a, b) => places.get(a)! - places.get(b)!);
    const sides = [band.filter(({ left }) => left < x), band.filter(({ left }) => left >= x)];
    if (band.some(spans) || !sides.every((side) => side.some(isProse))) return splitAtTurns(stacked(band));
    return sides.flatMap((side) => columnsOf(side, depth + 1));
  });
}

/** A column of prose beside a listing or a table shows where the text leaps up and to the right of it. */
function splitAtTurns(lines: Line[]): Line[][] {
  const leaps = (a: Line, b: Line): boolean => a.y - b.y > MIN_HEIGHT * b.size && b.left > a.right;
  const parts = splitWhere(lines, leaps);
  const isColumn = (part: Line[], next: Line[]): boolean =>
    part.filter((line) => isProse(line) && line.right < next[0]!.left).length >
    Math.max(MIN_HEIGHT, part.length / 4);
  const columns = splitWhere(parts, isColumn).map((group) => group.flat());
  return columns.flatMap((column, at) => {
    // A figure or a title above both columns is a part of its own.
    const edge = columns[at + 1]?.[0]!.left ?? Infinity;
    const start = column.findLastIndex(({ right }) => right > edge) + 1;
    return [column.slice(0, start), column.slice(start)].filter((part) => part.length > 0);
  });
}

/** Columns, unlike those of a table, are about equally wide, and most of their lines fill them. */
function findGutter(lines: Line[]): { x: number; top: number } | undefined {
  const prose = lines.filter(isProse).sort((a, b) => a.left - b.left);
  const edges = splitWhere(prose, (a, b) => b.left - a.left > 0.3 * a.size)
    .filter((edge) => edge.length >= MIN_LINES)
    .sort((a, b) => b.length - a.length)
    .slice(0, 2 * MAX_COLUMNS)
    .sort((a, b) => a[0]!.left - b[0]!.left);
  const fills = (column: Line[]): boolean => {
    const width = medianWidth(column);
    const [{ left, size }, [top, bottom]] = [column[0]!, extentOf(column)];
    const all = lines.filter(
      (line) => Math.abs(line.left - left) < size && line.y >= top && line.y <= bottom,
    );
    return column.filter((line) => widthOf(line) > 0.75 * width).length >= 0.5 * all.length;
  };
  for (const second of edges) {
    const x = second[0]!.left - 0.4 * second[0]!.size;
    const [top, bottom] = extentOf(second);
    for (const edge of edges) {
      const first = edge.filter(({ right }) => right < x);
      if (first.filter(({ y, size }) => y > top - size && y < bottom + size).length < MIN_LINES) continue;
      const ratio = medianWidth(first) / medianWidth(second);
      if (ratio > 0.7 && ratio < 1.4 && fills(first) && fills(second)) {
        // The edge may be that of an indented passage, and the column then begins further left.
        const end = first.reduce((most, { right }) => Math.max(most, right), -Infinity);
        const crossing = lines.filter(({ left, right }) => left > end && right > x);
        const middle = crossing.reduce((least, { left }) => Math.min(least, left), x);
        const proseTop = Math.min(top, extentOf(first)[0]) - 3 * second[0]!.size;
        return { x: middle, top: Math.min(proseTop, topByOrder(lines, second, middle)) };
      }
    }
  }
  return undefined;
}

/** A column may begin with a listing or a table. The file then goes there from the foot of the column before it. */
function topByOrder(lines: Line[], prose: Line[], x: number): number {
  const members = new Set(prose);
  const end = lines.findIndex((line) => members.has(line));
  const turn = lines.slice(0, end).findLastIndex(({ left }) => left < x);
  const [top] = extentOf(lines.slice(turn + 1, end + 1));
  return turn >= 0 && lines[turn]!.y > lines[end]!.y ? top - lines[end]!.size : Infinity;
}

function extentOf(lines: Line[]): [top: number, bottom: number] {
  let [top, bottom] = [Infinity, -Infinity];
  for (const { y } of lines) [top, bottom] = [Math.min(top, y), Math.max(bottom, y)];
  return [top, bottom];
}

/** Puts the parts of a page from top to bottom, provided that none stands beside another. */
function stacked(lines: Line[]): Line[] {
  const jumps = (a: Line, b: Line): boolean =>
    !isSameRow(a, b) && (b.y < a.y ? b.left < a.right : b.y - a.y > 2 * a.size);
  const parts = splitWhere(lines, jumps)
    .map((part) => ({ part, extent: extentOf(part) }))
    .sort((a, b) => a.extent[0] - b.extent[0]);
  const overlaps = parts.some(({ extent }, at) => at > 0 && extent[0] <= parts[at - 1]!.extent[1]);
  return overlaps ? lines : parts.flatMap(({ part }) => part);
}
