/**
 * The n-gram table of eld, the Efficient Language Detector, packed by the build into one flat buffer.
 * As eld ships it, a script of nested objects, it costs each thread 0.5 s and 180 MB to load.
 */
import { readFileSync } from 'node:fs';

/** What eld's source holds. */
export interface EldData {
  languages: Record<number, string>;
  /** For each n-gram, its score in each language that has it. */
  ngrams: Record<string, Record<number, number>>;
  /** The character that stands for each UTF-8 byte in an n-gram. */
  dictionary: string[];
}

/** The file is a JSON header of this length, a hash table of [hash, offset], and runs of [language, score]. */
const HEADER_BYTES = 2048;
const SLOTS = 1 << 18;
const RUNS_AT = HEADER_BYTES + 8 * SLOTS;
const END_OF_RUN = 0xff;
/** eld stores each score less this. */
const BASE_SCORE = 53;
const SPACE = 0x20;

export function packModel({ languages, ngrams, dictionary }: EldData): Buffer {
  const header = JSON.stringify([Object.values(languages), dictionary.join('')]);
  const table = new Int32Array(2 * SLOTS);
  const runs = [END_OF_RUN];
  for (const [ngram, scores] of Object.entries(ngrams)) {
    const hash = hashOf(Buffer.from(ngram, 'latin1'), 0, ngram.length);
    table.set([hash, runs.length], slotOf(table, hash));
    runs.push(...Object.entries(scores).flat().map(Number), END_OF_RUN);
  }
  const padded = Buffer.alloc(HEADER_BYTES, ' ');
  padded.write(header);
  return Buffer.concat([padded, Buffer.from(table.buffer), Buffer.from(runs)]);
}

export class LanguageModel {
  readonly languages: string[];
  private readonly dictionary: Buffer;
  private readonly table: Int32Array;
  private readonly runs: Buffer;

  constructor(file = readFileSync(new URL('../../dist/languages.bin', import.meta.url))) {
    const [languages, dictionary] = JSON.parse(file.toString('utf8', 0, HEADER_BYTES)) as [string[], string];
    this.languages = languages;
    this.dictionary = Buffer.from(dictionary, 'latin1');
    this.table = new Int32Array(file.buffer, file.byteOffset + HEADER_BYTES, 2 * SLOTS);
    this.runs = file.subarray(RUNS_AT);
  }

  /** For each language, the mean score of the distinct n-grams in lower-case words with spaces between them. */
  score(words: string): number[] {
    const { dictionary, table, runs } = this;
    const bytes = Buffer.from(` ${words} `);
    for (let at = 0; at < bytes.length; at++) bytes[at] = dictionary[bytes[at]!]!;
    const hashes = new Set<number>();
    // Four bytes at every third, with the space before the first and after the last.
    for (let start = 1, end; start < bytes.length; start = end + 1) {
      for (end = start; bytes[end] !== SPACE;) end++;
      if (end === start) continue;
      let at = start;
      for (; at + 4 < end; at += 3) hashes.add(hashOf(bytes, at === start ? at - 1 : at, at + 4));
      hashes.add(hashOf(bytes, at === start ? start - 1 : end - 4, end + 1));
    }
    const scores = new Array<number>(this.languages.length).fill(0);
    for (const hash of hashes) {
      for (let at = table[slotOf(table, hash) + 1]!; runs[at] !== END_OF_RUN; at += 2) {
        scores[runs[at]!]! += runs[at + 1]! + BASE_SCORE;
      }
    }
    return scores.map((score) => score / (hashes.size || 1));
  }
}

/** FNV-1a, cut to a small integer. */
function hashOf(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0x811c9dc5;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at]!, 0x01000193);
  return hash >> 1;
}

/** Where a hash is in the table, or the empty slot where it would go. */
function slotOf(table: Int32Array, hash: number): number {
  let slot = hash & (SLOTS - 1);
  while (table[2 * slot + 1] !== 0 && table[2 * slot] !== hash) slot = (slot + 1) % SLOTS;
  return 2 * slot;
}
