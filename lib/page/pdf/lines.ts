/** Runs joined into lines. A wide gap ends a line, since a column or a cell may begin there. */
import { superscriptOf } from '../../text/superscript.ts';
import { joinAccent } from './characters.ts';
import { prevailing, type Run, type Sheet } from './runs.ts';

export interface Line extends Run {
  /** All its fonts; `font` is the one of most of its text. */
  fonts: string[];
}

/** In ems. */
const WORD_GAP = 0.12;
const COLUMN_GAP = 0.8;

export const isSameRow = (a: Run, b: Run): boolean => Math.abs(a.y - b.y) < 0.6 * Math.max(a.size, b.size);

/** Cuts a list before each item for which `isBreak` holds. */
export function splitWhere<Item>(items: Item[], isBreak: (before: Item, item: Item) => boolean): Item[][] {
  const groups: Item[][] = [];
  for (const [at, item] of items.entries()) {
    if (at === 0 || isBreak(items[at - 1]!, item)) groups.push([item]);
    else groups.at(-1)!.push(item);
  }
  return groups;
}

export function linesOf({ runs, isMirrored }: Sheet): Line[] {
  return inRows(withoutOverprint(runs)).flatMap((row) => {
    if (isMirrored) row.sort((a, b) => a.left - b.left);
    const isApart = (a: Run, b: Run): boolean =>
      b.left - a.right > COLUMN_GAP * Math.max(a.size, b.size) || b.right < a.left - a.size;
    return splitWhere(row, isApart).map(lineOf);
  });
}

const STARTS_WORD = /^[\p{L}\d]/u;
const WORDS = /\p{L}{2} \p{L}{2}/u;

/** TeX hangs these signs from their top, so that their `y` is well above the line. */
const isHung = ({ text }: Run): boolean => /^[∑∏∐∫∮√⋃⋂⋀⋁⨁⨂()[\]{}⟨⟩|∣∥ ]+$/.test(text);

/** The parts of a tall formula may be far from each other, but are near the line's own text and carry on from it. */
function inRows(runs: Run[]): Run[][] {
  const rows: Run[][] = [];
  /** The last run that stood on the line, and how far the row has come. */
  let [level, right] = [runs[0]!, -Infinity];
  for (const run of runs) {
    const [row, em] = [rows.at(-1), level.size];
    const isSmall = run.size < 0.9 * em;
    const reach = isHung(run) || isHung(level) ? 1.2 : isSmall ? 0.8 : 0.1;
    const isInFormula =
      Math.abs(run.y - level.y) < reach * em &&
      run.left > level.right - 0.3 * em &&
      run.left < right + COLUMN_GAP * em;
    if (row && (isInFormula || isSameRow(row.at(-1)!, run))) {
      row.push(run);
      right = Math.max(right, run.right);
      if (!isHung(run) && !(isSmall && isInFormula)) level = run;
    } else {
      rows.push([run]);
      [level, right] = [run, run.right];
    }
  }
  // A formula that is displayed by itself has no one line, and is left in its parts.
  return rows.flatMap((row) =>
    row.some(({ text }) => WORDS.test(text)) ? [row] : splitWhere(row, (a, b) => !isSameRow(a, b)),
  );
}

/** Bold and shadows can be made by printing a letter, a word or a whole page again, slightly to one side. */
function withoutOverprint(runs: Run[]): Run[] {
  const printed = new Map<string, Run>();
  const kept: Run[] = [];
  for (const run of runs) {
    const reach = Math.min(0.15 * run.size, (0.5 * (run.right - run.left)) / run.text.length);
    const [column, row] = [run.left / run.size, run.y / run.size];
    const keyAt = (x: number, y: number): string => `${Math.floor(3 * x)} ${Math.floor(3 * y)} ${run.text}`;
    const isCopy = [-0.15, 0.15].some((dx) =>
      [-0.15, 0.15].some((dy) => {
        const other = printed.get(keyAt(column + dx, row + dy));
        return (
          other && Math.abs(other.left - run.left) < reach && Math.abs(other.y - run.y) < 0.15 * run.size
        );
      }),
    );
    if (isCopy) continue;
    printed.set(keyAt(column, row), run);
    kept.push({ ...run });
  }
  return kept;
}

