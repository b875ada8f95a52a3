/** A page's title without the name of its site. */

/** What stands between the parts of a title. */
const SEPARATOR = /( [-–—·•»«:/~]{1,2} | ?[|｜] ?)/;
const MAX_PARTS = 12;

/**
 * The parts of `title` that one of the page's `headings` repeats, or else all but a first or last part that
 * is one of `siteNames`. Nothing is cut without such evidence.
 */
export function headlineOf(title: string, headings: () => string[], siteNames: () => string[]): string {
  // Separators are at the odd places.
  const pieces = title.split(SEPARATOR);
  if (pieces.length === 1 || pieces.length > 2 * MAX_PARTS) return title;
  const sites = new Set(siteNames().map(lettersOf));
  if (sites.has(lettersOf(pieces.at(-1)!))) pieces.splice(-2);
  else if (sites.has(lettersOf(pieces[0]!))) pieces.splice(0, 2);
  const repeated = new Set(headings().map(lettersOf));
  for (let end = pieces.length; end > 0; end -= 2) {
    for (let start = 0; start < end; start += 2) {
      const part = pieces.slice(start, end).join('');
      const letters = lettersOf(part);
      // A site's name, which comes last more often than first, may be a heading too. It is seldom the longer part.
      const mayBeHeadline = start === 0 || 2 * part.length > title.length;
      if (letters && mayBeHeadline && repeated.has(letters) && !sites.has(letters)) return part;
    }
  }
  return pieces.join('') || title;
}

function lettersOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
}
