/** What a word is, in every script. */
import { CountTable, entriesOf, hashUnit } from './count-table.ts';
import { composed } from './tidy.ts';

/** Letters and digits, joined by apostrophes, the Catalan and Hebrew inner marks, and Persian and Indic joiners. */
const WORD = /[\p{L}\p{N}](?:[\p{L}\p{M}\p{N}]|['·״\u200c\u200d](?=[\p{L}\p{M}])){0,1000}/gu;
/** Scripts written without spaces between words. */
export const UNSPACED =
  /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}ー\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Mymr}\p{sc=Tibt}]/u;
/** Soft hyphens, word joiners, direction marks and variation selectors. */
const INVISIBLE = /[\u00ad\u200e\u200f\u2060\ufeff]|\p{Variation_Selector}/gu;
/** The segmenter's time grows with the square of a string's length. */
const SEGMENTER_WINDOW = 200;

/** The one spelling under which a word is counted. */
export function normalText(text: string): string {
  if (!/[^ -~]/.test(text)) return text.toLowerCase();
  // The lower case of the Turkish İ would be an i with a second dot.
  const lower = composed(text.replace(INVISIBLE, '')).replaceAll('İ', 'i').toLowerCase();
  return lower.replaceAll('’', "'").normalize();
}

export function wordsOf(text: string): string[] {
  const words = normalText(text).match(WORD) ?? [];
  return UNSPACED.test(text) ? words.flatMap((word) => (UNSPACED.test(word) ? segment(word) : word)) : words;
}

let segmenter: Intl.Segmenter | undefined;

function segment(run: string): string[] {
  // A fixed locale gives the same words on every machine; the dictionaries go by script.
  segmenter ??= new Intl.Segmenter('en', { granularity: 'word' });
  const words: string[] = [];
  for (let start = 0; start < run.length;) {
    const parts = Array.from(
      segmenter.segment(run.slice(start, start + SEGMENTER_WINDOW)),
      (part) => part.segment,
    );
    // The window's edge may have cut its last words short.
    if (start + SEGMENTER_WINDOW < run.length) parts.splice(Math.max(1, parts.length - 3));
    for (const part of parts) start += part.length;
    words.push(...parts.filter((part) => /^[\p{L}\p{N}]/u.test(part)));
  }
  return words;
}

/** Units that are never part of a word. The list need not be complete: `wordsOf` has the last say. */
const IS_GAP = new Uint8Array(1 << 16).fill(1, 0, 0x80);
for (const unit of Buffer.from("'0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"))
  IS_GAP[unit] = 0;
for (const mark of '\u00a0\u3000、。，：；！？（）「」“”«»—') IS_GAP[mark.charCodeAt(0)] = 1;

/** Bounds the memory for runs, and the work that is left when a signal comes. */
const MAX_RUN_UNITS = 1 << 21;

/** Counts the runs between gaps as they stand, so that the costly rules see each distinct run once. */
export class WordCounter {
  private runs = new CountTable();
  private readonly words = new CountTable();

  addText(text: string): void {
    const { runs } = this;
    let start = 0;
    let hash = 0;
    for (let at = 0; at <= text.length; at++) {
      const unit = at < text.length ? text.charCodeAt(at) : 0;
      if (IS_GAP[unit] === 0) {
        hash = hashUnit(hash, unit);
        continue;
      }
      if (at > start) runs.addSlice(text, start, at, hash, 1);
      start = at + 1;
      hash = 0;
    }
    if (runs.unitCount > MAX_RUN_UNITS) this.counts();
  }

  addWord(word: string, count: number): void {
    this.words.add(word, count);
  }

  /** The words so far. */
  counts(): CountTable {
    for (const [run, count] of entriesOf(this.runs))
      for (const word of wordsOf(run)) this.addWord(word, count);
    this.runs = new CountTable();
    return this.words;
  }
}
