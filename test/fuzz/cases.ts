/** Makes inputs from a reader's samples, and judges how a reader takes them. */
import { InputError, UsageError } from '../../lib/base/errors.ts';
import { FailureError } from '../../lib/records/failures.ts';
import { seeded } from '../support/random.ts';

export interface Reader {
  /** Valid inputs that reach most of its code. Each `¤` becomes a number that differs in each repeat. */
  samples: string[];
  /** Bits of its syntax, to put in anywhere. */
  pieces: string[];
  read: (input: string) => unknown;
}

/** The parts of an input. Those at odd places are repeated to make it grow. */
export type Case = string[];

const ANY_TEXT = [
  ...' \n\r\t\0"\'\\/%&#:;,.-_=*()[]{}<>a0Aé漢ก🌳\u0301\u0316\u00a0\u200d\ud83c\ufeff',
  '¤',
  '__proto__',
];

/** A sample with a few changes, in which up to three stretches are chosen to grow. */
export function makeCase({ samples, pieces }: Reader, seed: string): Case {
  const { below, pick } = seeded(seed);
  const junk = () =>
    Array.from({ length: 1 + below(3) * below(2) }, () => pick(below(3) ? pieces : ANY_TEXT)).join('');
  const tokens: string[] = pick(samples).match(pick([/\w+|[^]/gu, /<[^<>]*>|[^<\n]*\n|[^<\n]+|</g]))!;
  for (let changes = below(6); changes > 0; changes--) tokens.splice(below(tokens.length), below(4), junk());
  const starts = Array.from({ length: 1 + below(3) }, () => below(tokens.length + 1)).sort((a, b) => a - b);
  const parts: Case = [];
  let at = 0;
  for (const start of starts) {
    parts.push(tokens.slice(at, start).join(''));
    const from = Math.max(at, start);
    at = from + pick([0, 0, 1, 1, 2, 3, below(8), below(30)]);
    parts.push(tokens.slice(from, at).join('') || junk() || ' ');
  }
  return [...parts, below(8) ? tokens.slice(at).join('') : ''];
}

/** The input in which each repeated part has grown to about `size` characters. */
export function inputOf(parts: Case, size: number): string {
  const copy = (part: string, number: number) => part.replaceAll('¤', String(1e6 + number));
  const grown = (part: string) => {
    const length = Math.ceil(size / part.length);
    return part.includes('¤')
      ? Array.from({ length }, (_, n) => copy(part, n)).join('')
      : part.repeat(length);
  };
  return parts.map((part, at) => (at % 2 ? grown(part) : copy(part, 0))).join('');
}

/** The repeated parts, each in « » amid the text around it. */
export function describe(parts: Case): string {
  const short = (part: string) => (part.length > 60 ? `${part.slice(0, 20)}…${part.slice(-40)}` : part);
  return JSON.stringify(parts.map((part, at) => (at % 2 ? `«${part}»` : short(part))).join(''));
}

/** Reads an input. A refusal in the product's own words is an answer; any other exception is thrown on. */
export async function tryReading({ read }: Reader, input: string): Promise<void> {
  try {
    JSON.stringify(await read(input));
  } catch (error) {
    if (![InputError, UsageError, FailureError].some((type) => error instanceof type)) throw error;
  }
}

const LAST_SIZE = 2_560_000;
/** Shorter times are mostly noise, and a bounded search may take this long before it is refused. */
const [MIN_MS, LONG_MS] = [3, 1500];

/**
 * Makes the input four times as large for as long as its time seems to grow faster than that. Linear time then grows
 * 4-fold and quadratic time 16-fold. Returns what is wrong, if anything.
 */
export async function findGrowth(msAt: (size: number) => Promise<number>, firstSize = 2500) {
  let before = await msAt(firstSize);
  for (let size = 4 * firstSize; size <= LAST_SIZE; size *= 4) {
    const ms = await msAt(size);
    if (ms < MIN_MS || (ms < 6 * before && ms < size / 50)) break;
    if (ms > LONG_MS) {
      // One more doubling tells lasting growth from a pause of the collector, and from work that has a limit.
      const after = ms > 8 * before ? await msAt(2 * size) : 0;
      if (after < 3 * ms) break;
      return `${[before, ms, after].map(Math.round).join(', ')} ms at sizes ${size / 4}, ${size}, ${2 * size}`;
    }
    before = ms;
  }
  return undefined;
}
