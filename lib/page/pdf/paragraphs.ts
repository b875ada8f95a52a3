/** Printed lines gathered into paragraphs, across columns and pages. */
import { isSameRow, splitWhere, type Line } from './lines.ts';
import { commonest, isSameSize, prevailing } from './runs.ts';

/** A printed line, with a tab between its cells if it has any. */
export interface Row extends Line {
  page: number;
  lastCellLeft: number;
  /** The right edge of the lines that it stands among, and of its column. */
  margin: number;
  columnMargin: number;
}

export type Paragraph = Row[];

export const BULLET = /^(?:[•◦▪▫■□●○‣⁃∙·]\s*|[–*-]\s+)(?=\S)/;
const ITEM_NUMBER = /^\d{1,3}[.)]\s+/;
const SENTENCE_END = /[.!?:。！？：][\p{Pe}\p{Pf}"'“⁰¹²³⁴-⁹]{0,5}$/u;
const LEADERS = /(?:\. ?){4}\s?\S{1,5}$/;
export const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\u3000-\u303f\u30fb\u30fc\uff00-\uffef]/u;

export const endsSentence = ({ text }: { text: string }): boolean => SENTENCE_END.test(text.slice(-8));
const isBroken = ({ text }: Row): boolean => /\p{L}[-‐\u00ad]$/u.test(text.slice(-3));
const startsLow = ({ text }: Row): boolean => /^\p{Ll}/u.test(text);

export function rowsOf(column: Line[], page: number): Row[] {
  const columnMargin = column.reduce((most, { right }) => Math.max(most, right), -Infinity);
  return splitWhere(column, (a, b) => !isSameRow(a, b) || b.left < a.left).map((cells) => {
    const [first] = cells as [Line];
    let [text, lastCellLeft] = [first.text, first.left];
    for (let at = 1; at < cells.length; at++) {
      const cell = cells[at]!;
      const isLabel =
        at === 1 && /^(?:[^\p{L}\d]|\(?\w{1,3}[.)]|\w?[\d.]+)$/u.test(first.text) && cells.length === 2;
      const isCell = cell.left - cells[at - 1]!.right > 1.1 * cell.size && !isLabel;
      text += (isCell ? '\t' : ' ') + cell.text;
      if (isCell) lastCellLeft = cell.left;
    }
    const font = prevailing(cells, (cell) => cell.font);
    const { right } = cells.at(-1)!;
    return {
      text,
      left: first.left,
      right,
      y: first.y,
      size: prevailing(cells, (cell) => cell.size),
      font,
      isMonospace: cells.every((cell) => cell.isMonospace),
      fonts: [...new Set(cells.flatMap((cell) => cell.fonts))],
      page,
      lastCellLeft,
      margin: right,
      columnMargin,
    };
  });
}

export function paragraphsOf(columns: Row[][], bodySize: number): Paragraph[] {
  const leading = leadingOf(columns, bodySize);
  /** Small print is often set as far apart as the text, which is wide for its size. */
  const reach = (a: Row, b: Row): number => {
    if (isSameSize(a.size, bodySize)) return 1.2 * leading;
    const runsOn =
      a.size < bodySize &&
      a.right - a.left > 20 * a.size &&
      !endsSentence(a) &&
      (startsLow(b) || isBroken(a));
    return Math.max(1.2 * leading, runsOn ? 1.9 : 1.5);
  };
  const isClose = (a: Row, b: Row): boolean =>
    isSameSize(a.size, b.size) &&
    b.y > a.y &&
    b.y - a.y < reach(a, b) * a.size &&
    b.left < a.right &&
    b.right > a.left - 3 * a.size;
  const paragraphs: Paragraph[] = [];
  /** The last paragraph of running text, which notes or a caption may have followed. */
  let open: Paragraph | undefined;
  for (const column of columns) {
    let isAtTop = true;
    for (const stack of splitWhere(column, (a, b) => !isClose(a, b))) {
      const margin = stack.reduce((most, { right }) => Math.max(most, right), -Infinity);
      for (const [at, row] of stack.entries()) {
        row.margin = margin;
        const isBody = row.size > 0.93 * bodySize;
        const last = paragraphs.at(-1);
        let paragraph: Paragraph | undefined;
        if (at > 0)
          paragraph = [open, last].find(
            (each) => each?.at(-1) === stack[at - 1] && continues(each!, row, bodySize),
          );
        else if (isAtTop)
          paragraph = [isBody ? open : last].find((each) => each && resumes(each.at(-1)!, row));
        if (paragraph) paragraph.push(row);
        else paragraphs.push((paragraph = [row]));
        if (isBody) [open, isAtTop] = [paragraph, false];
      }
    }
  }
  return paragraphs;
}

