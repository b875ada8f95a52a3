/** The prints that have been seen. */
import { FingerprintSet } from '../../text/fingerprint-set.ts';
import { SketchIndex } from '../../text/sketch-index.ts';
import type { Comparison } from './keys.ts';
import { KEYED, KEYLESS, printLength, type Printed } from './prints.ts';

export type Prints = Pick<Printed, 'prints' | 'labels'>;

export interface Verdicts {
  /** For each line, 1 if it is the first of its kind or has no key. */
  isFirst: Uint8Array;
  /** For each line that is a near-duplicate, the earlier record. */
  matches: ({ label: string | null; similarity: number } | undefined)[];
}

export class Memory {
  private readonly set = new FingerprintSet();
  private readonly index?: SketchIndex;
  private readonly labels: Printed['labels'] = [];
  private readonly printLength: number;

  constructor(comparison: Comparison) {
    if (comparison.near !== undefined) this.index = new SketchIndex(comparison.near);
    this.printLength = printLength(comparison);
  }

  learn({ prints, labels }: Prints): void {
    for (let at = 0; at < prints.length; at += this.printLength) {
      if (this.index) {
        this.index.add(prints, at);
        this.labels.push(labels[at / this.printLength] ?? null);
      } else this.set.add(prints, at);
    }
  }

  /** Judges each line, and remembers those that are new. */
  judge({ kinds, prints, labels }: Printed): Verdicts {
    const isFirst = new Uint8Array(kinds.length);
    const matches: Verdicts['matches'] = [];
    for (let line = 0; line < kinds.length; line++) {
      const at = line * this.printLength;
      if (kinds[line] !== KEYED) isFirst[line] = Number(kinds[line] === KEYLESS);
      else if (!this.index) isFirst[line] = Number(this.set.add(prints, at));
      else {
        const match = this.index.findOrAdd(prints, at);
        if (match) matches[line] = { label: this.labels[match.entry]!, similarity: match.similarity };
        else this.labels.push(labels[line] ?? null);
        isFirst[line] = Number(!match);
      }
    }
    return { isFirst, matches };
  }

  /** The prints of the lines that have one; with `chosen`, only of those that it marks. */
  select({ kinds, prints, labels }: Printed, chosen?: Uint8Array): Prints {
    const selected = new Int32Array(prints.length);
    const selectedLabels: Printed['labels'] = [];
    let length = 0;
    for (let line = 0; line < kinds.length; line++) {
      if (kinds[line] !== KEYED || chosen?.[line] === 0) continue;
      for (let word = 0; word < this.printLength; word++)
        selected[length++] = prints[line * this.printLength + word]!;
      if (this.index) selectedLabels.push(labels[line] ?? null);
    }
    return { prints: selected.subarray(0, length), labels: selectedLabels };
  }
}
