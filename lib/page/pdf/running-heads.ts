/** Finds running heads, feet and page numbers: what stands apart at a page's edge and recurs there on other pages. */
import { isSameRow, splitWhere, type Line } from './lines.ts';
import type { Sheet } from './runs.ts';

export type LinedSheet = Omit<Sheet, 'runs'> & { lines: Line[] };

interface EdgeRow {
  page: number;
  lines: Line[];
  text: string;
  /** Its height on the page and its size, which a running head keeps while its words change. */
  place: string;
}

/** The share of a page's height, at either end, in which they are looked for. */
const MARGIN = 0.2;
const MAX_ROWS = 3;
const PAGE_NUMBER =
  /^[-–— [(]*(?:(?:page|seite|página|pagina|p\.) )?(\d+|[ivxl]+)(?: ?(?:\/|of|von|de|sur|di) ?\d+)?[-–— \])]*$/i;

export function withoutRunningHeads(sheets: LinedSheet[], bodySize: number): LinedSheet[] {
  const rows = sheets.flatMap(edgeRows);
  const found = new Set<Line>();
  for (const group of Map.groupBy(rows, ({ place }) => place).values()) {
    const isLarge = group[0]!.lines[0]!.size > 1.15 * bodySize;
    const signs = group.map((row) => signsOf(row, isLarge));
    const seen = new Set(group.flatMap(({ page }, at) => signs[at]!.map((sign) => `${page} ${sign}`)));
    const recurs = ({ page }: EdgeRow, at: number): boolean =>
      signs[at]!.some((sign) => [-2, -1, 1, 2].some((step) => seen.has(`${page + step} ${sign}`)));
    const recurring = group.filter(recurs);
    // Where most rows recur, the rest are the heads of short chapters. Where few do, it is by chance.
    const share = recurring.length / group.length;
    const heads = share >= 0.8 && !isLarge ? group : share >= 0.5 ? recurring : [];
    for (const { lines } of [...heads, ...group.filter(isOwnNumber)])
      for (const line of lines) found.add(line);
  }
  const kept = sheets.map((sheet) => ({ ...sheet, lines: sheet.lines.filter((line) => !found.has(line)) }));
  // A file of labels or forms has nothing else.
  return kept.some(({ lines }) => lines.length > 0) ? kept : sheets;
}

/** What a row may share with those of nearby pages: its words, or a number that keeps step with the pages. */
function signsOf({ page, text }: EdgeRow, isLarge: boolean): string[] {
  // Headings such as "Exercise 3" can keep step too.
  if (isLarge && !PAGE_NUMBER.test(text)) return [text];
  const numbers = [
    /^\W*(\d+)(?![.,]?\d)/.exec(text),
    /(?<![\d.,])(\d+)(?: ?(?:\/|\p{L}+) ?\d+)?\W*$/u.exec(text),
  ];
  const steps = numbers.flatMap((match) => (match ? `+${Number(match[1]) - page}` : []));
  return [PAGE_NUMBER.test(text) && !/\d/.test(text) ? 'roman' : text, ...steps];
}

const isOwnNumber = ({ page, text }: EdgeRow): boolean => PAGE_NUMBER.exec(text)?.[1] === String(page);

function edgeRows({ page, top, bottom, lines }: LinedSheet): EdgeRow[] {
  const rows = splitWhere(
    lines.toSorted((a, b) => a.y - b.y),
    (a, b) => !isSameRow(a, b),
  );
  const groups = splitWhere(rows, ([a], [b]) => b!.y - a!.y > 1.6 * Math.min(a!.size, b!.size));
  const margin = MARGIN * (bottom - top);
  const isSmall = (group: Line[][] | undefined): group is Line[][] => (group?.length ?? Infinity) <= MAX_ROWS;
  const [head, foot] = [groups[0], groups.at(-1)];
  const edges = new Set([
    ...(isSmall(head) && head.at(-1)![0]!.y < top + margin ? head : []),
    ...(isSmall(foot) && foot[0]![0]!.y > bottom - margin ? foot : []),
  ]);
  // A publisher's stamp often stands below the page's own foot.
  const inner = groups.at(-2);
  if (isSmall(foot) && isSmall(inner) && inner[0]![0]!.y > bottom - margin / 2)
    for (const row of inner) edges.add(row);
  return [...edges].map((row) => {
    const lines = row.toSorted((a, b) => a.left - b.left);
    const text = lines
      .map((line) => line.text)
      .join(' ')
      .slice(0, 300);
    return { page, lines, text, place: `${Math.round(lines[0]!.y / 4)} ${Math.round(lines[0]!.size)}` };
  });
}