/** PDF.js joins the second print of a letter or word to the first print of the next, so the two runs overlap. */
function dropRepeat(before: Run, after: Run): void {
  const overlap = before.right - after.left;
  if (overlap < 0.15 * after.size || after.text === '' || before.font !== after.font) return;
  const expected = (overlap * after.text.length) / (after.right - after.left);
  const longest = Math.min(after.text.length, Math.ceil(2 * expected), 200);
  let best = 0;
  for (let length = Math.max(1, Math.floor(expected / 2)); length <= longest; length++) {
    const isNearer = best === 0 || Math.abs(length - expected) < Math.abs(best - expected);
    if (isNearer && before.text.endsWith(after.text.slice(0, length))) best = length;
  }
  before.text = before.text.slice(0, before.text.length - best);
  // It does not part the two prints of a very narrow letter.
  if (best !== 1) return;
  if (/^.?(?:([ijlI.,:;'])\1| )+$/.test(before.text)) before.text = before.text.replace(/(\S)\1/g, '$1');
}

function lineOf(runs: Run[]): Line {
  // A long address or command is often set a little smaller than the words around it.
  const usual = prevailing(runs, (run) => run.size);
  const size =
    runs.find((run) => run.text.length > 3 && run.size > usual && run.size < 1.2 * usual)?.size ?? usual;
  const y = prevailing(
    runs.filter((run) => run.size === size),
    (run) => run.y,
  );
  const font = prevailing(runs, (run) => run.font);
  const collides = new Set<Run>();
  let isInStack = false;
  for (const [at, run] of runs.slice(1).entries()) {
    const before = runs[at]!;
    const { length } = before.text;
    joinAccent(before, run);
    const isStacked = !isSameRow(before, run) && !isHung(before) && !isHung(run) && run.left < before.right;
    if (!isStacked) dropRepeat(before, run);
    const isLevel = Math.abs(before.y - run.y) < 0.1 * size;
    if (before.text.length === length && isLevel && before.right - run.left > 0.25 * size) collides.add(run);
    // A denominator must run neither into its numerator nor into the word after it. The same goes for limits.
    const endsStack: boolean = isInStack && run.size > before.size;
    if (isStacked || (endsStack && STARTS_WORD.test(run.text))) collides.add(run);
    isInStack = isStacked || (isInStack && !endsStack);
  }
  let [text, last, right] = ['', '', -Infinity];
  let wasRaised = false;
  for (const run of runs) {
    // A cell that is too narrow for its text runs into the next.
    const isSpaced = last !== '' && (run.left - right > WORD_GAP * size || collides.has(run));
    const isSmall = run.size < 0.9 * size;
    const isRaised = (isSmall || run.text.length < 4) && y - run.y > 0.2 * size && (isSmall || !isHung(run));
    let part = run.text;
    // The letter that marks a note or an address is no part of the word after it.
    const isAfterMark =
      wasRaised && !isRaised && /(?:^|\s)[a-z]$/.test(text.slice(-2)) && /^\p{Lu}\p{L}/u.test(part);
    if (isRaised) part = raised(part, isSpaced || wasRaised ? '' : last);
    else if (isSmall && run.y - y > 0.1 * size && /\d/.test(last)) part = part.replace(/^\d+/, lowered);
    text += isSpaced || isAfterMark ? ` ${part}` : part;
    [last, right, wasRaised] = [part.at(-1) ?? last, Math.max(right, run.right), isRaised];
  }
  return {
    text: text.replace(/\s+/g, ' ').trim().normalize(),
    left: runs[0]!.left,
    right,
    y,
    size,
    font,
    isMonospace:
      runs.every((run) => run.isMonospace || /^[^\p{L}\d]{1,2}$/u.test(run.text)) &&
      // The letters of Chinese, Japanese and Korean are all of one width in any font.
      runs.some((run) => run.isMonospace && /[!-\u2e7f]/.test(run.text)),
    fonts: [...new Set(runs.map((run) => run.font))],
  };
}

const lowered = (digits: string): string => digits.replace(/\d/g, (digit) => '₀₁₂₃₄₅₆₇₈₉'[Number(digit)]!);

/** An exponent or a note's mark must not become a part of the number or word that it follows. */
function raised(text: string, follows: string): string {
  const number = superscriptOf(text);
  if (number !== undefined) return number;
  const isEnding = /^(?:st|nd|rd|th|e|er|re|ère|ème|me|lle|o|[A-Z]+)$/.test(text);
  return /[\p{L}\d]/u.test(follows) && /^[\p{L}\d−-]/u.test(text) && !isEnding ? `^${text}` : text;
}
