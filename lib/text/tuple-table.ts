/** Numbers tuples of integers, such as the words of an n-gram. */
import { grown } from '../base/typed-arrays.ts';
import { Slots } from './slots.ts';
import { hashUnit } from './string-table.ts';

export class TupleTable extends Slots {
  /** Entry `n` begins at `n * width`. */
  parts = new Int32Array(1 << 10);

  constructor(readonly width: number) {
    super();
  }

  /** A new tuple gets the next number. */
  entryOf(tuple: Int32Array): number {
    const { slots, parts, width } = this;
    let hash = 0;
    for (let at = 0; at < width; at++) hash = hashUnit(hash, tuple[at]! + 1);
    let slot = 2 * (hash >>> this.shift);
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & (slots.length - 1)) {
      if (slots[slot] !== hash) continue;
      const entry = slots[slot + 1]! - 1;
      let at = 0;
      while (at < width && parts[entry * width + at] === tuple[at]) at++;
      if (at === width) return entry;
    }
    this.parts = grown(parts, (this.size + 1) * width);
    for (let at = 0; at < width; at++) this.parts[this.size * width + at] = tuple[at]!;
    return this.fill(slot, hash);
  }
}
