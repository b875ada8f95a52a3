import { free } from '../base/typed-arrays.ts';

/** The index of a hash table whose entries are numbered from 0. A subclass keeps the keys and searches for them. */
export class Slots {
  size = 0;
  /** Pairs of a hash and its entry's number plus one, placed by the hash's top bits. */
  protected slots = new Int32Array(2 << 10);
  protected shift = 32 - 10;

  /** Gives back the index's memory. After this, no entry can be found or added. */
  close(): void {
    free(this.slots);
  }

  /** Puts the next entry into the free slot at which a search has ended, and returns its number. */
  protected fill(slot: number, hash: number): number {
    this.slots[slot] = hash;
    this.slots[slot + 1] = ++this.size;
    if (this.size > this.slots.length / 3) this.grow();
    return this.size - 1;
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
    free(old);
  }
}
