/** From the runs on a PDF's pages to typed blocks in reading order. */
import type { Block } from '../../html/blocks/blocks.ts';
import { columnsOf } from './columns.ts';
import { joinLines } from './hyphens.ts';
import { linesOf } from './lines.ts';
import { withNotesDeferred } from './margin-notes.ts';
import { BULLET, endsSentence, paragraphsOf, rowsOf, type Paragraph } from './paragraphs.ts';
import { mendRightToLeft } from './right-to-left.ts';
import { withoutRunningHeads } from './running-heads.ts';
import { isSameSize, lengthOf, markMonospace, prevailing, type Sheet } from './runs.ts';

const MAX_HEADING_LENGTH = 250;
const NOTE_MARK = /(?<=\p{L}{3}) ?[∗⋆†‡]$/u;
const SECTION_NUMBER = /^(?:\d+|[A-Z](?=\.))(?:\.\d+)*\.? /;

/** `title` is the largest text of the first page, if any stands out. */
export function layOut(sheets: Sheet[]): { blocks: Block[]; title: string } {
  markMonospace(sheets.flatMap(({ runs }) => runs));
  const lined = sheets.map((sheet) => ({
    ...sheet,
    lines: linesOf(sheet).filter(({ text }) => text !== ''),
  }));
  const lines = lined.flatMap((sheet) => sheet.lines);
  if (lines.length === 0) return { blocks: [], title: '' };
  mendRightToLeft(lines);
  let prose = lines.filter((line) => !line.isMonospace);
  // A typescript is not code.
  if (lengthOf(prose) < 0.05 * lengthOf(lines)) for (const line of (prose = lines)) line.isMonospace = false;
  const bodySize = prevailing(prose, ({ size }) => Math.round(10 * size) / 10);
  const bodyFont = prevailing(prose, ({ font }) => font);
  const pages = withoutRunningHeads(lined, bodySize);
  const columns = pages.map(({ lines, page }) =>
    columnsOf(lines).map((column) => rowsOf(withNotesDeferred(column), page)),
  );
  const paragraphs = paragraphsOf(columns.flat(), bodySize);
  const texts = joinLines(paragraphs.map((rows) => rows.map(({ text }) => text)));

  const isHeading = (rows: Paragraph, at: number): boolean => {
    const [first, text, next] = [rows[0]!, texts[at]!, paragraphs[at + 1]?.[0]];
    if (text.length > MAX_HEADING_LENGTH || !/\p{L}{2}/u.test(text) || /\t|\. \. \./.test(text)) return false;
    if (first.size > 1.12 * bodySize) return true;
    // At the size of the text, a heading is a short line in a font of its own, with text below it.
    const hasOwnFont = rows.every((row) => !row.fonts.includes(bodyFont) && !row.isMonospace);
    if (!hasOwnFont || first.size < 0.93 * bodySize || endsSentence({ text }) || /^[\p{Ll}#%/]/u.test(text))
      return false;
    if (BULLET.test(text) || !next || next.y < first.y || next.text.includes('\t')) return false;
    return (
      SECTION_NUMBER.test(text) ||
      (rows.length === 1 && next.font === bodyFont && next.right - next.left > 15 * next.size)
    );
  };
  const headings = new Set(paragraphs.filter(isHeading));
  // What stands large between a title and the first section is the authors and the date.
  for (let at = paragraphs.length - 2; at > 0; at--) {
    const [rows, next] = [paragraphs[at]!, paragraphs[at + 1]!];
    const isByline =
      rows[0]!.page === 1 && rows[0]!.size < 1.3 * bodySize && !SECTION_NUMBER.test(texts[at]!);
    if (isByline && next[0]!.size > 1.12 * bodySize && rows[0]!.size < 1.02 * next[0]!.size)
      headings.delete(rows);
  }
  const levelOf = levelsOf([...headings].map(([row]) => row!.size));

  const blocks = paragraphs.map((rows, at): Block => {
    const text = texts[at]!;
    if (headings.has(rows)) return { type: 'heading', level: levelOf(rows[0]!.size), text };
    if (rows.every((row) => row.isMonospace)) return { type: 'code', text: codeOf(rows) };
    // A dash or a number stays in the text, since it may be a minus or a part of a date.
    const bullet = /^[–*-]/.test(text) ? undefined : BULLET.exec(text)?.[0];
    return bullet
      ? { type: 'list_item', level: 1, text: text.slice(bullet.length) }
      : { type: 'paragraph', text };
  });

  // A stamp along the edge, as arXiv prints it, is on a sheet of its own.
  const front = new Set(columns.find((sheet) => sheet.flat().length > 0)?.flat());
  let title: Paragraph | undefined;
  for (const rows of headings)
    if (front.has(rows[0]!) && rows[0]!.size > 1.02 * (title?.[0]!.size ?? 0)) title = rows;
  return { blocks, title: title ? texts[paragraphs.indexOf(title)]!.replace(NOTE_MARK, '') : '' };
}

/** The largest headings are of level 1. */
function levelsOf(sizes: number[]): (size: number) => number {
  const steps: number[] = [];
  for (const size of sizes.toSorted((a, b) => b - a))
    if (steps.length < 6 && !isSameSize(size, steps.at(-1) ?? 0)) steps.push(size);
  return (size) => steps.findIndex((step) => isSameSize(step, size)) + 1 || 6;
}

function codeOf(rows: Paragraph): string {
  const edge = rows.reduce((least, { left }) => Math.min(least, left), Infinity);
  const indent = ({ left, size }: Paragraph[0]): number =>
    Math.min(80, Math.round((left - edge) / (0.57 * size)));
  return rows.map((row) => ' '.repeat(indent(row)) + row.text).join('\n');
}
