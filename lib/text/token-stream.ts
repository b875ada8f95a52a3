/** Turns texts into numbers, one for each token. The costly rules of tokens.ts see each distinct run only once. */
import { withRoom } from '../base/typed-arrays.ts';
import { hashUnit, StringTable } from './string-table.ts';
import { beginsInLowerCase, mayEndSentence, tokensOf, type Token, type TokenStyle } from './tokens.ts';

/** Stands in the stream between sentences, and may stand there twice. */
export const SENTENCE_END = -1;

const [SPACE, LINE_END] = [1, 2];
const GAPS = new Uint8Array(1 << 16).fill(SPACE, 0, 0x21).fill(SPACE, 0x2000, 0x200c);
for (const space of '\u00a0\u1680\u202f\u205f\u3000') GAPS[space.charCodeAt(0)] = SPACE;
for (const end of '\n\t\f\u0085\u2028\u2029') GAPS[end.charCodeAt(0)] = LINE_END;

const [MAY_END, BEGINS_LOWER] = [1, 2];
/** Bounds the memory for runs. */
const MAX_RUN_UNITS = 1 << 22;

export class TokenStream {
  private runs = new StringTable();
  /** For each run: its flags, and where its numbers end in `numbers`. They begin where those of the one before end. */
  private facts = new Int32Array(1 << 10);
  private numbers = new Int32Array(1 << 10);
  private stream = new Int32Array(1 << 10);

  /** `numberOf` gives a token's number, SENTENCE_END to put that in its place, or undefined to leave it out. */
  constructor(
    private readonly style: TokenStyle,
    private readonly numberOf: (token: Token) => number | undefined,
  ) {}

  /** The result holds until the next call. A line, or a cell of a table, ends a sentence. */
  read(text: string): Int32Array {
    if (this.runs.unitCount > MAX_RUN_UNITS) this.runs = new StringTable();
    const { runs } = this;
    // No unit gives more than a token and the end of a sentence, but for the few that NFC writes as three.
    const stream = (this.stream = withRoom(this.stream, 4 * text.length + 1));
    let [length, start, hash, mayEnd] = [0, 0, 0, false];
    for (let at = 0; at <= text.length; at++) {
      const unit = at < text.length ? text.charCodeAt(at) : 0x0a;
      const gap = GAPS[unit];
      if (gap === 0) {
        hash = hashUnit(hash, unit);
        continue;
      }
      if (at > start) {
        const known = runs.size;
        const run = runs.entryOfSlice(text, start, at, hash);
        if (run === known) this.learn(run, text.slice(start, at));
        const { facts, numbers } = this;
        const flags = facts[2 * run + 1]!;
        if (mayEnd && (flags & BEGINS_LOWER) === 0) stream[length++] = SENTENCE_END;
        for (let next = facts[2 * run]!; next < facts[2 * run + 2]!; next++)
          stream[length++] = numbers[next]!;
        mayEnd = (flags & MAY_END) !== 0;
      }
      if (gap === LINE_END) stream[length++] = SENTENCE_END;
      start = at + 1;
      hash = 0;
    }
    return stream.subarray(0, length);
  }

  private learn(run: number, text: string): void {
    const tokens = tokensOf(text, this.style);
    const facts = (this.facts = withRoom(this.facts, 2 * run + 3));
    let end = facts[2 * run]!;
    const numbers = (this.numbers = withRoom(this.numbers, end + 2 * tokens.length));
    for (const token of tokens) {
      const number = this.numberOf(token);
      if (number !== undefined) numbers[end++] = number;
      if (token.endsSentence) numbers[end++] = SENTENCE_END;
    }
    facts[2 * run + 1] = (mayEndSentence(text) ? MAY_END : 0) | (beginsInLowerCase(text) ? BEGINS_LOWER : 0);
    facts[2 * run + 2] = end;
  }
}
