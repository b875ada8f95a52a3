/**
 * TeX moves a narrow accent to the middle of its letter, and PDF.js takes that step for a space: "M ¨uller". Only the
 * page's drawing operations tell it from a real one, as in "der ¨uber". They are slow to get, so few pages are asked.
 */
import { ACCENTS } from './characters.ts';
import type { TextItem } from './runs.ts';

/** A glyph, or a step back. Both are in thousandths of an em. */
export type Shown = { unicode: string; width: number } | number;

const SPACED_ACCENT = new RegExp(`\\S [${ACCENTS}]$`);
const WORD_GAP = 150;

export const hasSpacedAccent = ({ str }: TextItem): boolean => SPACED_ACCENT.test(str.slice(-3));

/** `shown` has the argument of each operation that shows text. */
export function closeAccentGaps(items: TextItem[], shown: Shown[][]): void {
  /** Each accent that stands inside a word, with the letters before it. */
  const inWords = new Set<string>();
  for (const glyphs of shown) {
    let [word, gap] = ['', 0];
    for (const [at, glyph] of glyphs.entries()) {
      if (typeof glyph === 'number') {
        gap -= glyph;
        continue;
      }
      const back = glyphs[at + 1];
      if (ACCENTS.includes(glyph.unicode) && typeof back === 'number') {
        if (gap + glyph.width - back < WORD_GAP) inWords.add(word + glyph.unicode);
        word = '';
      } else word = glyph.unicode === ' ' ? '' : (gap < WORD_GAP ? word : '') + glyph.unicode;
      gap = 0;
    }
  }
  for (const item of items.filter(hasSpacedAccent)) {
    const closed = item.str.slice(0, -2) + item.str.at(-1)!;
    if (inWords.has(closed.slice(closed.lastIndexOf(' ') + 1))) item.str = closed;
  }
}
