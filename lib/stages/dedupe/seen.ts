/** The prints that have been seen. */
import { MAX_RUNS } from '../../records/failures.ts';
import { FingerprintSet } from '../../text/fingerprint-set.ts';
import { SketchIndex } from '../../text/sketch-index.ts';
import { FAILED, KEYED, KEYLESS, urlsOfLabel, type Comparison } from './keys.ts';
import { printLength, type Fingerprints } from './fingerprints.ts';

export type Prints = Pick<Fingerprints, 'prints' | 'labels'> & { pageKeys?: string[] };

export interface Verdicts {
  /** For each line, 1 if it is the first of its kind or has no key. */
  isFirst: Uint8Array;
  /** For each line that is a duplicate, the earlier record, where that is known. */
  matches: ({ label: string | null; similarity: number } | undefined)[];
}

export class Memory {
  private readonly set = new FingerprintSet();
  /** Pairs of a fingerprint and the label of the record that had it first. */
  private readonly owners = new Set<string>();
  /** How often each print has failed, in the files of what is done. */
  private readonly failures = new Map<string, number>();
  private readonly index?: SketchIndex;
  private readonly labels: Fingerprints['labels'] = [];
  private readonly printLength: number;

  constructor(comparison: Comparison) {
    if (comparison.near !== undefined) this.index = new SketchIndex(comparison.near);
    this.printLength = printLength(comparison);
  }

  learn({ prints, labels }: Prints): void {
    for (let at = 0; at < prints.length; at += this.printLength) {
      const label = labels[at / this.printLength] ?? null;
      if (this.index) {
        this.index.add(prints, at);
        this.labels.push(label);
      } else if (this.set.add(prints, at) && label) this.own(prints, at, label);
    }
  }

  /** Learns from a file of what is done. A retryable failure is done once it is there often enough. */
  learnDone(batch: Fingerprints): void {
    const { kinds, prints, targets } = batch;
    for (let line = -1; (line = kinds.indexOf(FAILED, line + 1)) >= 0;) {
      const print = prints.subarray(line * this.printLength, (line + 1) * this.printLength).join();
      const times = (this.failures.get(print) ?? 0) + 1;
      this.failures.set(print, times);
      if (times >= MAX_RUNS) kinds[line] = KEYED;
    }
    this.learn(this.select(batch));
    this.learn({ prints: Int32Array.from(targets), labels: [] });
  }

  /** Judges each line, and remembers those that are new. */
  judge({ kinds, prints, labels, listings }: Fingerprints): Verdicts {
    const isFirst = new Uint8Array(kinds.length);
    const matches: Verdicts['matches'] = [];
    for (let line = 0; line < kinds.length; line++) {
      const at = line * this.printLength;
      if (kinds[line] !== KEYED) isFirst[line] = Number(kinds[line] === KEYLESS);
      else if (!this.index) {
        isFirst[line] = Number(this.set.add(prints, at));
        const label = labels[line];
        if (label && isFirst[line]) this.own(prints, at, label);
        else if (label && urlsOfLabel(label).some((url) => this.owners.has(ownership(prints, at, url))))
          matches[line] = { label, similarity: 1 };
      } else {
        const repeated = listings.has(line)
          ? this.index.find(prints.slice(at, at + this.printLength).reverse(), 0)
          : undefined;
        const match = repeated ?? this.index.findOrAdd(prints, at);
        if (match) matches[line] = { label: this.labels[match.entry]!, similarity: match.similarity };
        else this.labels.push(labels[line] ?? null);
        isFirst[line] = Number(!match);
      }
    }
    return { isFirst, matches };
  }

  /** The prints of the lines that have one; with `chosen`, only of those that it marks. */
  select({ kinds, prints, labels, pageKeys }: Fingerprints, chosen?: Uint8Array): Prints {
    const selected = new Int32Array(prints.length);
    const selectedLabels: Fingerprints['labels'] = [];
    const selectedKeys: string[] = [];
    let length = 0;
    for (let line = 0; line < kinds.length; line++) {
      if (kinds[line] !== KEYED || chosen?.[line] === 0) continue;
      for (let word = 0; word < this.printLength; word++)
        selected[length++] = prints[line * this.printLength + word]!;
      if (labels.length > 0) selectedLabels.push(labels[line] ?? null);
      if (pageKeys.length > 0) selectedKeys.push(pageKeys[line] ?? '');
    }
    return { prints: selected.subarray(0, length), labels: selectedLabels, pageKeys: selectedKeys };
  }

  private own(prints: Int32Array, at: number, label: string): void {
    for (const url of urlsOfLabel(label)) this.owners.add(ownership(prints, at, url));
  }
}

function ownership(prints: Int32Array, at: number, label: string): string {
  return `${prints[at]} ${label}`;
}
