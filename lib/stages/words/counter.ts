/** Counts words or n-grams, and the documents that have them. */
import { free, grown } from '../../base/typed-arrays.ts';
import { readerOf, StringTable, type PackedStrings } from '../../text/string-table.ts';
import { SENTENCE_END, TokenStream } from '../../text/token-stream.ts';
import { normalText, type TokenStyle } from '../../text/tokens.ts';
import { TupleTable } from '../../text/tuple-table.ts';

export interface CountStyle extends TokenStyle {
  /** Count runs of this many words, inside sentences. */
  ngrams?: number;
  keepCase?: boolean;
  /** Count apart for each value of this field. */
  by?: string;
}

/** All that has been counted, in a form that can go to another thread. */
export interface Counts {
  /** The words, and the names of the groups. */
  strings: PackedStrings;
  size: number;
  /** For each entry, the strings of its group and its words. Without this, the entries are the strings themselves. */
  parts?: Int32Array;
  width: number;
  figures: Float64Array;
  /** False once a list without `documents` has been merged. */
  hasDocuments: boolean;
}

/** An entry has 16 bytes of figures: its count as a double, then as integers its documents and the last of them. */
export function figuresIn({ figures }: Counts): Record<'countOf' | 'documentsOf', (entry: number) => number> {
  const integers = new Uint32Array(figures.buffer);
  return { countOf: (entry) => figures[2 * entry]!, documentsOf: (entry) => integers[4 * entry + 2]! };
}

export class WordCounter {
  readonly strings = new StringTable();
  private readonly tuples?: TupleTable;
  private readonly stream: TokenStream;
  /** The entry that is being counted. */
  private readonly tuple: Int32Array;
  /** Where the words begin in a tuple. */
  private readonly first: number;
  private figures = new Float64Array(1 << 10);
  private integers = new Uint32Array(this.figures.buffer);
  private hasDocuments = true;
  private document = 0;

  constructor(style: CountStyle = {}) {
    const { ngrams = 1, keepCase, by } = style;
    this.first = by === undefined ? 0 : 1;
    this.tuple = new Int32Array(this.first + ngrams);
    if (this.tuple.length > 1) this.tuples = new TupleTable(this.tuple.length);
    this.stream = new TokenStream(style, ({ kind, text }) => {
      if (kind === 'word')
        return this.strings.entryOf(normalText(text, keepCase).replace(/[\u2010\u2011]/g, '-'));
      // The words on both sides of an address are not neighbours.
      return kind === 'address' ? SENTENCE_END : undefined;
    });
  }

  addDocument(text: string, group = ''): void {
    const { tuple, first, tuples } = this;
    const words = this.stream.read(text);
    const document = ++this.document;
    const length = tuple.length - first;
    if (first > 0) tuple[0] = this.strings.entryOf(group);
    this.makeRoom(tuples ? tuples.size + words.length : this.strings.size);
    const { figures, integers } = this;
    for (let at = 0, inRow = 0; at < words.length; at++) {
      let entry = words[at]!;
      inRow = entry === SENTENCE_END ? 0 : inRow + 1;
      if (inRow < length) continue;
      if (tuples) {
        for (let part = 0; part < length; part++) tuple[first + part] = words[at + 1 - length + part]!;
        entry = tuples.entryOf(tuple);
      }
      figures[2 * entry]!++;
      if (integers[4 * entry + 3] === document) continue;
      integers[4 * entry + 2]!++;
      integers[4 * entry + 3] = document;
    }
  }

  /** Adds a line of a list. `words` must be as many as are counted together. */
  addEntry(words: string[], group: string, count: number, documents?: number): void {
    this.hasDocuments &&= documents !== undefined;
    this.tuple.set([...(this.first > 0 ? [group] : []), ...words].map((text) => this.strings.entryOf(text)));
    this.addToTuple(count, documents ?? 0);
  }

  /** `counts` are used up. */
  absorb(counts: Counts): void {
    const { strings, size, parts, width } = counts;
    const { countOf, documentsOf } = figuresIn(counts);
    this.hasDocuments &&= counts.hasDocuments;
    const read = readerOf(strings);
    const own = Int32Array.from({ length: strings.size }, (_, entry) => this.strings.entryOf(read(entry)));
    for (let entry = 0; entry < size; entry++) {
      for (let at = 0; at < width; at++) this.tuple[at] = own[parts ? parts[entry * width + at]! : entry]!;
      this.addToTuple(countOf(entry), documentsOf(entry));
    }
    free(counts.figures, ...(parts ? [parts] : []));
  }

  /** This ends the counting. */
  counts(): Counts {
    const { strings, tuples } = this;
    tuples?.close();
    const { size } = tuples ?? strings;
    return {
      strings: { size: strings.size, units: strings.units, ends: strings.ends },
      size,
      parts: tuples?.parts,
      width: this.tuple.length,
      figures: this.figures,
      hasDocuments: this.hasDocuments,
    };
  }

  private addToTuple(count: number, documents: number): void {
    const entry = this.tuples?.entryOf(this.tuple) ?? this.tuple[0]!;
    this.makeRoom(entry + 1);
    this.figures[2 * entry]! += count;
    this.integers[4 * entry + 2]! += documents;
  }

  private makeRoom(entries: number): void {
    if (2 * entries <= this.figures.length) return;
    this.figures = grown(this.figures, 2 * entries);
    this.integers = new Uint32Array(this.figures.buffer);
  }
}
