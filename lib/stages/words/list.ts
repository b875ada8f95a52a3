/** Counts as a sorted list of records. */
import { free } from '../../base/typed-arrays.ts';
import { parseOwn } from '../../records/exact-json.ts';
import { readerOf } from '../../text/string-table.ts';
import { normalText, tokensOf } from '../../text/tokens.ts';
import { figuresIn, type CountStyle, type WordCounter } from './counter.ts';

export type WordCount = {
  /** With `ngrams`, words with a space between them. */
  word: string;
  count: number;
  /** Missing if a list that was merged did not have it. */
  documents?: number;
};

export interface WordOptions extends CountStyle {
  sort?: 'word' | 'count';
  minLength?: number;
  minCount?: number;
  /** Also words that have no letter. */
  numbers?: boolean;
  stopWords?: readonly string[];
}

const BATCH_SIZE = 1024;

/** The entries that the options ask for, by group and then by word or count, in batches. */
export function* wordList(counter: WordCounter, options: WordOptions): Generator<WordCount[]> {
  const { sort, minCount = 1, by } = options;
  const all = counter.counts();
  const { strings, size, parts, width, hasDocuments } = all;
  const { countOf, documentsOf } = figuresIn(all);
  const partOf = (entry: number, at: number): number => (parts ? parts[entry * width + at]! : entry);
  const first = by === undefined ? 0 : 1;
  const read = readerOf(strings);
  const isWanted = wordTest(options);
  const wanted = Uint8Array.from({ length: strings.size }, (_, entry) => Number(isWanted(read(entry))));

  let order: Uint32Array = new Uint32Array(size);
  let length = 0;
  for (let entry = 0; entry < size; entry++) {
    let at = first;
    while (at < width && wanted[partOf(entry, at)] === 1) at++;
    if (at === width && countOf(entry) >= minCount) order[length++] = entry;
  }
  order = order.subarray(0, length);

  // The last key first, since each sort keeps the order of equals.
  const ranks = counter.strings.ranks();
  const sortByPart = (at: number): Uint32Array =>
    sortedBy(order, ranks.length, (entry) => ranks[partOf(entry, at)]!);
  for (let at = width - 1; at >= first; at--) order = sortByPart(at);
  if (sort === 'count') {
    const counts = new Set<number>();
    for (const entry of order) counts.add(countOf(entry));
    const places = new Map([...counts].sort((a, b) => b - a).map((count, place) => [count, place]));
    order = sortedBy(order, places.size, (entry) => places.get(countOf(entry))!);
  }
  if (first > 0) order = sortByPart(0);

  // The words of n-grams come again and again, so their strings are made once.
  const texts = parts && Array.from({ length: strings.size }, (_, entry) => read(entry));
  for (let start = 0; start < length; start += BATCH_SIZE) {
    yield Array.from(order.subarray(start, start + BATCH_SIZE), (entry) => {
      let word = texts ? texts[partOf(entry, first)]! : read(entry);
      for (let at = first + 1; at < width; at++) word += ` ${texts![partOf(entry, at)]}`;
      const count = countOf(entry);
      const record = hasDocuments ? { word, count, documents: documentsOf(entry) } : { word, count };
      return by === undefined ? record : { [by]: parseOwn(texts![partOf(entry, 0)]!), ...record };
    });
  }
}

/** A word of a merged list may be an n-gram, each of whose words has to pass. */
function wordTest(options: WordOptions): (text: string) => boolean {
  const { minLength = 1, numbers = false, stopWords = [] } = options;
  const stopTokens = stopWords.flatMap((text) => text.split(/\s+/)).flatMap((run) => tokensOf(run, options));
  const stopped = new Set(stopTokens.map(({ text }) => normalText(text)));
  const passes = (word: string): boolean =>
    (numbers || /\p{L}/u.test(word)) &&
    (minLength <= 1 || [...word].length >= minLength) &&
    !(stopped.size > 0 && stopped.has(normalText(word)));
  return (text) => (text.includes(' ') ? text.split(' ').every(passes) : passes(text));
}

/** A counting sort, which takes linear time. Keys are below `keyCount`, and `entries` are used up. */
function sortedBy(entries: Uint32Array, keyCount: number, keyOf: (entry: number) => number): Uint32Array {
  const keys = entries.map(keyOf);
  const starts = new Uint32Array(keyCount + 1);
  for (let at = 0; at < keys.length; at++) starts[keys[at]! + 1]!++;
  for (let key = 1; key < keyCount; key++) starts[key]! += starts[key - 1]!;
  const sorted = new Uint32Array(entries.length);
  for (let at = 0; at < keys.length; at++) sorted[starts[keys[at]!]!++] = entries[at]!;
  free(keys, entries);
  return sorted;
}
