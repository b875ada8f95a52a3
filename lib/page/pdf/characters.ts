/* eslint-disable no-control-regex -- PDF.js gives a glyph's number where its font does not say what it stands for */
/** Gives runs the characters that their glyphs stand for, and U+FFFD where that cannot be known. */
import { countOf } from '../../text/count.ts';
import { lengthOf, type Run } from './runs.ts';

export const UNKNOWN = '\ufffd';

const tableFrom = (first: number, characters: string): [string, string][] =>
  characters.split(' ').map((text, at) => [String.fromCharCode(first + at), text]);

/** TeX's bitmap fonts come without names for their glyphs. This is its T1 encoding, and OT1's last two ligatures. */
const TEX = new Map([
  ...tableFrom(0x00, '` ´ ˆ ˜ ¨ ˝ ˚ ˇ ˘'),
  ...tableFrom(0x0e, 'ffi ffl “ ” „ « » – —'),
  ...tableFrom(0x19, 'ı ȷ ff fi fl ffi ffl'),
]);
const TEX_LIGATURE = /[a-z][\x0e\x0f\x1b-\x1f][a-z]|(?:^| )[\x1c\x1d][a-z]{2}/g;
/** TeX's bullet, and those of Symbol and Wingdings. */
const BULLET = /^[\x88\uf0b7\uf0a7\uf0d8\uf076\uf0fc](?= |$)/;
const CONTROL = /[\0-\x08\x0e-\x1f\x7f-\x9f]/g;
/** Ligatures, the shaped forms of Arabic, and the radicals that some fonts give for whole ideographs. */
const PRESENTATION_FORM = /[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]/g;
/** Glyph numbers look like letters too. They give themselves away by the space, which is mostly glyph 1 or 3. */
const GARBLED_SHARE = 0.08;

export function decodeRuns(runs: Run[]): void {
  for (const run of runs) run.text = run.text.replace(BULLET, '•');
  const fonts = [...Map.groupBy(runs, ({ font }) => font).values()];
  const count = (font: Run[], pattern: RegExp): number =>
    font.reduce((sum, { text }) => sum + countOf(pattern, text), 0);
  const isFromTex = count(runs, TEX_LIGATURE) > 0;
  for (const font of fonts) {
    const hasWords = count(font, /[a-z]{2}/g) > 0;
    const isTex = isFromTex && hasWords && count(font, /[\x01\x03]/g) < 0.03 * lengthOf(font);
    if (isTex) for (const run of font) run.text = run.text.replace(CONTROL, (code) => TEX.get(code) ?? code);
    // A font that has real spaces has real letters as well.
    const controls = count(font, CONTROL);
    const isGarbled = controls > GARBLED_SHARE * lengthOf(font) && controls > 2 * count(font, / /g);
    for (const run of font) {
      run.text = run.text
        .replace(isGarbled ? /\S/gu : CONTROL, UNKNOWN)
        .replace(PRESENTATION_FORM, (form) => form.normalize('NFKC'));
    }
  }
}

export const ACCENTS = '`´ˆ˜¨˝˚ˇ˘¯˙¸˛^~';
const MARKS = '\u0300\u0301\u0302\u0303\u0308\u030b\u030a\u030c\u0306\u0304\u0307\u0327\u0328\u0302\u0303';

/** TeX prints an accent, steps back, and prints the letter under it. Other programs print the letter first. */
export function joinAccent(before: Run, after: Run): void {
  const overlap = before.right - after.left;
  if (overlap < 0.15 * after.size || overlap > 1.1 * after.size) return;
  const accented = (letter: string, accent: string): string | undefined =>
    ACCENTS.includes(accent) && /[^\P{L}\p{Lm}]/u.test(letter)
      ? (letter.replace('ı', 'i').replace('ȷ', 'j') + MARKS[ACCENTS.indexOf(accent)]!).normalize()
      : undefined;
  const [last, first] = [before.text.at(-1) ?? ' ', after.text[0] ?? ' '];
  const letter = accented(first, last) ?? accented(last, first);
  if (letter === undefined) return;
  before.text = before.text.slice(0, -1);
  after.text = letter + after.text.slice(1);
}
