/** A sketch of the words with which a text begins, by which two texts are known to say much the same. */

const [SKETCH_BYTES, HEAD_LENGTH] = [16, 500];
const [SPACE, SLASH, NINE, FIRST_IDEOGRAPH] = [0x20, 0x2f, 0x39, 0x2e80];

const bits = Buffer.alloc(SKETCH_BYTES);

/** Each word sets one bit. One with a digit or a slash sets none, since it may be a time, an id or a path. */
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

const countBits = (byte: number): number => (byte === 0 ? 0 : 1 + countBits(byte & (byte - 1)));