/** The usual distance between the lines of a paragraph, in ems. */
function leadingOf(columns: Row[][], bodySize: number): number {
  const distances = columns.flatMap((rows) =>
    rows.flatMap((row, at) => {
      const distance = ((rows[at + 1]?.y ?? 0) - row.y) / row.size;
      const goesOn =
        isSameSize(row.size, bodySize) && !endsSentence(row) && row.right > row.columnMargin - 5 * row.size;
      return goesOn && !row.text.includes('\t') && distance > 0.8 && distance < 2.6
        ? Math.round(20 * distance) / 20
        : [];
    }),
  );
  return commonest(distances, (distance) => distance) ?? 1.25;
}

/** Whether the first word of `next` would not have fitted at the end of `row`. */
function isFull(row: Row, next: Row, margin: number): boolean {
  const word = UNSPACED.test(next.text[0]!) ? 2 : /^\S*/.exec(next.text)![0].length;
  return margin - row.right < ((word + 1) * (next.right - next.left)) / next.text.length + 1.5 * row.size;
}

function startsItem(row: Row, next: Row): boolean {
  if (BULLET.test(next.text) && !/^[–*-]/.test(next.text)) return true;
  const isMarked =
    BULLET.test(next.text) || ITEM_NUMBER.test(next.text) || /^(?:\[\d+\] |[⁰¹²³⁴-⁹])/.test(next.text);
  return (
    isMarked &&
    (endsSentence(row) ||
      next.left < row.left - 0.5 * row.size ||
      row.text[0] === next.text[0] ||
      ITEM_NUMBER.test(row.text))
  );
}

/** Whether `next`, which stands right below a paragraph, belongs to it. */
function continues(paragraph: Paragraph, next: Row, bodySize: number): boolean {
  const [first, row] = [paragraph[0]!, paragraph.at(-1)!];
  if (first.isMonospace && next.isMonospace && row.isMonospace) return true;
  if (startsItem(row, next) || LEADERS.test(row.text.slice(-20))) return false;
  // A title is broken where its sense allows.
  if (row.size > 1.3 * bodySize && row.font === next.font && !/^\d/.test(next.text)) return true;
  const shift = (next.left - row.left) / row.size;
  const isInLastCell = row.lastCellLeft > row.left && Math.abs(next.left - row.lastCellLeft) < row.size;
  if (isInLastCell || (isBroken(row) && startsLow(next) && shift > -4 && !next.text.includes('\t')))
    return true;
  if (row.text.includes('\t') && next.text.includes('\t')) return false;
  const isCentred =
    Math.abs(shift) > 0.3 && Math.abs(next.left + next.right - row.left - row.right) < row.size;
  if (
    !row.fonts.includes(next.font) &&
    !next.fonts.includes(row.font) &&
    !startsLow(next) &&
    row.right < row.columnMargin - row.size
  )
    return false;
  if (isCentred && !endsSentence(row)) return next.right - next.left < 1.5 * (row.right - row.left);
  // Only a paragraph's first line may be set in or out.
  if (Math.abs(shift) > 0.7 && (paragraph.length > 1 || Math.abs(shift) > 6)) return false;
  const isNarrow = row.margin - row.left < 0.6 * (row.columnMargin - row.left);
  const hasEnded = endsSentence(row) && !startsLow(next);
  if (
    hasEnded &&
    shift > 0.7 &&
    !BULLET.test(row.text) &&
    next.right > row.margin - row.size &&
    row.right < row.margin - row.size
  )
    return false;
  if (isNarrow && !startsLow(next) && !isBroken(row) && !UNSPACED.test(next.text[0]!)) return false;
  return isFull(row, next, row.margin);
}

/** Whether `next`, at the top of a column, takes up a sentence that `row` left unfinished. */
function resumes(row: Row, next: Row): boolean {
  if (!isSameSize(row.size, next.size) || row.isMonospace !== next.isMonospace) return false;
  if (row.isMonospace) return true;
  if (endsSentence(row) || BULLET.test(next.text) || `${row.text}${next.text}`.includes('\t')) return false;
  if (LEADERS.test(row.text.slice(-20)) || ITEM_NUMBER.test(next.text)) return false;
  const isLong = row.right - row.left > 12 * row.size && row.font === next.font;
  return (startsLow(next) || isBroken(row) || isLong) && isFull(row, next, row.columnMargin);
}
