/** The prints of a text's paragraphs. Any thread can make them. */
import { paragraphsOf } from '../../html/blocks/drop-lines.ts';
import {
  avalanche,
  fingerprint,
  FINGERPRINT_LENGTH,
  fingerprintText,
  viewOf,
} from '../../text/fingerprint.ts';
import { SENTENCE_END, TokenStream } from '../../text/token-stream.ts';
import { normalText } from '../../text/tokens.ts';

/** With `near`, one in `SAMPLING` runs of `SHINGLE_WORDS` words is kept, chosen by its hash. */
const [SHINGLE_WORDS, SAMPLING] = [5, 4];

const print = new Int32Array(FINGERPRINT_LENGTH);
/** State files hold what comes of these numbers, so they must never change. Case and punctuation are left out. */
const stream = new TokenStream({}, ({ kind, text }) => {
  if (kind === 'mark' && /^(?!-)\p{P}/u.test(text)) return undefined;
  fingerprintText(normalText(text), print, 0);
  return print[0]! >>> 1;
});

/**
 * Adds to `out` the number of paragraphs, and for each its number of words, its number of prints and those prints: one
 * for the whole, then the samples.
 */
export function printParagraphs(text: string, isNear: boolean, out: number[]): void {
  const paragraphs = paragraphsOf(text);
  out.push(paragraphs.length);
  for (const paragraph of paragraphs) {
    const words = stream.read(paragraph);
    let length = 0;
    for (let at = 0; at < words.length; at++) if (words[at] !== SENTENCE_END) words[length++] = words[at]!;
    const view = viewOf(words);
    const countAt = out.push(length, 0) - 1;
    const add = (start: number, end: number): void => {
      fingerprint(view, 4 * start, 4 * end, print, 0);
      out.push(print[0]!, print[1]!, print[2]!);
      out[countAt]!++;
    };
    add(0, length);
    for (let at = 0; isNear && at + SHINGLE_WORDS <= length; at++) {
      if (avalanche(words[at]! + 3 * words[at + 2]! + 5 * words[at + 4]!) % SAMPLING === 0)
        add(at, at + SHINGLE_WORDS);
    }
  }
}
