/** Numbers strings outside the JavaScript heap: faster than a Map, and without its limit of 2^24 entries. */
import { withRoom } from '../base/typed-arrays.ts';
import { Slots } from './slots.ts';

/** A table's content, in a form that can go to another thread. Entry `n` ends at `ends[n + 1]`. */
export interface PackedStrings {
  size: number;
  units: Uint16Array;
  ends: Uint32Array;
}

/** Gives the string of each entry. */
export function readerOf({ units, ends }: PackedStrings): (entry: number) => string {
  const bytes = Buffer.from(units.buffer);
  return (entry) => bytes.toString('utf16le', 2 * ends[entry]!, 2 * ends[entry + 1]!);
}

/** Folds one more UTF-16 unit into a string's hash, which starts at 0. */
export function hashUnit(hash: number, unit: number): number {
  return Math.imul(hash ^ (hash >>> 15) ^ unit, 0x9e3779b1);
}

export class StringTable extends Slots implements PackedStrings {
  units = new Uint16Array(1 << 12);
  ends = new Uint32Array(1 << 10);

  /** A new string gets the next number. */
  entryOf(text: string): number {
    let hash = 0;
    for (let at = 0; at < text.length; at++) hash = hashUnit(hash, text.charCodeAt(at));
    const { slots, units, ends } = this;
    let slot = 2 * (hash >>> this.shift);
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & (slots.length - 1)) {
      if (slots[slot] !== hash) continue;
      const entry = slots[slot + 1]! - 1;
      const offset = ends[entry]!;
      if (ends[entry + 1] !== offset + text.length) continue;
      let at = 0;
      while (at < text.length && units[offset + at] === text.charCodeAt(at)) at++;
      if (at === text.length) return entry;
    }
    const offset = ends[this.size]!;
    this.units = withRoom(units, offset + text.length);
    for (let at = 0; at < text.length; at++) this.units[offset + at] = text.charCodeAt(at);
    this.ends = withRoom(ends, this.size + 2);
    this.ends[this.size + 1] = offset + text.length;
    return this.fill(slot, hash);
  }

  /** Each entry's place in code point order, as `LC_ALL=C sort` has it. */
  ranks(): Uint32Array {
    const { units, ends } = this;
    const byText = (a: number, b: number): number => {
      const [aEnd, bEnd] = [ends[a + 1]!, ends[b + 1]!];
      let [aAt, bAt] = [ends[a]!, ends[b]!];
      for (; aAt < aEnd && bAt < bEnd; aAt++, bAt++) {
        if (units[aAt] !== units[bAt]) return rank(units[aAt]!) - rank(units[bAt]!);
      }
      return aEnd - aAt - (bEnd - bAt);
    };
    const ranks = new Uint32Array(this.size);
    const order = ranks.map((_, entry) => entry).sort(byText);
    order.forEach((entry, place) => (ranks[entry] = place));
    return ranks;
  }
}

/** Surrogates stand for code points above all other units. */
function rank(unit: number): number {
  return unit >= 0xd800 && unit < 0xe000 ? unit + 0x10000 : unit;
}
