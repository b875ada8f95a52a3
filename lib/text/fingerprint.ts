/**
 * A fingerprint is the first 96 bits of MurmurHash3 (x86, 128 bits, seed 0), Austin Appleby's public-domain
 * hash. State files hold fingerprints, so they must never change. They are no defence against forgery.
 */
const [C1, C2, C3, C4] = [0x239b961b, 0xab0e9789 | 0, 0x38b34ae5, 0xa1e38b93 | 0];

/** In 32-bit words. */
export const FINGERPRINT_LENGTH = 3;

/** Writes the fingerprint of some bytes to `out`, from index `at`. */
export function fingerprint(view: DataView, start: number, end: number, out: Int32Array, at: number): void {
  let h1 = 0;
  let h2 = 0;
  let h3 = 0;
  let h4 = 0;
  let next = start;
  for (; next + 16 <= end; next += 16) {
    h1 = stir(h1 ^ scramble(view.getInt32(next, true), C1, 15, C2), 19, h2, 0x561ccd1b);
    h2 = stir(h2 ^ scramble(view.getInt32(next + 4, true), C2, 16, C3), 17, h3, 0x0bcaa747);
    h3 = stir(h3 ^ scramble(view.getInt32(next + 8, true), C3, 17, C4), 15, h4, 0x96cd1c35 | 0);
    h4 = stir(h4 ^ scramble(view.getInt32(next + 12, true), C4, 18, C1), 13, h1, 0x32ac3b17);
  }
  const length = end - start;
  h1 ^= scramble(lastWord(view, next, end), C1, 15, C2) ^ length;
  h2 ^= scramble(lastWord(view, next + 4, end), C2, 16, C3) ^ length;
  h3 ^= scramble(lastWord(view, next + 8, end), C3, 17, C4) ^ length;
  h4 ^= scramble(lastWord(view, next + 12, end), C4, 18, C1) ^ length;
  const sum = (h1 + h2 + h3 + h4) | 0;
  h2 = avalanche(h2 + sum);
  h3 = avalanche(h3 + sum);
  h1 = (avalanche(sum) + h2 + h3 + avalanche(h4 + sum)) | 0;
  out[at] = h1;
  out[at + 1] = h2 + h1;
  out[at + 2] = h3 + h1;
}

const scratch = Buffer.alloc(1 << 14);
const scratchView = viewOf(scratch);

/** The same for a text's bytes in UTF-8. */
export function fingerprintText(text: string, out: Int32Array, at: number): void {
  if (3 * text.length <= scratch.length) return fingerprint(scratchView, 0, scratch.write(text), out, at);
  const bytes = Buffer.from(text);
  fingerprint(viewOf(bytes), 0, bytes.length, out, at);
}

export function viewOf(bytes: ArrayBufferView): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** Lets each bit of a word change every other. */
export function avalanche(word: number): number {
  const once = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

function scramble(word: number, before: number, turn: number, after: number): number {
  const product = Math.imul(word, before);
  return Math.imul((product << turn) | (product >>> (32 - turn)), after);
}

function stir(lane: number, turn: number, neighbour: number, constant: number): number {
  return (Math.imul(((lane << turn) | (lane >>> (32 - turn))) + neighbour, 5) + constant) | 0;
}

/** A word with zeros for the bytes from `end` on. */
function lastWord(view: DataView, start: number, end: number): number {
  if (start + 4 <= end) return view.getInt32(start, true);
  let word = 0;
  for (let at = end - 1; at >= start; at--) word = (word << 8) | view.getUint8(at);
  return word;
}
