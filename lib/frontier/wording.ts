/** Sketches of a text's words, by which two texts are known to say much the same. */

const [SKETCH_BYTES, HEAD_LENGTH] = [16, 500];
const [SPACE, SLASH, NINE, FIRST_IDEOGRAPH] = [0x20, 0x2f, 0x39, 0x2e80];

const bits = Buffer.alloc(SKETCH_BYTES);

/** Each of the first words sets one bit. One with a digit or a slash sets none, since it may be a time, an id or a path. */
export function wordingOf(text: string): string {
  bits.fill(0);
  const end = Math.min(text.length, HEAD_LENGTH);
  let hash = 0;
  let isPlain = true;
  for (let at = 0; at <= end; at++) {
    const code = at < end ? text.charCodeAt(at) : SPACE;
    if (code > SPACE && code < FIRST_IDEOGRAPH) {
      hash = Math.imul(hash ^ code, 0x9e3779b1);
      isPlain &&= code < SLASH || code > NINE;
      continue;
    }
    if (hash !== 0 && isPlain) setBit(hash);
    // These scripts have no spaces, so each character counts as a word.
    if (code > SPACE) setBit(Math.imul(code, 0x9e3779b1));
    hash = 0;
    isPlain = true;
  }
  return bits.toString('base64url');
}

function setBit(hash: number): void {
  bits[hash >>> 28]! |= 1 << ((hash >>> 25) & 7);
}

/** Whether at least half of the words in either sketch are in both. A text without words is like no other. */
export function isWordedAlike(one: string, other: string): boolean {
  const [first, second] = [Buffer.from(one, 'base64url'), Buffer.from(other, 'base64url')];
  let [shared, unshared] = [0, 0];
  for (let at = 0; at < SKETCH_BYTES; at++) {
    shared += countBits(first[at]! & second[at]!);
    unshared += countBits(first[at]! ^ second[at]!);
  }
  return shared > 0 && shared >= unshared;
}

const PARITY_BYTES = 32;
/** Nearly the same texts have no more words than this, or than this share, that are not in both. */
const [MAX_ODD_WORDS, MAX_ODD_SHARE] = [24, 0.2];
const [QUOTE, TAG_START] = [0x22, 0x3c];

export interface Parity {
  bits: number[];
  words: number;
}

/** Each word of the whole text flips one bit, so the words that two texts share cancel out, however many they are. */
export function parityOf(text: string): Parity {
  const parity = { bits: Array<number>(PARITY_BYTES).fill(0), words: 0 };
  function flip(hash: number): void {
    parity.bits[hash >>> 27]! ^= 1 << ((hash >>> 24) & 7);
    parity.words++;
  }
  let hash = 0;
  for (let at = 0; at <= text.length; at++) {
    const code = at < text.length ? text.charCodeAt(at) : SPACE;
    // JSON and HTML may have no spaces between their words.
    const isInWord = code > SPACE && code !== QUOTE && code !== TAG_START;
    if (isInWord) hash = Math.imul(hash ^ code, 0x9e3779b1);
    if (hash === 0 || (isInWord && code < FIRST_IDEOGRAPH)) continue;
    flip(hash);
    hash = 0;
  }
  return parity;
}

/** Whether two texts differ in a few words only, such as a path, a time and an id. */
export function isNearlySame(one: Parity, other: Parity): boolean {
  const odd = one.bits.reduce((sum, byte, at) => sum + countBits(byte ^ other.bits[at]!), 0);
  return odd <= Math.min(MAX_ODD_WORDS, MAX_ODD_SHARE * one.words);
}

const countBits = (byte: number): number => (byte === 0 ? 0 : 1 + countBits(byte & (byte - 1)));
