/** A spreadsheet runs text that begins like a formula; an apostrophe before it keeps it text. */

/** Text that has such apostrophes of its own gets one more, so that reading can always take one off. */
function needsGuard(text: string): boolean {
  return /^'*\s*[=+\-@＝＋－＠]/.test(text) && !/^[+-](\d+([.,]\d+)?|\.\d+)(e[+-]?\d+)?$/i.test(text);
}

export function guardedCell(text: string): string {
  return needsGuard(text) ? `'${text}` : text;
}

export function unguardedCell(cell: string): string {
  return cell[0] === "'" && needsGuard(cell.slice(1)) ? cell.slice(1) : cell;
}
