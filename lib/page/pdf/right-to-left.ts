/** Mends what goes wrong when Arabic or Hebrew, which is printed from left to right, is turned around to be read. */
import { countOf } from '../../text/count.ts';
import type { Line } from './lines.ts';

const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}]/gu;
const [SIGNS, MIRRORED] = ['()[]{}«»', ')(][}{»«'];
/** A vowel sign has no width, and so can land past the space after its word. */
const STRAY_VOWELS = / ([\u05b0-\u05bc\u064b-\u065f\u0670]+) ?/g;

export function mendRightToLeft(lines: Line[]): void {
  const turned = lines.filter(({ text }) => countOf(RIGHT_TO_LEFT, text) > countOf(/[a-z]/gi, text));
  // Some programs name a bracket by its shape and others by its meaning. Which comes first in a line tells them apart.
  const firsts = turned.map(({ text }) => /[()[\]]/.exec(text)?.[0]).join('');
  const isByShape = countOf(/[)\]]/g, firsts) > 2 * countOf(/[([]/g, firsts);
  for (const line of turned) {
    line.text = line.text.replace(STRAY_VOWELS, '$1 ').trimEnd();
    if (isByShape) line.text = line.text.replace(/[()[\]{}«»]/g, (sign) => MIRRORED[SIGNS.indexOf(sign)]!);
  }
}
