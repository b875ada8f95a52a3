/** A note in the margin is printed right after the line that it stands beside, in the middle of a sentence or a word. */
import { isSameRow, type Line } from './lines.ts';
import { endsSentence } from './paragraphs.ts';
import { isSameSize } from './runs.ts';

/** In ems. */
const MIN_WIDTH = 20;
const MIN_LINES = 4;

/** Moves such notes to the end of their paragraphs. */
export function withNotesDeferred(column: Line[]): Line[] {
  const wide = column.filter(({ left, right, size }) => right - left > MIN_WIDTH * size);
  const left = wide.reduce((least, line) => Math.min(least, line.left), Infinity);
  const right = wide.reduce((most, line) => Math.max(most, line.right), -Infinity);
  const isOutside = (line: Line): boolean => line.right < left || line.left > right;
  // Where most lines have something beside them, it is a table.
  if (wide.length < MIN_LINES || column.filter(isOutside).length > 0.6 * wide.length) return column;
  const goesOn = (line: Line, next: Line): boolean =>
    line.right > right - 3 * line.size &&
    isSameSize(line.size, next.size) &&
    !isSameRow(line, next) &&
    next.y > line.y &&
    next.y - line.y < 1.7 * line.size &&
    !(endsSentence(line) && Math.abs(next.left - line.left) > 0.7 * line.size);

  const ordered: Line[] = [];
  const deferred: Line[] = [];
  let beside: Line[] = [];
  let last: Line | undefined;
  const place = (lines: Line[]): void => lines.forEach((line) => ordered.push(line));
  for (const line of column) {
    if (isOutside(line)) {
      beside.push(line);
      continue;
    }
    // What hangs before the next line is its label.
    const isNote = beside.length === 0 || (last !== undefined && isSameRow(last, beside[0]!));
    if (last && isNote && goesOn(last, line)) beside.forEach((note) => deferred.push(note));
    else place([...deferred.splice(0), ...beside]);
    ordered.push(line);
    [beside, last] = [[], line];
  }
  return [...ordered, ...deferred, ...beside];
}
