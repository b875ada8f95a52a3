/** A text as hashes of its phrases, by which to tell what it shares with another text, or with its earlier self. */

const [SAMPLE_SIZE, HASH_BYTES] = [20, 3];
/** No notice is longer, with all the menus around it. */
const MAX_WORDS = 10_000;
/** In characters. A sample looks no further for three words, since encoded data has no end of a word for megabytes. */
const REACH = 1000;
const [SPACE, QUOTE, SLASH, NINE, TAG_START, FIRST_IDEOGRAPH] = [0x20, 0x22, 0x2f, 0x39, 0x3c, 0x2e80];

/** JSON and HTML may have no spaces between their words. */
const isInWord = (code: number): boolean => code > SPACE && code !== QUOTE && code !== TAG_START;
/** These scripts have no spaces, so each character counts as a word. */
const endsWord = (code: number): boolean => !isInWord(code) || code >= FIRST_IDEOGRAPH;
const mix = (hash: number, next: number): number => Math.imul(hash ^ (hash >>> 15) ^ next, 0x9e3779b1);

/** Hashes of the next words. That of a word with a digit or a slash, which may be a time, an id or a path, is odd. */
function wordsOf(text: string, from: number, most: number, to = text.length): number[] {
  const words: number[] = [];
  let [hash, isFigure] = [0, false];
  for (let at = from; at <= to && words.length < most; at++) {
    const code = at < text.length ? text.charCodeAt(at) : SPACE;
    if (isInWord(code)) hash = mix(hash, code);
    isFigure ||= code >= SLASH && code <= NINE;
    if (hash === 0 || !endsWord(code)) continue;
    words.push(isFigure ? hash | 1 : hash & ~1);
    hash = 0;
    isFigure = false;
  }
  return words;
}

/** A phrase is three words, in which all figures count as the same. A figure is also a phrase by itself. */
function phraseAt(words: number[], at: number): number {
  let hash = mix(0, words[at]!);
  if ((words[at]! & 1) === 0)
    for (let next = at + 1; next < at + 3; next++) hash = mix(hash, words[next]! & 1 || (words[next] ?? 0));
  return hash >>> (32 - 8 * HASH_BYTES);
}

/** Undefined for a text that is too long to be a notice. */
export function phrasesOf(text: string): Uint32Array | undefined {
  const words = wordsOf(text, 0, MAX_WORDS);
  return words.length < MAX_WORDS
    ? new Uint32Array(words.length).map((_, at) => phraseAt(words, at))
    : undefined;
}

const packed = Buffer.alloc(SAMPLE_SIZE * HASH_BYTES);

/** Phrases from all over a text, in a form to be stored. It takes no longer for a long text than for a short one. */
export function sampleOf(text: string): string {
  let end = 0;
  for (let part = 0; part < SAMPLE_SIZE; part++) {
    let start = Math.floor(((part + 0.5) * text.length) / SAMPLE_SIZE);
    const [from, to] = [Math.max(0, start - REACH), Math.min(text.length, start + REACH)];
    while (start > from && !endsWord(text.charCodeAt(start - 1))) start--;
    const words = wordsOf(text, start, 3, to);
    if (words.length > 0) end = packed.writeUIntBE(phraseAt(words, 0), end, HASH_BYTES);
  }
  return packed.toString('base64url', 0, end);
}

export function phrasesInSample(sample: string): number[] {
  const bytes = Buffer.from(sample, 'base64url');
  return Array.from({ length: bytes.length / HASH_BYTES }, (_, at) =>
    bytes.readUIntBE(at * HASH_BYTES, HASH_BYTES),
  );
}

/** Each phrase once and in order, as `countShared` needs them. */
export const distinct = (phrases: Uint32Array): Uint32Array =>
  phrases.toSorted().filter((phrase, at, all) => phrase !== all[at - 1]);

export function countShared(one: Uint32Array, other: Uint32Array): number {
  let [shared, at] = [0, 0];
  for (const phrase of one) {
    while (at < other.length && other[at]! < phrase) at++;
    if (other[at] === phrase) shared++;
  }
  return shared;
}
