/** Counts strings outside the JavaScript heap: faster than a Map, and without its limit of 2^24 entries. */
import { withRoom } from '../base/typed-arrays.ts';

/** A table's content, in a form that can go to another thread. Entry `n` ends at `ends[n + 1]`. */
export interface PackedCounts {
  size: number;
  units: Uint16Array;
  ends: Uint32Array;
  counts: Float64Array;
}

export function* entriesOf(packed: PackedCounts, order?: Uint32Array): Generator<[string, number]> {
  const { size, units, ends, counts } = packed;
  const bytes = Buffer.from(units.buffer);
  for (let index = 0; index < size; index++) {
    const entry = order?.[index] ?? index;
    yield [bytes.toString('utf16le', 2 * ends[entry]!, 2 * ends[entry + 1]!), counts[entry]!];
  }
}

/** Folds one more UTF-16 unit into a string's hash, which starts at 0. */
export function hashUnit(hash: number, unit: number): number {
  return Math.imul(hash ^ (hash >>> 15) ^ unit, 0x9e3779b1);
}

export class CountTable implements PackedCounts {
  size = 0;
  units = new Uint16Array(1 << 12);
  ends = new Uint32Array(1 << 10);
  counts = new Float64Array(1 << 10);
  /** Pairs of a hash and its entry's number plus one, placed by the hash's top bits. */
  private slots = new Int32Array(2 << 10);
  private shift = 32 - 10;

  get unitCount(): number {
    return this.ends[this.size]!;
  }

  add(text: string, count: number): void {
    let hash = 0;
    for (let at = 0; at < text.length; at++) hash = hashUnit(hash, text.charCodeAt(at));
    this.addSlice(text, 0, text.length, hash, count);
  }

  /** Counts part of a text without making a string of it. */
  addSlice(text: string, start: number, end: number, hash: number, count: number): void {
    const { slots, units, ends } = this;
    let slot = 2 * (hash >>> this.shift);
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & (slots.length - 1)) {
      if (slots[slot] !== hash) continue;
      const entry = slots[slot + 1]! - 1;
      const offset = ends[entry]! - start;
      if (ends[entry + 1] !== offset + end) continue;
      let at = start;
      while (at < end && units[offset + at] === text.charCodeAt(at)) at++;
      if (at === end) return void (this.counts[entry]! += count);
    }
    this.append(text, start, end, count);
    slots[slot] = hash;
    slots[slot + 1] = this.size;
    if (this.size > slots.length / 3) this.grow();
  }

  /** The entries in code point order, as `LC_ALL=C sort` has it; or the most frequent first, and then so. */
  sorted(byCount: boolean): Generator<[string, number]> {
    const { units, ends, counts } = this;
    const byText = (a: number, b: number): number => {
      const [aEnd, bEnd] = [ends[a + 1]!, ends[b + 1]!];
      let [aAt, bAt] = [ends[a]!, ends[b]!];
      for (; aAt < aEnd && bAt < bEnd; aAt++, bAt++) {
        if (units[aAt] !== units[bAt]) return rank(units[aAt]!) - rank(units[bAt]!);
      }
      return aEnd - aAt - (bEnd - bAt);
    };
    const order = new Uint32Array(this.size).map((_, entry) => entry);
    return entriesOf(this, order.sort(byCount ? (a, b) => counts[b]! - counts[a]! || byText(a, b) : byText));
  }

  private append(text: string, start: number, end: number, count: number): void {
    const offset = this.unitCount - start;
    const units = (this.units = withRoom(this.units, offset + end));
    for (let at = start; at < end; at++) units[offset + at] = text.charCodeAt(at);
    this.counts = withRoom(this.counts, this.size + 1);
    this.counts[this.size++] = count;
    this.ends = withRoom(this.ends, this.size + 1);
    this.ends[this.size] = offset + end;
  }

  private grow(): void {
    const old = this.slots;
    const slots = (this.slots = new Int32Array(2 * old.length));
    this.shift--;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = 2 * (old[from]! >>> this.shift);
      while (slots[slot + 1] !== 0) slot = (slot + 2) & (slots.length - 1);
      slots[slot] = old[from]!;
      slots[slot + 1] = old[from + 1]!;
    }
  }
}

/** Surrogates stand for code points above all other units. */
function rank(unit: number): number {
  return unit >= 0xd800 && unit < 0xe000 ? unit + 0x10000 : unit;
}
