import { FINGERPRINT_LENGTH } from './fingerprint.ts';

const MAX_LOAD = 0.8;

/** A set of fingerprints in one typed array, at 15 to 30 bytes each. */
export class FingerprintSet {
  private size = 0;
  private shift = 32 - 12;
  /** Placed by their top bits, so that growing reads and writes in order. A free slot begins with 0. */
  private slots = new Int32Array(FINGERPRINT_LENGTH << 12);

  /** Adds the fingerprint at index `at`, and tells whether it is new. */
  add(prints: Int32Array, at: number): boolean {
    if (!this.place(prints[at]! || 1, prints[at + 1]!, prints[at + 2]!)) return false;
    if (++this.size * FINGERPRINT_LENGTH > MAX_LOAD * this.slots.length) this.grow();
    return true;
  }

  has(prints: Int32Array, at: number): boolean {
    return this.slots[this.slotOf(prints[at]! || 1, prints[at + 1]!, prints[at + 2]!)] !== 0;
  }

  /** The slot that has the fingerprint, or the free one that it would get. */
  private slotOf(first: number, second: number, third: number): number {
    const { slots } = this;
    let slot = FINGERPRINT_LENGTH * (first >>> this.shift);
    while (
      slots[slot] !== 0 &&
      !(slots[slot] === first && slots[slot + 1] === second && slots[slot + 2] === third)
    ) {
      slot += FINGERPRINT_LENGTH;
      if (slot === slots.length) slot = 0;
    }
    return slot;
  }

  private place(first: number, second: number, third: number): boolean {
    const { slots } = this;
    const slot = this.slotOf(first, second, third);
    if (slots[slot] !== 0) return false;
    slots[slot] = first;
    slots[slot + 1] = second;
    slots[slot + 2] = third;
    return true;
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Int32Array(2 * old.length);
    this.shift--;
    for (let at = 0; at < old.length; at += FINGERPRINT_LENGTH) {
      if (old[at] !== 0) this.place(old[at]!, old[at + 1]!, old[at + 2]!);
    }
  }
}
