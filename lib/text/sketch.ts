/**
 * A sketch is a small sample of a text's shingles, by one-permutation MinHash: each shingle falls into one of
 * 512 bins, and a bin keeps a byte of its least hash, or 0. State files hold sketches, so they must never change.
 */
import { avalanche } from './fingerprint.ts';
import { normalText, UNSPACED } from './tokens.ts';

export const BINS = 512;

/** A shingle is the shortest stretch that weighs this much: 3 words or kana, 2 Han characters, 6 of Thai. */
const SHINGLE_WEIGHT = 6;
const WORD_WEIGHT = 2;
const [UNKNOWN, GAP, IN_WORD] = [0, -1, -2];
/** For each UTF-16 unit, one of the above or its weight as a token by itself. */
const roles = new Int8Array(1 << 16);

function roleOf(unit: number): number {
  const character = String.fromCharCode(unit);
  if (!/[\p{L}\p{M}\p{N}\p{Cs}]/u.test(character)) return GAP;
  if (!UNSPACED.test(character)) return IN_WORD;
  if (/\p{sc=Han}/u.test(character)) return 3;
  return /[\p{sc=Hira}\p{sc=Kana}ー]/u.test(character) ? 2 : 1;
}

const least = new Int32Array(BINS);
const EMPTY = 0x7fffffff;
/** The latest tokens, in a ring. */
const hashes = new Int32Array(8);
const weights = new Uint8Array(8);

/** Takes a token in, and samples the shingle that it ends. */
function addToken(index: number, hash: number, weight: number, isLast = false): void {
  hashes[index & 7] = hash;
  weights[index & 7] = weight;
  let shingle = 0;
  let total = 0;
  for (let at = index; at >= 0 && total < SHINGLE_WEIGHT; at--) {
    shingle = avalanche(shingle + hashes[at & 7]!);
    total += weights[at & 7]!;
  }
  if (total < SHINGLE_WEIGHT && !isLast) return;
  const bin = shingle & (BINS - 1);
  least[bin] = Math.min(least[bin]!, shingle >>> 9);
}

/** Fills `sketch`, whatever the text's case, spacing and punctuation. Returns false if it has no words. */
export function sketchText(original: string, sketch: Uint8Array): boolean {
  const text = normalText(original);
  least.fill(EMPTY);
  let tokens = 0;
  let word = 0;
  for (let at = 0; at <= text.length; at++) {
    const unit = at < text.length ? text.charCodeAt(at) : 0;
    if (roles[unit] === UNKNOWN) roles[unit] = roleOf(unit);
    const role = roles[unit]!;
    if (role === IN_WORD) {
      word = Math.imul(word ^ (word >>> 15) ^ unit, 0x2c1b3c6d);
      continue;
    }
    if (word !== 0) addToken(tokens++, word, WORD_WEIGHT);
    if (role !== GAP) addToken(tokens++, Math.imul(unit, 0x297a2d39), role);
    word = 0;
  }
  if (tokens === 0) return false;
  // A text lighter than a shingle is its own.
  addToken(tokens - 1, hashes[(tokens - 1) & 7]!, weights[(tokens - 1) & 7]!, true);
  for (let bin = 0; bin < BINS; bin++) sketch[bin] = least[bin] === EMPTY ? 0 : 1 + (least[bin]! % 255);
  return true;
}

/** Estimates the share of two texts' shingles that both have (their Jaccard index), from sketches as words. */
export function similarity(a: Int32Array, aAt: number, b: Int32Array, bAt: number): number {
  let used = 0;
  let different = 0;
  for (let index = 0; index < BINS / 4; index++) {
    const aBins = a[aAt + index]!;
    const bBins = b[bAt + index]!;
    used += nonZeroBytes(aBins | bBins);
    different += nonZeroBytes(aBins ^ bBins);
  }
  return (used - different) / used;
}

function nonZeroBytes(word: number): number {
  const flags = ((((word & 0x7f7f7f7f) + 0x7f7f7f7f) | word) >>> 7) & 0x01010101;
  return Math.imul(flags, 0x01010101) >>> 24;
}
