/** Turns texts into numbers, one for each token. The costly rules of tokens.ts see each distinct run only once. */
import { withRoom } from '../base/typed-arrays.ts';
import {
  beginsInLowerCase,
  isLoneCloser,
  mayEndSentence,
  tokensOf,
  type Token,
  type TokenStyle,
} from './tokens.ts';

/** Stands in the stream between sentences, and may stand there twice. */
export const SENTENCE_END = -1;

const [SPACE, LINE_END] = [1, 2];
const GAPS = new Uint8Array(1 << 16).fill(SPACE, 0, 0x21).fill(SPACE, 0x2000, 0x200c);
for (const space of '\u00a0\u1680\u202f\u205f\u3000') GAPS[space.charCodeAt(0)] = SPACE;
for (const end of '\n\t\f\u0085\u2028\u2029') GAPS[end.charCodeAt(0)] = LINE_END;

const [IS_USED, MAY_END, CARRIES_ON, IS_CLOSER, FLAG_BITS] = [1, 2, 4, 8, 4];
const SLOT = 4;
/** Beyond these, all runs are forgotten. */
const [MAX_RUNS, MAX_NUMBERS] = [1 << 20, 1 << 22];

export class TokenStream {
  /**
   * A run is known by 64 bits of hash alone, so that one read from memory tells all about it. A slot has those, its flags
   * with the count of its numbers above them, and then its one number or else their place in `numbers`.
   */
  private slots = new Int32Array(SLOT << 8);
  private shift = 32 - 8;
  private runs = 0;
  private numbers = new Int32Array(1 << 8);
  private numberCount = 0;
  private stream = new Int32Array(1 << 8);

  /** `numberOf` gives a token's number, SENTENCE_END to put that in its place, or undefined to leave it out. */
  constructor(
    private readonly style: TokenStyle,
    private readonly numberOf: (token: Token) => number | undefined,
  ) {}

  /** The result holds until the next call. A line, or a cell of a table, ends a sentence. */
  read(text: string): Int32Array {
    // No unit gives more than a token and the end of a sentence, but for the few that NFC writes as three.
    this.stream = withRoom(this.stream, 4 * text.length + 1);
    return this.stream.subarray(0, this.fill(this.stream, text));
  }

  /** Returns how many numbers it has written. */
  private fill(stream: Int32Array, text: string): number {
    let length = 0;
    let start = 0;
    let high = 1;
    let low = 1;
    let mayEnd = false;
    for (let at = 0; at <= text.length; at++) {
      const unit = at < text.length ? text.charCodeAt(at) : 0x0a;
      const gap = GAPS[unit];
      if (gap === 0) {
        high = Math.imul(high ^ (high >>> 15) ^ unit, 0x9e3779b1);
        low = Math.imul((low ^ (low >>> 13)) + unit, 0x85ebca6b);
        continue;
      }
      if (at > start) {
        let slot = this.slotOf(high, low);
        if (this.slots[slot + 2] === 0) slot = this.learn(high, low, text.slice(start, at));
        const flags = this.slots[slot + 2]!;
        const first = this.slots[slot + 3]!;
        const count = flags >> FLAG_BITS;
        if (mayEnd && (flags & CARRIES_ON) === 0) stream[length++] = SENTENCE_END;
        if (count === 1) stream[length++] = first;
        else for (let next = first; next < first + count; next++) stream[length++] = this.numbers[next]!;
        mayEnd = (flags & (mayEnd ? MAY_END | IS_CLOSER : MAY_END)) !== 0;
      }
      if (gap === LINE_END) stream[length++] = SENTENCE_END;
      start = at + 1;
      high = low = 1;
    }
    return length;
  }

  /** The slot of a run, or the free one that it would get. */
  private slotOf(high: number, low: number): number {
    const { slots } = this;
    let slot = SLOT * (high >>> this.shift);
    while (slots[slot + 2] !== 0 && (slots[slot] !== high || slots[slot + 1] !== low)) {
      slot = (slot + SLOT) & (slots.length - 1);
    }
    return slot;
  }

  private learn(high: number, low: number, run: string): number {
    this.makeRoom();
    const tokens = tokensOf(run, this.style);
    const start = this.numberCount;
    const numbers = (this.numbers = withRoom(this.numbers, start + 2 * tokens.length));
    let end = start;
    for (const token of tokens) {
      const number = this.numberOf(token);
      if (number !== undefined) numbers[end++] = number;
      if (token.endsSentence) numbers[end++] = SENTENCE_END;
    }
    if (end - start > 1) this.numberCount = end;
    const flags =
      IS_USED |
      (mayEndSentence(run) ? MAY_END : 0) |
      (beginsInLowerCase(run) || isLoneCloser(run) ? CARRIES_ON : 0) |
      (isLoneCloser(run) && run.length === 1 ? IS_CLOSER : 0);
    return this.put(
      high,
      low,
      flags | ((end - start) << FLAG_BITS),
      end - start === 1 ? numbers[start]! : start,
    );
  }

  private put(high: number, low: number, flags: number, first: number): number {
    const slot = this.slotOf(high, low);
    const { slots } = this;
    slots[slot] = high;
    slots[slot + 1] = low;
    slots[slot + 2] = flags;
    slots[slot + 3] = first;
    return slot;
  }

  private makeRoom(): void {
    const old = this.slots;
    if (++this.runs >= MAX_RUNS || this.numberCount > MAX_NUMBERS) {
      old.fill(0);
      this.runs = this.numberCount = 0;
    } else if (2 * SLOT * this.runs > old.length) {
      this.slots = new Int32Array(2 * old.length);
      this.shift--;
      for (let at = 0; at < old.length; at += SLOT) {
        if (old[at + 2] !== 0) this.put(old[at]!, old[at + 1]!, old[at + 2]!, old[at + 3]!);
      }
    }
  }
}
